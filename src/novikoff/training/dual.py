"""The dual form: a weight for each row, and kernel values in place of columns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from novikoff.engine.gram_rows import Gram, GramMany
from novikoff.engine.vectors import SPAN
from novikoff.errors import DataError, RowError, UsageError
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.learner import Job, Learner
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import Matrix, fault_in, padded, require_finite
from novikoff.training.orders import make_passes, pass_order, until_clean
from novikoff.training.planes import Planes, aligned, require_finite_weights
from novikoff.training.stepwise import pocket_for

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


class Dual(Learner):
    """The weights are alpha times y, with a column for each support row."""

    def _train(self, job: Job) -> None:
        X, n = job.X, job.X.shape[0]
        require_finite(X)
        if self.options.kernel == "precomputed" and n != X.shape[1]:
            raise DataError(f"A precomputed kernel must be square for training, not {X.shape}.")
        if job.first_id and (self.pocket or self.options.kernel == "precomputed"):
            raise UsageError("This model can go on only with the rows that it began with.")
        gamma = self.kernel.gamma if self.support.seen else gamma_for(self.options, X)
        self.kernel = Kernel.of(self.options, gamma)

        # Scores of X's rows, then their weights: the layout that the engine's Gram rows expect.
        names = [name for name in ("weights", "pocket") if getattr(self, name)]
        work = {name: self._spread(getattr(self, name), job, scored=True) for name in names}
        if self.lag:
            work["lag"] = self._spread(self.lag, job, scored=False)
        fits = n * n <= self.kernel.capacity
        small = fits and (n <= 2 * _BLOCK_ROWS or job.passes > _FEW_PASSES)
        if small or self.pocket or job.options.seeks_mistakes:
            self._train_at_once(job, small, **work)
        else:
            self._train_in_blocks(job, **work)
        self._gather(job, work)

    def _spread(self, planes: Planes, job: Job, scored: bool) -> Planes:
        n, support = job.X.shape[0], self.support
        spread = Planes(self.n_planes, padded(n) * scored + n)
        spread.b[:] = planes.b
        if scored:
            spread.coef[:, :n] = self.kernel.scores(job.X, support.rows, support.ids, planes.coef)
        if job.first_id == 0:
            spread.coef[:, support.ids - n] = planes.coef
        return spread

    def _gather(self, job: Job, work: dict[str, Planes]) -> None:
        n, old = job.X.shape[0], self.support
        corrected = job.first_id + np.flatnonzero(work["weights"].coef[:, -n:].any(axis=0))
        self.support = old.including(job.X, job.first_id, corrected)
        ids = self.support.ids
        earlier = np.searchsorted(ids, job.first_id)
        for name, planes in work.items():
            kept = getattr(self, name).coef[:, :earlier]
            coef = np.hstack([kept, planes.coef[:, ids[earlier:] - job.first_id - n]])
            require_finite_weights(coef, planes.b)
            setattr(self, name, Planes.of(coef, planes.b))

    def _loop(
        self, job: Job, cache: GramCache, weights: Planes, lag: Planes | None, rows: np.ndarray
    ) -> Loop:
        """A loop over these rows of X, whose kernel values the cache holds."""
        task, planes, listen = job.task, self.n_planes, job.listen
        row_weights = task.row_weights[rows] if len(task.row_weights) else task.row_weights

        def explain(position: int) -> RowError:
            return fault_in(job.X, int(rows[position]))

        def in_rows_of_x(listen: Callable[[np.ndarray], None]) -> Callable[[np.ndarray], None]:
            return lambda log: listen(np.column_stack([rows[log[:, 0]], log[:, 1:]]))

        stored, labels = (cache.table, cache.slots), task.labels[rows]
        in_turn = job.options.order == "cyclic" or len(rows) < job.X.shape[0]  # as a block is
        signs = np.append(2.0 * (labels == self.rule.first_class) - 1, np.zeros(SPAN))
        signs = aligned(signs[None])[0] if in_turn else signs[:0]
        return Loop(
            rule=self.rule,
            rows=Gram(*stored, signs) if planes == 1 else GramMany(*stored, np.empty(planes)),
            task=task._replace(labels=labels, row_weights=row_weights),
            weights=weights.weights(),
            lag=lag.weights() if lag else NO_WEIGHTS,
            tally=self.tally,
            work=10 + planes + len(rows),
            explain=explain,
            listen=listen and in_rows_of_x(listen),
            fetch=cache.fetch,
        )

    def _train_at_once(
        self,
        job: Job,
        whole_gram: bool,
        weights: Planes,
        lag: Planes | None = None,
        pocket: Planes | None = None,
    ) -> None:
        """Every row's score stays current."""
        rows = np.arange(job.X.shape[0])
        cache = GramCache(self.kernel, job.X, rows, whole_gram)
        loop = replace(self._loop(job, cache, weights, lag, rows), tick=self._ticker(job))
        best = pocket_for(loop, pocket.weights()) if pocket else None
        make_passes(loop, job.options, job.passes, best)
        _require_finite_scores(job.X, rows, weights)

    def _train_in_blocks(self, job: Job, weights: Planes, lag: Planes | None = None) -> None:
        """A block's scores catch up in one matrix product, and then its own Gram matrix serves."""
        X, n, tick = job.X, job.X.shape[0], self._ticker(job)
        scores, alphas = weights.coef[:, :n], weights.coef[:, -n:]
        size = min(_BLOCK_ROWS, self.kernel.side(X))

        def one_pass(left: int) -> list[int]:
            order = pass_order(job.options, n, self.passes).astype(np.int64)
            moves, before, behind = _Moves(self.kernel, X, self.n_planes), self.updates, []
            for rows in np.split(order, range(size, len(order), size)):
                if self.tally.capped:
                    break
                current = scores[:, rows] + moves.scores(rows)
                behind.append((rows, current, len(moves.ids)))
                steps, lag_steps = self._visit_block(job, rows, current, weights, lag)
                moves.add(rows, steps)
                np.add.at(alphas.T, rows, steps.T)
                if lag:
                    np.add.at(lag.coef.T, rows, lag_steps.T)
                tick()
            if left > 1 and not self.tally.capped:
                for rows, current, known in behind:
                    scores[:, rows] = current + moves.scores(rows, known)
            return [self.updates - before]

        until_clean(self.tally, job.passes, one_pass)

    def _visit_block(
        self, job: Job, rows: np.ndarray, scores: np.ndarray, weights: Planes, lag: Planes | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The changes to these rows' weights and lags. Intercepts change in place."""
        m = len(rows)
        block, block_lag = Planes(self.n_planes, padded(m) + m), Planes(self.n_planes, m)
        block.coef[:, :m], block.b = scores, weights.b
        if lag:
            block_lag.b = lag.b
        cache = GramCache(self.kernel, job.X[rows], rows, whole=True)
        self._loop(job, cache, block, lag and block_lag, rows).visit(np.arange(m, dtype=np.uint32))
        _require_finite_scores(job.X, rows, block)
        return block.coef[:, -m:], block_lag.coef

    def _linear_planes(self) -> Planes:
        columns = self.support.rows.T
        return self.kept(lambda planes: Planes.of((columns @ planes.coef.T).T, planes.b))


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
