"""What the loop asks of stored rows. A storage is a NamedTuple with these methods."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import inlined, overridable
from novikoff.engine.simd.vectors import prefetch

ROWS_AHEAD, BYTES_AHEAD = 32, 12288  # how early memory is asked for
UNIT = 8 * 2.0**-52  # of rounding, with room to spare

Storage = Any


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


@overridable
def add_row(rows: Storage, w: ndarray, plane: int, step: float, i: int) -> None:
    """w[plane] += step * x_i"""
    raise NotImplementedError


@overridable
def quick_scores(rows: Storage, visit: Visit, weights: Weights) -> tuple[Any, float]:
    """A row's scores, and its *length*, from which the loop bounds their rounding error.

    The length is |(x, 1)| for a dense row, and for a sparse one the number of terms times their
    total size. It is 0 if the scores are exact, and infinity or NaN if they are not finite.
    """
    raise NotImplementedError


@overridable
def exact_scores(rows: Storage, i: int, weights: Weights) -> tuple[Any, float]:
    """The same, summed left to right: for a decision that is within the rounding error."""
    raise NotImplementedError


@overridable
def plane_score(rows: Storage, i: int, weights: Weights, plane: int) -> float:
    """One of the exact scores."""
    return exact_scores(rows, i, weights)[0][plane]


@overridable
def squared_norm(rows: Storage, i: int) -> float:
    """x.x, summed left to right."""
    raise NotImplementedError


@overridable
def entries(rows: Storage, i: int) -> Any:
    """The places of row i's stored values."""
    raise NotImplementedError


@overridable
def entry(rows: Storage, i: int, place: int) -> tuple[int, float]:
    """The feature and the value at such a place."""
    raise NotImplementedError


@overridable
def rounding_bound(rows: Storage, weights: Weights) -> tuple[float, float]:
    """The error of a quick score for each unit of length and reach, and the reach |(w, b)|."""
    return UNIT, 1.0


@overridable
def reach_after(rows: Storage, reach: float, step: float) -> float:
    """The reach, once the weights have moved by at most this step."""
    return reach


@overridable
def fetch_label(rows: Storage, visit: Visit, labels: ndarray) -> None:
    i = row_ahead(visit, ROWS_AHEAD)
    prefetch(labels, i, i, 1)


@overridable
def surely_right(rows: Storage, i: int, weights: Weights, margin: float) -> int:
    """How many visits, from the one to row i, can be seen at a glance to find no mistake."""
    return 0


@overridable
def suspects(
    rows: Storage, rule: Any, labels: ndarray, weights: Weights, rest: Span, room: ndarray
) -> tuple[int, int]:
    """Look at the first rows of `rest`, and list in `room` all that may be mistakes.

    Returns how many it has listed, and how many it has looked at.
    """
    return suspect_all(rest, room)


@overridable
def holds(rows: Storage, i: int) -> bool:
    """Whether `add_row` can be called for this row."""
    return True


@overridable
def refresh_plane(rows: Storage, visit: Visit, weights: Weights, plane: int) -> None:
    """Bring up to date any scores that were worked out ahead."""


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
