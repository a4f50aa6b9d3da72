"""The weights at any point of a recorded two-class run, from the rows that it corrected."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from novikoff.engine.loop import Task
from novikoff.engine.rules import OneVsRest
from novikoff.training.loop import NO_WEIGHTS, Loop, Tally
from novikoff.training.matrix import Matrix, fault_in, is_sparse, stored_rows, visit_work
from novikoff.training.planes import Planes


@dataclass
class Replay:
    """Moves forward through `rows`. Going back starts again from the beginning."""

    X: Matrix
    task: Task
    rows: np.ndarray
    start: Planes
    start_alpha: np.ndarray

    def __post_init__(self) -> None:
        self.done, self.planes, self.alpha = 0, self.start.copy(), self.start_alpha.copy()
        # With an endless margin every row is a mistake, so the real loop repeats its own sums.
        self._loop = Loop(
            rule=OneVsRest(math.inf, 1),
            rows=stored_rows(self.X, 1),
            task=self.task,
            weights=self.planes.weights(is_sparse(self.X)),
            lag=NO_WEIGHTS,
            tally=Tally(),
            work=visit_work(self.X, 1),
            explain=partial(fault_in, self.X),
        )

    def seek(self, done: int) -> None:
        """Stand just after this many corrections."""
        if done < self.done:
            self.__post_init__()
        rows, self.done = self.rows[self.done : done], done
        self._loop.visit(rows)
        for part in np.split(rows, range(2**16, len(rows), 2**16)):
            np.add.at(self.alpha, part, self.rates(part))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy needs a loop of its own, bound to its own weights."""
        return Replay, (self.X, self.task, self.rows, self.start, self.start_alpha)

    def rates(self, rows: np.ndarray) -> np.ndarray:
        """The eta of each of these rows."""
        weights = self.task.row_weights
        return self.task.rate * (weights[rows] if len(weights) else np.ones(len(rows)))
