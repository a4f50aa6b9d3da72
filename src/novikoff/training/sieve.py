"""The pocket on large dense data, where reading all rows after each update is the whole cost.

The weights after many updates wait, and one matrix product finds the rows that each surely gets
wrong. Few are then left with a chance, and those are counted in plain arithmetic as usual.
"""

import numpy as np

from novikoff.engine.rows import UNIT, Weights
from novikoff.engine.stepwise import Pocket, consider
from novikoff.training.loop import Loop
from novikoff.training.planes import aligned_zeros

FEWEST_VALUES = 2**18  # fewer are read from the processor's cache, which is as quick
_MOST_WAITING = 128
_LONGEST_SIFT = 4 * 10**9  # multiplications
_BLOCK_ROWS, _BLOCK_VALUES = 1024, 2**20


class Sieve:
    """For one plane."""

    def __init__(self, loop: Loop, X: np.ndarray) -> None:
        self.loop, self.X = loop, X
        count = min(_MOST_WAITING, 2 + len(X) // 16, 1 + _LONGEST_SIFT // X.size)
        self.waiting = Weights(aligned_zeros(count, loop.weights.w.size), np.zeros(count))
        with np.errstate(all="ignore"):
            self.radius = np.sqrt(np.einsum("ij,ij->i", X, X, dtype=np.float64).max() + 1)

    def sift(self, pocket: Pocket, count: int) -> None:
        """Consider the first so many waiting weights for the pocket, in turn."""
        (rule, rows, task, state), (w, b) = self.loop.bound, self.waiting
        for i, floor in enumerate(self._fewest_mistakes(w[:count], b[:count]).tolist()):
            if floor < pocket.fewest[0]:
                weights = Weights(w[i : i + 1], b[i : i + 1])
                consider(rule, rows, task, state._replace(weights=weights), pocket)

    @np.errstate(all="ignore")  # what overflows is no sure mistake, or could not be kept anyway
    def _fewest_mistakes(self, w: np.ndarray, b: np.ndarray) -> np.ndarray:
        (n, d), task, margin = self.X.shape, self.loop.task, self.loop.rule.margin
        sizes = np.sqrt(np.vecdot(w, w) + b * b + 1e-300)
        bar = margin - UNIT * (d + 4) * (self.radius * sizes + margin)
        totals, planes = np.zeros(len(b)), w[:, :d]
        size = min(_BLOCK_ROWS, 1 + _BLOCK_VALUES // d)
        for top in range(0, n, size):
            block = slice(top, top + size)
            products, positive = planes @ self.X[block].T, task.labels[block] == 1
            wrong = (products < (bar - b)[:, None]) & positive
            wrong |= (products > (-bar - b)[:, None]) & ~positive
            if len(task.row_weights):
                totals += wrong @ task.row_weights[block] * (1 - 1e-6)  # for the order of the sum
            else:
                totals += np.bitwise_count(np.packbits(wrong, axis=1)).sum(axis=1)
        return totals
