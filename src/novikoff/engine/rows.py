"""What every way of storing rows offers the loop: dense, sparse, or as a Gram matrix.

`quick_scores` gives a row's scores and its *length*, from which the loop bounds their rounding
error. It is |(x, 1)| for a dense row, and for a sparse one the number of terms times their total
size; 0 if the scores are exact, and infinity or NaN if they are not finite. The loop asks for
`exact_scores` (summed left to right) when a decision is within that error.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined
from novikoff.engine.vectors import prefetch

ROWS_AHEAD, BYTES_AHEAD = 32, 12288  # how early memory is asked for
UNIT = 8 * 2.0**-52  # of rounding, with room to spare


class Weights(NamedTuple):
    w: ndarray
    b: ndarray


class Visit(NamedTuple):
    """Where a sweep stands. With no `order`, row i is at position i."""

    order: ndarray | None
    start: int
    position: int
    stop: int
    row: Any  # unsigned


class Span(NamedTuple):
    """Neighbouring rows."""

    start: int
    stop: int
    length: float  # none is longer; infinity will do


class AnyRows:
    def fetch_label(self: Any, visit: Visit, labels: ndarray) -> None:
        i = row_ahead(visit, ROWS_AHEAD)
        prefetch(labels, i, i, 1)

    def surely_right(self: Any, i: int, weights: Weights, margin: float) -> int:
        """How many visits, from the one to row i, can be seen at a glance to find no mistake."""
        return 0

    def suspects(
        self: Any, rule: Any, labels: ndarray, weights: Weights, rest: Span, room: ndarray
    ) -> tuple[int, int]:
        """Look at the first rows of `rest`, and list in `room` all that may be mistakes.

        Returns how many it has listed, and how many it has looked at.
        """
        return suspect_all(rest, room)

    def holds(self: Any, i: int) -> bool:
        """Whether `add_row` can be called for this row."""
        return True

    def rounding_bound(self: Any, weights: Weights) -> tuple[float, float]:
        """The error of a quick score for each unit of length and reach, and the reach |(w, b)|."""
        return UNIT, 1.0

    def reach_after(self: Any, reach: float, step: float) -> float:
        """The reach, once the weights have moved by at most this step."""
        return reach

    def refresh_plane(self: Any, visit: Visit, weights: Weights, plane: int) -> None:
        """Bring up to date any scores that were worked out ahead."""


Rows = Any  # any storage; mypy cannot see their bases' methods


@inlined
def row_ahead(visit: Visit, ahead: int) -> Any:
    return np.uint32(_row_at(visit.order, np.uint64(min(visit.position + ahead, visit.stop - 1))))


@inlined
def _row_at(order: Any, position: Any) -> int:
    return position if order is None else order[position]


@inlined
def suspect_all(rest: Span, room: ndarray) -> tuple[int, int]:
    count = min(rest.stop - rest.start, len(room))
    for k in range(count):
        room[k] = rest.start + k
    return count, count


@inlined
def as_exact(scores: Any) -> tuple[Any, float]:
    finite = True
    for plane in range(len(scores)):
        finite &= abs(scores[plane]) < math.inf
    return scores, 0.0 if finite else math.inf
