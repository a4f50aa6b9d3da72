"""One row at a time, where handing over the arguments is most of the work."""

from typing import Any

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.scoring import Prediction, judge
from novikoff.engine.storage.dense import Dense, Tiled
from novikoff.engine.storage.rows import Visit, Weights, rounding_bound


@compiled
def copy_if_below(limit: float, X: ndarray, row: ndarray) -> bool:
    """Copy X's one row. Returns whether every value is smaller than the limit, which NaN is not."""
    below = True
    for j in range(row.shape[1]):
        row[0, j] = X[0, j]
        below &= abs(row[0, j]) < limit
    return below


@compiled
def side_of(w: ndarray, b: ndarray, X: ndarray) -> int:
    """The class of X's one row against one plane, or NOT_FINITE."""
    return _class_of(Dense(X, 0), Weights(w, b))


@compiled
def best_of(w: ndarray, b: ndarray, X: ndarray, scores: ndarray) -> int:
    """The same against many."""
    return _class_of(Tiled(X, 0, scores), Weights(w, b))


@inlined
def _class_of(rows: Any, weights: Weights) -> int:
    unit, reach = rounding_bound(rows, weights)
    visit = Visit(None, 0, 0, 1, np.uint32(0))
    return judge(Prediction(0.0), rows, visit, 0, weights, unit, reach, None)[0]
