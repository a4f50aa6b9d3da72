"""The dual form: a weight for each row, and kernel values in place of columns."""

import numpy as np

from novikoff.training.forms.gram import (
    BLOCK_ROWS,
    GramCache,
    gram_loop,
    require_finite_scores,
    set_kernel,
    visit_block,
)
from novikoff.training.forms.job import Job
from novikoff.training.forms.visiting import visit_rows
from novikoff.training.keep.pocket import pocket_for
from novikoff.training.kernels import Kernel
from novikoff.training.matrix import Matrix, padded
from novikoff.training.planes import Planes, require_finite_weights
from novikoff.training.state import State

_FEW_PASSES = 10  # up to here, the values that blocks need are fewer than the whole Gram matrix


class Dual:
    """The state's weights are alpha times y, with a column for each support row.

    The work is done on planes that hold the scores of X's rows, and then those rows' weights.
    """

    def __init__(self, state: State, job: Job) -> None:
        self._state, self._job, X, n = state, job, job.X, job.X.shape[0]
        set_kernel(state, job)
        self._last_pass = job.history.passes + job.passes
        self._weights = self._spread(state.weights)
        self._best = state.pocket and self._spread(state.pocket)
        self._timed_steps = state.timed_steps and self._spread(state.timed_steps, scored=False)

        fits = n * n <= state.kernel.capacity
        small = fits and (n <= 2 * BLOCK_ROWS or job.passes > _FEW_PASSES)
        self._whole, self._pocket = None, None  # a loop in which every row's score stays current
        if small or self._best or job.order.seeks_mistakes:
            rows = np.arange(n)
            cache = GramCache(state.kernel, X, rows, small)
            in_turn = job.order.name == "cyclic" and not job.order.skips_rows
            self._whole = gram_loop(state, job, cache, self._weights, self._timed_steps, in_turn)
            if self._best:
                self._pocket = pocket_for(self._whole, self._best.weights(), state.is_joint)

    def advance(self, most: int) -> list[int]:
        if self._whole:
            return visit_rows(self._whole, self._job.order, self._pocket, most)
        return [self._pass_in_blocks()]

    def settle(self) -> None:
        state, X, first_id, n = self._state, self._job.X, self._job.first_id, self._job.X.shape[0]
        if self._whole:
            require_finite_scores(X, np.arange(n), self._weights)
        corrected = first_id + np.flatnonzero(self._weights.coef[:, -n:].any(axis=0))
        state.support = state.support.including(X, first_id, corrected)
        ids = state.support.ids
        earlier = np.searchsorted(ids, first_id)

        def gathered(old: Planes, spread: Planes) -> Planes:
            coef = np.hstack([old.coef[:, :earlier], spread.coef[:, ids[earlier:] - first_id - n]])
            require_finite_weights(coef, spread.b)
            return Planes.of(coef, spread.b)

        state.weights = gathered(state.weights, self._weights)
        if state.pocket and self._best:
            state.pocket = gathered(state.pocket, self._best)
        if state.timed_steps and self._timed_steps:
            state.timed_steps = gathered(state.timed_steps, self._timed_steps)

    def _spread(self, planes: Planes, scored: bool = True) -> Planes:
        state, X, n, support = self._state, self._job.X, self._job.X.shape[0], self._state.support
        spread = Planes(state.n_planes, padded(n) * scored + n)
        spread.b[:] = planes.b
        if scored:
            spread.coef[:, :n] = state.kernel.scores(X, support.rows, support.ids, planes.coef)
        if self._job.first_id == 0:
            spread.coef[:, support.ids - n] = planes.coef
        return spread

    def _pass_in_blocks(self) -> int:
        """A block's scores catch up in one matrix product, and then its own Gram matrix serves."""
        X, n, history, state = self._job.X, self._job.X.shape[0], self._job.history, self._state
        scores, alphas = self._weights.coef[:, :n], self._weights.coef[:, -n:]
        size = min(BLOCK_ROWS, state.kernel.side(X))
        order = self._job.order.of_pass(history.passes).astype(np.int64)
        moves, before, behind = _Moves(state.kernel, X, state.n_planes), history.updates, []
        for rows in (order[start : start + size] for start in range(0, len(order), size)):
            if history.capped:
                break
            current = scores[:, rows] + moves.scores(rows)
            behind.append((rows, current, len(moves.ids)))
            steps, timed_steps = visit_block(
                state, self._job, rows, current, self._weights, self._timed_steps
            )
            moves.add(rows, steps)
            np.add.at(alphas.T, rows, steps.T)
            if self._timed_steps:
                np.add.at(self._timed_steps.coef.T, rows, timed_steps.T)
        if history.passes + 1 < self._last_pass and not history.capped:
            for rows, current, known in behind:
                scores[:, rows] = current + moves.scores(rows, known)
        return history.updates - before


class _Moves:
    """The rows corrected so far in one pass, and by how much."""

    def __init__(self, kernel: Kernel, X: Matrix, planes: int) -> None:
        self.kernel, self.X = kernel, X
        self.ids, self.steps = np.empty(0, np.int64), np.empty((planes, 0))

    def add(self, rows: np.ndarray, steps: np.ndarray) -> None:
        moved = steps.any(axis=0)
        self.ids = np.concatenate([self.ids, rows[moved]])
        self.steps = np.hstack([self.steps, steps[:, moved]])

    def scores(self, rows: np.ndarray, known: int = 0) -> np.ndarray:
        """What all but the first `known` moves have added to these rows' scores."""
        ids = self.ids[known:]
        return self.kernel.scores(self.X[rows], self.X[ids], ids, self.steps[:, known:])
