"""The classes of a label column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import are_texts, require
from novikoff.features.spelling import (
    are_regions,
    is_common,
    key_of,
    one_spelling_each,
    truth_aliases,
)
from novikoff.files import cells
from novikoff.files.cells import is_plain_number, unquoted
from novikoff.limits import MAX_CLASSES

MISSING, UNKNOWN = -1, -2  # in place of a class number
NO_LABEL = cells.MISSING | {"inf", "-inf", "Inf", "-Inf", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"}
_FEW_CLASSES = 20
_SHORT_WORDS = frozenset(["no", "ok", "ja", "si", "da", "up", "on"])
_SECTION = re.compile(r"\d+\.[1-9]\d*")
_WRAPPING = re.compile(r"""^(["'])(.+)\1$|(?<=\w)[.,;]$""")


@dataclass(frozen=True, eq=False)
class Labels:
    names: list[str]  # in sorted order, each as it was most often spelled
    are_text: bool = False  # whether the source stored them as text, whatever they spell

    def __post_init__(self) -> None:
        require(are_texts(self.names) and len(set(self.names)) == len(self.names), "classes")
        require(type(self.are_text) is bool, "classes")

    @classmethod
    def learn(cls, counts: Counter[str], are_text: bool = False) -> "Labels":
        """From the number of rows that each text has. Doubtful spellings stay apart."""
        apart = [text for group in doubtful_spellings(counts) for text in group]
        usual = one_spelling_each([text for text, _ in _bare(counts).most_common()])
        return cls(_in_order({*usual.values(), *apart}), are_text)

    def extended(self, texts: Iterable[str]) -> tuple["Labels", NDArray[np.int32]]:
        """With the classes that are new among these, and the new number of each old one."""
        new = [unquoted(text) for text in texts if self.number([text])[0] == UNKNOWN]
        grown = replace(self, names=_in_order([*self.names, *one_spelling_each(new).values()]))
        return grown, grown.number(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def number(self, texts: list[str]) -> NDArray[np.int32]:
        """The class number of each text."""
        return np.array(list(map(self._number, texts)), np.int32)

    @property
    def no_label(self) -> frozenset[str]:
        """The spellings of a missing label. One such as NA may be a class instead."""
        return frozenset(text for text in NO_LABEL if self._number(text) == MISSING)

    @cached_property
    def values(self) -> NDArray[Any]:
        """The classes for Python: numbers or booleans where they all are, else text."""
        keys = list(map(key_of, self.names))
        if self.are_text or len(set(keys)) < len(keys):
            return np.array(self.names, object)
        if set(keys) == {"false", "true"}:
            return np.array(keys) == "true"
        if any("," in name or re.match(r"0\d", name) for name in keys + self.names):
            return np.array(self.names, object)
        if all(re.fullmatch(r"-?\d{1,18}", key) for key in keys):
            return np.array(list(map(int, keys)))
        numbers = [float(name) for name in self.names if is_plain_number(name)]
        return np.array(numbers) if len({*numbers}) == len(keys) else np.array(self.names, object)

    def _number(self, text: str) -> int:
        exact, by_key = self._numbers
        for spelling in (text, unquoted(text)):
            if (number := exact.get(spelling, by_key.get(key_of(spelling)))) is not None:
                return number
        return MISSING if unquoted(text) in NO_LABEL else UNKNOWN

    @cached_property
    def _numbers(self) -> tuple[dict[str, int], dict[str, int]]:
        """By spelling, and by the keys that only one class has."""
        exact, keys = (
            {name: n for n, name in enumerate(self.names)},
            Counter(map(key_of, self.names)),
        )
        by_key = {key: n for name, n in exact.items() if keys[key := key_of(name)] == 1}
        if len(self.names) == 2:
            by_key |= {alias: by_key[key] for alias, key in truth_aliases(by_key).items()}
        return exact, by_key


def spelling_groups(counts: Counter[str]) -> list[list[str]]:
    """The labels that differ only in case, spaces or zeros, the commonest of each group first."""
    groups = defaultdict(list)
    for text, _ in _bare(counts).most_common():
        groups[key_of(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def doubtful_spellings(counts: Counter[str]) -> list[list[str]]:
    """The groups that may well be several classes, as a and A, 1 and 01 or 1.1 and 1.10 may."""
    bare = _bare(counts)
    are_truths = set(map(key_of, bare)) in ({"y", "n"}, {"t", "f"})

    def is_doubtful(group: list[str]) -> bool:
        key, total = key_of(group[0]), sum(bare[text] for text in group)
        if sum(_SECTION.fullmatch(text) is not None for text in group) > 1:
            return True
        common = [text for text in group if total < 20 or is_common(bare[text], total)]
        if len(common) < 2 or are_truths or key in _SHORT_WORDS:
            return False
        if is_plain_number(key):
            return any(re.match(r"0\d", text) for text in common)
        cases = {key, key.upper(), key.title(), key.capitalize()}
        return len(key) <= 2 or (len(key) <= 6 and key.isalpha() and len({*common} - cases) > 1)

    return list(filter(is_doubtful, spelling_groups(counts)))


def _bare(counts: Counter[str]) -> Counter[str]:
    bare: Counter[str] = Counter()
    for text, rows in counts.items():
        if text:
            bare[unquoted(text)] += rows
    return bare


def _in_order(names: Iterable[str]) -> list[str]:
    names = sorted(names)
    if all(map(is_plain_number, names)):
        names.sort(key=lambda name: float(name.replace(",", ".")))
    return names


def could_be_classes(texts: list[str], rows: int) -> bool:
    """False for the different cells of a column of measurements, identifiers or free text."""
    if len(texts) <= _FEW_CLASSES:
        return len(texts) < max(rows, 8)
    if len(texts) > min(MAX_CLASSES, rows / 4):
        return False
    numbers = [text.replace(",", ".") for text in texts if is_plain_number(text)]
    return len(numbers) < len(texts) - 1 or all(float(text).is_integer() for text in numbers)


def no_label_beside(classes: Iterable[str], insisted: bool) -> frozenset[str]:
    """Beside regions, NA is North America. Beside words, inf is one too, as NA is beside Na."""
    classes = [unquoted(text) for text in classes if text]
    has_na = insisted or are_regions(classes)
    are_numbers = all(map(is_plain_number, classes)) and not insisted
    meant = ({"NA"} if has_na else set()) | (set() if are_numbers else {"inf", "Inf"})
    keys = {key_of(text) for text in classes if text not in NO_LABEL}
    return frozenset(text for text in NO_LABEL - meant if key_of(text) not in keys)


def look_alikes(texts: Iterable[str], names: list[str]) -> list[tuple[str, str]]:
    """Each text that is one of `names` but for quotes or a closing mark, with that name."""
    known = {key_of(name): name for name in names}
    bare = {text: _WRAPPING.sub(r"\2", key_of(text)) for text in texts}
    return [
        (text, known[key]) for text, key in bare.items() if key != key_of(text) and key in known
    ]
