"""Setting aside the rows that cannot be part of any conflict.

A column is one-sided if y x has the same sign in every row that holds it, as a word does that only
one class uses. A large enough weight there puts all those rows on their own side, whatever the
other weights are. Without them, further columns are one-sided. In text, few rows are left.
"""

from typing import NamedTuple

import numpy as np

from novikoff.theory.budget import SETUP_WORK, Budget
from novikoff.theory.rows import Plane, Rows

MAX_LAYERS = 16  # each multiplies the weights, which must stay within float64


class Layer(NamedTuple):
    """Rows, and the direction in which the weights raise the score of each by its gain."""

    rows: Rows  # these and all that lie deeper
    direction: np.ndarray
    gains: np.ndarray  # 0 for the deeper rows


class Peeling(NamedTuple):
    layers: list[Layer]
    kept: np.ndarray  # the numbers of the rows that are left
    core: Rows  # those rows, in the columns that they hold
    columns: np.ndarray

    def extend(self, plane: Plane) -> Plane:
        """A hyperplane that scores the core as this one does, and has all other rows right."""
        if not self.layers:
            return plane
        coef = np.zeros(len(self.layers[0].direction))
        coef[self.columns] = plane.coef
        for rows, direction, gains in reversed(self.layers):
            peeled = gains > 0
            scores = rows.scores(Plane(coef, plane.intercept))[peeled]
            # Twice what is lacking, so that rounding cannot undo it.
            coef = coef + direction * ((1 - 2 * scores) / gains[peeled]).max(initial=0)
        return Plane(coef, plane.intercept)


def peel(rows: Rows, budget: Budget) -> Peeling:
    """Only wide rows are worth the attempt. Others are all left in the core."""
    budget.spend(SETUP_WORK + 8 * rows.pass_work)
    layers: list[Layer] = []
    kept = np.arange(len(rows.signs))
    while rows.is_wide and len(kept) and len(layers) < MAX_LAYERS:
        direction = _one_sided(rows)
        gains = rows.scores(Plane(direction, 0.0))
        if not (gains > 0).any():
            break
        layers.append(Layer(rows, direction, gains))
        kept, rows = kept[gains <= 0], rows.subset(np.flatnonzero(gains <= 0))
    if not layers:
        return Peeling(layers, kept, rows, np.arange(rows.X.shape[1]))
    return Peeling(layers, kept, *rows.without_empty_columns())


def _one_sided(rows: Rows) -> np.ndarray:
    """For each column the sign that y x has wherever it is not 0, or 0 if it has both."""
    X = rows.X
    raises = (X.data > 0) == np.repeat(rows.signs > 0, np.diff(X.indptr))
    seen = np.zeros((2, X.shape[1]), dtype=bool)
    seen.ravel()[(X.indices + raises * X.shape[1])[X.data != 0]] = True
    return np.subtract(seen[1], seen[0], dtype=np.float64)
