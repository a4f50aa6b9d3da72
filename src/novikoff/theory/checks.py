"""The arithmetic that proofs rest on. No solver is trusted: its answer must pass these checks."""

import math
import sys
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from novikoff.theory.exact import as_integers, exact_products
from novikoff.theory.rows import Plane, Rows, dense, squared, used_columns

ROUNDING = 2.0**-53  # storing a number as float64 changes it by at most this part of itself
# Hulls meet if changing each value by this part of itself makes them. It is a few roundings and
# not one, because the proof's own weights, or its hyperplane, are rounded too.
NO_GAP = 6e-16


def float_below(value: Fraction) -> float:
    nearest = float(min(value, Fraction(sys.float_info.max)))
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


class Clearance(NamedTuple):
    """A hyperplane that is proved to separate, and floors under y (w.x + b) on its two sides."""

    plane: Plane
    floors: list[Fraction]

    def margin(self) -> float:
        return _distance(min(self.floors), np.append(*self.plane))

    def distance(self) -> float:
        """To the nearest row. It is half the gap if the hyperplane runs along its middle."""
        return _distance(min(self.floors), self.plane.coef)

    def gap(self) -> float:
        """The width of the empty band around it."""
        return _distance(self.floors[0] + self.floors[-1], self.plane.coef)


@np.errstate(all="ignore")
def clearance(rows: Rows, plane: Plane, precision: float = 0.0) -> Clearance | None:
    """The proof that every row stays on its side, however its values were rounded, if it does.

    Floating point settles most rows, and exact arithmetic the rest. A floor is below the lowest
    score by about `precision` of it at most.
    """
    if not (np.isfinite(plane.coef).all() and math.isfinite(plane.intercept)):
        return None
    scores = rows.scores(plane)
    worst = scores.argmin(0, keepdims=True)
    if not (scores[worst] > 0 or _exact_lowest_score(rows.subset(worst), plane)):
        return None
    errors = score_errors(rows, plane)
    lows, highs = scores - errors, scores + errors
    floors = []
    for side in filter(np.any, sides(rows)):
        ceiling = highs[side & np.isfinite(highs)].min(initial=math.inf)
        settled = side & (lows > errors) & ((lows > ceiling) | (errors < precision * lows))
        found = [Fraction(lows[settled].min())] if settled.any() else []
        if len(doubtful := np.flatnonzero(side & ~settled)):
            found.append(_exact_lowest_score(rows.subset(doubtful), plane))
        floors.append(min(found))
    return Clearance(plane, floors) if min(floors) > 0 else None


def score_errors(rows: Rows, plane: Plane) -> np.ndarray:
    """The classical bound on a sum of products in any order, with room for underflow."""
    magnitudes = np.abs(plane.coef)
    sizes = np.concatenate([abs(block) @ magnitudes for _, block in rows.blocks()])
    terms = np.count_nonzero(plane.coef) + 4
    return 1.01 * terms * ROUNDING * (sizes + abs(plane.intercept)) + terms * math.ulp(0.0)


def _exact_lowest_score(rows: Rows, plane: Plane) -> Fraction:
    """0 if rounding a row's values could bring it to the hyperplane."""
    rows, columns = rows.without_empty_columns()
    lowest = []
    for part, block in rows.blocks():
        sums, sizes, unit = exact_products(block, plane.coef[columns])
        scores = (sums * unit + Fraction(plane.intercept)) * rows.signs[part].astype(int)
        if (scores <= sizes * (unit * Fraction(ROUNDING))).any():
            return Fraction(0)
        lowest.append(scores.min())
    return min(lowest)


def _distance(score: Fraction, normal: np.ndarray) -> float:
    """score / |normal|, rounded down."""
    largest = np.abs(normal).max()
    if not largest:
        return math.inf
    power = math.frexp(largest)[1]
    length = math.hypot(*np.ldexp(normal[normal != 0], -power).tolist())  # to one last place
    return float_below(score / Fraction(length * (1 + 4 * ROUNDING)) / Fraction(2) ** power)


@np.errstate(all="ignore")
def row_lengths(rows: Rows, unit: float = 1.0) -> np.ndarray:
    """The norm of each row, with its 1 if there is an intercept, in multiples of `unit`."""
    blocks = (block if unit == 1 else block / unit for _, block in rows.blocks())
    squares = [
        squared(block).sum(axis=1) if sparse.issparse(block) else np.vecdot(block, block)
        for block in blocks
    ]
    return np.hypot(np.sqrt(np.concatenate(squares)), rows.fit_intercept / unit)


def radius_ceiling(rows: Rows, safety: int = 1) -> float:
    """The largest row norm, plus `safety` times the most that rounding can have taken off it."""
    unit, longest = 1.0, float(row_lengths(rows).max())
    if not 1e-140 < longest < 1e140:  # squares leave the range of float64
        unit = 2.0**600 if longest > 1 else 2.0**-600
        longest = float(row_lengths(rows, unit).max())
    error = (np.count_nonzero(used_columns(rows.X)) / 2 + 5) * ROUNDING
    return float(longest * (1 + safety * error) * unit + safety * math.ulp(0.0))


def novikoff_bound(radius: float, margin: float) -> float:
    """(radius / margin)^2, rounded up."""
    ratio = math.nextafter(radius / margin, math.inf) if margin else math.inf
    return math.nextafter(ratio * ratio, math.inf)


def sides(rows: Rows) -> list[np.ndarray]:
    """Masks of the two classes. Without an intercept only y x matters, so all rows are one side."""
    return [rows.signs > 0, rows.signs < 0] if rows.fit_intercept else [rows.signs != 0]


def signed_values(rows: Rows) -> np.ndarray:
    """y x for a few rows, without the columns in which they are all zero."""
    return rows.signs[:, None] * dense(rows.X[:, used_columns(rows.X)])


def hulls_meet(rows: Rows, weights: np.ndarray) -> bool:
    """Whether the classes' weighted means agree, in every column, to the rounding of the values.

    Without an intercept: whether the weighted mean of y x is the origin.
    """
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        return False
    values = signed_values(rows)
    gaps = sizes = np.zeros(values.shape[1], dtype=object)
    denominator = 1  # of both; fractions would spend most of their time on cancelling
    for side in sides(rows):
        total = sum(map(Fraction, weights[side].tolist()))
        if not math.isclose(total, 1):
            return False
        sums, magnitudes, unit = exact_products(values[side].T, weights[side])
        above, below = (unit / total).as_integer_ratio()
        gaps = gaps * below + sums * (above * denominator)
        sizes = sizes * below + magnitudes * (above * denominator)
        denominator *= below
    above, below = NO_GAP.as_integer_ratio()
    return bool((abs(gaps) * below <= sizes * above).all())


def integer_matrix(rows: Rows) -> Any:
    """The vectors y (x, 1) as columns of whole numbers, with the same linear dependences."""
    from flint import fmpz_mat

    values = np.column_stack([signed_values(rows), rows.signs * rows.fit_intercept])
    return fmpz_mat([as_integers(column).tolist() for column in values.T])


def dependences(rows: Rows) -> list[list[Any]]:
    """A basis of the weights, of any sign, with which the vectors y (x, 1) sum to exactly zero."""
    basis, nullity = integer_matrix(rows).nullspace()
    return basis.transpose().tolist()[:nullity]


def hulls_meet_exactly(rows: Rows) -> bool:
    """Whether the stored values of a minimal conflict leave no gap at all."""
    return any(min(weights) >= 0 or max(weights) <= 0 for weights in dependences(rows))
