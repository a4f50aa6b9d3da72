"""Values that would flatten all the others in their column when it is scaled.

One that recurs, such as 999 for "unknown", is a sentinel. For the rest, the column gets limits.
A long tail is no such case: values are wild only if a wide gap parts them from the rest.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats

SAMPLE_ROWS = 255
SENTINEL_ROWS = 2047
_MOST_SENTINELS = 3  # at each end
_FEWEST_REPEATS, _FEWEST_OTHERS = 3, 4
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


def sentinels(sample: Floats) -> dict[int, list[float]]:
    """By column, values that recur beyond a gap twice as wide as all the others' range."""
    ordered = np.sort(np.where(np.isinf(sample), np.nan, sample))
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.nan_to_num(np.diff(ordered), nan=0)
        gapped = 5 * steps.max(axis=1, initial=0) > 2 * steps.sum(axis=1)
        found = {j: _far_repeats(ordered[j]) for j in np.flatnonzero(gapped).tolist()}
    return {j: values for j, values in found.items() if values}


def _far_repeats(column: Floats) -> list[float]:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    ends = range(_MOST_SENTINELS + 1)
    for low, high in sorted(product(ends, ends), key=sum, reverse=True):
        others = values[low : max(0, len(values) - high)]
        far = np.r_[:low, len(values) - high : len(values)]
        if len(others) >= _FEWEST_OTHERS + 2 * max(0, len(far) - 2) and len(far):
            gaps = np.maximum(others[0] - values[far], values[far] - others[-1])
            if counts[far].min() >= _FEWEST_REPEATS and gaps.min() > 2 * (others[-1] - others[0]):
                return values[far].tolist()
    return []


def _medians(rows: Floats) -> Floats:
    """The lower middle value of each row, NaN aside. `nanmedian` is slow, and may overflow."""
    middles = (np.count_nonzero(~np.isnan(rows), axis=1) - 1) // 2
    return np.sort(rows)[np.arange(len(rows)), middles]
