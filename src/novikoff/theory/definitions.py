"""The loss, the distance to a hyperplane and the Gram matrix, as textbooks define them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from novikoff.errors import DataError
from novikoff.limits import MAX_WEIGHTS
from novikoff.theory.rows import Plane, Rows, as_labels, as_signs, dense, finite_matrix


def loss(
    X: Any, y: ArrayLike, coef: ArrayLike, intercept: ArrayLike = 0.0, *, margin: float = 0.0
) -> float:
    """The perceptron loss: minus the sum of y (w.x + b) over the rows where that is <= `margin`.

    The later of two labels is +1. A loss of 0 does not mean separated: w = 0, b = 0 has it too.

    >>> loss([[3, 3], [4, 3], [1, 1]], [1, 1, -1], [3, 3], 1)
    7.0
    """
    X = finite_matrix(X)
    rows = Rows(X, as_signs(as_labels(y, X.shape[0])), True)
    scores = rows.scores(_plane(coef, intercept, X.shape[1]))
    return float(0.0 - scores[~(scores > margin)].sum())


def distance(X: Any, coef: ArrayLike, intercept: ArrayLike = 0.0, *, signed: bool = False) -> Any:
    """|w.x + b| / |w| for one point, or for each row. If `signed`, negative on the -1 side.

    >>> distance([3, 4], [3, 4], -5)
    4.0
    """
    one_point = not sparse.issparse(X) and np.ndim(X) == 1
    X = finite_matrix([X] if one_point else X)
    plane = _plane(coef, intercept, X.shape[1])
    if not plane.coef.any():
        raise DataError("coef is all zeros, so there is no hyperplane to be distant from.")
    power = math.frexp(np.abs(plane.coef).max())[1]  # so that |w| can neither overflow nor vanish
    plane = Plane(np.ldexp(plane.coef, -power), np.ldexp(plane.intercept, -power))
    distances = Rows(X, np.ones(X.shape[0]), True).scores(plane) / np.linalg.norm(plane.coef)
    distances = distances if signed else np.abs(distances)
    return float(distances[0]) if one_point else distances


def gram(X: Any) -> np.ndarray:
    """The table of dot products between rows, in float64.

    >>> gram([[3, 3], [4, 3], [1, 1]])[0]
    array([18., 21.,  6.])
    """
    X = finite_matrix(X)
    if X.shape[0] ** 2 > MAX_WEIGHTS:
        raise DataError(
            f"The Gram matrix of {X.shape[0]:,} rows is too large to hold. "
            f"Pass at most {math.isqrt(MAX_WEIGHTS):,} rows."
        )
    X = X.astype(np.float64, copy=False)
    return dense(X @ X.T)


def _plane(coef: ArrayLike, intercept: ArrayLike, width: int) -> Plane:
    """Also takes a fitted classifier's `coef_` and `intercept_`, which have one more axis."""
    w, b = np.asarray(coef, dtype=np.float64), np.asarray(intercept, dtype=np.float64)
    if w.size != width or b.size != 1:
        raise DataError(
            f"X has {width} columns, so a hyperplane needs {width} weights and one intercept, "
            f"not {w.size} and {b.size}."
        )
    if not (np.isfinite(w).all() and np.isfinite(b).all()):
        raise DataError("coef and intercept must be finite numbers.")
    return Plane(w.ravel(), b.item())
