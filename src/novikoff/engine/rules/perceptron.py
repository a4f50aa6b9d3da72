"""Rosenblatt's rule: a row is a mistake if y f(x) <= margin, and every step is the rate."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.rules.rule import LearningRule, least, side
from novikoff.engine.simd.vectors import highest_except


class OneVsRest(NamedTuple):
    """Each plane parts its class from the others. Two classes need one plane."""

    margin: float
    first_class: int

    def find_wrong(self, scores: Any, label: int, wrong: ndarray) -> tuple[int, float]:
        count, clearance = 0, math.inf
        for plane in range(len(scores)):
            y = side(self, plane, label)
            wrong[np.uint64(count)] = plane  # kept only for a mistake; a branch would be slower
            count += y * scores[plane] <= self.margin
            gap = abs(y * scores[plane] - self.margin)
            clearance = least(clearance, gap) if plane else gap
        return count, clearance

    def planes_learn_apart(self) -> bool:
        return True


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
        return 2, least(self.margin - lead, best - highest_except(scores, label, rival)[0])

    def updates_for(self, wrong_planes: int) -> int:
        return wrong_planes // 2


NAME, RULE = "perceptron", LearningRule(OneVsRest, Joint, fixed_step=True)
