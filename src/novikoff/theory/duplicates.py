"""Rows that are equal."""

import numpy as np
from scipy import sparse

from novikoff.theory.rows import Matrix


def equal_rows(X: Matrix) -> np.ndarray:
    """A number for each row, from 0 in order of first appearance, that only equal rows share."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        spans = map(slice, X.indptr[:-1].tolist(), X.indptr[1:].tolist())
        keys = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    else:
        keys = ((row + 0).tobytes() for row in X)  # adding 0 takes the sign off -0.0
    numbers: dict[bytes, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.intp, X.shape[0])


def contradictions(groups: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The rows of each group that holds more than one label."""
    some_label = np.empty(groups.max() + 1, labels.dtype)
    some_label[groups] = labels
    rows = np.flatnonzero(np.isin(groups, groups[labels != some_label[groups]]))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1) if len(rows) else []
