"""Long runs: skipping the rows that provably cannot be mistakes.

Take any v = (w, b), and let a row's *room* be (y f(x) - margin) / |(x, 1)|. While the weights stay
within r of v, a row with more room than r is no mistake. The same holds for c v and c r, for any
c >= 1. So passes visit only the near rows, and their log then shows how far the weights drifted.
If too far, those passes are undone. The updates are always those of full passes.
"""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.engine.skipping import largest_drift, near_visits
from novikoff.training.loop import Loop
from novikoff.training.matrix import read_only
from novikoff.training.planes import Planes, aligned
from novikoff.training.scoring import apply_planes

WORTH_PASSES = 16  # a list of near rows costs a few passes, so it has to last this many
_MOST_COLUMNS, _ROUNDING = 10_000, 1e-5  # with so many, drift and room err by less than this of |v|
_FEWEST_ROWS = 10_000  # with fewer, a full pass is quicker than the checks
_FEW_MISTAKES = 0.01  # of the rows
_LARGEST_SHARE = 1 / 4  # of the rows, in the list
_RENEWAL = 12  # full passes' worth of visits, after which a list is made anew
_SLACK = 1.15  # a new list allows for this much more drift than has been seen


class NearRows:
    """For one plane on dense rows."""

    def __init__(self, loop: Loop, X: np.ndarray, planes: Planes) -> None:
        self.X, self.planes = read_only(X), planes
        # A listener that held `self` would keep the rows alive in a cycle.
        self.last_log = deque([loop.work.log], maxlen=1)
        self.loop = replace(loop, listen=self.last_log.append)
        self.rest = WORTH_PASSES
        self.asleep_until = loop.history.passes + self.rest
        self.lengths: np.ndarray | None = None
        self.near: Any = None  # whether each row is on the list; None while there is no list
        self.order: np.ndarray | None = None  # for which `times` and `visited` hold
        self.age, self.drift = 0, 0.0  # the list's passes so far, and the most drift in them

    @staticmethod
    def suit(X: np.ndarray, passes: int) -> bool:
        return passes > 2 * WORTH_PASSES and len(X) >= _FEWEST_ROWS and X.shape[1] <= _MOST_COLUMNS

    def is_awake(self, left: int) -> bool:
        history = self.loop.history
        due = history.passes >= self.asleep_until and left >= WORTH_PASSES
        if self.near is None and due and history.mistakes[-1] < _FEW_MISTAKES * len(self.X):
            self._list_near_rows(self._vector(), np.inf)
        return self.near is not None

    def passes(self, order: np.ndarray, most: int) -> list[int]:
        """Try up to so many passes in this order. Returns the mistakes of those that stand."""
        loop, history = self.loop, self.loop.history
        if order is not self.order:
            rows, times = np.empty_like(order), np.empty(len(order) + 1, np.uint32)
            count = near_visits(order, self.near, rows, times)
            self.order, self.visited, self.times = order, rows[:count], times[: count + 1]
        count = min(most, 1 + self.age // 2, loop.visits_per_call // len(self.times))
        if not count or not len(self.visited):
            self._sleep()
            return []
        arrays, v = (*loop.weights, *loop.timed_steps), self._vector()
        before, counts = [array.copy() for array in arrays], (history.visits, history.updates)
        mistakes = loop.repeat(self.visited, count, times=self.times)
        total, [log] = np.zeros_like(v), self.last_log
        drift = largest_drift(self.X, loop.task.bias, log, v, self.reference, total)
        self.drift, centre = max(self.drift, drift), total / (len(log) + 1)
        if drift < self.radius:
            self.age += len(mistakes)
            # As the weights grow, fewer rows are near.
            if self.age * len(self.visited) > _RENEWAL * len(self.X):
                self._list_near_rows(centre, _SLACK * self.drift)
            return mistakes
        for array, values in zip(arrays, before, strict=True):
            array[:] = values
        history.visits, history.updates = counts
        if self.age < WORTH_PASSES and self.radius == self.largest_radius:
            self._sleep()
        else:
            self._list_near_rows(centre, _SLACK * drift)
        return []

    def _sleep(self) -> None:
        self.near, self.rest = None, 2 * self.rest
        self.asleep_until = self.loop.history.passes + self.rest

    @np.errstate(all="ignore")
    def _list_near_rows(self, reference: np.ndarray, radius: float) -> None:
        X, d, task = self.X, self.X.shape[1], self.loop.task
        if self.lengths is None:
            self.lengths = np.sqrt(np.einsum("ij,ij->i", X, X, dtype=np.float64) + 1)
        size = np.linalg.norm(reference)
        if not 1e-100 < size < 1e100 or not self.lengths.max() < 1e100:  # squares must be safe
            return self._sleep()
        plane = Planes.of(reference[None, :d], reference[d : d + 1])
        scores = apply_planes(plane, X, True, 1)[1][:, 0]
        room = (scores * (2 * task.labels - 1) - self.loop.rule.margin) / self.lengths
        self.largest_radius = np.quantile(room[:: len(room) // 4096 + 1], _LARGEST_SHARE)
        self.reference = reference
        self.radius = min(self.largest_radius, max(radius, _ROUNDING * size))
        self.near = room <= self.radius + _ROUNDING * size
        self.order, self.age, self.drift = None, 0, 0.0
        return None

    def _vector(self) -> np.ndarray:
        return aligned(np.append(self.planes.coef, self.planes.b)[None])[0]
