"""Sample and class weights: what scales each row's step."""

from numbers import Real
from typing import Any

import numpy as np

from novikoff.errors import DataError, RowError, UsageError


def balanced(counts: np.ndarray) -> np.ndarray:
    """A weight for each class, from its number of rows, that gives all the same total."""
    return counts.sum() / (np.count_nonzero(counts) * np.where(counts, counts, 1))


def row_weights(
    sample_weight: Any, class_weight: Any, classes: np.ndarray, labels: np.ndarray, whole: bool
) -> np.ndarray | None:
    """None if all are 1. `whole` says that these rows are all that there are."""
    weights = None if sample_weight is None else _sample_weights(sample_weight, len(labels))
    if class_weight is not None:
        counts = np.bincount(labels, minlength=len(classes)) if whole else None
        by_class = class_weights(class_weight, classes, counts)[labels]
        weights = by_class if weights is None else weights * by_class
    if whole and weights is not None:
        require_some(weights)
    return weights


def require_some(weights: np.ndarray) -> None:
    if not weights.any():
        raise DataError("Every row has a weight of zero. At least one must be non-zero.")


def _sample_weights(given: Any, n: int) -> np.ndarray:
    weights = np.full(n, given, np.float64) if np.isscalar(given) else np.asarray(given, np.float64)
    if weights.shape != (n,):
        raise DataError(f"sample_weight must have shape {(n,)}, not {weights.shape}.")
    if isinstance(given, np.ma.MaskedArray):
        weights = np.where(given.mask, np.nan, weights)
    if not (usable := np.isfinite(weights) & (weights >= 0)).all():
        row = int(usable.argmin())
        raise RowError(row, f"has the weight {weights[row]}. Weights must be finite, 0 or more.")
    return weights


def class_weights(given: Any, classes: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    """`counts` are the rows of each class, or None if more may come."""
    if isinstance(given, dict):
        if not all(
            isinstance(value, Real) and 0 <= float(value) < np.inf for value in given.values()
        ):
            raise UsageError(f"Class weights must be finite, 0 or more, not {given!r}.")
        names = classes.tolist()
        # A spare key is no slip if every class has its weight: a fold may lack a class.
        if counts is not None and names - given.keys() and (spare := given.keys() - names):
            raise UsageError(
                f"class_weight names {min(spare, key=str)!r}, which is not among the classes, "
                f"{classes}. Spell its keys as the labels in y."
            )
        return np.array([given.get(name, 1.0) for name in names], np.float64)
    if not isinstance(given, str) or given != "balanced":
        raise UsageError(f"class_weight must be None, 'balanced' or a dict, not {given!r}.")
    if counts is None:
        raise UsageError(
            "class_weight='balanced' needs all rows at once. For partial_fit, give a dict, "
            "such as one made with sklearn.utils.class_weight.compute_class_weight."
        )
    return balanced(counts)
