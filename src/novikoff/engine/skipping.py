"""The loops of `training/skipping.py`, which says what they are for."""

import math

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled
from novikoff.engine.simd.vectors import add_scaled, dots


@compiled
def near_visits(order: ndarray, near: ndarray, rows: ndarray, times: ndarray) -> int:
    """Fill in the rows of `order` that are near, and their `times` as `sweep` takes them.

    Returns their number.
    """
    count = np.uint64(0)
    for position in range(len(order)):
        times[count] = position  # kept only if near; a branch would be slower
        count += np.uint64(near[order[position]])
    for k in range(count):
        rows[k] = order[times[k]]
    times[count] = len(order)
    return int(count)


@compiled
def largest_drift(
    X: ndarray, bias: float, log: ndarray, v: ndarray, reference: ndarray, total: ndarray
) -> float:
    """Move v = (w, b) through the logged steps, and add each v to `total`.

    Returns the largest |v / c - reference| on the way, with the best c >= 1 for each v.
    """
    size, largest = dots((reference,), (reference,), ())[0], 0.0
    for done in range(len(log) + 1):
        if done:
            line = log[done - 1]
            add_scaled(v, line.step, X[line.row])
            v[X.shape[1]] += line.step * bias
        add_scaled(total, 1.0, v)
        square, along = dots((v,), (v, reference), ())
        c = max(1.0, along / size)
        drift = abs(square / c**2 - 2 * along / c + size)
        largest = max(largest, drift) if drift < math.inf else math.inf
    return math.sqrt(largest)
