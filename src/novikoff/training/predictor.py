"""The predictions of the kept weights."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from novikoff.training.matrix import Matrix, fault_in, is_sparse, read_only, require_finite
from novikoff.training.planes import Planes
from novikoff.training.scoring import apply_planes, is_applicable, row_classifier
from novikoff.training.state import State


class Predictor:
    """It remembers what it has worked out, so it must be dropped when the state changes."""

    def __init__(self, state: State) -> None:
        self._state, self._arranged = state, dict[bool, Planes]()

    @cached_property
    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._state.kept(by_column=True).frozen()

    @cached_property
    def intercepts(self) -> np.ndarray:
        return read_only(self._kept.b.copy())

    @cached_property
    def classify_row(self) -> Callable[[np.ndarray], int]:
        """It gives a negative number where `predict` must answer, or say why it cannot."""
        linear = self._state.is_linear and self._state.n_classes > 1
        return row_classifier(self._planes_for(np.empty(0))) if linear else lambda _: -1

    def scores(self, X: Matrix, exact: bool = False) -> np.ndarray:
        linear = self._state.is_linear
        scores = self.by_planes(X, True, exact)[1] if linear else self._by_support(X)
        return scores[:, 0] if self._state.n_planes == 1 else scores

    def predict(self, X: Matrix) -> np.ndarray:
        if self._state.is_linear:
            classes = self.by_planes(X)[0]
        else:
            scores = self.scores(X)
            classes = (scores > 0 if scores.ndim == 1 else scores.argmax(axis=1)).astype(np.int32)
        return classes if self._state.n_classes > 1 else np.zeros_like(classes)

    def by_planes(
        self, X: Matrix, with_scores: bool = False, exact: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The classes and scores that the hyperplanes give."""
        state = self._state
        X = state.checked(X, as_it_is=is_applicable(X, state.n_planes))
        return apply_planes(self._planes_for(X), X, with_scores, state.options.n_jobs, exact)

    @cached_property
    def _kept(self) -> Planes:
        return self._state.kept()

    def _planes_for(self, X: Matrix) -> Planes:
        if (sparse := is_sparse(X)) not in self._arranged:
            self._arranged[sparse] = self._state.kept(by_column=True).arranged_for(X)
        return self._arranged[sparse]

    def _by_support(self, X: Matrix) -> np.ndarray:
        state, support = self._state, self._state.support
        require_finite(X := state.checked(X))
        if state.votes:
            bias, visits = float(state.options.fit_intercept), state.history.visits
            scores = state.votes.shares(X, state.kernel, support, visits, bias, state.is_joint)
        else:
            kept = self._kept
            scores = state.kernel.scores(X, support.rows, support.ids, kept.coef).T + kept.b
        if not np.isfinite(scores).all():
            raise fault_in(X, int(np.isfinite(scores).all(axis=1).argmin()))
        return scores
