"""Compressed sparse rows. They take the weights feature by feature."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined, with_compiled_methods
from novikoff.engine.simd.sparse_vectors import sparse_dot, sparse_dots
from novikoff.engine.simd.vectors import CACHE_LINE, add_scaled, prefetch
from novikoff.engine.storage.rows import (
    BYTES_AHEAD,
    Visit,
    Weights,
    as_exact,
    exact_scores,
    row_ahead,
)

_SPARSE_ROWS_AHEAD, _ENTRIES_AHEAD = 10, 512
_CACHED_WEIGHTS = 2**21  # any more are fetched ahead too


class _SparseRows:
    def entries(self: Any, i: int) -> Any:
        return _entries(self.indptr, i)

    def entry(self: Any, i: int, place: int) -> tuple[int, float]:
        return self.indices[place], self.data[place]

    def squared_norm(self: Any, i: int) -> float:
        total = 0.0
        for entry in _entries(self.indptr, i):
            total += np.float64(self.data[entry]) * self.data[entry]
        return total


@with_compiled_methods(_SparseRows)
class Csr(NamedTuple):
    """Compressed sparse rows with sorted, unsigned indices, against one plane."""

    data: ndarray
    indices: ndarray
    indptr: ndarray
    lines: int

    def add_row(self, w: ndarray, plane: int, step: float, i: int) -> None:
        for entry in _entries(self.indptr, i):
            w.flat[self.indices[entry]] += step * self.data[entry]

    def quick_scores(self, visit: Visit, weights: Weights) -> tuple[Any, float]:
        i, b = visit.row, weights.b[0]
        if len(weights.w) > _CACHED_WEIGHTS:
            for entry in _entries(self.indptr, row_ahead(visit, 2)):
                prefetch(weights.w, self.indices[entry], self.indices[entry], 1)
        if row_ahead(visit, _SPARSE_ROWS_AHEAD) != i + _SPARSE_ROWS_AHEAD:
            # Out of turn, memory sets the pace, and the plain sum is the quicker.
            _fetch_row(self, visit)
            return exact_scores(self, i, weights)
        start, stop = np.int64(self.indptr[i]), np.int64(self.indptr[i + 1])
        total, size = sparse_dot(self.data, self.indices, weights.w, start, stop, _ENTRIES_AHEAD)
        return (total + b,), (stop - start + 4) * (size + abs(b))

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        total, w = 0.0, weights.w.flat
        for entry in _entries(self.indptr, i):
            total += w[self.indices[entry]] * self.data[entry]
        return as_exact((total + weights.b[0],))


@with_compiled_methods(_SparseRows)
class CsrMany(NamedTuple):
    """The same against many planes. Vectors run across the planes, so the sums stay exact."""

    data: ndarray
    indices: ndarray
    indptr: ndarray
    lines: int
    scores: ndarray  # padded

    def add_row(self, w: ndarray, plane: int, step: float, i: int) -> None:
        for entry in _entries(self.indptr, i):
            w[self.indices[entry], np.uint32(plane)] += step * self.data[entry]

    def quick_scores(self, visit: Visit, weights: Weights) -> tuple[Any, float]:
        if weights.w.size > _CACHED_WEIGHTS:
            planes = weights.w.shape[1]
            for entry in _entries(self.indptr, row_ahead(visit, 2)):
                first = np.int64(self.indices[entry]) * planes
                prefetch(weights.w, first, first + planes - 1, 2)
        _fetch_row(self, visit)
        return exact_scores(self, visit.row, weights)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        start, stop = np.int64(self.indptr[i]), np.int64(self.indptr[i + 1])
        sparse_dots(self.scores, self.data, self.indices, weights.w, start, stop)
        add_scaled(self.scores, 1.0, weights.b)
        return as_exact(self.scores[: len(weights.b)])


def lines_ahead(indices: ndarray, n: int) -> int:
    """How many cache lines of indices to fetch for a sparse row: enough for most rows."""
    return min(BYTES_AHEAD, 3 * indices.nbytes // max(1, 2 * n)) // CACHE_LINE + 2


@inlined
def _fetch_row(rows: Any, visit: Visit) -> None:
    """Start to fetch the sparse row that comes some visits later."""
    i = row_ahead(visit, 2 * _SPARSE_ROWS_AHEAD)
    prefetch(rows.indptr, i, i, 1)
    i = row_ahead(visit, _SPARSE_ROWS_AHEAD)
    first, last = rows.indptr[i], rows.indptr[i + 1] - 1
    prefetch(rows.data, first, last, 2 * rows.lines)
    prefetch(rows.indices, first, last, rows.lines)


@inlined
def _entries(indptr: ndarray, i: int) -> Any:
    """Unsigned, so that the compiled code need not allow for negative indices."""
    return range(np.uint64(indptr[i]), np.uint64(indptr[i + 1]))
