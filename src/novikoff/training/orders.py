"""Which row comes next."""

import numpy as np

from novikoff.engine.shuffle import permute
from novikoff.errors import UsageError
from novikoff.training.options import Options


class RowOrder:
    """Rows of weight 0 are left out, so that they are no part of an average either."""

    def __init__(self, options: Options, n: int, row_weights: np.ndarray | None = None) -> None:
        self.name = options.order if isinstance(options.order, str) else "listed"
        self.seed, self.seeks_mistakes = options.random_state, options.seeks_mistakes
        self.rows = np.arange(n, dtype=np.uint32)
        listed = options.order if self.name == "listed" else ()
        if max(map(int, listed), default=0) >= n:
            raise UsageError(f"order names a row past the last: there are only {n} rows.")
        self.listed = np.array(listed, np.uint32)
        if row_weights is not None and not row_weights.all():
            self.rows = self.rows[row_weights != 0]
            self.listed = self.listed[row_weights[self.listed] != 0]
        self.skips_rows = len(self.rows) < n

    def of_pass(self, number: int) -> np.ndarray:
        """The rows that a pass visits. Passes count from 0."""
        if self.name == "shuffle":
            permute(order := np.empty_like(self.rows), self.seed, number)
            return self.rows[order] if self.skips_rows else order
        return np.append(self.listed, self.rows) if len(self.listed) and not number else self.rows
