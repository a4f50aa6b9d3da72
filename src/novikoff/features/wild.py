"""Limits for a column in which a few wild values, such as 999999, would flatten all the others.

A long tail is no such case. Values are wild only if a wide gap parts them from the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats

SAMPLE_ROWS = 255
_FLATTENED = 8  # the standard deviation, in usual distances from the median
_MOST_WILD = 0.1
_DOUBLINGS = 64
_GAP = 5  # doublings of the distance in which no value lies


class Bulk(NamedTuple):
    """Where most of a column's values lie."""

    median: float
    usual_distance: float  # of the values that differ from the median

    def tally(self, values: Floats) -> NDArray[np.intp]:
        """How many values lie within one usual distance, from there to two, to four and so on."""
        with np.errstate(over="ignore"):
            edges = np.ldexp(self.usual_distance, np.arange(_DOUBLINGS))
            rings = np.searchsorted(edges, np.abs(values - self.median))
        return np.bincount(rings, minlength=_DOUBLINGS + 1)

    def limits(self, tally: NDArray[np.intp]) -> list[float] | None:
        """If some values are wild, a low and a high limit with room for the others."""
        beyond = tally.sum() - tally.cumsum()
        for ring in np.flatnonzero((beyond > 0) & (beyond <= _MOST_WILD * tally.sum())).tolist():
            if not tally[ring + 1 : ring + 1 + _GAP].any():
                reach = self.usual_distance * 2 ** (ring + 1)
                return [self.median - reach, self.median + reach]
        return None


def flattened(sample: Floats, spread: Floats) -> dict[int, Bulk]:
    """The columns whose spread far exceeds that of most values. `sample` has a row for each."""
    with np.errstate(over="ignore", invalid="ignore"):
        medians = _medians(sample)
        distances = np.abs(sample - medians[:, None])
    usual = _medians(np.where(distances > 0, distances, np.nan))
    found = np.flatnonzero(spread / _FLATTENED > usual).tolist()
    return {j: Bulk(float(medians[j]), float(usual[j])) for j in found}


def _medians(rows: Floats) -> Floats:
    """The lower middle value of each row, NaN aside. `nanmedian` is slow, and may overflow."""
    middles = (np.count_nonzero(~np.isnan(rows), axis=1) - 1) // 2
    return np.sort(rows)[np.arange(len(rows)), middles]
