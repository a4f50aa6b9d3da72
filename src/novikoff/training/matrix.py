"""The boundary between users' arrays and the compiled loops, which check nothing."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from novikoff.engine.checks import CANONICAL, DAMAGED, UNSORTED, csr_state
from novikoff.engine.simd.vectors import CACHE_LINE, PADDING
from novikoff.engine.storage.dense import TILE, Dense, Tiled, rows_ahead
from novikoff.engine.storage.rows import Storage
from novikoff.engine.storage.sparse import Csr, CsrMany, lines_ahead
from novikoff.errors import DataError, RowError
from novikoff.limits import MAX_ROWS

Matrix = Any  # a 2-D array or a SciPy CSR matrix; naming SciPy here would import it
STORED_TYPES = (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.uint8))
_UNSIGNED = {np.dtype(np.int32): np.uint32, np.dtype(np.int64): np.uint64}
_CHECKED_AT_ONCE = 2**20
# In the units of `visit_work`, of which a core does five to twenty a nanosecond.
SLICE_WORK = 10**8  # for one compiled call, which Python cannot interrupt
THREAD_WORK = 10**7  # below this, starting a thread costs more than it saves


class Block(NamedTuple):
    """Rows to learn from."""

    X: Matrix
    labels: np.ndarray
    row_weights: np.ndarray | None = None

    def take(self, rows: slice | np.ndarray) -> "Block":
        X, labels, weights = self
        return Block(X[rows], labels[rows], None if weights is None else weights[rows])


def is_sparse(X: Matrix) -> bool:
    return not isinstance(X, np.ndarray)


def dense(X: Matrix) -> np.ndarray:
    return np.asarray(X.toarray() if is_sparse(X) else X, dtype=np.float64)


def stacked(parts: Sequence[Matrix]) -> Matrix:
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    from scipy.sparse import vstack

    return vstack(parts, format="csr")


def padded(length: int) -> int:
    return -(-length // PADDING) * PADDING


def scratch(shape: tuple[int, ...], dtype: Any = np.float64) -> np.ndarray:
    """Zeros with no neighbours: threads that write to one cache line slow each other down."""
    gap = 2 * CACHE_LINE // np.dtype(dtype).itemsize
    return np.zeros(math.prod(shape) + 2 * gap, dtype)[gap:-gap].reshape(shape)


def read_only(array: np.ndarray) -> np.ndarray:
    """Writable and read-only arrays would each need their own compiled loop."""
    view = array.view()
    view.setflags(False)  # type: ignore[call-arg]  # naming `write` takes three times as long
    return view


def prepared(X: Matrix) -> Matrix:
    """X as the loops can read it safely. It is copied only if it must be, and never changed."""
    if X.ndim != 2 or X.shape[0] > MAX_ROWS:
        raise DataError(f"X must be a table of at most {MAX_ROWS:,} rows, not of shape {X.shape}.")
    dtype = X.dtype if X.dtype in STORED_TYPES else STORED_TYPES[0]
    if not is_sparse(X):
        return np.ascontiguousarray(X, dtype)
    if X.format != "csr":
        if X.format in ("csc", "bsr") and not is_sound_csc(X):  # converting trusts their indices
            X = X.copy()
            X.check_format(full_check=True)
        X = X.tocsr()
    state = _state(X, *X.shape)
    if state == DAMAGED:
        raise DataError(
            f"The sparse matrix is damaged: its column indices must run from 0 to "
            f"{X.shape[1] - 1}, and its indptr must rise from 0. Build it again."
        )
    if state == UNSORTED:  # sums must run left to right, as they do for dense rows
        X = type(X)((X.data.copy(), X.indices.copy(), X.indptr.copy()), shape=X.shape)
        X.sum_duplicates()
    return X.astype(dtype, copy=False)


def is_sound_csc(X: Matrix) -> bool:
    return X.format == "csc" and _state(X, *X.shape[::-1]) == CANONICAL


def _state(X: Matrix, lines: int, length: int) -> int:
    """Of so many compressed rows, or columns, of this length."""
    whole = len(X.indptr) == lines + 1 and len(X.data) == len(X.indices)
    return csr_state(*_index_arrays(X), length) if whole else DAMAGED


def compressed(X: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, indices and pointers, as the loops take them."""
    return read_only(np.ascontiguousarray(X.data)), *_index_arrays(X)


def _index_arrays(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    signed = np.result_type(X.indices, X.indptr, np.int32)
    indices, indptr = (
        read_only(np.ascontiguousarray(array, signed).view(_UNSIGNED[signed]))
        for array in (X.indices, X.indptr)
    )
    return indices, indptr


def stored_rows(X: Matrix, planes: int) -> Storage:
    """A prepared matrix as the engine's storage for this many planes."""
    if is_sparse(X):
        parts = *compressed(X), lines_ahead(X.indices, X.shape[0])
        if planes == 1:
            return Csr(*parts)
        return CsrMany(*parts, scratch((padded(planes),)))
    if planes == 1:
        return Dense(read_only(X), rows_ahead(X))
    return Tiled(read_only(X), rows_ahead(X), scratch((TILE + 1, planes)))


def visit_work(X: Matrix, planes: int) -> int:
    """What one visit costs, in units of about one dense multiplication."""
    values = 4 * X.nnz // max(1, X.shape[0]) if is_sparse(X) else X.shape[1]
    return 40 + (values + 8) * planes


def fault_in(X: Matrix, row: int) -> RowError:
    """Why this row's score is not finite."""
    values = dense(X[row : row + 1])[0]
    if np.isfinite(values).all():
        return RowError(row, "has a score that overflows. Scale the columns, or lower the rate.")
    column = int(np.argmin(np.isfinite(values)))
    value = "NaN" if np.isnan(values[column]) else "infinity"
    return RowError(row, f"has {value} in column {column}. Fill the cell, or leave the row out.")


def require_finite(X: Matrix, rows: np.ndarray | None = None) -> None:
    """Of all rows, or at least of these."""
    if rows is not None and 8 * len(rows) < X.shape[0]:
        some = X[rows]
        if np.isfinite(some.data if is_sparse(X) else some).all():
            return
    values = X.data[: X.nnz] if is_sparse(X) else X.reshape(-1)
    for start in range(0, len(values), _CHECKED_AT_ONCE):
        finite = np.isfinite(values[start : start + _CHECKED_AT_ONCE])
        if not finite.all():
            at = start + int(np.argmin(finite))
            row = np.searchsorted(X.indptr, at, "right") - 1 if is_sparse(X) else at // X.shape[1]
            raise fault_in(X, int(row))
