"""All that a run has learned, and all that it needs to go on."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from novikoff.engine.rules.rule import Rule
from novikoff.errors import DataError, ModelError, UsageError
from novikoff.limits import MAX_CLASSES, MAX_WEIGHTS
from novikoff.training.driver import History
from novikoff.training.keep.average import averaged
from novikoff.training.keep.votes import Votes
from novikoff.training.kernels import Kernel
from novikoff.training.matrix import Matrix, is_sparse, prepared
from novikoff.training.options import Options
from novikoff.training.planes import Planes
from novikoff.training.snapshot import Snapshot
from novikoff.training.support import Support

if TYPE_CHECKING:
    from novikoff.theory import Certificate

_KERNEL_OPTIONS = ("kernel", "degree", "gamma", "coef0", "budget")
# Each set of planes, and its name in a file.
_PLANES = {"weights": "weights", "timed_steps": "lag", "pocket": "pocket", "paid": "paid"}


class State:
    """The dual form's planes have a column for each support row, and the others' for each feature.

    `with_options`, `with_classes` and `with_features` share all that they do not change.
    """

    def __init__(self, options: Options, n_features: int, n_classes: int) -> None:
        self.options = options
        self._set_size(n_features, n_classes)
        shape = self.n_planes, 0 if options.is_dual else n_features
        self.weights = Planes(*shape)
        self.timed_steps = Planes(*shape) if options.keeps_average else None
        self.pocket = Planes(*shape) if options.keep == "pocket" else None
        self.votes = Votes(Planes(*shape)) if options.keep == "voted" else None
        # Under an L1 penalty: what it has added to each weight and, as the intercept, what is owed.
        self.paid = Planes(*shape) if options.l1_share else None
        self.support = Support.empty(0 if options.kernel == "precomputed" else n_features)
        self.kernel = Kernel()
        self.basis: tuple[np.ndarray, np.ndarray] | None = None  # of a full budget; not saved
        self.history = History()
        self.certificate: Certificate | None = None

    def _set_size(self, n_features: int, n_classes: int) -> None:
        self.n_features, self.n_classes = n_features, n_classes
        self.n_planes = n_classes if n_classes > 2 else 1
        self.is_joint = n_classes > 2 and self.options.multiclass == "joint"
        if n_features < 1 or n_classes < 1:
            raise DataError("Training needs at least one column and one class.")
        if n_classes > MAX_CLASSES or self.n_planes * n_features > MAX_WEIGHTS:
            raise DataError(
                f"{n_classes:,} classes and {n_features:,} columns are past the limits of "
                f"{MAX_CLASSES:,} classes and {MAX_WEIGHTS:,} weights. Are these the right labels?"
            )

    @property
    def rule(self) -> Rule:
        chosen, first_class = self.options.learning_rule, int(self.n_classes == 2)
        return chosen.made(self.is_joint, self.options.margin, first_class)

    @property
    def is_linear(self) -> bool:
        """Whether hyperplanes are what predicts."""
        return self.options.kernel == "linear" and self.votes is None

    def kept(self, by_column: bool = False) -> Planes:
        """The weights that `keep` chooses. For "voted", which has no one set, their average.

        With `by_column`, the dual form gives w in place of its alphas.
        """
        if by_column and self.options.kernel != "linear":
            raise ModelError("Only a linear kernel has a weight for each column.")
        history, planes, timed = self.history, self.pocket or self.weights, self.timed_steps
        if not history.visits or (self.options.keep, history.stop_reason) == ("auto", "converged"):
            timed = None
        if by_column and self.options.is_dual:  # before the division, so that integers stay exact
            planes, timed = self.support.combined(planes), timed and self.support.combined(timed)
        if not timed:
            return planes
        coef = averaged(planes.coef, timed.coef, history.visits)
        if self.paid and self.options.keep == "auto":  # as sparse as the penalty has made them
            coef[planes.coef == 0] = 0.0
        return Planes.of(coef, averaged(planes.b, timed.b, history.visits), planes.by_feature)

    def checked(self, X: Matrix, as_it_is: bool = False) -> Matrix:
        X = X if as_it_is else prepared(X)
        if X.shape[1] != self.n_features:
            raise DataError(f"X has {X.shape[1]} columns, but the model has {self.n_features}.")
        return X

    def arrange_for(self, X: Matrix) -> None:
        """Lay the weights out as X's storage wants them."""
        for name in self._present(*_PLANES):
            setattr(self, name, getattr(self, name).arranged_for(X))

    @contextmanager
    def undone_on_error(self, X: Matrix) -> Iterator[None]:
        """For a visit to X's rows. The dual form replaces its weights, and needs no copy."""
        changing = []
        if not self.options.is_dual:
            self.arrange_for(X)
            changing = [getattr(self, name) for name in self._present(*_PLANES)]
        # A few sparse rows must not pay for a copy of all the weights, unless all shrink.
        few = is_sparse(X) and 8 * X.nnz < X.shape[1] and self.options.penalty in (None, "l1")
        columns = X.indices[: X.nnz] if few else None
        backups = [(planes.of_columns(columns), planes.b.copy()) for planes in changing]
        before = vars(self).copy()
        try:
            yield
        except BaseException:
            vars(self).update(before)
            for planes, (w, b) in zip(changing, backups, strict=True):
                planes.put_columns(columns, w)
                planes.b[:] = b
            raise

    def start_from(self, coef: Any, intercept: Any) -> None:
        if coef is not None and self.options.is_dual:
            raise UsageError("The dual form has no weights for columns, so it takes no coef_init.")
        start = self.votes.start if self.votes else None
        for planes in filter(None, (self.weights, self.pocket, start)):
            planes.assign(coef, intercept)

    def restarted(self, options: Options) -> Self:
        fresh = type(self)(options, self.n_features, self.n_classes)
        kept = self.kept(by_column=not options.is_dual)
        if not options.is_dual:
            fresh.start_from(kept.coef, kept.b)
            return fresh
        self._require_same(options, "form", *_KERNEL_OPTIONS)
        if fresh.votes:
            raise UsageError("The dual form's votes must start from zero. Keep other weights.")
        fresh.support, fresh.kernel, fresh.weights = self.support, self.kernel, kept.copy()
        fresh.pocket = fresh.pocket and kept.copy()
        fresh.timed_steps = fresh.timed_steps and Planes(*kept.coef.shape)
        return fresh

    def with_options(self, options: Options) -> Self:
        fixed = "keep", "multiclass", "fit_intercept", "penalty", "l1_ratio", *_KERNEL_OPTIONS
        self._require_same(options, *fixed)
        changed = copy.copy(self)
        changed.options = options
        return changed

    def with_classes(self, places: np.ndarray, n_classes: int) -> Self:
        sources, signs = np.zeros(n_classes, np.int64), np.zeros(n_classes)
        if self.n_classes > 2:
            sources[places], signs[places] = range(self.n_classes), 1.0
        elif n_classes > 2:
            signs[places] = (-1.0, 1.0)[-self.n_classes :]
        else:
            sources, signs = sources[:1], np.where(places, 1.0, -1.0)
        grown = copy.copy(self)
        grown._set_size(self.n_features, n_classes)
        for name in self._present(*_PLANES, "votes"):
            setattr(grown, name, getattr(self, name).regrouped(sources, signs))
        return grown

    def with_features(self, places: np.ndarray, n_features: int) -> Self:
        grown = copy.copy(self)
        grown._set_size(n_features, self.n_classes)
        for name in ["support", *([] if self.options.is_dual else [*_PLANES, "votes"])]:
            if part := getattr(self, name):
                setattr(grown, name, part.widened(places, n_features))
        return grown

    def snapshot(self) -> Snapshot:
        if callable(self.options.kernel) or not isinstance(self.options.rule, str):
            raise ModelError("A model file holds no code, so no callable kernel or rule object.")
        snapshot = self.history.snapshot()
        snapshot.meta.update(features=int(self.n_features), classes=int(self.n_classes))
        snapshot.meta.update(options=asdict(self.options), gamma=self.kernel.gamma)
        for name in self._present(*_PLANES, "votes", "support"):
            snapshot.put(_PLANES.get(name, name), getattr(self, name).snapshot())
        if self.certificate:
            snapshot.put("certificate", Snapshot.of_fields(self.certificate))
        return snapshot

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        options = Options(**snapshot.meta["options"])
        state = cls(options, snapshot.count("features"), snapshot.count("classes"))
        state.history = History.restore(snapshot)
        gamma = replace(options, gamma=snapshot.meta["gamma"]).gamma
        state.kernel = Kernel.of(options, float(gamma))
        support = Support.restore(snapshot.part("support"), state.support.rows.shape[1])
        if options.kernel == "precomputed" and support.seen != state.n_features:
            raise ValueError("a precomputed kernel must be square.")
        shape = state.n_planes, len(support.ids) if options.is_dual else state.n_features
        for name in state._present(*_PLANES):
            setattr(state, name, Planes.restore(snapshot.part(_PLANES[name]), *shape))
        state.support, visits = support, state.history.visits
        state.votes = state.votes and state.votes.restored(snapshot.part("votes"), support, visits)
        if "certificate" in snapshot.meta:
            from novikoff.theory import Certificate

            meta, arrays = snapshot.part("certificate")
            state.certificate = Certificate(**{**meta, **arrays})
        return state

    def _present(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name)]

    def _require_same(self, options: Options, *names: str) -> None:
        for name in names:
            if getattr(options, name) != getattr(self.options, name):
                raise UsageError(f"{name} cannot change in the middle of a run. Start a new fit.")
