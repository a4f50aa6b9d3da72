"""How well a score ranks the rows of one class above the others, whatever the threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats

_MOST_SCORES = 2**20  # past this, neighbouring scores count as tied, so that memory is bounded


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each different score, highest first, with the positive and negative rows that have it.

    >>> ranking = Ranking.of(np.array([0.9, 0.7, 0.4, 0.1]), np.array([True, False, True, False]))
    >>> ranking.auc, ranking.recall.tolist()
    (0.75, [0.5, 0.5, 1.0, 1.0])
    """

    scores: Floats
    positives: Floats
    negatives: Floats

    @classmethod
    def of(
        cls, scores: Floats, positive: NDArray[np.bool_], weights: Floats | None = None
    ) -> "Ranking":
        weights = np.ones(len(scores)) if weights is None else weights
        return cls._sorted(scores, weights * positive, weights * ~positive)

    @classmethod
    def joined(cls, parts: list["Ranking"]) -> "Ranking":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls._sorted(*map(np.concatenate, columns))

    @classmethod
    def _sorted(cls, scores: Floats, positives: Floats, negatives: Floats) -> "Ranking":
        order = np.argsort(-scores)
        scores = scores[order]
        starts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1])[: len(scores)])
        starts = starts[:: 1 + len(starts) // _MOST_SCORES]
        sums = (np.add.reduceat(rows[order], starts) for rows in (positives, negatives))
        return cls(scores[starts], *sums)

    @property
    def has_both(self) -> bool:
        return bool(self.positives.any() and self.negatives.any())

    # Each of these three has a value for each score: that of calling it and all above positive.
    @property
    def recall(self) -> Floats:
        found = self.positives.cumsum()
        return found / found[-1]

    @property
    def false_positive_rate(self) -> Floats:
        alarms = self.negatives.cumsum()
        return alarms / alarms[-1]

    @property
    def precision(self) -> Floats:
        return self.positives.cumsum() / (self.positives + self.negatives).cumsum()

    @property
    def auc(self) -> float:
        """The chance that a positive row scores above a negative one. A tie counts half."""
        above = self.positives.cumsum() - self.positives / 2
        return float(above @ self.negatives / (self.positives.sum() * self.negatives.sum()))

    @property
    def average_precision(self) -> float:
        return float(self.precision @ self.positives / self.positives.sum())
