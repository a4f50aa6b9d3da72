"""The compiled loop, bound to one set of rows and weights."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from novikoff.engine import loop as engine
from novikoff.engine.loop import NO_CAP
from novikoff.engine.rows import Rows, Weights
from novikoff.engine.rules import Rule
from novikoff.errors import RowError
from novikoff.threads import in_parallel
from novikoff.training.matrix import scratch
from novikoff.training.workers import SLICE_WORK

NO_SHUFFLE = -1
NO_WEIGHTS = Weights(np.empty((0, 0)), np.empty(0))
_NO_LOG = np.empty((0, 3), np.int64)
WHOLE_PASS = np.empty(0, np.uint32)
_LOG_LINES = 2**18


@dataclass
class Tally:
    """How far a run has come."""

    visits: int = 0
    updates: int = 0
    mistakes: list[int] = field(default_factory=list)  # in each pass
    update_cap: int = NO_CAP

    @property
    def capped(self) -> bool:
        return self.updates >= self.update_cap


@dataclass
class Loop:
    rule: Rule
    rows: Rows
    task: engine.Task
    weights: Weights
    lag: Weights
    tally: Tally
    work: int  # for one visit
    explain: Callable[[int], RowError]  # a row whose score is not finite
    listen: Callable[[np.ndarray], None] | None = None  # is given the log, piece by piece
    tick: Callable[[], None] = lambda: None
    judged: Weights | None = None
    fetch: Callable[[int], None] = lambda row: None  # a row that the storage lacks
    parts: list["Loop"] = field(default_factory=list)  # the same planes, shared among threads

    def __post_init__(self) -> None:
        planes = len(self.weights.b)
        self.visits_per_call = max(1, SLICE_WORK // self.work)
        if self.listen:
            self.visits_per_call = min(self.visits_per_call, max(1, _LOG_LINES // planes))
        log = np.empty((self.visits_per_call * planes, 3), np.int64) if self.listen else _NO_LOG
        wrong = scratch((planes,), np.uint32)
        self.state = engine.State(self.weights, self.judged or self.weights, self.lag, log, wrong)
        self.bound = self.rule, self.rows, self.task, self.state  # what compiled calls start with

    def repeat(
        self,
        order: np.ndarray,
        passes: int,
        seed: int = NO_SHUFFLE,
        times: np.ndarray = WHOLE_PASS,
    ) -> list[int]:
        """Up to so many passes in one compiled call, and each one's number of updates."""
        tally, mistakes = self.tally, np.empty(passes, np.int64)
        left, number = tally.update_cap - tally.updates, len(tally.mistakes)
        made, tally.visits, logged, bad_row = engine.run_passes(
            *self.bound, order, times, tally.visits, left, seed, number, mistakes
        )
        self.hear(logged, bad_row)
        updates = mistakes[:made].tolist()
        tally.updates += sum(updates)
        return updates

    def hear(self, logged: int, bad_row: int) -> None:
        """Act on what a compiled call reports."""
        if bad_row != engine.NO_ROW:
            raise self.explain(bad_row)
        if self.listen:
            self.listen(self.state.log[:logged])

    def visit(self, order: np.ndarray) -> int:
        """Visit these rows once. Returns the number of updates."""
        before, size = self.tally.updates, self.visits_per_call
        for start in range(0, len(order), size):
            if self.tally.capped:
                break
            if self.parts:
                self._visit_on_threads(order[start : start + size])
            else:
                self.repeat(order[start : start + size], 1)
            self.tick()
        return self.tally.updates - before

    def _visit_on_threads(self, order: np.ndarray) -> None:
        for part in self.parts:
            part.tally = Tally(self.tally.visits)
        updates = in_parallel(lambda part: part.visit(order), self.parts, len(self.parts))
        self.weights.b[:] = np.concatenate([part.weights.b for part in self.parts])
        self.lag.b[:] = np.concatenate([part.lag.b for part in self.parts])
        self.tally.updates += sum(updates)
        self.tally.visits += len(order)
