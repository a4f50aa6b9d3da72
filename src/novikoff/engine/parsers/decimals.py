"""Decimal text to float64, correctly rounded.

Short decimals take one exact multiplication or division (Clinger, 1990). Those of up to 19
digits are multiplied by a 128-bit power of ten (Lemire, "Number parsing at a gigabyte per
second", 2021). What neither settles is left to the caller.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from novikoff.engine.jit import inlined
from novikoff.engine.simd.bits import eight_bytes, float_from_bits, high_product, leading_zeros

Text = NDArray[np.uint8]  # ends in a line feed, which stops every scan

ZERO, PLUS, MINUS, POINT, LETTER_E = b"0+-.e"
_LOWER_CASE = 0x20
_EACH_BYTE = 0x0101010101010101
_MAX_DIGITS = 19  # that 64 bits always hold
_MAX_EXACT = uint64(2**53)
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_LOWEST, _HIGHEST = -326, 308


def _leading_bits(power: int) -> tuple[int, int]:
    """The first 128 bits of 10**power, rounded down, as two words."""
    scaled = 10**power << 128 if power >= 0 else (1 << 1280) // 10**-power
    return divmod(scaled >> (scaled.bit_length() - 128), 2**64)


_POWERS = np.array([_leading_bits(power) for power in range(_LOWEST, _HIGHEST + 1)], uint64)


@inlined
def byte(text: Text, at: int) -> int:
    return text[np.uintp(at)]  # unsigned, so that Numba does not test for a negative index


@inlined
def is_digit(character: int) -> Any:
    return uint64(character - ZERO) < uint64(10)


@inlined
def read_digits(text: Text, at: int, number: Any) -> tuple[Any, int]:
    """Append the digits at `at` to `number`, modulo 2**64. Also returns where they end."""
    while is_digit(byte(text, at)):
        number = number * uint64(10) + uint64(byte(text, at) - ZERO)
        at += 1
    return number, at


@inlined
def other_bytes(word: Any) -> Any:
    """The top bit of each byte that is not a digit."""
    offsets = word ^ uint64(ZERO * _EACH_BYTE)
    too_large = (offsets & uint64(0x7F * _EACH_BYTE)) + uint64((0x80 - 10) * _EACH_BYTE)
    return (offsets | too_large) & uint64(0x80 * _EACH_BYTE)


@inlined
def eight_digits(word: Any) -> Any:
    """The number that the word's bytes spell. A byte of 0 counts as a zero."""
    digits = word & uint64(0x0F * _EACH_BYTE)
    pairs = (digits * uint64(10) + (digits >> uint64(8))) & uint64(0x00FF00FF00FF00FF)
    fours = (pairs * uint64(100) + (pairs >> uint64(16))) & uint64(0x0000FFFF0000FFFF)
    return (fours & uint64(0xFFFF)) * uint64(10_000) + (fours >> uint64(32))


@inlined
def _read_many_digits(text: Text, at: int, number: Any) -> tuple[Any, int]:
    """As `read_digits`, eight at a time while they last."""
    while at + 8 <= len(text) and not other_bytes(eight_bytes(text, at)):
        number = number * uint64(10**8) + eight_digits(eight_bytes(text, at))
        at += 8
    return read_digits(text, at, number)


@inlined
def _is_short(digits: Any, power: int) -> bool:
    return digits <= _MAX_EXACT and -len(_EXACT_POWERS) < power < len(_EXACT_POWERS)


@inlined
def _scale_short(digits: Any, power: int) -> float:
    exact = np.float64(np.int64(digits))
    return exact / _EXACT_POWERS[-power] if power < 0 else exact * _EXACT_POWERS[power]


@inlined
def _scale_long(digits: Any, power: int) -> float:
    """digits * 10**power, or NaN where 128 bits cannot tell which way it rounds."""
    if not (digits and _LOWEST <= power <= _HIGHEST):
        return np.nan
    shift = leading_zeros(digits)
    digits <<= uint64(shift)
    upper, lower = _POWERS[power - _LOWEST, 0], _POWERS[power - _LOWEST, 1]
    high, low = high_product(digits, upper), digits * upper
    spare = uint64(0x1FF)  # the bits of `high` below the 54 that decide
    if high & spare == spare:  # a carry from the lower word could reach those 54
        carry = high_product(digits, lower)
        low += carry
        high += uint64(low < carry)
        if high & spare == spare and low == ~uint64(0):
            return np.nan
    top = np.int64(high >> uint64(63))
    mantissa = np.int64(high >> uint64(9 + top))
    if not (low or high & spare) and mantissa & 3 == 1:  # perhaps exactly halfway
        return np.nan
    exponent = (217706 * power >> 16) + 1086 + top - shift  # 217706 / 2**16 is log2(10)
    if not 0 < exponent < 2046:
        return np.nan
    # The mantissa's leading bit, and any carry out of the rounding, add to the exponent.
    return float_from_bits(((exponent - 1) << 52) + ((mantissa + 1) >> 1))


@inlined
def _scale(digits: Any, power: int) -> float:
    if _is_short(digits, power):
        return _scale_short(digits, power)
    value = _scale_long(digits, power)
    if np.isnan(value):  # mostly a short number padded with zeros, as in 5.000000000000000000e-01
        while digits and not digits % uint64(10):
            digits //= uint64(10)
            power += 1
        if _is_short(digits, power):
            return _scale_short(digits, power)
    return value


@inlined
def read_decimal(text: Text, at: int) -> tuple[float, int]:
    """The number at `at`, and where it ends: -1 if there is none. NaN marks a hard case."""
    value, end, _ = read_marked_decimal(text, at, POINT)
    return value, end


@inlined
def read_marked_decimal(text: Text, at: int, mark: int) -> tuple[float, int, int]:
    """The same with any decimal mark. Also returns where the whole part ends."""
    negative = byte(text, at) == MINUS
    at += negative | (byte(text, at) == PLUS)
    start = at
    digits, at = read_digits(text, at, uint64(0))
    count, power, whole_end = at - start, 0, at
    if byte(text, at) == mark:
        fraction = at + 1
        digits, at = _read_many_digits(text, fraction, digits)
        power = fraction - at
        count -= power
    if count == 0:
        return 0.0, -1, whole_end
    if count > _MAX_DIGITS:  # leading zeros take no room
        while byte(text, start) == ZERO or byte(text, start) == mark:
            count -= byte(text, start) == ZERO
            start += 1
    if byte(text, at) | _LOWER_CASE == LETTER_E:
        sign = byte(text, at + 1)
        first = at + 1 + ((sign == MINUS) | (sign == PLUS))
        exponent, at = read_digits(text, first, uint64(0))
        if at == first:
            return 0.0, -1, whole_end
        if at - first > 9:
            return np.nan, at, whole_end
        power += int(np.int64(exponent)) * (-1 if sign == MINUS else 1)
    value = _scale(digits, power) if count <= _MAX_DIGITS else np.nan
    return (-value if negative else value), at, whole_end
