"""Rows known only by their kernel values: the dual form."""

from typing import Any, NamedTuple

from numpy import ndarray

from novikoff.engine.jit import with_compiled_methods
from novikoff.engine.simd.vectors import PADDING, SPAN, add_scaled, count_above
from novikoff.engine.storage.rows import Visit, Weights, as_exact, exact_scores


class _GramRows:
    def add_row(self: Any, w: ndarray, plane: int, step: float, i: int) -> None:
        first_alpha = w.shape[1] - (len(self.slots) + PADDING - 1) // PADDING * PADDING
        if first_alpha:  # an average needs no scores, only alphas
            add_scaled(w[plane], step, self.table[self.slots[i]])
        w[plane, first_alpha + i] += step  # alpha_i += eta

    def quick_scores(self: Any, visit: Visit, weights: Weights) -> tuple[Any, float]:
        # A stored score that is not finite stays so, and the caller looks for one afterwards.
        return exact_scores(self, visit.row, weights)[0], 0.0

    def squared_norm(self: Any, i: int) -> float:
        return self.table[self.slots[i], i]

    def holds(self: Any, i: int) -> bool:
        return self.slots[i] >= 0

    def fetch_label(self: Any, visit: Visit, labels: ndarray) -> None:
        """Few enough to be in the cache."""


@with_compiled_methods(_GramRows)
class Gram(NamedTuple):
    """Against one plane.

    A plane's weights are every row's current score, then every row's alpha times y, both padded.
    A visit is one look-up, and an update adds one row of the Gram matrix.
    """

    table: ndarray
    slots: ndarray  # where in `table` each row of the Gram matrix is
    signs: ndarray  # each row's y, then SPAN zeros; empty unless rows are visited in turn

    def surely_right(self, i: int, weights: Weights, margin: float) -> int:
        if len(self.signs) < 2 * SPAN:  # too few scores to read that far past the last
            return 0
        return count_above(self.signs, weights.w[0], weights.b[0], margin, i)

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        return as_exact((weights.w[0, i] + weights.b[0],))


@with_compiled_methods(_GramRows)
class GramMany(NamedTuple):
    """The same with many planes."""

    table: ndarray
    slots: ndarray
    scores: ndarray

    def exact_scores(self, i: int, weights: Weights) -> tuple[Any, float]:
        for plane in range(len(self.scores)):
            self.scores[plane] = weights.w[plane, i] + weights.b[plane]
        return as_exact(self.scores)
