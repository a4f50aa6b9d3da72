"""When a row is a mistake, and for which planes.

A rule's `find_wrong` lists the planes to correct. It returns their number, and its *clearance*:
how far the scores are from any that would have given another answer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined, with_compiled_methods
from novikoff.engine.vectors import highest_except


@with_compiled_methods()
class OneVsRest(NamedTuple):
    """Plane p has class `first_class + p` on its positive side. Two classes need one plane."""

    margin: float
    first_class: int

    def find_wrong(self, scores: Any, label: int, wrong: ndarray) -> tuple[int, float]:
        count, clearance = 0, math.inf
        for plane in range(len(scores)):
            y = side(self, plane, label)
            wrong[np.uint64(count)] = plane  # kept only for a mistake; a branch would be slower
            count += y * scores[plane] <= self.margin
            gap = abs(y * scores[plane] - self.margin)
            clearance = _least(clearance, gap) if plane else gap
        return count, clearance

    def updates_for(self, wrong_planes: int) -> int:
        return wrong_planes


@with_compiled_methods()
class Joint(NamedTuple):
    """The true class must beat its best rival. If not, it moves up and the rival down."""

    margin: float
    first_class: int

    def find_wrong(self, scores: Any, label: int, wrong: ndarray) -> tuple[int, float]:
        best, rival = highest_except(scores, label, label)
        lead = scores[label] - best
        if lead > self.margin:
            return 0, lead - self.margin
        wrong[0], wrong[1] = label, rival
        return 2, _least(self.margin - lead, best - highest_except(scores, label, rival)[0])

    def updates_for(self, wrong_planes: int) -> int:
        return wrong_planes // 2


@with_compiled_methods()
class Prediction(NamedTuple):
    """Not for training: answers with the predicted class in place of a number of planes."""

    threshold: float = 0.0  # always; Numba takes no tuple without a field

    def find_wrong(self, scores: Any, label: int, wrong: Any) -> tuple[int, float]:
        if len(scores) == 1:
            return int(scores[0] > self.threshold), abs(scores[0] - self.threshold)
        winner, best, second = 0, -math.inf, -math.inf
        for plane in range(len(scores)):
            score = scores[plane]
            second = _most(second, _least(best, score))
            winner = plane if score > best else winner  # the first, in a tie
            best = _most(best, score)
        return winner, best - second


Rule = OneVsRest | Joint


@inlined
def side(rule: Rule, plane: int, label: int) -> float:
    """The y of the textbook: +1 if the row belongs on the plane's positive side, else -1."""
    return 1.0 if label == rule.first_class + plane else -1.0


# One instruction each, where `min` and `max` take several to deal with NaN. A score that is NaN
# comes with a length that fails the loop's rounding test whatever the clearance.
@inlined
def _least(a: float, b: float) -> float:
    return a if a < b else b


@inlined
def _most(a: float, b: float) -> float:
    return a if a > b else b
