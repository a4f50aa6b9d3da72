"""The primal form: correct each mistake as it is met."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from novikoff.engine.rows import Weights
from novikoff.engine.rules import OneVsRest
from novikoff.learning.learner import Job, Learner
from novikoff.learning.loop import NO_WEIGHTS, Loop
from novikoff.learning.matrix import Matrix, fault_in, is_sparse, stored_rows, visit_work
from novikoff.learning.orders import make_passes
from novikoff.learning.planes import require_finite_weights
from novikoff.learning.pocket import Pocket
from novikoff.learning.screen import WORTH_PASSES, Screen
from novikoff.learning.workers import THREAD_WORK
from novikoff.threads import thread_count

_SCREENED_ROWS = 10_000  # with fewer, a full pass is quicker than the checks


class Primal(Learner):
    def _train(self, job: Job) -> None:
        X = job.X
        self.weights = self.weights.arranged_for(X)
        self.lag = self.lag and self.lag.arranged_for(X)
        self.pocket = self.pocket and self.pocket.arranged_for(X)

        # A few sparse rows must not pay for a copy of all the weights.
        columns = X.indices[: X.nnz] if is_sparse(X) and X.nnz < X.shape[1] else slice(None)
        changing = [planes for planes in (self.weights, self.lag) if planes]
        backups = [(planes.coef[:, columns].copy("K"), planes.b.copy()) for planes in changing]
        try:
            self._make_passes(job)
            for planes in changing:
                require_finite_weights(planes.coef[:, columns], planes.b)
        except BaseException:
            for planes, backup in zip(changing, backups, strict=True):
                planes.coef[:, columns], planes.b[:] = backup
            raise

    def _make_passes(self, job: Job) -> None:
        loop = self._loop(job)
        if loop.work * job.X.shape[0] >= THREAD_WORK:
            loop.parts = self._share_planes(loop, job.X)
        make_passes(
            loop, job.options, job.passes, self._pocket(loop, job.X), self._screen(loop, job)
        )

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
        return Pocket(loop, self.weights, self.pocket, is_sparse(X)) if self.pocket else None

    def _screen(self, loop: Loop, job: Job) -> Screen | None:
        long = job.passes > 2 * WORTH_PASSES and job.X.shape[0] >= _SCREENED_ROWS
        plain = self.n_classes == 2 and not (loop.listen or self.options.max_updates)
        return (
            Screen(loop, job.X, self.weights) if long and plain and not is_sparse(job.X) else None
        )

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
                weights=Weights(*(array[first:last] for array in loop.weights)),
                lag=Weights(*(array[first:last] for array in loop.lag)),
                tick=lambda: None,
            )
            for first, last in pairwise(edges)
        ]
