"""The dual, or kernel, perceptron as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.utils import Tags

from novikoff.estimators.base import BasePerceptron
from novikoff.training.matrix import Matrix


class DualPerceptron(BasePerceptron):
    """The dual form: f(x) = sum of alpha_j y_j K(x_j, x) + b; a mistake adds eta to its alpha.

    It has the parameters and attributes of `Perceptron`, but for the penalty, and these.

    Parameters
    ----------
    kernel : {"linear", "poly", "rbf", "precomputed"} or callable
        "poly" is (gamma x.z + coef0)^degree, and "rbf" is exp(-gamma |x - z|^2). With
        "precomputed", X holds each row's kernel values against the training rows. A callable
        takes two matrices and returns such values.
    degree : int
    gamma : float, "scale" or "auto"
        "scale" is 1 / (n_features * X.var()), and "auto" is 1 / n_features.
    coef0 : float
    cache_size : float
        Megabytes of kernel values to hold at most.
    budget : int or None
        The most support rows. Once there are so many, a step along another row is projected on
        them, so the time grows only in proportion to the rows.

    Attributes
    ----------
    alpha_, dual_coef_, support_, support_vectors_

    Examples
    --------
    >>> model = DualPerceptron(kernel="poly", degree=2, gamma=1, order="cyclic")
    >>> model.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]).alpha_
    array([8., 6., 6., 5.])
    """

    _form = "dual"
    kernel: Any

    def __init__(
        self,
        *,
        kernel: str | Callable[..., Any] = "linear",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 1.0,
        cache_size: float = 200.0,
        budget: int | None = None,
        rule: Any = "perceptron",
        keep: str = "auto",
        order: str | Sequence[int] = "shuffle",
        max_iter: int | None = None,
        max_updates: int | None = None,
        eta0: float = 1.0,
        margin: float = 0.0,
        fit_intercept: bool = True,
        multiclass: str = "joint",
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        n_jobs: int | None = None,
        record: bool = False,
    ) -> None:
        self._store(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        return tags

    @property
    def alpha_(self) -> np.ndarray:
        """Each training row's kept alpha: shape (n_rows,), or (n_classes, n_rows)."""
        learner = self._fitted()
        alphas = np.zeros((learner.n_planes, learner.support.seen))
        alphas[:, learner.support.ids] = np.abs(learner.kept().coef)
        return alphas[0] if learner.n_planes == 1 else alphas

    @property
    def dual_coef_(self) -> np.ndarray:
        """The kept weight of each support row, with its sign: a line for each of `intercept_`."""
        return self._fitted().kept().coef.copy()

    @property
    def support_(self) -> np.ndarray:
        """The numbers of the rows that were ever corrected. All classes share them."""
        return self._fitted().support.ids.copy()

    @property
    def support_vectors_(self) -> Matrix:
        """Those rows. With a precomputed kernel they have no columns."""
        return self._fitted().support.rows.copy()
