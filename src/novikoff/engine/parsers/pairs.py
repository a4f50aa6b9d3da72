"""LIBSVM's usual pairs, such as `12:-0.25`, read many at a time.

First the colons are found. The bytes around each are then worked on as 64-bit words, with no
branch and no table, so that the compiler can give each pair a lane of a vector. Whatever is unusual
is only marked, and left to the parser.
"""

from typing import Any

import numpy as np
from numpy import uint64

from novikoff.engine.jit import inlined
from novikoff.engine.parsers.decimals import MINUS, POINT, ZERO, Text, eight_digits, other_bytes
from novikoff.engine.simd.bits import (
    WINDOW,
    bytes_equal,
    eight_bytes,
    fused_multiply_add,
    leading_zeros,
    trailing_zeros,
)
from novikoff.engine.simd.vectors import prefetch

COLON = ord(":")
UNUSUAL, PAST_THE_LAST = -1, -2  # in place of a start
_STRETCH = 2**12  # bytes read at a time
_ROOM = _STRETCH + 40  # not a power of two, with which the fields would contend for the cache
_LOWEST_BYTE = uint64(0xFF)

PAIRS = np.dtype(
    [(name, np.int64, _ROOM) for name in ("colons", "starts", "stops", "indices", "counts")]
    + [(name, np.float64, _ROOM) for name in ("values", "tails", "units")]
    + [(name, uint64, _ROOM) for name in ("before", "first", "second", "third")]  # the words
)


@inlined
def read_pairs(text: Text, start: int, pairs: Any) -> None:
    """Fill a record of PAIRS for a stretch of the text, and end it with PAST_THE_LAST."""
    count = _find_colons(text, start, pairs.colons)
    for k in range(count):
        colon = pairs.colons[k]
        prefetch(text, colon + _STRETCH, colon + _STRETCH, 1)
        pairs.before[k] = eight_bytes(text, colon - 8)
        pairs.first[k] = eight_bytes(text, colon + 1)
    # Short loops, because the processor can overlap only so many steps that wait on each other.
    for k in range(count):
        pairs.indices[k], width = _last_digits(pairs.before[k])
        pairs.starts[k] = pairs.colons[k] - width if width else UNUSUAL
    for k in range(count):
        pairs.first[k], pairs.units[k], has_point, usual = _without_marks(pairs.first[k])
        pairs.starts[k] = pairs.starts[k] if usual else UNUSUAL
        pairs.stops[k] = pairs.colons[k] + has_point
    any_long = False
    for k in range(count):
        pairs.values[k], pairs.counts[k] = _first_digits(pairs.first[k])
        pairs.stops[k] += pairs.counts[k]
        any_long |= pairs.counts[k] == 8
    if any_long:
        _read_on(text, count, pairs)
    else:
        for k in range(count):
            pairs.values[k] = pairs.values[k] * 1e8 / pairs.units[k]
    pairs.colons[count], pairs.starts[count] = start + _STRETCH, PAST_THE_LAST


@inlined
def _read_on(text: Text, count: int, pairs: Any) -> None:
    """Finish the values, with up to 16 more digits each."""
    for k in range(count):
        pairs.second[k] = eight_bytes(text, pairs.colons[k] + 9)
        pairs.third[k] = eight_bytes(text, pairs.colons[k] + 17)
    for k in range(count):
        middle, some = _first_digits(pairs.second[k] if pairs.counts[k] == 8 else uint64(0))
        pairs.tails[k], more = _first_digits(pairs.third[k] if some == 8 else uint64(0))
        pairs.values[k] = pairs.values[k] * 1e8 + middle
        pairs.stops[k] += some + more
    for k in range(count):
        pairs.values[k], sure = _quotient(pairs.values[k], pairs.tails[k], pairs.units[k])
        pairs.starts[k] = pairs.starts[k] if sure else UNUSUAL


@inlined
def _find_colons(text: Text, start: int, colons: Any) -> int:
    """Only those with room for the words on both sides."""
    count = 0
    for base in range(max(start, 8), min(start + _STRETCH, len(text) - WINDOW - 24), WINDOW):
        found = bytes_equal(text, base, COLON)
        while found:
            for _ in range(8):  # a fixed number, so that the processor can foresee the branch
                colons[np.uintp(count)] = base + trailing_zeros(found)
                count += found != 0
                found &= found - uint64(1)
    return count


@inlined
def _without_marks(word: Any) -> tuple[Any, float, bool, bool]:
    """The start of a number as one run of digits with a 0 in front, a place later than it was.

    Also what to divide its first 16 digits by, whether it had a point, and whether it is usual.
    """
    negative = word & _LOWEST_BYTE == MINUS
    word ^= uint64(MINUS ^ ZERO) if negative else uint64(0)
    point = trailing_zeros(other_bytes(word)) >> 3
    shift = uint64(8 * (point & 7))
    has_point = (word >> shift) & _LOWEST_BYTE == POINT
    whole = word & ~(~uint64(0) << shift)
    fraction = word & (~_LOWEST_BYTE << shift) if has_point else uint64(0)
    unit = (1e8 if point & 4 else 1e12) * (1.0 if point & 2 else 1e2) * (1.0 if point & 1 else 1e1)
    usual = (negative < point) & (point < 7 + has_point)
    digits = fraction | whole << uint64(8) | uint64(ZERO)
    return digits, (-unit if negative else unit), has_point, usual


@inlined
def _first_digits(word: Any) -> tuple[float, int]:
    """The word's first digits, filled up to eight with zeros, and how many they are."""
    others = other_bytes(word) >> uint64(7)
    digits = eight_digits(word & (others - uint64(1)) & ~others)
    return np.float64(np.int32(digits)), trailing_zeros(others) >> 3


@inlined
def _last_digits(word: Any) -> tuple[int, int]:
    width = leading_zeros(other_bytes(word)) >> 3
    return eight_digits(word & (~uint64(0) << uint64((64 - 8 * width) & 63))), width


@inlined
def _quotient(head: float, tail: float, unit: float) -> tuple[float, bool]:
    """(head + tail / 10**8) / unit, and whether it is sure to be correctly rounded.

    The head and the unit are exact, and so is the remainder of their division. What is left to add
    is below 2 / unit, and errs by less than `error` / unit.
    """
    rough, inverse = head / unit, 1 / unit
    rest, error = fused_multiply_add(-rough, unit, head) + tail * 1e-8, 2e-15
    low, high = rough + (rest - error) * inverse, rough + (rest + error) * inverse
    return (low if tail else rough), (low == high) | (tail == 0)
