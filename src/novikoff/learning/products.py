"""The dot products behind kernel values, which are most of the dual form's work."""

import numpy as np

from novikoff.engine.kernels import products_skipping_zeros
from novikoff.engine.sparse_vectors import PANEL
from novikoff.learning.matrix import Matrix, dense, is_sparse, read_only
from novikoff.learning.planes import aligned_zeros
from novikoff.threads import in_parallel, thread_count

# Skipping zeros pays for pixels and one-hot columns, while a panel fits the processor's cache.
_MOST_FILLED = 0.3
_COLUMNS = range(64, 4096)
_SHARE = 128  # the fewest rows that are worth turning the other side over for


def threads_for(A: Matrix, B: Matrix, n_jobs: int | None) -> int:
    """How many threads should work out A @ B.T by skipping A's zeros; 0 if that does not pay."""
    n, d = A.shape
    if n < _SHARE or B.shape[0] < PANEL or d not in _COLUMNS:
        return 0
    pays = np.mean(dense(A[:: n // 16]) != 0) < _MOST_FILLED
    return min(thread_count(n_jobs), n // _SHARE) if pays else 0


def products(A: Matrix, B: Matrix, n_jobs: int | None) -> np.ndarray:
    """A @ B.T, for float64 rows."""
    if is_sparse(A) or is_sparse(B) or not (threads := threads_for(A, B, n_jobs)):
        return np.ascontiguousarray(dense(A @ B.T))
    A, B = (read_only(np.ascontiguousarray(X)) for X in (A, B))
    (n, d), table = A.shape, np.empty((len(A), len(B)))
    size = min(-(-n // threads), 8 * _SHARE)

    def fill(top: int) -> None:
        rows = A[top : top + size]
        room = np.empty(rows.size), np.empty(rows.size, np.uint32), np.empty(len(rows), np.int64)
        products_skipping_zeros(rows, B, table[top : top + size], aligned_zeros(d, PANEL), *room)

    in_parallel(fill, range(0, n, size), threads)
    return table
