"""Hyperplanes applied to rows, in whatever way those are stored."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from novikoff.engine.columns import score_columns, score_sparse_columns
from novikoff.engine.jit import for_arguments_like
from novikoff.engine.scoring import classify
from novikoff.engine.single import best_of, side_of
from novikoff.engine.storage.dense import TILE
from novikoff.limits import MAX_ROWS
from novikoff.threads import in_parallel, thread_count
from novikoff.training.matrix import (
    SLICE_WORK,
    STORED_TYPES,
    THREAD_WORK,
    Matrix,
    compressed,
    fault_in,
    is_sound_csc,
    is_sparse,
    prepared,
    read_only,
    stored_rows,
    visit_work,
)
from novikoff.training.planes import Planes

_NO_SCORES = np.empty((0, 0))
_CONVERTED_AT_ONCE = 2**16  # values, which then stay in the processor's cache


def is_applicable(X: Matrix, planes: int) -> bool:
    """Whether `apply_planes` takes X without its being prepared."""
    if X.ndim != 2 or X.shape[0] > MAX_ROWS:
        return False
    return not is_sparse(X) or (planes == 1 and X.dtype in STORED_TYPES and is_sound_csc(X))


def apply_planes(
    planes: Planes, X: Matrix, with_scores: bool, n_jobs: int | None, exact: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and, if asked, its scores. The planes must be arranged for X.

    The classes are always those of plain arithmetic; the scores only if `exact`.
    """
    n, count = X.shape[0], len(planes.b)
    answers = np.empty(n, np.int32), np.empty((n, count)) if with_scores else _NO_SCORES
    if n == 1 or _is_csc(X) or n * (work := visit_work(X, count)) < THREAD_WORK:
        _fill(planes, X, 0, n, exact, answers)
        return answers
    threads = thread_count(n_jobs)
    size = max(1, THREAD_WORK // 16 // work, min(-(-n // threads), SLICE_WORK // work))
    starts = range(0, n, size)
    in_parallel(lambda at: _fill(planes, X, at, min(n, at + size), exact, answers), starts, threads)
    return answers


def row_classifier(planes: Planes) -> Callable[[np.ndarray], int]:
    """For a C-ordered float64 array of one row, as wide as the planes. It checks none of that."""
    w, b = planes.w, planes.b
    if len(b) == 1:
        return partial(_unchecked(side_of, 2, 1, 2), w, b)
    best = _unchecked(best_of, 2, 1, 2, 2)
    return lambda X: best(w, b, X, np.empty((TILE + 1, len(b))))


@cache
def _unchecked(function: Callable[..., int], *dimensions: int) -> Callable[..., int]:
    return for_arguments_like(function, *(np.empty((2,) * count) for count in dimensions))


def _fill(planes: Planes, X: Matrix, start: int, stop: int, exact: bool, answers: Any) -> None:
    if _is_csc(X):
        row = _classify_by_column(planes, X, start, stop, answers)
    elif is_sparse(X) or (X.flags.c_contiguous and X.dtype in STORED_TYPES):
        row = _classify(planes, X, start, stop, exact, answers)
    elif len(planes.b) == 1 and X.flags.f_contiguous and X.dtype in STORED_TYPES:
        row = _classify_by_column(planes, X, start, stop, answers)
    else:
        row = _classify_in_blocks(planes, X, start, stop, exact, answers)
    if row < stop:
        raise fault_in(X, row)


def _is_csc(X: Matrix) -> bool:
    return is_sparse(X) and X.format == "csc"


# Each of these returns the row that it stopped at.
def _classify(planes: Planes, X: Matrix, start: int, stop: int, exact: bool, answers: Any) -> int:
    rows, weights = stored_rows(X, len(planes.b)), planes.weights(is_sparse(X))
    return classify(rows, weights, start, stop, exact, *answers)


def _classify_in_blocks(
    planes: Planes, X: Matrix, start: int, stop: int, exact: bool, answers: Any
) -> int:
    size = max(64, _CONVERTED_AT_ONCE // X.shape[1])
    for top in range(start, stop, size):
        block, rest = prepared(X[top : min(stop, top + size)]), [part[top:] for part in answers]
        if (row := _classify(planes, block, 0, len(block), exact, rest)) < len(block):
            return top + row
    return stop


def _classify_by_column(planes: Planes, X: Matrix, start: int, stop: int, answers: Any) -> int:
    classes, all_scores = answers
    scores = all_scores[start:stop].reshape(-1) if len(all_scores) else np.empty(stop - start)
    if is_sparse(X):  # which comes whole
        scores.fill(0.0)
        score_sparse_columns(*compressed(X), planes.w[0], planes.b[0], scores)
    else:
        score_columns(read_only(X.T), start, planes.w[0], planes.b[0], scores)
    classes[start:stop], finite = scores > 0, np.isfinite(scores)
    return stop if finite.all() else start + int(finite.argmin())
