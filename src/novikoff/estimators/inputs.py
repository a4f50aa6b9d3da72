"""Checks of the labels that `fit` and `partial_fit` are given."""

from collections.abc import Set
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from novikoff.errors import DataError
from novikoff.theory.rows import label_array
from novikoff.training.classes import find_classes


def as_labels(y: Any, n: int) -> np.ndarray:
    if y is None:
        raise DataError("A classifier requires y to be passed, but the target y is None.")
    if type(y) is list and len(y) == 1:
        y = np.asarray(y)
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype.kind == "c":
        y = column_or_1d(label_array(y), warn=True)
    if len(y) != n:
        raise DataError(f"X and y have inconsistent numbers of samples: {n} and {len(y)}.")
    return y


def declared_classes(given: Any) -> np.ndarray:
    labels = label_array(list(given) if isinstance(given, Set) else given).ravel()
    if not len(labels):
        raise DataError("classes is empty. List every class, or leave it out.")
    return find_classes(labels)[0]
