"""Random rows that a hyperplane separates, as homework asks for them."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from novikoff.errors import UsageError

MOST_VALUES = 10**8
_DECIMALS = 3  # so that a run on them can be followed by hand


def separable_rows(
    rows: int, columns: int = 2, margin: float = 0.0, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Random rows X of three decimals, and their labels y of -1 and +1.

    The rows are drawn evenly from [-1, 1] in each column. A random hyperplane midway between the
    first two labels them, and they are pushed away from it until Novikoff's margin is at least
    `margin`. More rows for the same seed begin with the same ones.

    >>> X, y = separable_rows(20, 2, margin=0.1)
    >>> X.shape, sorted(set(y.tolist()))
    ((20, 2), [-1, 1])
    """
    check_shape(rows, columns, margin)
    random = np.random.default_rng(seed)
    normal = random.normal(size=columns)
    normal /= np.linalg.norm(normal)
    X = random.uniform(-1, 1, (rows, columns))
    intercept = -X[:2].mean(axis=0) @ normal
    y = np.where(X @ normal + intercept > 0, 1, -1)
    rounding = np.abs(normal).sum() * 10.0**-_DECIMALS / 2  # how far it can bring a row back
    X += np.outer(y * (margin * np.hypot(1, intercept) + rounding), normal)
    return X.round(_DECIMALS) + 0.0, y


def check_shape(rows: Any, columns: Any, margin: Any) -> None:
    counts = isinstance(rows, Integral) and isinstance(columns, Integral)
    if not (counts and rows >= 2 and columns >= 1 and rows * columns <= MOST_VALUES):
        raise UsageError(
            f"Random data needs 2 or more rows, 1 or more columns, and at most {MOST_VALUES:,} "
            f"values, not {rows!r} rows of {columns!r}."
        )
    if not (isinstance(margin, Real) and 0 <= float(margin) <= 1000):
        raise UsageError(f"The margin of random data must be from 0 to 1000, not {margin!r}.")
