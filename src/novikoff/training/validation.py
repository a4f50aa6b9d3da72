"""Early stopping: some rows are held out, and training ends once their accuracy stops rising."""

import numpy as np

from novikoff.errors import DataError, RowError
from novikoff.training.matrix import Block, prepared
from novikoff.training.predictor import Predictor
from novikoff.training.state import State

_LEAST_GAIN = 1e-3  # of accuracy, that counts as a rise


class Validation:
    """`row_weights` are those to train with: 0 for the rows held out, so that X is not copied."""

    def __init__(self, state: State, block: Block) -> None:
        (X, labels, weights), options = block, state.options
        weights = np.ones(len(labels)) if weights is None else np.array(weights, np.float64)
        # Each class gives its share of rows, but keeps one to learn from.
        rows = np.random.default_rng(options.random_state).permutation(np.flatnonzero(weights))
        rows, counts = rows[np.argsort(labels[rows], kind="stable")], np.bincount(labels[rows])
        shares = np.minimum(np.ceil(options.validation_fraction * counts), counts - 1)
        places = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        self._rows = np.sort(rows[places < np.repeat(shares, counts)])
        if not len(self._rows):
            raise DataError("early_stopping needs a class with two rows or more, to hold one out.")
        self._held = Block(prepared(X), labels, weights).take(self._rows)
        self.row_weights, weights[self._rows] = weights, 0.0
        self._state, self._best, self._stalled = state, -np.inf, 0

    def has_stalled(self) -> bool:
        """To be asked after each pass."""
        X, labels, weights = self._held
        try:
            accuracy = np.average(Predictor(self._state).predict(X) == labels, weights=weights)
        except RowError as error:
            raise RowError(int(self._rows[error.row]), error.fault) from None
        self._stalled = 0 if accuracy >= self._best + _LEAST_GAIN else self._stalled + 1
        self._best = max(self._best, accuracy)
        return self._stalled >= self._state.options.n_iter_no_change
