"""The weights that a run keeps, and their predictions."""

from collections.abc import Callable

import numpy as np
from numpy import ascontiguousarray

from novikoff.engine.rules import Joint
from novikoff.errors import ModelError
from novikoff.training.applying import apply_planes
from novikoff.training.matrix import Matrix, fault_in, is_sparse, read_only, require_finite
from novikoff.training.planes import Planes
from novikoff.training.single import row_classifier
from novikoff.training.state import State

_FLOAT64 = np.dtype(np.float64)


class Predictor(State):
    @property
    def is_linear(self) -> bool:
        """Whether `hyperplanes` are what predicts."""
        return self.options.kernel == "linear" and self.votes is None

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

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        """The kept weights `coef[plane, feature]` and `intercept[plane]`, read-only."""
        if self.options.kernel != "linear":
            raise ModelError("Only a linear kernel has a weight for each column.")
        return self._remembered("hyperplanes", lambda: self._linear_planes().frozen())

    def intercepts(self) -> np.ndarray:
        return self._remembered("intercepts", lambda: read_only(self.kept().b.copy()))

    def scores(self, X: Matrix) -> np.ndarray:
        """One score for each row, or with more than two classes one for each class."""
        X = self._checked(X, to_apply=self.is_linear)
        if self.is_linear:
            scores = apply_planes(self._planes_for(X), X, True, self.options.n_jobs)[1]
        else:
            require_finite(X)
            scores = self._kernel_scores(X)
            if not np.isfinite(scores).all():
                raise fault_in(X, int(np.isfinite(scores).all(axis=1).argmin()))
        return scores[:, 0] if self.n_planes == 1 else scores

    def predict(self, X: Matrix) -> np.ndarray:
        if self.is_linear:
            X = self._checked(X, to_apply=True)
            classes = apply_planes(self._planes_for(X), X, False, self.options.n_jobs)[0]
        else:
            scores = self.scores(X)
            classes = (scores > 0 if scores.ndim == 1 else scores.argmax(axis=1)).astype(np.int32)
        return classes if self.n_classes > 1 else np.zeros_like(classes)

    def predict_one(self, X: np.ndarray) -> int:
        """`predict` for an array of shape (1, n_features) and of a stored type."""
        if not (classify := self._derived.get("one class")):
            classify = self._derived["one class"] = self._one_row_classifier(X)
        number = classify(ascontiguousarray(X, _FLOAT64))
        return number if number >= 0 else int(self.predict(X)[0])

    def _one_row_classifier(self, X: np.ndarray) -> Callable[[np.ndarray], int]:
        """It gives a negative number where the usual way must answer, or say why it cannot."""
        linear = self.is_linear and self.n_classes > 1
        return row_classifier(self._planes_for(X)) if linear else lambda _: -1

    def _linear_planes(self) -> Planes:
        return self.kept()

    def _planes_for(self, X: Matrix) -> Planes:
        layout = "sparse" if is_sparse(X) else "dense"
        return self._derived.get(layout) or self._remembered(
            layout, lambda: self._linear_planes().arranged_for(X)
        )

    def _kernel_scores(self, X: Matrix) -> np.ndarray:
        support = self.support
        if self.votes:
            bias, joint = float(self.options.fit_intercept), isinstance(self.rule, Joint)
            return self.votes.shares(X, self.kernel, support, self.tally.visits, bias, joint)
        kept = self._remembered("kept", self.kept)
        return self.kernel.scores(X, support.rows, support.ids, kept.coef).T + kept.b
