"""A column of categories: one indicator feature for each."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # which loads scipy.sparse only when it is used

from novikoff.features.base import Matrix, Note, are_texts, require
from novikoff.features.spelling import cell_counts, distinct, key_of, one_spelling_each
from novikoff.files.blocks import Blocks
from novikoff.files.table import Table

_MOST_SPELLINGS = 100_000  # of one column; rarer ones count as unseen


@dataclass(frozen=True, eq=False)
class Categories:
    column: str
    spellings: list[str]  # as seen in training, the commonest first; "" is a missing cell

    def __post_init__(self) -> None:
        require(isinstance(self.column, str) and are_texts(self.spellings), "categories")

    @classmethod
    def learn(cls, blocks: Blocks, column: str) -> "Categories":
        counts: Counter[str] = Counter()
        for more in blocks.map(lambda table: cell_counts(table[column]), [column]):
            if len(counts) > 4 * _MOST_SPELLINGS:  # which bounds the memory of a stream
                counts = Counter(dict(counts.most_common(2 * _MOST_SPELLINGS)))
            counts.update(more)
        return cls(column, [text for text, _ in counts.most_common(_MOST_SPELLINGS)])

    @cached_property
    def levels(self) -> dict[str, str]:
        """The key and the usual spelling of each category, in the order of the features."""
        return dict(sorted(one_spelling_each(self.spellings).items()))

    @property
    def width(self) -> int:
        return len(self.levels)

    def names(self) -> list[str]:
        return [f"{self.column}={text or '(missing)'}" for text in self.levels.values()]

    def features_of(self, texts: list[str]) -> list[int]:
        """The feature that each text sets to 1, or -1 for an unseen category."""
        feature = {key: j for j, key in enumerate(self.levels)}
        return [feature.get(key_of(text), -1) for text in texts]

    def encode(self, table: Table, note: Note) -> Matrix:
        texts, rows = distinct(table[self.column])
        features = np.array(self.features_of(texts), np.int32)[rows]
        seen = features >= 0
        if not seen.all():
            note(
                f"Column {self.column!r} has categories unseen in training. They count for nothing."
            )
        ends = np.concatenate([[0], np.cumsum(seen)])
        return scipy.sparse.csr_matrix(
            (np.ones(ends[-1]), features[seen], ends), shape=(len(table), self.width)
        )
