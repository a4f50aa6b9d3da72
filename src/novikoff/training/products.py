"""The dot products behind kernel values, which are most of the dual form's work."""

import numpy as np

from novikoff.engine.kernels import products_skipping_zeros
from novikoff.engine.simd.sparse_vectors import PANEL
from novikoff.threads import in_parallel, thread_count
from novikoff.training.matrix import Matrix, dense, is_sparse, read_only
from novikoff.training.planes import aligned_zeros

# Skipping zeros pays for pixels and one-hot columns, while a panel fits the processor's cache.
_MOST_FILLED = 0.3
_COLUMNS = range(64, 4096)
_SHARE = 128  # the fewest rows that are worth turning the other side over for


def skips_zeros(A: Matrix, B: Matrix) -> bool:
    """Whether skipping A's zeros would pay in A @ B.T."""
    n, d = A.shape
    large = n >= _SHARE and B.shape[0] >= PANEL and d in _COLUMNS
    return large and bool(np.mean(dense(A[:: n // 16]) != 0) < _MOST_FILLED)


def products(A: Matrix, B: Matrix, n_jobs: int | None) -> np.ndarray:
    """A @ B.T, for float64 rows."""
    if is_sparse(A) or is_sparse(B) or not skips_zeros(A, B):
        return np.ascontiguousarray(dense(A @ B.T))
    (n, d), symmetric = A.shape, A is B
    A, B = (read_only(np.ascontiguousarray(X)) for X in (A, B))
    table, threads = np.empty((n, len(B))), min(thread_count(n_jobs), n // _SHARE)
    size = max(_SHARE, n // 16) if symmetric else min(-(-n // threads), 8 * _SHARE)

    def fill(top: int) -> None:
        rows, part = A[top : top + size], table[top : top + size]
        count, others = len(rows) * (d + 1), B[: top + size] if symmetric else B
        room = np.empty(count), np.empty(count, np.uint32), np.empty(len(rows), np.int64)
        products_skipping_zeros(rows, others, part, aligned_zeros(d, PANEL), *room)
        if symmetric:
            table[:top, top : top + size] = part[:, :top].T

    in_parallel(fill, range(0, n, size)[::-1], threads)  # the longest first
    return table
