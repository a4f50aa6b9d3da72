"""Short decimals as whole numbers, for a stream's cache."""

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled


@compiled
def scale_to_whole(values: ndarray, power: float, whole: ndarray) -> bool:
    """whole = values * power. Returns whether dividing by the power gives every value back."""
    exact = True
    for i in range(len(values)):
        scaled = values[i] * power
        whole[i] = np.int32(np.rint(scaled) if abs(scaled) < 2**31 - 1 else 0.0)
        exact &= whole[i] / power == values[i]
    return exact


@compiled
def scale_back(whole: ndarray, power: float, values: ndarray) -> None:
    """values = whole / power. NumPy would convert and divide in two steps, at half the speed."""
    for i in range(len(whole)):
        values[i] = whole[i] / power
