"""Small data sets that many tests share."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

TEXTBOOK = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
XOR = CORNERS, np.array([-1, 1, 1, -1])

seeds = st.integers(0, 2**32 - 1)
storages = st.sampled_from([np.asarray, sparse.csr_array])


def labelled(seed, classes=2, tenths=False, rows=30, columns=20):
    """Few distinct values, so that ties and near-ties abound. Every class appears."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(classes, rows + classes), rng.integers(1, columns)
    X = rng.integers(-3, 4, (n, d)) / (10 if tenths else 1)
    labels = rng.permutation(np.arange(n) % classes)
    return X, 2 * labels - 1 if classes == 2 else labels


def noisy(n, d, classes=2, seed=0):
    """A hidden linear rule, with one label in twenty redrawn."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    y = (X @ rng.normal(size=(d, classes))).argmax(axis=1)
    return X, np.where(rng.random(n) < 0.05, rng.integers(classes, size=n), y)


def wide_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def plane(model):
    """A two-class model's w and b, as one list."""
    return [*model.coef_[0].tolist(), model.intercept_[0]]
