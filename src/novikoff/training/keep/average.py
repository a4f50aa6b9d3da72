"""The averaged perceptron, at no cost for a visit that corrects nothing.

A step taken after t visits is part of the weights for all the other visits. So it is enough to keep
a second set of weights, the *timed steps*, to which each step is added t times.
"""

import numpy as np


def averaged(weights: np.ndarray, timed_steps: np.ndarray, visits: int) -> np.ndarray:
    """The mean of the weights after each visit. With one division, it is exact for integers.

    >>> averaged(np.array([3.0 - 1.0]), np.array([3.0 * 0 - 1.0 * 2]), visits=4)  # of 3, 3, 2, 2
    array([2.5])
    """
    mean = weights * visits
    mean -= timed_steps
    mean /= visits
    return mean
