"""The classes of a label column."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import are_texts, require
from novikoff.features.spelling import key_of, one_spelling_each
from novikoff.files.cells import is_plain_number
from novikoff.limits import MAX_CLASSES

MISSING, UNKNOWN = -1, -2  # in place of a class number
_FEW_CLASSES = 20
_REGIONS = frozenset(["EU", "EUW", "EMEA", "APAC", "APJ", "LATAM"])
_SECTION = re.compile(r"\d+\.[1-9]\d*")
_WRAPPING = re.compile(r"""^(["'])(.+)\1$|(?<=\w)[.,;]$""")


@dataclass(frozen=True, eq=False)
class Labels:
    names: list[str]  # in sorted order, each as it was most often spelled

    def __post_init__(self) -> None:
        require(are_texts(self.names) and len(self._numbers) == len(self.names), "classes")

    @classmethod
    def learn(cls, counts: Counter[str]) -> "Labels":
        """From the number of rows that each text has."""
        spellings = one_spelling_each([text for text, _ in counts.most_common() if text])
        names = list(spellings.values())
        if _are_numbers([name.replace(",", ".") for name in names]):
            return cls(sorted(names, key=lambda name: float(name.replace(",", "."))))
        return cls(sorted(names))

    def __len__(self) -> int:
        return len(self.names)

    def number(self, texts: list[str]) -> NDArray[np.int32]:
        """The class number of each text."""
        numbers = [self._numbers.get(key_of(text), UNKNOWN) if text else MISSING for text in texts]
        return np.array(numbers, np.int32)

    @property
    def has_na(self) -> bool:
        return key_of("NA") in self._numbers

    @cached_property
    def values(self) -> NDArray[Any]:
        """The classes for Python: numbers or booleans where they all are, else text."""
        keys = list(self._numbers)
        if set(keys) == {"false", "true"}:
            return np.array(keys) == "true"
        if not _are_numbers(self.names) or any(re.match(r"0\d", name) for name in self.names):
            return np.array(self.names, object)
        if all(re.fullmatch(r"-?\d{1,18}", key) for key in keys):
            return np.array(list(map(int, keys)))
        return np.array(list(map(float, self.names)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key_of(name): number for number, name in enumerate(self.names)}


def could_be_classes(texts: list[str], rows: int, decimal: str = ".") -> bool:
    """False for the different cells of a column of measurements, identifiers or free text."""
    if len(texts) <= _FEW_CLASSES:
        return len(texts) < max(rows, 8)
    if len(texts) > min(MAX_CLASSES, rows / 4):
        return False
    numbers = [text.replace(",", ".") for text in texts if is_plain_number(text, decimal)]
    return len(numbers) < len(texts) - 1 or all(float(text).is_integer() for text in numbers)


def are_regions(texts: Iterable[str]) -> bool:
    """Beside these, NA is North America."""
    return not _REGIONS.isdisjoint(map(str.upper, texts))


def look_alikes(texts: Iterable[str], names: list[str]) -> list[tuple[str, str]]:
    """Each text that is one of `names` but for quotes or a closing mark, with that name."""
    known = {key_of(name): name for name in names}
    bare = {text: _WRAPPING.sub(r"\2", key_of(text)) for text in texts}
    return [
        (text, known[key]) for text, key in bare.items() if key != key_of(text) and key in known
    ]


def like_versions(texts: Iterable[str]) -> tuple[str, str] | None:
    """Two texts such as 1.1 and 1.10, which may be one number or two sections."""
    seen: dict[str, str] = {}
    for text in filter(_SECTION.fullmatch, texts):
        if (other := seen.setdefault(text.rstrip("0"), text)) != text:
            return text, other
    return None


def _are_numbers(texts: list[str]) -> bool:
    return all(is_plain_number(text, ".") for text in texts)
