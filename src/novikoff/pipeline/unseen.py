"""Scores of rows that the weights did not learn from, which probabilities and thresholds need.

Small data is cut into folds, each scored by weights trained on the others. Large data would take
too long to train twice, so it holds a few rows out of the one run.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats, Matrix
from novikoff.pipeline.folds import Fold, Mask
from novikoff.training import Learner, new_learner
from novikoff.training.matrix import Block

FOLDS = 5
_ENOUGH_ROWS, _ENOUGH_OF_A_CLASS = 2000, 200
_MOST_PASSES = 200  # of a fold
_MOST_SCORES = 2**18  # rows times classes, which are plenty for two numbers
_HELD_SHARE, _MOST_HELD = 0.02, 10_000
_MOST_HELD_OF_A_CLASS, _SMALLEST_CLASS = 0.1, 20


class Unseen(NamedTuple):
    scores: Floats  # of a learner: rows x planes
    classes: NDArray[np.int32]
    weights: Floats  # how many rows each stands for

    @classmethod
    def joined(cls, parts: Iterable["Unseen"]) -> "Unseen":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def plane_scores(learner: Learner, X: Matrix) -> Floats:
    return learner.scores(X).reshape(X.shape[0], learner.n_planes)


def out_of_fold(
    learner: Learner, rows: Block, weights: Floats | None, folds: Iterable[Fold], every_row: bool
) -> Unseen:
    """Scores on the scale of this learner's, each from a twin that was trained without that row."""
    X, classes, steps = rows
    weights = np.ones(len(classes)) if weights is None else weights
    passes = min(_MOST_PASSES, max(learner.passes, learner.options.max_iter or 1))
    order = learner.options.order if isinstance(learner.options.order, str) else "cyclic"
    options = replace(learner.options, max_iter=passes, order=order, record=False)
    parts = [Unseen(np.empty((0, learner.n_planes)), classes[:0], weights[:0])]
    counts = np.zeros(learner.n_classes, np.intp)
    for learned, tested in folds:
        if not weights[learned].any():
            continue
        twin, known = new_learner(options, learner.n_features, learner.n_classes), X[learned]
        twin.fit(known, classes[learned], None if steps is None else steps[learned])
        scored = np.flatnonzero(tested)
        if learner.n_planes > 1 and not every_row:
            scored = scored[:: 1 + len(scored) // _most_rows(learner.n_planes)]
        scores = rescaling(learner, X, learned, twin, known) * plane_scores(twin, X[scored])
        parts.append(Unseen(scores, classes[scored], weights[scored]))
        counts += np.bincount(classes[tested], minlength=len(counts))
        both_common = len(counts) > 2 or counts.min() >= _ENOUGH_OF_A_CLASS
        if not every_row and counts.sum() >= _ENOUGH_ROWS and both_common:
            break
    return Unseen.joined(parts)


def rescaling(learner: Learner, X: Matrix, learned: Mask, twin: Learner, known: Matrix) -> float:
    """Fewer rows or passes give smaller weights. Rows that both have learned show by how much.

    `known` holds the learned rows of X, in the twin's own features.
    """
    step = 1 + known.shape[0] // min(_ENOUGH_ROWS, _most_rows(learner.n_planes))
    ours = plane_scores(learner, X[np.flatnonzero(learned)[::step]])
    return _typical(ours) / _typical(plane_scores(twin, known[::step]))


def _most_rows(planes: int) -> int:
    return max(_ENOUGH_OF_A_CLASS, _MOST_SCORES // planes)


def _typical(scores: Floats) -> float:
    sizes = np.abs(scores) if scores.shape[1] == 1 else np.ptp(scores, axis=1)
    return float((sizes / len(sizes)).sum()) or 1.0


class HoldOut(NamedTuple):
    """Which rows to leave out of training. It goes by a row's number, so any backend can tell."""

    shares: Floats  # of each class

    @classmethod
    def of(cls, counts: NDArray[np.integer], for_threshold: bool) -> "HoldOut":
        """A rare class gives a larger share, or too few of its rows would be scored."""
        fair = min(_HELD_SHARE, min(_MOST_HELD, _most_rows(len(counts))) / counts.sum())
        wanted = (_MOST_HELD if for_threshold else _ENOUGH_ROWS / 2) / len(counts)
        shares = (wanted / np.maximum(1, counts)).clip(fair, _MOST_HELD_OF_A_CLASS)
        return cls(np.where(counts < _SMALLEST_CLASS, 0.0, shares))

    def is_held(
        self, numbers: NDArray[np.integer], classes: NDArray[np.int32]
    ) -> NDArray[np.bool_]:
        # Multiples of the golden ratio fall evenly, and in step with no pattern in a file.
        draws = (numbers + 1).astype(np.uint32) * np.uint32(0x9E3779B9)
        return draws < (self.shares * 2**32).astype(np.uint32)[classes]
