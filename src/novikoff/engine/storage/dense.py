"""Rows in a C-ordered array. They take the weights plane by plane, padded."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined, with_compiled_methods
from novikoff.engine.simd.vectors import add_scaled, dots
from novikoff.engine.storage.rows import (
    BYTES_AHEAD,
    ROWS_AHEAD,
    UNIT,
    Span,
    Visit,
    Weights,
    as_exact,
    rounding_bound,
    row_ahead,
    suspect_all,
)

TILE = 4  # rows scored at once against many planes
_SIFTED_VALUES = 4096  # at once, so that they stay in the nearest cache


class _DenseRows:
    def add_row(self: Any, w: ndarray, plane: int, step: float, i: int) -> None:
        add_scaled(w[plane], step, self.X[i])

    def squared_norm(self: Any, i: int) -> float:
        return _plain_dot(self.X[i], self.X[i])

    def entries(self: Any, i: int) -> Any:
        return range(np.uint64(self.X.shape[1]))

    def entry(self: Any, i: int, place: int) -> tuple[int, float]:
        return place, self.X[i, place]

    def rounding_bound(self: Any, weights: Weights) -> tuple[float, float]:
        # Two sums of d products differ by at most d * eps * |x| * |w|. The rest of the factor
        # covers the intercept, the difference of two scores, and the rounding of the bound itself.
        unit = UNIT * (self.X.shape[1] + 4)
        largest = 1e-300
        for plane in range(len(weights.b)):
            w = weights.w[plane]
            largest = max(largest, dots((w,), (w,), ())[0] + weights.b[plane] ** 2)
        return unit, math.sqrt(largest)

    def reach_after(self: Any, reach: float, step: float) -> float:
        return reach + step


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
        return as_exact((_plain_dot(self.X[i], weights.w[0]) + weights.b[0],))

    def suspects(
        self: Any, rule: Any, labels: ndarray, weights: Weights, rest: Span, room: ndarray
    ) -> tuple[int, int]:
        """Eight rows at a time and with no branch, which is quicker than visiting them."""
        X, w, b = self.X[rest.start :], weights.w[0], weights.b[0]
        count = min(rest.stop - rest.start, len(room), _SIFTED_VALUES // X.shape[1]) & -8
        unit, reach = rounding_bound(self, weights)
        error, found = unit * (reach * rest.length), np.uint64(0)
        if count == 0 or not error < math.inf:
            return suspect_all(rest, room)
        for top in range(0, count, 8):
            coming = min(top + self.ahead, len(X) - 8)
            products = dots(_eight_rows(X, top), (w,), _eight_rows(X, coming))
            for k in range(8):
                i = room[found] = np.uint32(rest.start + top + k)
                y = 1.0 if labels[i] == rule.first_class else -1.0
                clearance = y * (products[k] + b) - rule.margin
                found += np.uint64(not clearance > error)
        return int(np.int64(found)), count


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
                # Between them, the rounds fetch the next tile: two rows each, if they are few.
                one = first % TILE
                other = one ^ 1 if last < 6 else one
                pair = self.X[row_ahead(visit, TILE + one)], self.X[row_ahead(visit, TILE + other)]
                products = dots(tile, (w[planes[0]], w[planes[1]], w[planes[2]]), pair)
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
        return as_exact(scores)

    def plane_score(self, i: int, weights: Weights, plane: int) -> float:
        return _plain_dot(self.X[i], weights.w[plane]) + weights.b[plane]

    def refresh_plane(self, visit: Visit, weights: Weights, plane: int) -> None:
        if (visit.position - visit.start) % TILE < TILE - 1:
            products = dots(_tile_rows(self.X, visit), (weights.w[plane],), ())
            for r in range(TILE):
                self.scores[r, plane] = products[r] + weights.b[plane]


def rows_ahead(X: ndarray) -> int:
    """How many visits ahead to fetch a dense row, so that it arrives in time."""
    return min(ROWS_AHEAD, BYTES_AHEAD // (X.shape[1] * X.itemsize) or 1)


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
def _eight_rows(X: ndarray, top: int) -> Any:
    i = np.uint32(top)
    return X[i], X[i + 1], X[i + 2], X[i + 3], X[i + 4], X[i + 5], X[i + 6], X[i + 7]


@inlined
def _plane(plane: int, last: int) -> Any:
    return np.uint32(min(plane, last))  # unsigned, so never counted from the end


@inlined
def _plain_dot(x: ndarray, w: ndarray) -> float:
    total = 0.0
    for j in range(len(x)):
        total += np.float64(w[j]) * x[j]
    return total
