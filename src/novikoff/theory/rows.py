"""Labelled rows, dense or sparse, read in place."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from novikoff.errors import DataError, RowError

Matrix = Any  # a 2-D array of numbers, or a CSR array
BLOCK_VALUES = 2**16  # converted at a time, so that they stay in the cache
NARROW_COLUMNS = 1_000
_NO_LABEL = "has no label. Give it one or drop the row."


class Plane(NamedTuple):
    coef: np.ndarray
    intercept: float


def unmasked(X: Any) -> Any:
    """X with NaN in any masked cell. NumPy alone would read the value under the mask."""
    masked = isinstance(X, np.ma.MaskedArray) and X.mask.any()
    return np.where(X.mask, np.nan, X.data) if masked else X


def label_array(y: Any) -> np.ndarray:
    """The labels as given. NumPy alone would drop a mask, and make text of a NaN among text."""
    if isinstance(y, np.ma.MaskedArray) and y.mask.any():
        raise RowError(int(y.mask.argmax()), _NO_LABEL)
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        given = np.array(y, object)
        if not all(issubclass(kind, str) for kind in set(map(type, given.flat))):
            return given
    return labels


def as_matrix(X: Any) -> Matrix:
    """X as a dense or CSR array of real numbers: the same memory, if it is one already."""
    try:
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(unmasked(X))
        if X.dtype.kind == "c":
            raise TypeError("it holds complex ones")
        if X.dtype.kind not in "biu" and X.dtype not in (np.float32, np.float64):
            X = X.astype(np.float64)
        if sparse.issparse(X):
            X.check_format()
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"X must be a table of real numbers, but: {error}.") from None
    if X.ndim != 2 or 0 in X.shape:
        raise DataError(
            f"X must have rows and columns, but its shape is {X.shape}. "
            "For a single feature, pass X.reshape(-1, 1)."
        )
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def finite_matrix(X: Any) -> Matrix:
    X = as_matrix(X)
    values = X.data if sparse.issparse(X) else X
    if X.dtype.kind != "f":
        return X
    with np.errstate(all="ignore"):
        flat = values.ravel("K")
        suspect = not np.isfinite(flat @ flat)  # one pass, and no mask as large as X
    if suspect and not np.isfinite(values).all():
        cells = sparse.coo_array(X if sparse.issparse(X) else X.astype(np.float64))
        at = np.argmin(np.isfinite(cells.data))
        fault = f"holds {cells.data[at]} in column {cells.col[at]}. Fill it in or drop the row."
        raise RowError(int(cells.row[at]), fault)
    return X


def as_labels(y: ArrayLike, count: int) -> np.ndarray:
    labels = label_array(y)
    if labels.shape not in ((count,), (count, 1)):
        raise DataError(f"y needs one label for each of {count} rows, not shape {labels.shape}.")
    return labels.ravel()


def as_signs(labels: np.ndarray) -> np.ndarray:
    """+1 for the later of two labels and -1 for the other. A lone number keeps its own sign."""
    try:
        missing = labels != labels
        if missing.any():
            raise RowError(int(missing.argmax()), _NO_LABEL)
        like_first = labels == labels[0]
        other = labels[like_first.argmin()]
        if like_first.all():
            first_is_later = labels.dtype.kind not in "biuf" or other > 0
        elif (like_first | (labels == other)).all():
            first_is_later = labels[0] > other
        else:
            raise DataError(
                f"y has {len(np.unique(labels))} classes, and a hyperplane has two sides. "
                "For one class against the rest, pass y == that class."
            )
    except TypeError:
        raise DataError("The labels in y cannot be sorted. Give them all one type.") from None
    return 2.0 * (like_first == first_is_later) - 1


def dense(X: Matrix) -> np.ndarray:
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)


def squared(X: Matrix) -> Matrix:
    if not sparse.issparse(X):
        return np.square(X)
    return sparse.csr_array((np.square(X.data), X.indices, X.indptr), X.shape)


def used_columns(X: Matrix) -> np.ndarray:
    """A mask of the columns that hold anything but zeros."""
    if not sparse.issparse(X):
        return X.any(axis=0)
    used = np.zeros(X.shape[1], dtype=bool)
    used[X.indices if X.data.all() else X.indices[X.data != 0]] = True
    return used


@dataclass
class Rows:
    X: Matrix
    signs: np.ndarray
    fit_intercept: bool

    @cached_property
    def pass_work(self) -> int:
        """The price of one pass, which must not depend on how the rows are stored."""
        count, width = self.X.shape
        if width <= NARROW_COLUMNS:
            return count * (width + 8)
        filled = np.count_nonzero(self.X.data if sparse.issparse(self.X) else self.X)
        return min(count * width, 2 * int(filled)) + 8 * (count + width)

    @property
    def is_wide(self) -> bool:
        """Many columns, mostly of zeros, as text gives."""
        return sparse.issparse(self.X) and self.X.shape[1] > NARROW_COLUMNS

    def blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """The rows in float64, a few at a time."""
        count = self.X.shape[0]
        values = BLOCK_VALUES * (16 if sparse.issparse(self.X) else 1)  # a sparse slice costs more
        step = max(1, values * count // max(1, self.X.size))
        for start in range(0, count, step):
            part = slice(start, start + step)
            block = self.X[part] if step < count else self.X
            yield part, block.astype(np.float64, copy=False)

    def scores(self, plane: Plane) -> np.ndarray:
        """y (w.x + b) for each row."""
        if self.X.dtype == np.float64:
            products = self.X @ plane.coef
        else:
            products = np.concatenate([block @ plane.coef for _, block in self.blocks()])
        return self.signs * (products + plane.intercept)

    def mix(self, weights: np.ndarray) -> np.ndarray:
        """The sum of weight times row."""
        if self.X.dtype == np.float64:
            return weights @ self.X
        return np.sum([weights[part] @ block for part, block in self.blocks()], axis=0)

    def subset(self, chosen: np.ndarray) -> "Rows":
        X = self.X[chosen].astype(np.float64, copy=False)
        return Rows(X, self.signs[chosen], self.fit_intercept)

    def without_empty_columns(self) -> tuple["Rows", np.ndarray]:
        """Wide rows, stored by how full they are, and the columns that remain."""
        X, columns = self.X, np.arange(self.X.shape[1])
        if len(columns) <= NARROW_COLUMNS:
            return self, columns
        if not sparse.issparse(X) and 2 * np.count_nonzero(X) < X.size:
            X = sparse.csr_array(X)
        used = used_columns(X)
        used[0] |= not used.any()
        if not used.all():
            X, columns = X[:, used], columns[used]
        return Rows(X, self.signs, self.fit_intercept), columns
