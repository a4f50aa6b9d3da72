"""Means and spreads of columns, worked out block by block."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.data.recipe.base import Floats

_SUMMED_AT_ONCE = 2**16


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

    def merged(self, other: "Moments") -> "Moments":
        """Of both sets of rows. Nothing is squared, so nothing overflows."""
        counts = self.counts + other.counts
        theirs = other.counts / np.maximum(1, counts)
        ours, half_gap = 1 - theirs, other.mean / 2 - self.mean / 2
        within = np.hypot(np.sqrt(ours) * self.spread, np.sqrt(theirs) * other.spread)
        spread = np.hypot(within, 2 * np.sqrt(ours * theirs) * half_gap)
        mean = self.mean + theirs * half_gap + theirs * half_gap
        return Moments(counts, mean, spread, self.sums + other.sums)


def mean_and_spread(values: Floats) -> tuple[float, float]:
    if not len(values):
        return 0.0, 0.0
    low, high = values.min(), values.max()
    if low == high:
        return float(low), 0.0
    # In units of a power of two, which is exact, and no square overflows or vanishes.
    unit = math.ldexp(0.5, math.frexp(max(-low, high))[1]) or 1.0
    values = values / unit
    mean = values.mean()
    values -= mean
    return float(mean * unit), math.sqrt(np.square(values, out=values).mean()) * unit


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
