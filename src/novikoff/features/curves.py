"""A numeric column as a piecewise-linear curve.

Between each two neighbouring knots, one feature rises from 0 to 1. Its weight is how much the
curve rises over that stretch, so a plain hyperplane learns the curve's shape.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats, are_finite, require

_QUANTILES = np.linspace(0, 1, 8)
_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Curves:
    """The arrays have an entry for each ramp. A column's ramps stand together, in order."""

    column: NDArray[np.int32]  # its number among the numeric columns
    start: Floats
    stop: Floats
    centre: Floats  # the mean, which is taken off

    def __post_init__(self) -> None:
        column, count = self.column, len(self.column)
        require(column.dtype == np.int32 and column.ndim == 1 and count, "curves")
        require(column[0] == 0 and np.isin(np.diff(column), (0, 1)).all(), "curves")
        require(all(are_finite(a, count) for a in (self.start, self.stop, self.centre)), "curves")
        require((self.start < self.stop).all(), "curves")

    @classmethod
    def learn(cls, sample: NDArray[np.floating]) -> "Curves":
        """`sample` has a row for each example and a column for each curve."""
        ramps = [(j, *ends) for j, values in enumerate(sample.T) for ends in _stretches(values)]
        column, start, stop = np.array(ramps).T.copy()
        raw = cls(column.astype(np.int32), start, stop, np.zeros(len(ramps)))
        rising = np.empty((len(sample), raw.width))
        raw.encode(sample, rising)
        return cls(raw.column, start, stop, rising.mean(axis=0))

    @property
    def width(self) -> int:
        return len(self.column)

    def encode(self, values: NDArray[np.floating], out: NDArray[np.floating]) -> None:
        step = max(1, _BLOCK_CELLS // self.width)
        for top in range(0, len(values), step):
            # Clipped first, so that nothing overflows.
            ramps = values[top : top + step, self.column].clip(self.start, self.stop)
            out[top : top + step] = (ramps / 2 - self.start / 2) / self._half_length - self.centre

    def shape(self, number: int, weights: Floats) -> tuple[Floats, Floats]:
        """One column's knots, and what it adds to the score at each, for every plane."""
        ramps = np.flatnonzero(self.column == number)
        rises = weights[:, ramps]
        heights = np.pad(rises.cumsum(axis=1), ((0, 0), (1, 0)))
        knots = np.append(self.start[ramps], self.stop[ramps[-1]])
        return knots, heights - (rises @ self.centre[ramps])[:, None]

    @cached_property
    def _half_length(self) -> Floats:
        return self.stop / 2 - self.start / 2


def _stretches(values: NDArray[np.floating]) -> Iterator[tuple[float, float]]:
    """Knots lie where the rows are dense, and in the long gaps that leaves among the values."""
    different = np.unique(values)
    dense = different.searchsorted(np.quantile(values, _QUANTILES, method="nearest"))
    even = np.round(_QUANTILES * (len(different) - 1)).astype(int)
    is_apart = np.abs(even[:, None] - dense).min(axis=1) > _QUANTILES[1] * len(different) / 4
    knots = different[np.union1d(dense, even[is_apart])].tolist()
    return pairwise(knots if len(knots) > 1 else [knots[0], knots[0] + max(1, abs(knots[0]))])
