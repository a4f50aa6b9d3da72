"""What the loop asks of a rule. docs/adding-a-rule.md shows how to write one.

A rule is a NamedTuple with the fields `margin` and `first_class`, and with these methods. Plane p
has class `first_class + p` on its positive side. With one plane, a row whose y f(x) is above the
margin must be no mistake, since fast paths skip such rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy import ndarray

from novikoff.engine.jit import inlined, overridable
from novikoff.engine.storage.rows import Storage, Weights, plane_score, squared_norm
from novikoff.errors import UsageError

Rule = Any


@dataclass(frozen=True)
class LearningRule:
    """What `rule=` chooses: how to make the rule from the margin and the first class."""

    one_vs_rest: Callable[[float, int], Rule]  # which also serves two classes
    joint: Callable[[float, int], Rule] | None = None
    fixed_step: bool = False  # whether every step is the rate, whatever the scores are

    def made(self, joint: bool, margin: float, first_class: int) -> Rule:
        if not (make := self.joint if joint else self.one_vs_rest):
            raise UsageError("This rule has no joint form. Set multiclass='ovr'.")
        return make(margin, first_class)


class Mistake(NamedTuple):
    """A row that is about to be corrected."""

    rows: Storage
    weights: Weights
    bias: float
    row: int
    label: int
    plane: int  # the one to move now
    wrong: ndarray  # as `find_wrong` filled it


@overridable
def find_wrong(rule: Rule, scores: Any, label: int, wrong: ndarray) -> tuple[int, float]:
    """List the planes to correct in `wrong`.

    Returns their number, and the *clearance*: how far the scores are from any that would have
    given another answer.
    """
    raise NotImplementedError


@overridable
def step_size(rule: Rule, rate: float, mistake: Mistake) -> float:
    """The eta of the textbook, before the row's weight scales it."""
    return rate


@overridable
def planes_learn_apart(rule: Rule) -> bool:
    """Whether each wrong plane has a step of its own. If not, the first one's serves all."""
    return False


@overridable
def updates_for(rule: Rule, wrong_planes: int) -> int:
    return wrong_planes


@inlined
def side(rule: Rule, plane: int, label: int) -> float:
    """The y of the textbook: +1 if the row belongs on the plane's positive side, else -1."""
    return 1.0 if label == rule.first_class + plane else -1.0


@inlined
def score_of(mistake: Mistake, plane: int) -> float:
    """f(x) in plain arithmetic, so that a step which depends on it keeps the one answer."""
    return plane_score(mistake.rows, mistake.row, mistake.weights, plane)


@inlined
def squared_length(mistake: Mistake) -> float:
    """|(x, 1)|^2, or the same under a kernel: how far a step of 1 moves the row's own score."""
    return squared_norm(mistake.rows, mistake.row) + mistake.bias


# One instruction each, where `min` and `max` take several to deal with NaN. A score that is NaN
# comes with a length that fails the loop's rounding test whatever the clearance.
@inlined
def least(a: float, b: float) -> float:
    return a if a < b else b


@inlined
def most(a: float, b: float) -> float:
    return a if a > b else b
