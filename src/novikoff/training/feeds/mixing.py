"""Iterative parameter mixing (McDonald, Hall and Mann, 2010), and the batch form in parts.

Every shard makes one pass from the same weights. What they bring back adds up, in any grouping.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.training.feeds.memory import visit_once
from novikoff.training.matrix import Block
from novikoff.training.options import Options
from novikoff.training.planes import Planes, require_finite_weights
from novikoff.training.state import State


@dataclass(frozen=True, eq=False)
class Change:
    """What passes from the same weights did. In the arrays, the intercept is the last column."""

    move: np.ndarray  # of the weights; in the primal form, times the mistakes that made it
    timed: np.ndarray | None  # minus the sum, over the visits, of the move so far
    visits: int
    mistakes: int

    def __add__(self, other: Self) -> "Change":
        timed = None if self.timed is None else self.timed + other.timed
        visits, mistakes = self.visits + other.visits, self.mistakes + other.mistakes
        return Change(self.move + other.move, timed, visits, mistakes)


@dataclass(frozen=True, eq=False)
class Start:
    """All that a shard needs to know of the run."""

    options: Options
    n_classes: int
    weights: np.ndarray

    @classmethod
    def of(cls, state: State) -> Self:
        keep = "averaged" if state.timed_steps and not state.options.is_batch else "last"
        options = replace(state.options, keep=keep, max_updates=None)
        return cls(options, state.n_classes, _joined(state.weights))

    def visit(self, block: Block, seed: int | None = None) -> Change:
        state = State(self.options, self.weights.shape[1] - 1, self.n_classes)
        state.start_from(self.weights[:, :-1], self.weights[:, -1])
        mistakes = visit_once(state, block, seed)
        move, visits = _joined(state.weights) - self.weights, state.history.visits
        timed = _joined(state.timed_steps) - visits * move if state.timed_steps else None
        return Change(move * (1 if self.options.is_batch else mistakes), timed, visits, mistakes)


def mix(state: State, change: Change) -> int:
    """Take the round's step: the summed gradient, or the mean of the shards' weights.

    A shard counts by its mistakes. So the serial mistake bound holds, and shards that found
    nothing to correct do not hold back the one that did. Returns the round's mistakes.
    """
    history = state.history
    if state.options.is_batch:
        step, timed = change.move, history.visits * change.move
        history.visits += 1
        history.updates += bool(change.mistakes)
    else:
        history.visits += change.visits
        history.updates += change.mistakes
        step = change.move / max(1, change.mistakes)
        timed = history.visits * step + (0 if change.timed is None else change.timed)
    for planes, more in ((state.weights, step), (state.timed_steps, timed)):
        if planes:
            planes.coef[:] += more[:, :-1]
            planes.b[:] += more[:, -1]
            require_finite_weights(planes.coef, planes.b)
    return change.mistakes


def _joined(planes: Planes) -> np.ndarray:
    return np.column_stack([planes.coef, planes.b])
