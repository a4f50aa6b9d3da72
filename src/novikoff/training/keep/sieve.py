"""The pocket on large dense data, where reading all rows after each update is the whole cost.

It follows the log. One matrix product finds the rows that each of many weights surely gets wrong.
Few weights are then left with a chance, and those are counted in plain arithmetic as usual.
"""

import numpy as np

from novikoff.engine.pocket import Pocket, consider
from novikoff.engine.storage.rows import UNIT, Weights
from novikoff.training.loop import Listener, Loop
from novikoff.training.planes import aligned_zeros

FEWEST_VALUES = 2**18  # fewer are read from the processor's cache, which is as quick
_MOST_AT_ONCE = 128
_LONGEST_SIFT = 4 * 10**9  # multiplications
_BLOCK_ROWS, _BLOCK_VALUES = 1024, 2**20


class Sieve:
    """A listener for a loop over one plane. It passes the log on to the loop's own listener."""

    def __init__(self, loop: Loop, X: np.ndarray, pocket: Pocket) -> None:
        self._loop, self._X, self._pocket = loop, X, pocket
        self._next: Listener | None = loop.listen
        count = min(_MOST_AT_ONCE, 1 + _LONGEST_SIFT // X.size)
        # The first line holds the weights before the steps in hand.
        self._w, self._b = aligned_zeros(1 + count, loop.weights.w.size), np.zeros(1 + count)
        self._w[0], self._b[0] = loop.weights.w[0], loop.weights.b[0]
        with np.errstate(all="ignore"):
            self._radius = np.sqrt(np.einsum("ij,ij->i", X, X, dtype=np.float64).max() + 1)

    @np.errstate(all="ignore")  # what overflows is no sure mistake, or could not be kept anyway
    def __call__(self, log: np.ndarray) -> None:
        loop, size = self._loop, len(self._b) - 1
        for lines in (log[start : start + size] for start in range(0, len(log), size)):
            w, b = self._w[: 1 + len(lines)], self._b[: 1 + len(lines)]
            w[1:, : self._X.shape[1]] = lines["step"][:, None] * self._X[lines["row"]]
            b[1:] = lines["step"] * loop.task.bias
            w[:], b[:] = w.cumsum(axis=0), b.cumsum()  # one after another, as the loop adds them
            for i, floor in enumerate(self._fewest_mistakes(w[1:], b[1:]).tolist(), 1):
                if floor < self._pocket.fewest[0]:
                    work = loop.work._replace(weights=Weights(w[i : i + 1], b[i : i + 1]))
                    consider(loop.rows, loop.task, work, self._pocket)
            w[0], b[0] = w[-1], b[-1]
        if self._next:
            self._next(log)

    def _fewest_mistakes(self, w: np.ndarray, b: np.ndarray) -> np.ndarray:
        (n, d), task = self._X.shape, self._loop.task
        error = UNIT * (d + 4) * self._radius * np.sqrt(np.vecdot(w, w) + b * b + 1e-300)
        totals, size = np.zeros(len(b)), min(_BLOCK_ROWS, 1 + _BLOCK_VALUES // d)
        for top in range(0, n, size):
            block = slice(top, top + size)
            products, positive = w[:, :d] @ self._X[block].T, task.labels[block] == 1
            wrong = (products < (-error - b)[:, None]) & positive
            wrong |= (products > (error - b)[:, None]) & ~positive
            if len(task.row_weights):
                totals += wrong @ task.row_weights[block] * (1 - 1e-6)  # for the order of the sum
            else:
                totals += np.bitwise_count(np.packbits(wrong, axis=1)).sum(axis=1)
        return totals
