"""A long array in a file, in as few bytes as keep every value exact.

Numbers parsed from text are mostly short decimals. As whole numbers they take a fraction of the
room, and writing the cache is much of what a stream costs.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from novikoff.engine.packing import scale_to_whole

_WHOLE_TYPES = (np.uint8, np.int8, np.uint16, np.int16, np.int32)
_POWERS = (1, 10, 100, 1000, 10**4, 10**5, 10**6)
_TRIAL = 256  # so many first values, and as many from all over, suggest the power and the type


class PackedArray:
    def __init__(self, file: IO[bytes]) -> None:
        self._file: Any = file
        self._dtype = np.dtype(np.float64)
        # Of each call of `append`: its first value, its place in the file, and (type, divisor).
        self._starts, self._offsets, self._forms = [0], list[int](), list[tuple[np.dtype, int]]()

    def append(self, values: NDArray[Any]) -> None:
        stored, divisor = packed(values.ravel())
        self._dtype = values.dtype
        self._starts.append(self._starts[-1] + len(stored))
        self._offsets.append(self._file.tell())
        self._forms.append((stored.dtype, divisor))
        self._file.write(stored.data)

    def gather(self, spans: list[tuple[int, int]]) -> NDArray[Any]:
        """These stretches, joined."""
        array, at = np.empty(sum(stop - start for start, stop in spans), self._dtype), 0
        for (stored, divisor), group in groupby(self._pieces(spans), itemgetter(0)):
            pieces = list(group)
            share = array[at : (at := at + sum(size for *_, size in pieces) // stored.itemsize)]
            read = share if stored == self._dtype else np.empty(len(share), stored)
            room = read.data.cast("B")
            for _, offset, size in pieces:
                self._file.seek(offset)
                self._file.readinto(room[:size])
                room = room[size:]
            if divisor > 1:
                np.divide(read, divisor, out=share)
            else:
                share[:] = read
        return array

    def _pieces(self, spans: list[tuple[int, int]]) -> Iterator[tuple[Any, int, int]]:
        """The form, the place in the file and the bytes of each piece that is stored one way."""
        for start, stop in spans:
            while start < stop:
                call = bisect_right(self._starts, start) - 1
                form, end = self._forms[call], min(stop, self._starts[call + 1])
                size = form[0].itemsize
                offset = self._offsets[call] + (start - self._starts[call]) * size
                yield form, offset, (end - start) * size
                start = end


def packed(values: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """An array and a divisor that give `values` back exactly.

    >>> packed(np.array([0.25, 1.5]))
    (array([ 25, 150], dtype=uint8), 100)
    """
    if not len(values) or values.dtype == np.float32:
        return values, 1
    if values.dtype.kind != "f":
        kinds = _types_for(values.min(), values.max())
        return values.astype(next(kinds, values.dtype), copy=False), 1
    trial = np.append(values[:_TRIAL], values[:: len(values) // _TRIAL + 1])
    with np.errstate(over="ignore", invalid="ignore"):
        power = next((p for p in _POWERS if (np.rint(trial * p) / p == trial).all()), None)
        if power is None:
            return values, 1
        kinds = _types_for(*np.rint([trial.min() * power, trial.max() * power]))
    for kind in kinds:  # values that the trial missed may need a wider one
        if scale_to_whole(values, float(power), whole := np.empty(len(values), kind)):
            return whole, power
    return values, 1


def _types_for(low: Any, high: Any) -> Iterator[Any]:
    return (
        kind for kind in _WHOLE_TYPES if np.iinfo(kind).min <= low <= high <= np.iinfo(kind).max
    )
