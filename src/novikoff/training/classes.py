"""Users' labels as class numbers. Sorting a million labels would take longer than training."""

import math
from datetime import date

import numpy as np

from novikoff.errors import DataError, RowError

UNKNOWN = -1
_SAMPLE = 1000
_FEW = 32


def class_numbers(classes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each label's place among the sorted classes, or UNKNOWN."""
    if len(y) <= _FEW or y.dtype.kind != classes.dtype.kind or y.dtype == object:
        numbers = {label: place for place, label in enumerate(classes.tolist())}
        return np.array([numbers.get(label, UNKNOWN) for label in y.tolist()], np.int32)
    if len(classes) == 2:
        return (2 * (y == classes[1]).view(np.int8) + (y == classes[0]) - 1).astype(np.int32)
    places = np.searchsorted(classes[:-1], y).astype(np.int32)
    places[classes[places] != y] = UNKNOWN
    return places


def find_classes(y: np.ndarray, known: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, `known` ones included, and each label's number."""
    classes = _distinct(y[:: len(y) // _SAMPLE + 1], y) if known is None else known
    numbers = class_numbers(classes, y)
    if UNKNOWN in (numbers.tolist() if len(y) <= _FEW else numbers):
        new = _distinct(y[numbers == UNKNOWN], y)
        if _kind(classes[0]) != _kind(new[0]):
            first, second = sorted((_kind(classes[0]), _kind(new[0])), reverse=True)
            raise DataError(
                f"The labels mix {first} and {second}: {classes[0]} and {new[0]}. "
                "Make them all one or the other."
            )
        classes = np.union1d(classes, new)
        numbers = class_numbers(classes, y)
    return classes, numbers


def _distinct(labels: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The sorted values of these of y's labels, if they can be classes."""
    if labels.dtype.kind in "fOMm":
        if any(map(_is_missing, labels.tolist())):
            row = next(row for row, label in enumerate(y.tolist()) if _is_missing(label))
            raise RowError(row, f"has no label (NaN, infinity or missing: {y[row]}). Leave it out.")
        for label in set(labels.tolist()):
            if isinstance(label, float | np.floating) and not label.is_integer():
                raise DataError(
                    f"Unknown label type: continuous. A label such as {label} is a measurement, "
                    "and a classifier needs classes."
                )
    try:
        return np.unique(labels)
    except TypeError:
        raise DataError(
            "The labels mix text and numbers. Make them all one or the other."
        ) from None


def _kind(label: object) -> str:
    if isinstance(label, date | np.datetime64):
        return "dates"
    return "text" if isinstance(label, str) else "numbers"


def _is_missing(label: object) -> bool:
    if isinstance(label, float | np.floating):
        return not math.isfinite(label)
    return label is None or (label == label) is False or str(label) == "<NA>"
