"""A column of categories: one indicator feature for each.

Spellings that differ only in case, spaces or zeros share an indicator. Where several of them are
common, each may mean something of its own, as the genotypes AA and Aa do, so each gets a second.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.features.base import Matrix, Note, are_texts, require
from novikoff.features.spelling import are_regions, distinct_in, is_common, key_of, truth_aliases
from novikoff.files.blocks import Blocks
from novikoff.files.cells import MISSING, unquoted
from novikoff.files.table import Table
from novikoff.limits import MAX_CATEGORIES


@dataclass(frozen=True, eq=False)
class Categories:
    column: str
    spellings: list[str]  # as seen in training, the commonest first; "" is a missing cell
    own: list[str] = field(default_factory=list)  # the spellings with a second indicator
    aliases: dict[str, str] = field(default_factory=dict)  # further keys of some categories

    def __post_init__(self) -> None:
        require(isinstance(self.column, str) and are_texts(self.spellings), "categories")
        require(are_texts(self.own) and isinstance(self.aliases, dict), "categories")
        require(
            are_texts(keys := [*self.aliases.values()]) and {*keys} <= {*self.levels}, "categories"
        )

    @classmethod
    def learn(cls, blocks: Blocks, column: str, note: Note) -> "Categories":
        counts: Counter[str] = Counter()
        for more in blocks.map(lambda table: _counts(table, column), [column]):
            if len(counts) > 4 * MAX_CATEGORIES:  # which bounds the memory of a stream
                counts = Counter(dict(counts.most_common(2 * MAX_CATEGORIES)))
            counts.update(more)
        if len(counts) > MAX_CATEGORIES:
            note(
                f"Column {column!r} has more than {MAX_CATEGORIES:,} categories. Only so many of "
                "the commonest are used, and the others count for nothing."
            )
        spellings = [text for text, _ in counts.most_common(MAX_CATEGORIES)]
        alike = defaultdict(list)
        for text in spellings:
            alike[level_key(text)].append(text)
        own = {text for group in alike.values() for text in _own_spellings(group, counts)}
        if "NA" in counts and are_regions(spellings):
            own.add("NA")
        return cls(column, spellings, sorted(own), truth_aliases(alike))

    @cached_property
    def levels(self) -> dict[str, str]:
        """The key and the usual spelling of each category, in the order of the features."""
        usual = {level_key(text): text for text in reversed(self.spellings)}
        return dict(sorted(usual.items()))

    @cached_property
    def width(self) -> int:
        return len(self.levels) + len(self.own)

    def names(self) -> list[str]:
        names = [
            f"{self.column}={text if key else '(missing)'}" for key, text in self.levels.items()
        ]
        return names + [f'{self.column}="{text}"' for text in self.own]

    def features_of(self, text: str) -> list[int]:
        """Those that the text sets to 1. An unseen category has none."""
        if (known := self._by_spelling.get(text)) is not None:
            return known
        bare, by_key = unquoted(text), self._by_key
        level = by_key.get(level_key(text), by_key.get(level_key(bare)))
        return self._by_spelling.get(bare) or ([] if level is None else [level])

    def encode(self, table: Table, note: Note) -> Matrix:
        texts, rows = distinct_in(table, self.column)
        found = list(map(self.features_of, texts))
        if not all(found):
            note(
                f"Column {self.column!r} has categories unseen in training. They count for nothing."
            )
        pairs = np.array([[*features, -1, -1][:2] for features in found], np.int32)
        features = pairs.reshape(-1, 2)[:, : 1 + bool(self.own)][rows]
        ends = np.concatenate([[0], np.cumsum(np.fromiter(map(len, found), np.intp)[rows])])
        return scipy.sparse.csr_matrix(
            (np.ones(ends[-1]), features[features >= 0], ends), shape=(len(table), self.width)
        )

    def encode_cell(self, text: str) -> tuple[list[int], list[float]]:
        features = self.features_of(text)
        return features, [1.0] * len(features)

    def extended(self, table: Table) -> tuple["Categories", NDArray[np.intp]]:
        """With the table's new categories, and where each old feature went."""
        new = [text for text in _counts(table, self.column) if not self.features_of(text)]
        grown = replace(self, spellings=self.spellings + new)
        places = [grown._by_key[key] for key in self.levels]
        return grown, np.array([*places, *range(len(grown.levels), grown.width)], np.intp)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        features = {key: j for j, key in enumerate(self.levels)}
        return {alias: features[key] for alias, key in self.aliases.items()} | features

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        features = {text: [self._by_key[level_key(text)]] for text in self.spellings}
        for j, text in enumerate(self.own, len(self.levels)):
            features[text] = [*features.get(text, [])[:1], j]
        return features


def level_key(text: str) -> str:
    return "" if text in MISSING else key_of(text)


def _counts(table: Table, column: str) -> Counter[str]:
    texts, rows = distinct_in(table, column)
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(rows).tolist(), strict=True):
        counts[unquoted(text)] += count
    return counts


def _own_spellings(alike: list[str], counts: Counter[str]) -> list[str]:
    """Codes such as 250.1 and 250.10 are seldom slips for each other, however rare."""
    if len(alike) < 2:
        return []
    total, are_codes = sum(counts[text] for text in alike), alike[0][:1].isdigit()
    common = [text for text in alike if are_codes or is_common(counts[text], total)]
    return common if len(common) > 1 else []
