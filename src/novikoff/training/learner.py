"""Training as every form does it: how long, and what is noted on the way."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from novikoff.engine.loop import Task
from novikoff.errors import DataError, UsageError
from novikoff.training import ending
from novikoff.training.applying import apply_planes
from novikoff.training.loop import NO_CAP, Tally
from novikoff.training.matrix import Matrix, require_finite
from novikoff.training.options import Options
from novikoff.training.predictor import Predictor
from novikoff.training.votes import Votes

if TYPE_CHECKING:
    from novikoff.theory import Certificate

Progress = Callable[[float, int], None]  # is told the passes done and the passes planned
_EQUAL_WEIGHTS = np.empty(0)
_IN_ORDER = Options(order="cyclic")


class Job(NamedTuple):
    """One stretch of training."""

    X: Matrix
    task: Task
    options: Options
    passes: int
    first_id: int  # of X's first row, among all rows seen
    listen: Callable[[np.ndarray], None] | None
    report: Callable[[float], None]  # is told the passes done so far


class Learner(Predictor, ABC):
    @abstractmethod
    def _train(self, job: Job) -> None: ...

    def fit(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        progress: Progress | None = None,
        ask_after: int | None = None,
    ) -> None:
        """Train until a pass is clean or a limit is reached, going on from the present state.

        Without `max_iter`, a linear fit asks for a certificate on the way: after `ask_after`
        passes, if that is given.
        """
        options, tally, X = self.options, self.tally, self._checked(X)
        task, done = self.task(X, labels, row_weights), self.passes
        if options.seeks_mistakes or options.max_updates:
            require_finite(X)
        tally.update_cap = min(NO_CAP, tally.updates + (options.max_updates or NO_CAP))
        self.certificate, self.recorded = None, []
        first, planned = ending.default_passes(X, self.n_planes, options)
        first, planned = options.max_iter or ask_after or first, options.max_iter or planned

        def report(passes: float) -> None:
            if progress:
                progress(passes - done, planned)

        def train(passes: int) -> None:
            first_id = 0 if self.support.came_from(X) else self.support.seen
            self._advance(Job(X, task, options, passes, first_id, None, report))
            if tally.mistakes[-1] == 0:
                self.stop_reason = "converged"

        train(first if options.kernel == "linear" else planned)
        if self.stop_reason == "max_iter" and not options.max_iter and options.kernel == "linear":
            self.certificate = self._certificate(X, task)
            if self.certificate and not self.certificate.separable:
                self.stop_reason = "not_separable"
            elif planned > first:
                train(planned - first)
        if self.stop_reason == "converged":
            self.skip_passes(done + planned - self.passes, X.shape[0])
        report(self.passes)

    def skip_passes(self, passes: int, rows: int) -> None:
        """After a clean pass, the weights would stand through these. An average must know."""
        if self.options.max_iter:
            visits = passes * (1 if self.options.form == "batch" else rows)
            self.tally.visits = min(2**62, self.tally.visits + visits)

    def partial_fit(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        seed: int | None = None,
    ) -> None:
        """Visit the rows once: as given, or shuffled by `seed`. An error changes nothing."""
        self.visit_once(X, labels, row_weights, seed)

    def learn_one(self, X: np.ndarray, label: int) -> bool:
        """A quick `partial_fit` for an array of shape (1, n_features) and of a stored type.

        Returns False, with nothing done, if the usual way is needed.
        """
        return False

    def visit_once(
        self, X: Matrix, labels: np.ndarray, row_weights: np.ndarray | None, seed: int | None
    ) -> None:
        """`partial_fit` for a learner that is dropped after an error, and so needs no backup."""
        self._visit_once(self._checked(X), labels, row_weights, seed)

    def _visit_once(
        self, X: Matrix, labels: np.ndarray, row_weights: np.ndarray | None, seed: int | None
    ) -> None:
        options, order = self.options, _IN_ORDER if seed is None else Options(random_state=seed)
        if self.pocket or options.kernel == "precomputed":
            needy = "keep='pocket'" if self.pocket else "A precomputed kernel"
            raise UsageError(f"{needy} needs all rows at once. Call fit, not partial_fit.")
        task = self.task(X, labels, row_weights)
        if options.max_updates:
            require_finite(X)
        before, tally = vars(self).copy(), self.tally
        self.tally = Tally(tally.visits, tally.updates, [], options.max_updates or NO_CAP)
        self.certificate, self.recorded = None, []
        try:
            self._advance(Job(X, task, order, 1, self.support.seen, None, _ignore))
        except BaseException:
            vars(self).update(before)
            raise
        tally.mistakes += self.tally.mistakes
        self.tally.mistakes = tally.mistakes

    def task(self, X: Matrix, labels: np.ndarray, row_weights: np.ndarray | None) -> Task:
        n, labels = X.shape[0], np.require(labels, np.int32, ["C", "W"])
        if n == 0 or labels.shape != (n,) or labels.view(np.uint32).max() >= self.n_classes:
            raise DataError(f"Training needs rows, and a class from {self.n_classes} for each.")
        if row_weights is None:
            row_weights = _EQUAL_WEIGHTS
        elif (row_weights := np.require(row_weights, np.float64, ["C", "W"])).shape != (n,):
            raise DataError(f"There are {n} rows, but the weights have shape {row_weights.shape}.")
        return Task(labels, row_weights, self.options.eta0, float(self.options.fit_intercept))

    def _advance(self, job: Job) -> None:
        logs: list[np.ndarray] = []

        def listen(log: np.ndarray) -> None:
            if self.options.record:
                self.recorded.append(log[:, 0].astype(np.uint32))
            if self.votes:
                logs.append(log.copy())

        self.forget_derived()
        self._train(job._replace(listen=listen) if self.votes or self.options.record else job)
        if self.votes:
            self._add_votes(self.votes, job, np.vstack([self.votes.logs[0][:0], *logs]))
        self.stop_reason = "max_updates" if self.tally.capped else "max_iter"

    def _ticker(self, job: Job) -> Callable[[], None]:
        """Reports progress from the visits made."""
        tally, n = self.tally, job.X.shape[0]
        start = self.passes - tally.visits / n
        return lambda: job.report(start + tally.visits / n)

    def _add_votes(self, votes: Votes, job: Job, log: np.ndarray) -> None:
        rows, planes, task = log[:, 0], log[:, 1], job.task
        steps = np.where(task.labels[rows] == self.rule.first_class + planes, task.rate, -task.rate)
        if len(task.row_weights):
            steps *= task.row_weights[rows]
        log[:, 0] += job.first_id
        self.support = self.support.including(job.X, job.first_id, log[:, 0])
        self.votes = votes.extended(log, steps)

    def _certificate(self, X: Matrix, task: Task) -> "Certificate | None":
        fit_intercept = self.options.fit_intercept
        if not fit_intercept and self.weights.b.any():
            return None  # a fixed intercept other than 0 is a question that `certify` cannot put
        used = task.row_weights > 0 if len(task.row_weights) else np.ones(X.shape[0], bool)
        if self.n_classes <= 2:
            rows = None if used.all() else np.flatnonzero(used)
            return ending.cheap_certificate(X, task.labels == 1, rows, fit_intercept)
        # Two classes that no hyperplane parts are enough to keep any rule from converging.
        predicted, _ = apply_planes(self._planes_for(X), X, False, self.options.n_jobs)
        rows = ending.most_confused(task.labels, predicted, used)
        later = task.labels == task.labels[rows].max(initial=0)
        certificate = ending.cheap_certificate(X, later, rows, fit_intercept)
        return None if certificate and certificate.separable else certificate


def _ignore(passes: float) -> None:
    pass
