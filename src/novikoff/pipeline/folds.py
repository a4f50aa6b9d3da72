"""Dividing rows into folds, so that each row can be scored by weights that never saw it."""

import numpy as np
from numpy.typing import NDArray


def stratified_folds(classes: NDArray[np.int32], count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold: the rows of each class are shuffled, then dealt out in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty_like(shuffled)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds
