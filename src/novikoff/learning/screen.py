"""Long runs: skipping the rows that provably cannot be mistakes.

Take v = (w, b) at some moment, and let a row's *room* be (y f(x) - margin) / |(x, 1)|. While the
weights stay within r of v, a row with more room than r is no mistake. The same holds for c v and
c r, for any c >= 1. So passes visit only the near rows, and their log then shows how far the
weights strayed. If too far, those passes are undone. The updates are always those of full passes.
"""

from dataclasses import replace

import numpy as np

from novikoff.learning.loop import Loop
from novikoff.learning.planes import Planes

WORTH_PASSES = 24  # a list of near rows costs a few passes, so it has to last this many
_FEW_MISTAKES = 0.01  # of the rows; checking the log costs more than ten visits for each
_LARGEST_SHARE, _SMALLEST_SHARE = 1 / 4, 1 / 128  # of the rows, in the list
_ROUNDING = 1e-8  # of |v|: far more than the rounding of any sum here


class Screen:
    """For one plane on dense rows."""

    def __init__(self, loop: Loop, X: np.ndarray, planes: Planes) -> None:
        self.X, self.planes, self.log = X, planes, np.empty(0, np.int64)
        self.loop = replace(loop, listen=self._note_rows)
        self.share, self.rest = _LARGEST_SHARE, WORTH_PASSES
        self.asleep_until = len(loop.tally.mistakes) + WORTH_PASSES
        self.near: np.ndarray | None = None
        self.lengths: np.ndarray | None = None
        self.age = 0  # of the list, in passes

    def is_awake(self, left: int) -> bool:
        mistakes = self.loop.tally.mistakes
        if self.near is not None:
            return True
        due = len(mistakes) >= self.asleep_until and left >= WORTH_PASSES
        return due and mistakes[-1] < _FEW_MISTAKES * len(self.X)

    @np.errstate(all="ignore")  # what overflows fails its comparison, and nothing is skipped
    def passes(self, order: np.ndarray, most: int) -> list[int]:
        """Try up to so many passes in this order. Returns the mistakes of those that stand."""
        loop, tally = self.loop, self.loop.tally
        near = self._list_near_rows() if self.near is None else self.near
        times = np.flatnonzero(near[order]).astype(np.uint32)
        count = min(most, 1 + self.age // 4, loop.visits_per_call // max(1, len(times)))
        if not count or not len(times):
            return self._give_up()
        arrays = (*loop.weights, *loop.lag)
        before, start = ([array.copy() for array in arrays], replace(tally)), self._vector()
        mistakes = loop.repeat(order[times], count, times=times)
        loop.tick()
        if not self._stayed_close(start):
            for array, values in zip(arrays, before[0], strict=True):
                array[:] = values
            tally.visits, tally.updates = before[1].visits, before[1].updates
            return self._give_up()
        self.age += len(mistakes)
        if self.age > 8 * WORTH_PASSES and self.share > _SMALLEST_SHARE:
            self.near, self.share = None, self.share / 2
        return mistakes

    def _give_up(self) -> list[int]:
        """Drop the list. If it did not pay, try a longer one, or none for a while."""
        if self.age < WORTH_PASSES and self.share < _LARGEST_SHARE:
            self.share *= 2
        elif self.age < WORTH_PASSES:
            self.rest *= 2
            self.asleep_until = len(self.loop.tally.mistakes) + self.rest
        self.near = None
        return []

    def _list_near_rows(self) -> np.ndarray:
        X, task = self.X, self.loop.task
        if self.lengths is None:
            self.lengths = np.sqrt(np.einsum("ij,ij->i", X, X, dtype=np.float64) + 1)
        scores = self.planes.apply(X, True, 1)[1][:, 0]
        room = (scores * (2 * task.labels - 1) - self.loop.rule.margin) / self.lengths
        self.reference, self.age = self._vector(), 0
        self.radius = np.quantile(room[:: len(room) // 4096 + 1], self.share)
        self.near = ~(room > self.radius + _ROUNDING * np.linalg.norm(self.reference))
        return self.near

    def _stayed_close(self, start: np.ndarray) -> bool:
        task, rows, reference = self.loop.task, self.log, self.reference
        steps = task.rate * (2 * task.labels[rows] - 1)
        if len(task.row_weights):
            steps = steps * task.row_weights[rows]
        path = np.empty((len(rows) + 1, len(start)))
        path[0], path[1:, :-1], path[1:, -1] = (
            start,
            steps[:, None] * self.X[rows],
            steps * task.bias,
        )
        np.cumsum(path, axis=0, out=path)
        stretch = np.maximum(1, path @ reference / (reference @ reference))
        path -= stretch[:, None] * reference
        return bool((np.sqrt(np.einsum("ij,ij->i", path, path)) < stretch * self.radius).all())

    def _vector(self) -> np.ndarray:
        return np.append(self.planes.coef[0], self.planes.b)

    def _note_rows(self, log: np.ndarray) -> None:
        self.log = log[:, 0]
