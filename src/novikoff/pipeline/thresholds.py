"""Choosing the score above which a row is called positive."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.pipeline.ranking import Ranking

_FEWEST_CALLED = 10  # rows, for a precision to mean more than luck at the top of the ranking


@dataclass(frozen=True)
class Aim:
    """What a threshold is for. Exactly one of these is given."""

    precision: float | None = None
    recall: float | None = None
    cost: tuple[float, float] | None = None  # of a false positive and of a false negative

    def __post_init__(self) -> None:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise UsageError("A threshold has one aim. Give --precision, --recall or --cost.")
        for name in ("precision", "recall"):
            if (share := getattr(self, name)) is not None:
                if not (isinstance(share, Real) and 0 < float(share) <= 1):
                    raise UsageError(f"--{name} must be above 0 and at most 1, not {share!r}.")
                object.__setattr__(self, name, float(share))
        if self.cost is not None:
            object.__setattr__(self, "cost", _costs(self.cost))

    def __str__(self) -> str:
        if self.cost:
            return "costs of {:g} for a false positive and {:g} for a false negative".format(
                *self.cost
            )
        return (
            f"a recall of {self.recall:g}" if self.recall else f"a precision of {self.precision:g}"
        )

    def cutoff(self, ranking: Ranking) -> float:
        """Midway between the lowest score that is to be called positive and the next."""
        scores, called = ranking.scores, self._scores_to_call(ranking)
        room = (scores[0] - scores[-1]) / len(scores) or 1.0
        edges = np.concatenate([[scores[0] + room], scores, [scores[-1] - room]])
        return float(edges[called : called + 2].mean())

    def _scores_to_call(self, ranking: Ranking) -> int:
        if self.recall:
            return 1 + int(np.argmax(ranking.recall >= self.recall))
        if self.cost:
            saved = self.cost[1] * ranking.positives - self.cost[0] * ranking.negatives
            return int(np.append(0, saved.cumsum()).argmax())
        called = (ranking.positives + ranking.negatives).cumsum()
        enough = called >= min(_FEWEST_CALLED, ranking.positives.sum() / 2)
        precision = ranking.precision * enough
        if not (reached := precision >= (self.precision or 0)).any():
            raise DataError(
                f"No threshold gives {self} on unseen rows: the most is {precision.max():.3f}. "
                "Ask for less, or check --positive."
            )
        # Of the thresholds with the most recall, the highest has the fewest false alarms.
        return 1 + int(np.argmax(ranking.recall * reached))


def _costs(given: Any) -> tuple[float, float]:
    try:
        first, second = map(float, given.split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        first = second = math.nan
    if not (0 < first < math.inf and 0 < second < math.inf):
        raise UsageError(
            "--cost takes two numbers above 0, the costs of a false positive and of a false "
            f"negative, such as 1,20; not {given!r}."
        )
    return first, second
