"""From a row's scores to the answer that plain arithmetic gives."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, spliced
from novikoff.engine.rules.rule import find_wrong, least, most
from novikoff.engine.storage.rows import (
    Storage,
    Visit,
    Weights,
    exact_scores,
    quick_scores,
    rounding_bound,
)

NOT_FINITE = -1  # in place of a number of wrong planes, or of a class


@spliced
def judge(
    rule: Any,
    rows: Storage,
    visit: Visit,
    label: int,
    weights: Weights,
    unit: float,
    reach: float,
    wrong: Any,
) -> tuple[int, float, Any]:
    """The rule's answer in plain arithmetic, from the quick scores wherever they settle it."""
    scores, length = quick_scores(rows, visit, weights)
    answer, clearance = find_wrong(rule, scores, label, wrong)
    if length != 0 and not clearance > unit * (reach * length):  # NaN ends up here too
        scores, error = exact_scores(rows, visit.row, weights)
        answer = NOT_FINITE if error else find_wrong(rule, scores, label, wrong)[0]
    return answer, length, scores


class Prediction(NamedTuple):
    """For `judge`, in place of a rule: it answers with the predicted class."""

    threshold: float = 0.0  # always; Numba takes no tuple without a field

    def find_wrong(self, scores: Any, label: int, wrong: Any) -> tuple[int, float]:
        if len(scores) == 1:
            return int(scores[0] > self.threshold), abs(scores[0] - self.threshold)
        winner, best, second = 0, -math.inf, -math.inf
        for plane in range(len(scores)):
            score = scores[plane]
            second = most(second, least(best, score))
            winner = plane if score > best else winner  # the first, in a tie
            best = most(best, score)
        return winner, best - second


@compiled
def classify(
    rows: Storage,
    weights: Weights,
    start: int,
    stop: int,
    exact: bool,
    classes: ndarray,
    all_scores: ndarray,
) -> int:
    """Fill `classes` and, unless it is empty, `all_scores`. Returns the row it stopped at."""
    unit, reach = rounding_bound(rows, weights)
    unit = math.inf if exact else unit
    for i in range(start, stop):
        visit = Visit(None, start, i, stop, np.uint32(i))
        classes[i], _, scores = judge(Prediction(0.0), rows, visit, 0, weights, unit, reach, None)
        if classes[i] == NOT_FINITE:
            return i
        if len(all_scores):
            for plane in range(len(scores)):
                all_scores[i, plane] = scores[plane]
    return stop
