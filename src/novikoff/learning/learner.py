"""The resumable state that every form advances, and the weights it keeps."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from novikoff.engine.loop import Task
from novikoff.engine.rules import Joint, OneVsRest, Rule
from novikoff.errors import DataError, ModelError, UsageError
from novikoff.learning import ending
from novikoff.learning.kernels import Kernel
from novikoff.learning.loop import NO_CAP, Tally
from novikoff.learning.matrix import (
    Matrix,
    fault_in,
    is_sparse,
    prepared,
    read_only,
    require_finite,
)
from novikoff.learning.options import Options
from novikoff.learning.planes import Planes
from novikoff.learning.snapshot import Snapshot
from novikoff.learning.support import Support
from novikoff.learning.votes import Votes
from novikoff.limits import MAX_CLASSES, MAX_WEIGHTS

if TYPE_CHECKING:
    from novikoff.theory import Certificate

Progress = Callable[[float, int], None]  # is told the passes done and the passes planned
STOP_REASONS = ("converged", "not_separable", "max_iter", "max_updates")
_EQUAL_WEIGHTS = np.empty(0)
_FIXED_OPTIONS = ("keep", "multiclass", "fit_intercept", "kernel", "degree", "gamma", "coef0")


class Job(NamedTuple):
    """One stretch of training."""

    X: Matrix
    task: Task
    options: Options
    passes: int
    first_id: int  # of X's first row, among all rows seen
    listen: Callable[[np.ndarray], None] | None
    report: Callable[[float], None]  # is told the passes done so far


class Learner(ABC):
    """Labels are class numbers from 0. Of two classes, class 1 is the positive one."""

    def __init__(self, options: Options, n_features: int, n_classes: int) -> None:
        self.options, self.n_features, self.n_classes = options, n_features, n_classes
        if n_features < 1 or n_classes < 1:
            raise DataError("Training needs at least one column and one class.")
        if n_classes > MAX_CLASSES or self.n_planes * n_features > MAX_WEIGHTS:
            raise DataError(
                f"{n_classes:,} classes and {n_features:,} columns are past the limits of "
                f"{MAX_CLASSES:,} classes and {MAX_WEIGHTS:,} weights. Are these the right labels?"
            )
        width = 0 if options.form == "dual" else n_features
        self.weights = Planes(self.n_planes, width)
        self.lag = Planes(self.n_planes, width) if options.keeps_average else None
        self.pocket = Planes(self.n_planes, width) if options.keep == "pocket" else None
        self.votes = Votes(Planes(self.n_planes, width)) if options.keep == "voted" else None
        self.support = Support.empty(0 if options.kernel == "precomputed" else n_features)
        self.kernel = Kernel()
        self.tally = Tally()
        self.stop_reason = "max_iter"
        self.certificate: Certificate | None = None
        self.recorded: list[np.ndarray] = []  # with `record`: the rows that the last fit corrected
        self._derived: dict[str, Any] = {}

    @abstractmethod
    def _train(self, job: Job) -> None: ...

    @property
    def n_planes(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def rule(self) -> Rule:
        if self.n_classes > 2 and self.options.multiclass == "joint":
            return Joint(self.options.margin, 0)
        return OneVsRest(self.options.margin, int(self.n_classes == 2))

    @property
    def passes(self) -> int:
        return len(self.tally.mistakes)

    @property
    def updates(self) -> int:
        return self.tally.updates

    @property
    def mistakes(self) -> list[int]:
        return self.tally.mistakes

    @property
    def is_linear(self) -> bool:
        """Whether `hyperplanes` are what predicts."""
        return self.options.kernel == "linear" and self.votes is None

    def start_from(self, coef: Any, intercept: Any) -> None:
        """Begin with these weights in place of zeros. None leaves that part as it is."""
        if coef is not None and self.options.form == "dual":
            raise UsageError("The dual form has no weights for columns, so it takes no coef_init.")
        for planes in (self.weights, self.pocket, self.votes and self.votes.start):
            if planes and coef is not None:
                planes.coef[:] = _shaped("coef_init", coef, planes.coef.shape)
            if planes and intercept is not None:
                planes.b[:] = _shaped("intercept_init", intercept, planes.b.shape)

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
        if self.stop_reason == "converged" and options.max_iter:
            # The weights would have stood through the passes left, and an average must know.
            per_pass = 1 if options.form == "batch" else X.shape[0]
            tally.visits = min(2**62, tally.visits + (done + planned - self.passes) * per_pass)
        report(self.passes)

    def partial_fit(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        seed: int | None = None,
    ) -> None:
        """Visit the rows once: as given, or shuffled by `seed`. An error changes nothing."""
        order = _IN_ORDER if seed is None else Options(random_state=seed)
        options, X = self.options, self._checked(X)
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
        predicted, _ = self._planes_for(X).apply(X, False, self.options.n_jobs)
        rows = ending.most_confused(task.labels, predicted, used)
        later = task.labels == task.labels[rows].max(initial=0)
        certificate = ending.cheap_certificate(X, later, rows, fit_intercept)
        return None if certificate and certificate.separable else certificate

    def _checked(self, X: Matrix) -> Matrix:
        X = prepared(X)
        if X.shape[1] != self.n_features:
            raise DataError(f"X has {X.shape[1]} columns, but the model has {self.n_features}.")
        return X

    def task(self, X: Matrix, labels: np.ndarray, row_weights: np.ndarray | None) -> Task:
        n, labels = X.shape[0], np.require(labels, np.int32, ["C", "W"])
        if n == 0 or labels.shape != (n,) or labels.view(np.uint32).max() >= self.n_classes:
            raise DataError(f"Training needs rows, and a class from {self.n_classes} for each.")
        if row_weights is None:
            row_weights = _EQUAL_WEIGHTS
        elif (row_weights := np.require(row_weights, np.float64, ["C", "W"])).shape != (n,):
            raise DataError(f"There are {n} rows, but the weights have shape {row_weights.shape}.")
        return Task(labels, row_weights, self.options.eta0, float(self.options.fit_intercept))

    def kept(self, view: Callable[[Planes], Planes] = lambda planes: planes) -> Planes:
        """The weights that `keep` chooses. For "voted", which has no one set, their average.

        `view` is a linear map. It is applied before the one division, so integers stay exact.
        """
        keep, visits = self.options.keep, self.tally.visits
        if not self.lag or not visits or (keep == "auto" and self.stop_reason == "converged"):
            return view(self.pocket or self.weights)
        # A step taken after t visits is part of the weights for all the others.
        mean, lag = view(self.weights).copy(), view(self.lag)
        for values, late in ((mean.coef, lag.coef), (mean.b, lag.b)):
            values *= visits
            values -= late
            values /= visits
        return mean

    def _linear_planes(self) -> Planes:
        return self.kept()

    def forget_derived(self) -> None:
        """To be called by whatever changes the weights, the tally or the stop reason."""
        self._derived = {}

    def _remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        if name not in self._derived:
            self._derived[name] = compute()
        return self._derived[name]

    def _planes_for(self, X: Matrix) -> Planes:
        layout = "sparse" if is_sparse(X) else "dense"
        return self._remembered(layout, lambda: self._linear_planes().arranged_for(X))

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        """The kept weights `coef[plane, feature]` and `intercept[plane]`, read-only."""
        if self.options.kernel != "linear":
            raise ModelError("Only a linear kernel has a weight for each column.")
        return self._remembered("hyperplanes", lambda: self._linear_planes().frozen())

    def intercepts(self) -> np.ndarray:
        return self._remembered("intercepts", lambda: read_only(self.kept().b.copy()))

    def scores(self, X: Matrix) -> np.ndarray:
        """One score for each row, or with more than two classes one for each class."""
        X = self._checked(X)
        if self.is_linear:
            scores = self._planes_for(X).apply(X, True, self.options.n_jobs)[1]
        else:
            require_finite(X)
            scores = self._kernel_scores(X)
            if not np.isfinite(scores).all():
                raise fault_in(X, int(np.isfinite(scores).all(axis=1).argmin()))
        return scores[:, 0] if self.n_planes == 1 else scores

    def predict(self, X: Matrix) -> np.ndarray:
        if self.is_linear:
            X = self._checked(X)
            classes = self._planes_for(X).apply(X, False, self.options.n_jobs)[0]
        else:
            scores = self.scores(X)
            classes = (scores > 0 if scores.ndim == 1 else scores.argmax(axis=1)).astype(np.int32)
        return classes if self.n_classes > 1 else np.zeros_like(classes)

    def _kernel_scores(self, X: Matrix) -> np.ndarray:
        support = self.support
        if self.votes:
            bias, joint = float(self.options.fit_intercept), isinstance(self.rule, Joint)
            return self.votes.shares(X, self.kernel, support, self.tally.visits, bias, joint)
        kept = self._remembered("kept", self.kept)
        return self.kernel.scores(X, support.rows, support.ids, kept.coef).T + kept.b

    def with_options(self, options: Options) -> Self:
        """The same state, not copied, to go on under these options."""
        for name in _FIXED_OPTIONS:
            if getattr(options, name) != getattr(self.options, name):
                raise UsageError(f"{name} cannot change in the middle of a run. Start a new fit.")
        learner = copy.copy(self)
        learner.options = options
        return learner

    def with_classes(self, places: np.ndarray, n_classes: int) -> Self:
        """A learner of more classes, in which the present class c is class `places[c]`."""
        grown = type(self)(self.options, self.n_features, n_classes)
        sources, signs = np.zeros(n_classes, np.int64), np.zeros(n_classes)
        if self.n_classes > 2:
            sources[places], signs[places] = range(self.n_classes), 1.0
        elif n_classes > 2:
            signs[places] = (-1.0, 1.0)[-self.n_classes :]
        else:
            sources, signs = sources[:1], np.where(places, 1.0, -1.0)
        vars(grown).update(vars(self), n_classes=n_classes, _derived={})
        for name in ("weights", "lag", "pocket", "votes"):
            if part := getattr(self, name):
                setattr(grown, name, part.regrouped(sources, signs))
        return grown

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_derived": {}}

    def snapshot(self) -> Snapshot:
        if callable(self.options.kernel):
            raise ModelError("A model file holds no code, so it cannot hold a callable kernel.")
        meta = {
            "options": asdict(self.options),
            "features": self.n_features,
            "classes": self.n_classes,
            "visits": self.tally.visits,
            "updates": self.updates,
            "stop_reason": self.stop_reason,
            "gamma": self.kernel.gamma,
        }
        snapshot = Snapshot(meta, {"mistakes": np.array(self.mistakes, np.int64)})
        for name in ("weights", "lag", "pocket", "votes", "support"):
            if part := getattr(self, name):
                snapshot.put(name, part.snapshot())
        if self.certificate:
            snapshot.put("certificate", ending.certificate_snapshot(self.certificate))
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        mistakes = snapshot.indices("mistakes", NO_CAP).tolist()
        self.tally = Tally(snapshot.count("visits"), snapshot.count("updates"), mistakes)
        self.stop_reason = STOP_REASONS[STOP_REASONS.index(snapshot.meta["stop_reason"])]
        gamma = replace(self.options, gamma=snapshot.meta["gamma"]).gamma
        self.kernel = Kernel.of(self.options, float(gamma))
        self.support = Support.restore(snapshot.part("support"), self.support.rows.shape[1])
        if self.options.kernel == "precomputed" and self.support.seen != self.n_features:
            raise ValueError("a precomputed kernel must be square.")
        width = len(self.support.ids) if self.options.form == "dual" else self.n_features
        for name in ("weights", "lag", "pocket"):
            if getattr(self, name):
                setattr(self, name, Planes.restore(snapshot.part(name), self.n_planes, width))
        if self.votes:
            self.votes = self.votes.restored(
                snapshot.part("votes"), self.support, self.tally.visits
            )
        if "certificate" in snapshot.meta:
            self.certificate = ending.restore_certificate(snapshot.part("certificate"))


_IN_ORDER = Options(order="cyclic")


def _shaped(name: str, given: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(given, np.float64)
    if values.shape not in (shape, shape[shape[0] == 1 :]) or not np.isfinite(values).all():
        raise UsageError(f"{name} must be finite numbers of shape {shape}, not {values.shape}.")
    return values + 0.0  # with no negative zeros, which dense and sparse rows would treat apart


def _ignore(passes: float) -> None:
    pass
