"""Iterative parameter mixing (McDonald, Hall and Mann, 2010), and the batch form in parts.

Every shard makes one pass from the same weights. What they bring back adds up, in any grouping.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from novikoff.training import Learner, Options, new_learner
from novikoff.training.matrix import Matrix
from novikoff.training.planes import Planes, require_finite_weights


class Block(NamedTuple):
    X: Matrix
    labels: np.ndarray
    row_weights: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Change:
    """What passes from the same weights did. In the arrays, the intercept is the last column."""

    move: np.ndarray  # of the weights; in the primal form, times the mistakes that made it
    lag: np.ndarray | None  # minus the sum, over the visits, of the move so far
    visits: int
    mistakes: int

    def __add__(self, other: Self) -> "Change":
        lag = None if self.lag is None else self.lag + other.lag
        visits, mistakes = self.visits + other.visits, self.mistakes + other.mistakes
        return Change(self.move + other.move, lag, visits, mistakes)


@dataclass(frozen=True, eq=False)
class Start:
    """All that a shard needs to know of the learner."""

    options: Options
    n_classes: int
    weights: np.ndarray

    @classmethod
    def of(cls, learner: Learner) -> Self:
        keep = "averaged" if learner.lag and learner.options.form == "primal" else "last"
        options = replace(learner.options, keep=keep, max_updates=None)
        return cls(options, learner.n_classes, _joined(learner.weights))

    def visit(self, block: Block, seed: int | None = None) -> Change:
        learner = new_learner(self.options, self.weights.shape[1] - 1, self.n_classes)
        learner.start_from(self.weights[:, :-1], self.weights[:, -1])
        learner.visit_once(*block, seed)
        move, visits = _joined(learner.weights) - self.weights, learner.tally.visits
        lag = _joined(learner.lag) - visits * move if learner.lag else None
        mistakes = learner.mistakes[-1]
        return Change(
            move * (1 if self.options.form == "batch" else mistakes), lag, visits, mistakes
        )


def mix(learner: Learner, change: Change) -> None:
    """Take the round's step: the summed gradient, or the mean of the shards' weights.

    A shard counts by its mistakes. So the serial mistake bound holds, and shards that found
    nothing to correct do not hold back the one that did.
    """
    tally = learner.tally
    if learner.options.form == "batch":
        step, lag = change.move, tally.visits * change.move
        tally.visits, tally.updates = tally.visits + 1, tally.updates + bool(change.mistakes)
    else:
        tally.visits, tally.updates = tally.visits + change.visits, tally.updates + change.mistakes
        step = change.move / max(1, change.mistakes)
        lag = tally.visits * step + (0 if change.lag is None else change.lag)
    for planes, more in ((learner.weights, step), (learner.lag, lag)):
        if planes:
            planes.coef[:] += more[:, :-1]
            planes.b[:] += more[:, -1]
            require_finite_weights(planes.coef, planes.b)
    learner.forget_derived()


def _joined(planes: Planes) -> np.ndarray:
    return np.column_stack([planes.coef, planes.b])
