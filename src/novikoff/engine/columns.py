"""Scores for a table that is stored column by column, as a data frame or a CSC matrix is."""

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled

_ROWS_AT_ONCE = 2048  # their sums stay in the processor's nearest cache


@compiled
def score_columns(columns: ndarray, start: int, w: ndarray, b: float, scores: ndarray) -> None:
    """One plane's scores from row `start` on. Vectors run across rows, so the sums are exact."""
    for top in range(0, len(scores), _ROWS_AT_ONCE):
        sums = scores[top : top + _ROWS_AT_ONCE]
        for i in range(len(sums)):
            sums[i] = 0.0
        for j in range(len(columns)):
            column, weight = columns[j, start + top :], w[j]
            for i in range(len(sums)):
                sums[i] += weight * column[i]
        for i in range(len(sums)):
            sums[i] += b


@compiled
def score_sparse_columns(
    data: ndarray, indices: ndarray, indptr: ndarray, w: ndarray, b: float, scores: ndarray
) -> None:
    """The same for all rows of a CSC matrix. The scores must start at 0."""
    for j in range(len(indptr) - 1):
        weight = w[j]
        for entry in range(np.uint64(indptr[j]), np.uint64(indptr[j + 1])):
            scores[indices[entry]] += weight * data[entry]
    for i in range(len(scores)):
        scores[i] += b
