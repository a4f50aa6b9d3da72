"""Checks of what `fit` is given, beyond X."""

from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import column_or_1d

from novikoff.errors import DataError, UsageError
from novikoff.learning.matrix import checked_weights


def as_labels(y: Any, n: int) -> np.ndarray:
    if y is None:
        raise DataError("A classifier requires y to be passed, but the target y is None.")
    if type(y) is list and len(y) == 1:
        y = np.asarray(y)
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype.kind == "c":
        y = column_or_1d(y, warn=True)
    if len(y) != n:
        raise DataError(f"X and y have inconsistent numbers of samples: {n} and {len(y)}.")
    return y


def row_weights(
    sample_weight: Any, class_weight: Any, classes: np.ndarray, labels: np.ndarray, whole: bool
) -> np.ndarray | None:
    """What scales each row's step. `whole` says that these rows are all that there are."""
    weights = None if sample_weight is None else checked_weights(sample_weight, len(labels))
    if class_weight is not None:
        by_class = _class_weights(class_weight, classes, labels, whole)[labels]
        weights = by_class if weights is None else weights * by_class
    if whole and weights is not None and not weights.any():
        raise DataError("Every row has a weight of zero. At least one must be non-zero.")
    return weights


def _class_weights(given: Any, classes: np.ndarray, labels: np.ndarray, whole: bool) -> np.ndarray:
    if isinstance(given, dict):
        if whole:  # names any key that is not a class
            weights = compute_class_weight(given, classes=classes, y=classes)
        else:
            weights = np.array([given.get(label, 1.0) for label in classes.tolist()], np.float64)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise UsageError(f"Class weights must be finite, 0 or more, not {given!r}.")
        return weights
    if not isinstance(given, str) or given != "balanced":
        raise UsageError(f"class_weight must be None, 'balanced' or a dict, not {given!r}.")
    if not whole:
        raise UsageError(
            "class_weight='balanced' needs all rows at once. For partial_fit, give a dict, "
            "such as one made with sklearn.utils.class_weight.compute_class_weight."
        )
    counts = np.bincount(labels, minlength=len(classes))
    return len(labels) / (np.count_nonzero(counts) * np.maximum(counts, 1))
