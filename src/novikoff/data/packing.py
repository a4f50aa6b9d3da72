"""A long array in a file, in as few bytes as keep every value exact.

Numbers parsed from text are mostly short decimals. As whole numbers they take a fraction of the
room, and writing the cache is much of what a stream costs.
"""

from bisect import bisect_right
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_WHOLE_TYPES = (np.uint8, np.int8, np.uint16, np.int16, np.int32)
_POWERS = (1, 10, 100, 1000, 10**4, 10**5, 10**6)
_TRIAL = 256  # values from which the power is guessed
_AT_ONCE = 2**15  # values that stay in the processor's cache


class _Segment(NamedTuple):
    offset: int  # in the file
    stored: np.dtype
    divisor: int


class PackedArray:
    def __init__(self, file: IO[bytes]) -> None:
        self._file: Any = file
        self._starts, self._segments = [0], list[_Segment]()
        self._dtype = np.dtype(np.float64)

    def append(self, values: NDArray[Any]) -> None:
        stored, divisor = packed(values.ravel())
        self._segments.append(_Segment(self._file.tell(), stored.dtype, divisor))
        self._starts.append(self._starts[-1] + len(stored))
        self._dtype = values.dtype
        self._file.write(stored.data)

    def gather(self, spans: list[tuple[int, int]]) -> NDArray[Any]:
        """These stretches, joined. Each must lie within what one call appended."""
        array, at = np.empty(sum(stop - start for start, stop in spans), self._dtype), 0
        for start, stop in (span for span in spans if span[0] < span[1]):
            number = bisect_right(self._starts, start) - 1
            offset, stored, divisor = self._segments[number]
            share = array[at : (at := at + stop - start)]
            read = share if stored == self._dtype else np.empty(len(share), stored)
            self._file.seek(offset + (start - self._starts[number]) * stored.itemsize)
            self._file.readinto(read.data)
            share[:] = read
            if divisor > 1:
                share /= divisor
        return array


def packed(values: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """An array and a divisor that give `values` back exactly.

    >>> packed(np.array([0.25, 1.5]))
    (array([ 25, 150], dtype=uint8), 100)
    """
    if not len(values) or values.dtype == np.float32:
        return values, 1
    is_float, trial = values.dtype.kind == "f", values[:_TRIAL]
    with np.errstate(over="ignore", invalid="ignore"):
        power = next((p for p in _POWERS if (np.rint(trial * p) / p == trial).all()), None)
        if power is None:
            return values, 1
        low, high = np.rint([values.min() * power, values.max() * power])
    fitting = [
        kind for kind in _WHOLE_TYPES if np.iinfo(kind).min <= low <= high <= np.iinfo(kind).max
    ]
    if not fitting:
        return values, 1
    if not is_float:
        return values.astype(fitting[0], copy=False), 1
    whole = np.empty(len(values), fitting[0])
    for start in range(0, len(values), _AT_ONCE):
        some = values[start : start + _AT_ONCE]
        whole[start : start + _AT_ONCE] = rounded = np.rint(some * power)
        if (rounded / power != some).any():
            return values, 1
    return whole, power
