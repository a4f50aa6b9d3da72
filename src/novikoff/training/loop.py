"""The compiled loop, bound to one set of rows and weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from novikoff.engine.jit import for_class
from novikoff.engine.loop import LOG_LINE, NO_ROW, NO_SHUFFLE, Task, Workspace, run_passes
from novikoff.engine.rules.rule import Rule
from novikoff.engine.storage.rows import Storage, Weights
from novikoff.errors import RowError
from novikoff.training.driver import History
from novikoff.training.matrix import SLICE_WORK, scratch

NO_WEIGHTS = Weights(np.empty((0, 0)), np.empty(0))
NO_ROWS = np.empty(0, np.uint32)
_LOG_LINES = 2**18

Listener = Callable[[np.ndarray], None]  # is given the log piece by piece, in a reused array


@dataclass
class Loop:
    rule: Rule
    rows: Storage
    task: Task
    weights: Weights
    timed_steps: Weights
    history: History
    visit_work: int
    explain: Callable[[int], RowError]  # a row whose score is not finite
    listen: Listener | None = None
    tick: Callable[[], None] = lambda: None
    scoring: Weights | None = None  # if other weights are to find the mistakes
    fetch: Callable[[int], None] = lambda row: None  # a row that the storage lacks

    def __post_init__(self) -> None:
        planes = len(self.weights.b)
        self.visits_per_call = max(1, SLICE_WORK // self.visit_work)
        if self.listen:
            self.visits_per_call = min(self.visits_per_call, max(1, _LOG_LINES // planes))
        log = np.empty(self.visits_per_call * planes if self.listen else 0, LOG_LINE)
        scoring, wrong = self.scoring or self.weights, scratch((planes,), np.uint32)
        self.work = Workspace(self.weights, scoring, self.timed_steps, log, wrong)
        self.bound = self.rule, self.rows, self.task, self.work  # what compiled calls start with

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return for_class(function, self.rule.__class__)(*self.bound, *arguments)

    def repeat(
        self,
        order: np.ndarray,
        passes: int,
        seed: int = NO_SHUFFLE,
        among: np.ndarray = NO_ROWS,
        times: np.ndarray = NO_ROWS,
    ) -> list[int]:
        """Up to so many sweeps in one compiled call, and each one's number of updates."""
        history, mistakes = self.history, np.empty(passes, np.int64)
        counts = history.visits, history.update_cap - history.updates, seed, history.passes
        made, history.visits, *news = self.call(run_passes, order, times, among, *counts, mistakes)
        self.hear(*news)
        updates = mistakes[:made].tolist()
        history.updates += sum(updates)
        return updates

    def hear(self, logged: int, bad_row: int) -> None:
        """Act on what a compiled call reports."""
        if bad_row != NO_ROW:
            raise self.explain(bad_row)
        if self.listen:
            self.listen(self.work.log[:logged])
        self.tick()

    def visit(self, order: np.ndarray) -> int:
        """Visit these rows once. Returns the number of updates."""
        before, size = self.history.updates, self.visits_per_call
        for start in range(0, len(order), size):
            if not self.history.capped:
                self.repeat(order[start : start + size], 1)
        return self.history.updates - before
