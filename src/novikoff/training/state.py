"""The resumable state that every form advances."""

import copy
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from novikoff.engine.rules import Joint, OneVsRest, Rule
from novikoff.errors import DataError, ModelError, UsageError
from novikoff.limits import MAX_CLASSES, MAX_WEIGHTS
from novikoff.training import ending
from novikoff.training.applying import is_applicable
from novikoff.training.kernels import Kernel
from novikoff.training.loop import NO_CAP, Tally
from novikoff.training.matrix import Matrix, prepared
from novikoff.training.options import Options
from novikoff.training.planes import Planes
from novikoff.training.snapshot import Snapshot
from novikoff.training.support import Support
from novikoff.training.votes import Votes

if TYPE_CHECKING:
    from novikoff.theory import Certificate

STOP_REASONS = ("converged", "not_separable", "max_iter", "max_updates")
_FIXED_OPTIONS = ("keep", "multiclass", "fit_intercept", "kernel", "degree", "gamma", "coef0")


class State:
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

    def start_from(self, coef: Any, intercept: Any) -> None:
        """Begin with these weights in place of zeros. None leaves that part as it is."""
        if coef is not None and self.options.form == "dual":
            raise UsageError("The dual form has no weights for columns, so it takes no coef_init.")
        for planes in (self.weights, self.pocket, self.votes and self.votes.start):
            if planes and coef is not None:
                planes.coef[:] = _shaped("coef_init", coef, planes.coef.shape)
            if planes and intercept is not None:
                planes.b[:] = _shaped("intercept_init", intercept, planes.b.shape)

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

    def forget_derived(self) -> None:
        """To be called by whatever changes the weights, the tally or the stop reason."""
        self._derived = {}

    def _remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        if name not in self._derived:
            self._derived[name] = compute()
        return self._derived[name]

    def _checked(self, X: Matrix, to_apply: bool = False) -> Matrix:
        """With `to_apply`, X stays as it is if `apply_planes` can read it so."""
        if not (to_apply and is_applicable(X, self.n_planes)):
            X = prepared(X)
        if X.shape[1] != self.n_features:
            raise DataError(f"X has {X.shape[1]} columns, but the model has {self.n_features}.")
        return X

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


def _shaped(name: str, given: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(given, np.float64)
    if values.shape not in (shape, shape[shape[0] == 1 :]):
        raise UsageError(f"{name} must have shape {shape}, not {values.shape}.")
    if not np.isfinite(values).all():
        raise UsageError(f"{name} holds NaN or infinity. Give finite numbers.")
    return values + 0.0  # with no negative zeros, which dense and sparse rows would treat apart
