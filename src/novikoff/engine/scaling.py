"""Scaling the columns of compressed sparse rows. The indices are unsigned and in range."""

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled


@compiled
def add_sizes(data: ndarray, indices: ndarray, factor: float, totals: ndarray) -> None:
    """Add to each column's `totals` its number of values, and `factor` times their sizes."""
    for entry in range(len(indices)):
        totals[indices[entry], 0] += 1.0
        totals[indices[entry], 1] += factor * abs(np.float64(data[entry]))


@compiled
def divide_columns(data: ndarray, indices: ndarray, scale: ndarray, quotients: ndarray) -> None:
    for entry in range(len(indices)):
        quotients[entry] = data[entry] / scale[indices[entry]]


@compiled
def standardise(
    data: ndarray, indices: ndarray, indptr: ndarray, centre: ndarray, scale: ndarray, X: ndarray
) -> None:
    """Fill the dense X with (value - centre) / scale."""
    width = X.shape[1]
    for i in range(len(X)):
        start, stop = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if stop - start == width:  # with no gaps, the loop runs in vector instructions
            for j in range(np.uint64(width)):
                X[i, j] = (data[start + j] - centre[j]) / scale[j]
            continue
        for j in range(width):
            X[i, j] = (0.0 - centre[j]) / scale[j]
        for entry in range(start, stop):
            column = indices[entry]
            X[i, column] = (data[entry] - centre[column]) / scale[column]
