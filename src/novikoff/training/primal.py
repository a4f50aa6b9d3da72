"""The primal form: correct each mistake as it is met."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from novikoff.engine.rows import Weights
from novikoff.engine.rules import OneVsRest
from novikoff.engine.stepwise import Pocket
from novikoff.threads import thread_count
from novikoff.training.learner import Job, Learner
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import Matrix, fault_in, is_sparse, scratch, stored_rows, visit_work
from novikoff.training.orders import make_passes
from novikoff.training.planes import require_finite_weights
from novikoff.training.screen import MOST_COLUMNS, WORTH_PASSES, Screen
from novikoff.training.sieve import FEWEST_VALUES, Sieve
from novikoff.training.single import TAME, OneRowLoop
from novikoff.training.stepwise import pocket_for
from novikoff.training.workers import THREAD_WORK

_SCREENED_ROWS = 10_000  # with fewer, a full pass is quicker than the checks


class Primal(Learner):
    def partial_fit(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        seed: int | None = None,
    ) -> None:
        X = self._checked(X)
        self._arrange_for(X)
        changing, columns = list(filter(None, (self.weights, self.lag))), _touched_columns(X)
        backups = [(planes.of_columns(columns), planes.b.copy()) for planes in changing]
        try:
            self._visit_once(X, labels, row_weights, seed)
        except BaseException:
            for planes, (w, b) in zip(changing, backups, strict=True):
                planes.put_columns(columns, w)
                planes.b[:] = b
            raise

    def learn_one(self, X: np.ndarray, label: int) -> bool:
        ready = self._derived.get("one row") or self._loop_for_one_row()
        if not (ready and 0 <= label < self.n_classes and ready.visit(X, label)):
            return False
        self.stop_reason, self.certificate, self._derived = "max_iter", None, {"one row": ready}
        return True

    def _loop_for_one_row(self) -> OneRowLoop | None:
        options, row = self.options, np.zeros((1, self.n_features))
        plain = not (self.pocket or self.votes or options.record or options.max_updates)
        if not plain or options.form != "primal" or options.eta0 > TAME:
            return None
        self._arrange_for(row)
        task = self.task(row, np.zeros(1), None)
        return OneRowLoop(self._loop(Job(row, task, options, 1, 0, None, lambda _: None)), row)

    def _arrange_for(self, X: Matrix) -> None:
        self.forget_derived()
        self.weights = self.weights.arranged_for(X)
        self.lag = self.lag and self.lag.arranged_for(X)
        self.pocket = self.pocket and self.pocket.arranged_for(X)

    def _train(self, job: Job) -> None:
        self._arrange_for(job.X)
        self._make_passes(job)
        # Where the weights outnumber the values, those are the quicker to look at.
        if not (job.X.size < self.weights.w.size and _has_tame_steps(job)):
            for planes in filter(None, (self.weights, self.lag)):
                require_finite_weights(planes.w, planes.b)

    def _make_passes(self, job: Job) -> None:
        loop = self._loop(job)
        if loop.work * job.X.shape[0] >= THREAD_WORK:
            loop.parts = self._share_planes(loop, job.X)
        pocket, sieve = self._pocket(loop, job.X), self._sieve(loop, job.X)
        make_passes(loop, job.options, job.passes, pocket, sieve, self._screen(loop, job))

    def _loop(self, job: Job) -> Loop:
        X, sparse = job.X, is_sparse(job.X)
        return Loop(
            rule=self.rule,
            rows=stored_rows(X, self.n_planes),
            task=job.task,
            weights=self.weights.weights(sparse),
            lag=self.lag.weights(sparse) if self.lag else NO_WEIGHTS,
            tally=self.tally,
            work=visit_work(X, self.n_planes),
            explain=partial(fault_in, X),
            listen=job.listen,
            tick=self._ticker(job),
        )

    def _pocket(self, loop: Loop, X: Matrix) -> Pocket | None:
        sparse = is_sparse(X)
        return pocket_for(loop, self.pocket.weights(sparse), sparse) if self.pocket else None

    def _sieve(self, loop: Loop, X: Matrix) -> Sieve | None:
        large = not is_sparse(X) and X.size >= FEWEST_VALUES
        return Sieve(loop, X) if self.pocket and self.n_classes == 2 and large else None

    def _screen(self, loop: Loop, job: Job) -> Screen | None:
        (n, d), X = job.X.shape, job.X
        long = job.passes > 2 * WORTH_PASSES and n >= _SCREENED_ROWS and d <= MOST_COLUMNS
        plain = self.n_classes == 2 and not (loop.listen or self.options.max_updates)
        return Screen(loop, X, self.weights) if long and plain and not is_sparse(X) else None

    def _share_planes(self, loop: Loop, X: Matrix) -> list[Loop]:
        """Against the rest, planes learn apart. Only a log or a cap needs them in step."""
        options = self.options
        threads = min(thread_count(options.n_jobs), self.n_planes // 3)
        in_step = loop.listen or options.max_updates or self.pocket or options.seeks_mistakes
        if threads < 2 or in_step or is_sparse(X) or options.multiclass == "joint":
            return []
        edges = np.linspace(0, self.n_planes, threads + 1).astype(int).tolist()
        return [
            replace(
                loop,
                rule=OneVsRest(options.margin, first),
                rows=stored_rows(X, last - first),
                weights=_own_share(loop.weights, first, last),
                lag=_own_share(loop.lag, first, last),
                tick=lambda: None,
            )
            for first, last in pairwise(edges)
        ]


def _has_tame_steps(job: Job) -> bool:
    """Whether every step is lost in the rounding of a weight that is about to overflow."""
    values = job.X.data if is_sparse(job.X) else job.X
    sizes = (np.abs(part).max(initial=1) for part in (values, job.task.row_weights))
    return job.task.rate * math.prod(map(float, sizes)) < TAME


def _touched_columns(X: Matrix) -> np.ndarray | None:
    """A few sparse rows must not pay for a look at all the weights."""
    return X.indices[: X.nnz] if is_sparse(X) and 8 * X.nnz < X.shape[1] else None


def _own_share(weights: Weights, first: int, last: int) -> Weights:
    """The intercepts are a copy: threads that write to one cache line slow each other down."""
    b = scratch(weights.b[first:last].shape)
    b[:] = weights.b[first:last]
    return Weights(weights.w[first:last], b)
