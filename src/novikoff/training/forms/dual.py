"""The dual form: a weight for each row, and kernel values in place of columns."""

import numpy as np

from novikoff.engine.simd.vectors import SPAN
from novikoff.engine.storage.gram import Gram, GramMany
from novikoff.errors import DataError, UsageError
from novikoff.training.forms.job import Job
from novikoff.training.forms.visiting import visit_rows
from novikoff.training.keep.pocket import pocket_for
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import Matrix, fault_in, padded, require_finite
from novikoff.training.planes import Planes, aligned, require_finite_weights
from novikoff.training.state import State

_BLOCK_ROWS = 512
_FEW_PASSES = 10  # up to here, the values that blocks need are fewer than the whole Gram matrix


class GramCache:
    """Rows of the Gram matrix: all of them if they fit, or else the latest that were needed."""

    def __init__(self, kernel: Kernel, X: Matrix, ids: np.ndarray, whole: bool) -> None:
        self.kernel, self.X, self.ids, n = kernel, X, ids, len(ids)
        self.slots = np.arange(n) if whole else np.full(n, -1)
        lines = max(1, min(n, kernel.capacity // 2 // n))
        self.table = kernel.gram(X, ids) if whole else np.empty((lines, n))
        self.fetched = 0
        if whole and n <= _BLOCK_ROWS and 2 * n * padded(n) <= kernel.capacity:
            # Small enough for the processor's cache, where aligned rows load twice as fast.
            self.table = aligned(self.table)

    def fetch(self, row: int) -> None:
        slot, one = self.fetched % len(self.table), slice(row, row + 1)
        self.slots[self.slots == slot] = -1
        self.table[slot] = self.kernel.scores(self.X, self.X[one], self.ids[one], np.ones((1, 1)))
        self.slots[row], self.fetched = slot, self.fetched + 1


class Dual:
    """The state's weights are alpha times y, with a column for each support row.

    The work is done on planes that hold the scores of X's rows, and then those rows' weights.
    """

    def __init__(self, state: State, job: Job) -> None:
        X, n, options = job.X, job.X.shape[0], state.options
        require_finite(X)
        if options.kernel == "precomputed" and n != X.shape[1]:
            raise DataError(f"A precomputed kernel must be square for training, not {X.shape}.")
        if job.first_id and (state.pocket or options.kernel == "precomputed"):
            raise UsageError("This model can go on only with the rows that it began with.")
        gamma = state.kernel.gamma if state.support.seen else gamma_for(options, X)
        self._state, self._job, state.kernel = state, job, Kernel.of(options, gamma)
        self._last_pass = job.history.passes + job.passes
        self._weights = self._spread(state.weights)
        self._best = state.pocket and self._spread(state.pocket)
        self._timed_steps = state.timed_steps and self._spread(state.timed_steps, scored=False)

        fits = n * n <= state.kernel.capacity
        small = fits and (n <= 2 * _BLOCK_ROWS or job.passes > _FEW_PASSES)
        self._whole, self._pocket = None, None  # a loop in which every row's score stays current
        if small or self._best or job.order.seeks_mistakes:
            rows = np.arange(n)
            cache = GramCache(state.kernel, X, rows, small)
            in_turn = job.order.name == "cyclic" and not job.order.skips_rows
            self._whole = self._loop(cache, self._weights, self._timed_steps, in_turn)
            if self._best:
                self._pocket = pocket_for(self._whole, self._best.weights(), state.is_joint)

    def advance(self, most: int) -> list[int]:
        if self._whole:
            return visit_rows(self._whole, self._job.order, self._pocket, most)
        return [self._pass_in_blocks()]

    def settle(self) -> None:
        state, X, first_id, n = self._state, self._job.X, self._job.first_id, self._job.X.shape[0]
        if self._whole:
            _require_finite_scores(X, np.arange(n), self._weights)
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

    def _loop(self, cache: GramCache, weights: Planes, timed: Planes | None, in_turn: bool) -> Loop:
        """A loop over the rows of X whose kernel values the cache holds."""
        job, rows, rule, planes = self._job, cache.ids, self._state.rule, self._state.n_planes
        task, stored, labels = job.task, (cache.table, cache.slots), job.task.labels[rows]
        row_weights = task.row_weights[rows] if len(task.row_weights) else task.row_weights
        signs = np.append(2.0 * (labels == rule.first_class) - 1, np.zeros(SPAN))
        signs = aligned(signs[None])[0] if in_turn else signs[:0]

        def listen(log: np.ndarray) -> None:
            if job.listen:
                log["row"] = rows[log["row"]]
                job.listen(log)

        return Loop(
            rule=rule,
            rows=Gram(*stored, signs) if planes == 1 else GramMany(*stored, np.empty(planes)),
            task=task._replace(labels=labels, row_weights=row_weights),
            weights=weights.weights(),
            timed_steps=timed.weights() if timed else NO_WEIGHTS,
            history=job.history,
            visit_work=10 + planes + len(rows),
            explain=lambda position: fault_in(job.X, int(rows[position])),
            listen=job.listen and listen,
            tick=job.tick,
            fetch=cache.fetch,
        )

    def _pass_in_blocks(self) -> int:
        """A block's scores catch up in one matrix product, and then its own Gram matrix serves."""
        X, n, history, state = self._job.X, self._job.X.shape[0], self._job.history, self._state
        scores, alphas = self._weights.coef[:, :n], self._weights.coef[:, -n:]
        size = min(_BLOCK_ROWS, state.kernel.side(X))
        order = self._job.order.of_pass(history.passes).astype(np.int64)
        moves, before, behind = _Moves(state.kernel, X, state.n_planes), history.updates, []
        for rows in (order[start : start + size] for start in range(0, len(order), size)):
            if history.capped:
                break
            current = scores[:, rows] + moves.scores(rows)
            behind.append((rows, current, len(moves.ids)))
            steps, timed_steps = self._visit_block(rows, current)
            moves.add(rows, steps)
            np.add.at(alphas.T, rows, steps.T)
            if self._timed_steps:
                np.add.at(self._timed_steps.coef.T, rows, timed_steps.T)
        if history.passes + 1 < self._last_pass and not history.capped:
            for rows, current, known in behind:
                scores[:, rows] = current + moves.scores(rows, known)
        return history.updates - before

    def _visit_block(self, rows: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The changes to these rows' weights and timed steps. Intercepts change in place."""
        m, planes, X = len(rows), self._state.n_planes, self._job.X
        block, timed = Planes(planes, padded(m) + m), Planes(planes, m)
        block.coef[:, :m], block.b = scores, self._weights.b
        if self._timed_steps:
            timed.b = self._timed_steps.b
        cache = GramCache(self._state.kernel, X[rows], rows, whole=True)
        loop = self._loop(cache, block, self._timed_steps and timed, in_turn=True)
        loop.visit(np.arange(m, dtype=np.uint32))
        _require_finite_scores(X, rows, block)
        return block.coef[:, -m:], timed.coef


def _require_finite_scores(X: Matrix, rows: np.ndarray, planes: Planes) -> None:
    if not (finite := np.isfinite(planes.coef[:, : len(rows)]).all(axis=0)).all():
        raise fault_in(X, int(rows[finite.argmin()]))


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
