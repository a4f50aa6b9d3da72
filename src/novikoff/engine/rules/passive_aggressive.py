"""PA-I (Crammer, Dekel, Keshet, Shalev-Shwartz and Singer, 2006).

The step is the smallest that brings y f(x) up to a target, but at most the rate:

    eta = min(rate, (target - y f(x)) / |(x, 1)|^2)

The target is the margin, or 1 if that is 0.
"""

from functools import partial
from typing import NamedTuple

from novikoff.engine.jit import inlined, with_compiled_methods
from novikoff.engine.rules.perceptron import Joint, OneVsRest
from novikoff.engine.rules.rule import LearningRule, Mistake, Rule, score_of, side, squared_length

# Rounding leaves a corrected row a hair short of the target. Without this, no pass would be clean.
_CLOSE_ENOUGH = 1 - 1e-12


@with_compiled_methods(OneVsRest)
class AggressiveOneVsRest(NamedTuple):
    margin: float
    first_class: int
    target: float

    def step_size(self, rate: float, mistake: Mistake) -> float:
        lead = side(self, mistake.plane, mistake.label) * score_of(mistake, mistake.plane)
        return _step(rate, self.target - lead, squared_length(mistake))


@with_compiled_methods(Joint)
class AggressiveJoint(NamedTuple):
    margin: float
    first_class: int
    target: float

    def step_size(self, rate: float, mistake: Mistake) -> float:
        lead = score_of(mistake, mistake.wrong[0]) - score_of(mistake, mistake.wrong[1])
        return _step(rate, self.target - lead, 2 * squared_length(mistake))  # two planes move


@inlined
def _step(rate: float, loss: float, gain: float) -> float:
    # No step reaches the target for a row of zeros, or under a kernel that is not positive.
    return min(rate, loss / gain) if gain > 0 else rate


def _aimed(kind: type, margin: float, first_class: int) -> Rule:
    target = margin or 1.0
    return kind(target * _CLOSE_ENOUGH, first_class, target)


NAME = "passive-aggressive"
RULE = LearningRule(partial(_aimed, AggressiveOneVsRest), partial(_aimed, AggressiveJoint))
