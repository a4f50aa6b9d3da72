"""Arrays that are mostly zeros, stored as their other values and a bit for each place."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_USED = "/used"  # after an array's name: its bits
_SMALL = 1024  # values, which are not worth the trouble


def without_zeros(arrays: Arrays) -> tuple[Arrays, dict[str, list[int]]]:
    """The arrays to store, and the shapes of those that lost their zeros."""
    stored, shapes = dict(arrays), {}
    for name, array in arrays.items():
        if array.dtype.kind != "f" or array.size < _SMALL:
            continue
        used = array.view(f"u{array.itemsize}") != 0  # by its bits, so that -0.0 comes back
        if 2 * np.count_nonzero(used) < array.size:
            stored[name], stored[name + _USED] = array[used], np.packbits(used)
            shapes[name] = list(array.shape)
    return stored, shapes


def with_zeros(stored: Arrays, shapes: dict[str, list[int]]) -> Arrays:
    arrays = dict(stored)
    for name, shape in shapes.items():
        bits, values, size = arrays.pop(name + _USED), stored[name], math.prod(shape)
        if bits.shape != (-(-size // 8),):  # so a small file cannot ask for a huge array
            raise ValueError(f"the array {name!r} does not have its stated shape.")
        arrays[name] = np.zeros(shape, values.dtype)
        arrays[name][np.unpackbits(bits, count=size).view(bool).reshape(shape)] = values
    return arrays
