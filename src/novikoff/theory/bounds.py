"""What follows from the dimension alone: Cover's count and the VC generalisation bound."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from numbers import Integral, Real
from typing import Any

from novikoff.errors import UsageError

MAX_COUNT_BITS = 100_000
WIDE_NUMBERS = Context(prec=40, Emax=MAX_EMAX, Emin=MIN_EMIN)


def cover_count(points: int, dimension: int, fit_intercept: bool = True) -> int:
    """How many labellings hyperplanes give to points in general position. No set allows more.

    It is 2 (C(n - 1, 0) + ... + C(n - 1, d)), and the sum ends at d - 1 without an intercept.

    >>> cover_count(4, 2)
    14
    """
    points = _whole("points", points)
    terms = _whole("dimension", dimension) + bool(fit_intercept)
    if points > MAX_COUNT_BITS and terms * points.bit_length() > MAX_COUNT_BITS:
        raise UsageError(
            f"That count is too long to write out: the limit is {MAX_COUNT_BITS:,} bits. "
            "vc_bound works at any size."
        )
    if points <= terms:
        return 2**points
    total, choices = 0, 1
    for k in range(terms):
        total += choices
        choices = choices * (points - 1 - k) // (k + 1)
    return 2 * total


def vc_bound(samples: int, vc_dimension: int, delta: float = 0.05) -> float:
    """With probability 1 - `delta`, the true error is within this of the training error.

    It is sqrt(8 / N ln(4 m / delta)) for N independent samples, where m = (2N)^vc_dimension + 1,
    or 2^(2N) if that is less, bounds the labellings of 2N points. A result of 1 or more says
    nothing. Hyperplanes in d dimensions have VC dimension d + 1.

    >>> round(vc_bound(10_000, 3), 4)
    0.1651
    """
    samples, vc_dimension = _whole("samples", samples), _whole("vc_dimension", vc_dimension)
    with localcontext(WIDE_NUMBERS):
        doubled = 2 * Decimal(samples)
        log_power = vc_dimension * doubled.ln()
        log_growth = min(log_power + (1 + (-log_power).exp()).ln(), doubled * Decimal(2).ln())
        log_odds = (4 / Decimal(_fraction("delta", delta))).ln()
        return float((16 * (log_growth + log_odds) / doubled).sqrt())


def sample_size(vc_dimension: int, epsilon: float = 0.1, delta: float = 0.05) -> int:
    """The fewest samples for which `vc_bound` is at most `epsilon`.

    >>> sample_size(3, epsilon=0.1, delta=0.1)
    29300
    """
    epsilon = _fraction("epsilon", epsilon)
    too_few, enough = 0, 1
    while vc_bound(enough, vc_dimension, delta) > epsilon:
        too_few, enough = enough, 2 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if vc_bound(middle, vc_dimension, delta) > epsilon:
            too_few = middle
        else:
            enough = middle
    return enough


def _whole(name: str, value: Any) -> int:
    """Also takes a float such as 1e6."""
    number: Any = value
    whole = isinstance(value, Integral) or (
        isinstance(value, Real) and math.isfinite(value) and number == int(number)
    )
    if not whole or number < 1:
        raise UsageError(f"{name} must be a whole number from 1 up, not {value!r}.")
    return int(number)


def _fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise UsageError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)
