"""The perceptron as courses have it that take sign(0) = -1: only a wrong prediction is corrected.

A score of 0 is then a mistake for class +1 alone.
"""

from typing import Any, NamedTuple

from numpy import ndarray

from novikoff.engine.jit import with_compiled_methods
from novikoff.engine.rules.perceptron import OneVsRest
from novikoff.engine.rules.rule import LearningRule


@with_compiled_methods(OneVsRest)
class ZeroIsNegative(NamedTuple):
    """For two classes, with a margin of 0."""

    margin: float
    first_class: int

    def find_wrong(self, scores: Any, label: int, wrong: ndarray) -> tuple[int, float]:
        wrong[0] = 0
        return int((scores[0] > 0) != (label == self.first_class)), abs(scores[0])


ZERO_IS_NEGATIVE = LearningRule(ZeroIsNegative, fixed_step=True)
