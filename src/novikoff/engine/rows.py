"""How rows are stored. Each kind of storage offers the same few operations.

`quick_scores` gives a row's scores and its *length*, from which the loop bounds their rounding
error. It is |(x, 1)| for a dense row, and for a sparse one the number of terms times their total
size; 0 if the scores are exact, and infinity or NaN if they are not finite. The loop asks for
`exact_scores` (summed left to right) when a decision is within that error.

Dense and Gram rows take the weights plane by plane, padded. CSR rows take them feature by feature.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined, with_compiled_methods
from novikoff.engine.vectors import (
    CACHE_LINE,
    PADDING,
    SPAN,
    add_scaled,
    count_above,
    dots,
    prefetch,
    sparse_dot,
)

TILE = 4  # rows scored at once against many planes
_ROWS_AHEAD, _SPARSE_ROWS_AHEAD = 32, 10
_BYTES_AHEAD, _ENTRIES_AHEAD = 12288, 512
_UNIT = 8 * 2.0**-52


class Weights(NamedTuple):
    w: ndarray
    b: ndarray


class Visit(NamedTuple):
    """Where a sweep stands. With no `order`, row i is at position i."""

    order: ndarray | None
    start: int
    position: int
    stop: int
    row: Any  # unsigned


class _AnyRows:
    def fetch_label(self: Any, visit: Visit, labels: ndarray) -> None:
        i = row_ahead(visit, _ROWS_AHEAD)
        prefetch(labels, i, i, 1)

    def surely_right(self: Any, i: int, weights: Weights, margin: float) -> int:
        """How many visits, from the one to row i, can be seen at a glance to find no mistake."""
        return 0

    def holds(self: Any, i: int) -> bool:
        """Whether `add_row` can be called for this row."""
        return True

    def rounding_bound(self: Any, weights: Weights) -> tuple[float, float]:
        """The error of a quick score for each unit of length and reach, and the reach |(w, b)|."""
        return _UNIT, 1.0

    def reach_after(self: Any, reach: float, step: float) -> float:
        """The reach, once the weights have moved by at most this step."""
        return reach

    def refresh_plane(self: Any, visit: Visit, weights: Weights, plane: int) -> None:
        """Bring up to date any scores that were worked out ahead."""


class _DenseRows(_AnyRows):
    def add_row(self: Any, w: ndarray, plane: int, step: float, i: int) -> None:
        add_scaled(w[plane], step, self.X[i])

    def rounding_bound(self: Any, weights: Weights) -> tuple[float, float]:
        # Two sums of d products differ by at most d * eps * |x| * |w|. The rest of the factor
        # covers the intercept, the difference of two scores, and the rounding of the bound itself.
        unit = _UNIT * (self.X.shape[1] + 4)
        largest = 1e-300
        for plane in range(len(weights.b)):
            w = weights.w[plane]
            largest = max(largest, dots((w,), (w,), ())[0] + weights.b[plane] ** 2)
        return unit, math.sqrt(largest)

    def reach_after(self: Any, reach: float, step: float) -> float:
        return reach + step


class _GramRows(_AnyRows):
    def add_row(self: Any, w: ndarray, plane: int, step: float, i: int) -> None:
        first_alpha = w.shape[1] - (len(self.slots) + PADDING - 1) // PADDING * PADDING
        if first_alpha:  # an average needs no scores, only alphas
            add_scaled(w[plane], step, self.table[self.slots[i]])
        w[plane, first_alpha + i] += step  # alpha_i += eta

    def quick_scores(self: Any, visit: Visit, weights: Weights) -> tuple[Any, float]:
        # A stored score that is not finite stays so, and the caller looks for one afterwards.
        return self.exact_scores(visit.row, weights)[0], 0.0

    def holds(self: Any, i: int) -> bool:
        return self.slots[i] >= 0

    def fetch_label(self: Any, visit: Visit, labels: ndarray) -> None:
        """Few enough to be in the cache."""


@with_compiled_methods(_DenseRows)
class Dense(NamedTuple):
    """A C-ordered array, against one plane."""

    X: ndarray
    ahead: int

    def quick_scores(self, visit: Visit, weights: Weights) -> tuple[Any, float]:
        x, coming = self.X[visit.row], self.X[row_ahead(visit, self.ahead)]
        product, square = dots((x,), (weights.w[0], x), (coming,))
        return (product + weights.b[0],), math.sqrt(square + 1.0)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        return _exact((_plain_dot(self.X[i], weights.w[0]) + weights.b[0],))


@with_compiled_methods(_DenseRows)
class Tiled(NamedTuple):
    """A C-ordered array, against many planes: four rows share each read of the weights."""

    X: ndarray
    ahead: int
    scores: ndarray  # TILE rows of quick scores, then one of exact scores

    def quick_scores(self, visit: Visit, weights: Weights) -> tuple[Any, float]:
        slot = (visit.position - visit.start) % TILE
        if slot == 0:
            tile, w, last = _tile_rows(self.X, visit), weights.w, len(weights.b) - 1
            for first in range(0, last + 1, 3):
                # Twelve sums are what sixteen vector registers can hold.
                planes = _plane(first, last), _plane(first + 1, last), _plane(first + 2, last)
                coming = self.X[row_ahead(visit, TILE + first % TILE)]
                products = dots(tile, (w[planes[0]], w[planes[1]], w[planes[2]]), (coming,))
                for c in range(3):
                    b = weights.b[planes[c]]
                    for r in range(TILE):
                        self.scores[r, planes[c]] = products[3 * r + c] + b
        x, coming = self.X[visit.row], self.X[row_ahead(visit, max(TILE, self.ahead))]
        return self.scores[slot], math.sqrt(dots((x,), (x,), (coming,))[0] + 1.0)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        scores = self.scores[TILE]
        for plane in range(len(scores)):
            scores[plane] = _plain_dot(self.X[i], weights.w[plane]) + weights.b[plane]
        return _exact(scores)

    def refresh_plane(self, visit: Visit, weights: Weights, plane: int) -> None:
        if (visit.position - visit.start) % TILE < TILE - 1:
            products = dots(_tile_rows(self.X, visit), (weights.w[plane],), ())
            for r in range(TILE):
                self.scores[r, plane] = products[r] + weights.b[plane]


@with_compiled_methods(_AnyRows)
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
        if row_ahead(visit, _SPARSE_ROWS_AHEAD) != i + _SPARSE_ROWS_AHEAD:
            # Out of turn, memory sets the pace, and the plain sum is the quicker.
            _fetch_row(self, visit)
            return self.exact_scores(i, weights)
        start, stop = np.int64(self.indptr[i]), np.int64(self.indptr[i + 1])
        total, size = sparse_dot(self.data, self.indices, weights.w, start, stop, _ENTRIES_AHEAD)
        return (total + b,), (stop - start + 4) * (size + abs(b))

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        total, w = 0.0, weights.w.flat
        for entry in _entries(self.indptr, i):
            total += w[self.indices[entry]] * self.data[entry]
        return _exact((total + weights.b[0],))


@with_compiled_methods(_AnyRows)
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
        _fetch_row(self, visit)
        return self.exact_scores(visit.row, weights)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        for plane in range(len(self.scores)):
            self.scores[plane] = 0.0
        for entry in _entries(self.indptr, i):
            add_scaled(self.scores, self.data[entry], weights.w[self.indices[entry]])
        add_scaled(self.scores, 1.0, weights.b)
        return _exact(self.scores[: len(weights.b)])


@with_compiled_methods(_GramRows)
class Gram(NamedTuple):
    """Rows known only by their kernel values: the dual form, with one plane.

    A plane's weights are every row's current score, then every row's alpha times y, both padded.
    A visit is one look-up, and an update adds one row of the Gram matrix.
    """

    table: ndarray
    slots: ndarray  # where in `table` each row of the Gram matrix is
    signs: ndarray  # each row's y, then SPAN zeros; empty unless rows are visited in turn

    def surely_right(self, i: int, weights: Weights, margin: float) -> int:
        if len(self.signs) < 2 * SPAN:  # too few scores to read that far past the last
            return 0
        return count_above(self.signs, weights.w[0], weights.b[0], margin, i)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        return _exact((weights.w[0, i] + weights.b[0],))


@with_compiled_methods(_GramRows)
class GramMany(NamedTuple):
    """The same with many planes."""

    table: ndarray
    slots: ndarray
    scores: ndarray

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        for plane in range(len(self.scores)):
            self.scores[plane] = weights.w[plane, i] + weights.b[plane]
        return _exact(self.scores)


Rows = Any  # one of the six storages above; mypy cannot see their bases' methods


def rows_ahead(X: ndarray) -> int:
    """How many visits ahead to fetch a dense row, so that it arrives in time."""
    return min(_ROWS_AHEAD, _BYTES_AHEAD // (X.shape[1] * X.itemsize) or 1)


def lines_ahead(indices: ndarray, n: int) -> int:
    """How many cache lines of indices to fetch for a sparse row: enough for most rows."""
    return min(_BYTES_AHEAD, 3 * indices.nbytes // max(1, 2 * n)) // CACHE_LINE + 2


@inlined
def row_ahead(visit: Visit, ahead: int) -> Any:
    return np.uint32(_row_at(visit.order, np.uint64(min(visit.position + ahead, visit.stop - 1))))


@inlined
def _row_at(order: Any, position: Any) -> int:
    return position if order is None else order[position]


@inlined
def _tile_rows(X: ndarray, visit: Visit) -> Any:
    back = (visit.position - visit.start) % TILE
    return (
        X[row_ahead(visit, -back)],
        X[row_ahead(visit, 1 - back)],
        X[row_ahead(visit, 2 - back)],
        X[row_ahead(visit, 3 - back)],
    )


@inlined
def _fetch_row(rows: Any, visit: Visit) -> None:
    """Start to fetch the sparse row that comes some visits later."""
    i = row_ahead(visit, 2 * _SPARSE_ROWS_AHEAD)
    prefetch(rows.indptr, i, i, 1)
    i = row_ahead(visit, _SPARSE_ROWS_AHEAD)
    first, last = rows.indptr[i], rows.indptr[i + 1] - 1
    prefetch(rows.data, first, last, 2 * rows.lines)
    prefetch(rows.indices, first, last, rows.lines)


# These two are unsigned, so that the compiled code need not allow for negative indices.
@inlined
def _plane(plane: int, last: int) -> Any:
    return np.uint32(min(plane, last))


@inlined
def _entries(indptr: ndarray, i: int) -> Any:
    return range(np.uint64(indptr[i]), np.uint64(indptr[i + 1]))


@inlined
def _plain_dot(x: ndarray, w: ndarray) -> float:
    total = 0.0
    for j in range(len(x)):
        total += w[j] * x[j]
    return total


@inlined
def _exact(scores: Any) -> tuple[Any, float]:
    finite = True
    for plane in range(len(scores)):
        finite &= abs(scores[plane]) < math.inf
    return scores, 0.0 if finite else math.inf
