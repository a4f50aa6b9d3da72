"""Rows in this process's memory. A stream's block and a cluster's shard are visited here too."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from novikoff.training import stopping
from novikoff.training.driver import Advance, Position
from novikoff.training.forms import form_for
from novikoff.training.forms.job import Job, task_for
from novikoff.training.loop import Listener
from novikoff.training.matrix import Block, Matrix, prepared, require_finite
from novikoff.training.options import Options
from novikoff.training.orders import RowOrder
from novikoff.training.state import State

if TYPE_CHECKING:
    from novikoff.theory import Certificate

_IN_TURN = Options(order="cyclic")


class InMemory:
    """Without `pauses`, short passes go many at a time, and the state is whole only at the end.

    `report` is told the passes done, also within a pass, and `listen` is given the log.
    """

    def __init__(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        *,
        pauses: bool = True,
        report: Callable[[float], None] = lambda passes: None,
        listen: Listener | None = None,
    ) -> None:
        self._block = Block(prepared(X), labels, row_weights)
        self._pauses, self._report, self._listen = pauses, report, listen
        self.rows = X.shape[0] if row_weights is None else int(np.count_nonzero(row_weights))

    def default_passes(self, state: State) -> int:
        X, weights = self._block.X, task_for(state, self._block).row_weights
        if 0 < self.rows < X.shape[0]:
            X = X[np.flatnonzero(weights)[stopping.sample_rows(self.rows)]]
        return stopping.default_passes(X, state.n_planes, state.options, self.rows)

    @contextmanager
    def advancing(self, state: State, position: Position) -> Iterator[Advance]:
        X, history = state.checked(self._block.X, as_it_is=True), state.history
        begun, per_pass = history.visits, max(1, state.options.visits_in_pass(self.rows))
        report = self._report  # a job that held `self` would keep the rows alive in a cycle
        with ExitStack() as cleanup:
            job = _job(state, self._block, state.options, cleanup)._replace(
                passes=position.last_pass - history.passes,
                first_id=0 if state.support.came_from(X) else state.support.seen,
                listen=self._listen,
                tick=lambda: report((history.visits - begun) / per_pass),
            )
            advance, self._settle = _started(state, job)

            def one_pass(most: int) -> list[int]:
                mistakes = advance(1)
                self._settle()
                return mistakes

            yield one_pass if self._pauses else advance
            self._settle()

    def certificate(self, state: State) -> "Certificate | None":
        self._settle()
        return stopping.certificate_for(state, self._block)


def visit_once(state: State, block: Block, seed: int | None = None) -> int:
    """Visit the rows as given, or shuffled by `seed`. Returns the mistakes, and counts no pass."""
    block, history = block._replace(X=state.checked(block.X)), state.history
    options = _IN_TURN if seed is None else Options(random_state=seed)
    own = replace(history, passes=0, mistakes=[])
    with ExitStack() as cleanup:
        job = _job(state, block, options, cleanup)._replace(history=own)
        advance, settle = _started(state, job)
        [mistakes] = advance(1)
        settle()
    history.visits, history.updates = own.visits, own.updates
    return mistakes


def _job(state: State, block: Block, order: Options, cleanup: ExitStack) -> Job:
    """One pass over rows that the state has not seen."""
    task = task_for(state, block)
    rows = RowOrder(order, block.X.shape[0], task.row_weights)
    # A pass finds any value that is not finite, but only in the rows that it visits.
    if rows.seeks_mistakes or state.options.max_updates:
        require_finite(block.X)
    elif rows.skips_rows:
        require_finite(block.X, np.flatnonzero(task.row_weights == 0))
    return Job(block.X, task, rows, state.history, 1, state.support.seen, cleanup)


def _started(state: State, job: Job) -> tuple[Advance, Callable[[], None]]:
    """The form's `advance` and `settle`, with the log of corrections going to any votes."""
    logs: list[np.ndarray] = []

    def listen(log: np.ndarray) -> None:
        logs.append(log.copy())
        if job.listen:
            job.listen(log)

    form = form_for(state, job._replace(listen=listen) if state.votes else job)

    def settle() -> None:
        form.settle()
        if state.votes:
            log = np.concatenate([state.votes.logs[0][:0], *logs])
            log["row"] += job.first_id
            state.support = state.support.including(job.X, job.first_id, log["row"].astype(int))
            state.votes = state.votes.extended(log)
            logs.clear()

    return form.advance, settle
