"""Means and spreads of columns, worked out block by block."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats

_SUMMED_AT_ONCE = 2**16
_LONG_ROW = 128


class Moments(NamedTuple):
    counts: NDArray[Any]
    mean: Floats
    spread: Floats  # the standard deviation
    sums: NDArray[Any]  # exact fractions, where they were asked for

    @classmethod
    def of(cls, columns: Iterable[Floats], exact: bool = False) -> "Moments":
        found = [(len(v), *mean_and_spread(v), exact_sum(v) if exact else 0) for v in columns]
        counts, mean, spread, sums = np.array(found, object).reshape(-1, 4).T
        return cls(counts.astype(int), mean.astype(float), spread.astype(float), sums)

    @classmethod
    def of_rows(cls, X: Floats) -> "Moments":
        # NumPy is quick along the axis whose values lie together, if that is long.
        columns = X.T if X.shape[1] >= _LONG_ROW else np.ascontiguousarray(X.T)
        return cls(np.full(len(columns), len(X)), *mean_and_spread(columns), np.zeros(0))

    def merged(self, other: "Moments") -> "Moments":
        """Of both sets of rows. Nothing is squared, so nothing overflows."""
        counts = self.counts + other.counts
        theirs = other.counts / np.maximum(1, counts)
        ours, half_gap = 1 - theirs, other.mean / 2 - self.mean / 2
        within = np.hypot(np.sqrt(ours) * self.spread, np.sqrt(theirs) * other.spread)
        spread = np.hypot(within, 2 * np.sqrt(ours * theirs) * half_gap)
        mean = self.mean + theirs * half_gap + theirs * half_gap
        return Moments(counts, mean, spread, self.sums + other.sums)


def mean_and_spread(values: Floats) -> tuple[Any, Any]:
    """Along the last axis."""
    if not values.shape[-1]:
        return 0.0, 0.0
    low, high = values.min(-1), values.max(-1)
    # In units of a power of two, which is exact, and no square overflows or vanishes.
    unit = np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])
    values = values / unit[..., None]
    mean = values.mean(-1)
    values -= mean[..., None]
    spread = np.sqrt(np.square(values, out=values).mean(-1))
    return np.where(low < high, mean * unit, low), (low < high) * spread * unit


def exact_sum(values: Floats) -> Fraction:
    """Halves of the mantissas are whole numbers, which add without rounding for each exponent.

    >>> exact_sum(np.array([1e100, 0.25, -1e100]))
    Fraction(1, 4)
    """
    total = 0
    for start in range(0, len(values), _SUMMED_AT_ONCE):
        mantissas, exponents = np.frexp(values[start : start + _SUMMED_AT_ONCE])
        low, high = np.modf(mantissas * 2**26)
        least = int(exponents.min())
        for half, shift in ((high, 27), (low * 2**27, 0)):
            for power, part in enumerate(np.bincount(exponents - least, half).tolist()):
                total += int(part) << (least + power + shift + 1074)
    return Fraction(total, 2 ** (1074 + 53))
