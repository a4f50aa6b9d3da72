"""The dual form with at most `budget` support rows.

Until the budget is full, this is the dual form. From then on the support rows stay, and a step
along another row is replaced by its projection on them, as in the Projectron (Orabona, Keshet and
Caputo, 2008). That is the primal form on each row's coordinates in the span of the support rows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from novikoff.training.forms.gram import BLOCK_ROWS, fault_among, set_kernel, visit_block
from novikoff.training.forms.job import Job, loop_over, part_of
from novikoff.training.options import Options
from novikoff.training.planes import Planes, require_finite_weights
from novikoff.training.state import State

_SMALLEST_EIGENVALUE = 1e-10  # as a share of the largest; a lesser one is mostly rounding


class Budgeted:
    def __init__(self, state: State, job: Job) -> None:
        self._state, self._job, self._budget = state, job, state.options.budget or 0
        set_kernel(state, job)
        state.support = replace(state.support, seen=job.first_id + job.X.shape[0])
        state.weights = state.weights.copy()  # the caller may hold the old ones as a backup
        state.timed_steps = state.timed_steps and state.timed_steps.copy()
        self._size = min(BLOCK_ROWS, state.kernel.side(job.X))
        self._known: np.ndarray | None = None  # every row's coordinates, if there is room for them

    def advance(self, most: int) -> list[int]:
        history = self._job.history
        order, before = self._job.order.of_pass(history.passes).astype(np.int64), history.updates
        while len(order) and len(self._state.support.ids) < self._budget and not history.capped:
            order = order[self._visit_exactly(order[: self._size]) :]
        if len(order) and not history.capped:
            self._visit_projected(order)
        return [history.updates - before]

    def settle(self) -> None:
        for planes in filter(None, (self._state.weights, self._state.timed_steps)):
            require_finite_weights(planes.coef, planes.b)

    def _visit_exactly(self, rows: np.ndarray) -> int:
        """Visit these rows, or those up to the one that fills the budget. Returns their number."""
        state, job, history, old = self._state, self._job, self._job.history, self._state.support
        scores = state.kernel.scores(job.X[rows], old.rows, old.ids, state.weights.coef)
        counts, ids = (history.visits, history.updates), job.first_id + rows
        weights, timed = state.weights.copy(), state.timed_steps and state.timed_steps.copy()
        steps, timed_steps = visit_block(state, job, rows, scores, weights, timed)
        moved = steps.any(axis=0)
        new, room = np.flatnonzero(moved & ~np.isin(ids, old.ids)), self._budget - len(old.ids)
        if len(new) > room:
            history.visits, history.updates = counts
            return self._visit_exactly(rows[: new[room - 1] + 1])

        state.support = old.including(job.X, job.first_id, ids[moved])
        before, changed = (state.support.ids.searchsorted(some) for some in (old.ids, ids[moved]))

        def grown(planes: Planes, change: np.ndarray) -> Planes:
            planes = planes.widened(before, len(state.support.ids))
            planes.coef[:, changed] += change[:, moved]
            return planes

        state.weights = grown(weights, steps)
        state.timed_steps = timed and grown(timed, timed_steps)
        return len(rows)

    def _visit_projected(self, order: np.ndarray) -> None:
        state, job, n = self._state, self._job, self._job.X.shape[0]
        to_alphas, to_coordinates = state.basis = state.basis or _basis(state)
        if self._known is None and job.passes > 1 and n * self._budget <= state.kernel.capacity:
            self._known = np.empty((n, to_alphas.shape[1]))
            for top in range(0, n, self._size):
                part = slice(top, top + self._size)
                self._known[part] = self._coordinates(part, to_alphas)

        keep = "averaged" if state.timed_steps else "last"
        chosen = {name: getattr(state.options, name) for name in ("rule", "margin", "multiclass")}
        primal = State(Options(keep=keep, **chosen), to_alphas.shape[1], state.n_classes)
        start = state.weights.coef @ to_coordinates
        primal.weights.coef[:], primal.weights.b = start, state.weights.b
        if primal.timed_steps and state.timed_steps:
            primal.timed_steps.b = state.timed_steps.b
        for top in range(0, len(order), self._size):
            rows = order[top : top + self._size]
            X = self._coordinates(rows, to_alphas) if self._known is None else self._known[rows]
            loop = loop_over(X, primal, part_of(job.task, rows), job.history)
            loop.explain = partial(fault_among, job.X, rows)
            loop.visit(np.arange(len(rows), dtype=np.uint32))
            job.tick()
            if job.history.capped:
                break
        state.weights.coef[:] += (primal.weights.coef - start) @ to_alphas.T
        if primal.timed_steps and state.timed_steps:
            state.timed_steps.coef[:] += primal.timed_steps.coef @ to_alphas.T

    @np.errstate(over="ignore", invalid="ignore")  # the scores are checked
    def _coordinates(self, rows: np.ndarray | slice, to_alphas: np.ndarray) -> np.ndarray:
        support = self._state.support
        return self._state.kernel.table(self._job.X[rows], support.rows, support.ids) @ to_alphas


def _basis(state: State) -> tuple[np.ndarray, np.ndarray]:
    """With the Gram matrix of the support rows as U S U^T: U / sqrt(S), and U * sqrt(S)."""
    gram = state.kernel.gram(state.support.rows, state.support.ids)
    require_finite_weights(gram, gram[0])
    values, vectors = np.linalg.eigh(gram)
    kept = values > _SMALLEST_EIGENVALUE * max(0.0, values[-1])
    if not kept.any():  # rows of zeros span nothing, and only the intercept can learn
        return np.zeros((len(gram), 1)), np.zeros((len(gram), 1))
    roots = np.sqrt(values[kept])
    return vectors[:, kept] / roots, vectors[:, kept] * roots
