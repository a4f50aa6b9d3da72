"""A long array in a file, in as few bytes as keep every value exact.

Numbers parsed from text are mostly short decimals. As whole numbers they take a fraction of the
room, and writing the cache is much of what a stream costs.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.engine.packing import scale_back, scale_to_whole

_WHOLE_TYPES = {
    kind: (np.iinfo(kind).min, np.iinfo(kind).max)
    for kind in (np.uint8, np.int8, np.uint16, np.int16, np.int32)
}
_POWERS = (1, 10, 100, 1000, 10**4, 10**5, 10**6)
_TRIAL = 256  # so many first values, and as many from all over, suggest the power and the type


class Packed(NamedTuple):
    stored: NDArray[Any]
    divisor: int
    dtype: np.dtype  # of the values

    def restored(self) -> NDArray[Any]:
        if self.stored.dtype == self.dtype:
            return self.stored
        return _restored(self.stored, self.divisor, np.empty(len(self.stored), self.dtype))


class PackedArray:
    """It is written whole before it is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file: Any = file
        self._dtype, self._all_bytes = np.dtype(np.float64), True
        # Of each call of `append`: its first value, its place in the file, and (type, divisor).
        self._starts, self._offsets, self._forms = [0], list[int](), list[tuple[np.dtype, int]]()

    def append(self, part: Packed) -> None:
        self._dtype = part.dtype
        if len(part.stored):
            self._all_bytes &= part.stored.dtype == np.uint8 and part.divisor == 1
        self._starts.append(self._starts[-1] + len(part.stored))
        self._offsets.append(self._file.tell())
        self._forms.append((part.stored.dtype, part.divisor))
        self._file.write(part.stored.data)
        self._file.flush()

    def gather(self, spans: list[tuple[int, int]], narrow: bool = False) -> NDArray[Any]:
        """These stretches, joined. With `narrow`, as bytes if all the values are such."""
        dtype = np.dtype(np.uint8) if narrow and self._all_bytes else self._dtype
        array, at = np.empty(sum(stop - start for start, stop in spans), dtype), 0
        for (stored, divisor), group in groupby(self._pieces(spans), itemgetter(0)):
            pieces = list(group)
            share = array[at : (at := at + sum(size for *_, size in pieces) // stored.itemsize)]
            read = share if stored == dtype else np.empty(len(share), stored)
            room, file = read.data.cast("B"), self._file.raw  # a buffer would only be in the way
            for _, offset, size in pieces:
                file.seek(offset)
                file.readinto(room[:size])
                room = room[size:]
            _restored(read, divisor, share)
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


def packed(values: NDArray[Any], limit: int | None = None) -> Packed:
    """An array and a divisor that give `values` back exactly.

    With a `limit`, they are known to be whole numbers from 0 to that.

    >>> packed(np.array([0.25, 1.5]))[:2]
    (array([ 25, 150], dtype=uint8), 100)
    """
    if not len(values) or values.dtype == np.float32:
        return Packed(values, 1, values.dtype)
    if values.dtype.kind == "f":
        return Packed(*_as_whole(values), values.dtype)
    kinds = _types_for(0, limit) if limit else _types_for(values.min(), values.max())
    return Packed(values.astype(next(kinds, values.dtype), copy=False), 1, values.dtype)


def _restored(stored: NDArray[Any], divisor: int, values: NDArray[Any]) -> NDArray[Any]:
    if divisor > 1:
        scale_back(stored, float(divisor), values)
    else:
        values[:] = stored
    return values


def _as_whole(values: NDArray[np.float64]) -> tuple[NDArray[Any], int]:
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
    return (kind for kind, (least, most) in _WHOLE_TYPES.items() if least <= low <= high <= most)
