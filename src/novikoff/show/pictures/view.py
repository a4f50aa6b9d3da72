"""Where each row goes on a flat picture, so that none appears on the wrong side."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from novikoff.show.pictures.subject import Subject
from novikoff.training.matrix import Matrix, dense

Limits = tuple[float, float]
ASPECT = 3 / 4  # the height of the picture over its width
FEW_ROWS = 12  # so few that each gets its number
_ROWS_FOR_DIRECTION = 2_000
_ROUNDS_FOR_DIRECTION = 40


@dataclass(frozen=True, eq=False)
class View:
    """Two columns are a plane, and one is a line for each class. More are seen by their score.

    It stays the same throughout a run, but for the heights and their limits in a view by score.
    """

    kind: Literal["plane", "line", "score"]
    names: tuple[str, str]
    across: np.ndarray
    xlim: Limits
    up: np.ndarray | None = None
    ylim: Limits | None = None

    def place(self, subject: Subject) -> tuple[np.ndarray, Limits]:
        """Each row's point, and the limits of the height."""
        up = self.up
        if up is None:
            up = subject.scores
            if up.ndim == 2:
                up = leads(up)[np.arange(len(up)), subject.labels]
        reach = np.append(up, [subject.margin, -subject.margin])
        return np.column_stack([self.across, up]), self.ylim or padded(reach, 0.12)


def view_of(subject: Subject) -> View:
    X, features = subject.X, subject.features
    if subject.score and X.shape[1] == 2:
        return plane_view(dense(X), (features[0], features[1]))
    if subject.score and X.shape[1] == 1:
        across, up = dense(X)[:, 0], subject.labels.astype(float)
        if len(up) > 2 * FEW_ROWS:  # spread out, or they would hide each other
            up += np.random.default_rng(0).uniform(-0.25, 0.25, len(up))
        ylim = -0.7, len(subject.classes) - 0.3
        return View("line", (features[0], "class"), across, padded(across, 0.2), up, ylim)
    normal = subject.plane.coef if subject.plane and subject.plane.coef.any() else None
    across = X @ main_direction(X, normal)
    names = (
        "main direction of the rows" if normal is None else "main remaining direction",
        "score f(x)" if subject.scores.ndim == 1 else "own score minus the best rival's",
    )
    return View("score", names, across, padded(across, 0.06))


def plane_view(points: np.ndarray, names: tuple[str, str]) -> View:
    """Angles are true, unless the columns differ much in their spread."""
    few, spans = len(points) <= FEW_ROWS, np.ptp(points, axis=0)
    # The first lines of a run pass near the origin, so a small example should show it.
    near = few and (np.abs(points).min(axis=0) <= spans.max()).all()
    seen = np.vstack([points, [0, 0]]) if near else points
    limits = np.array([padded(column, 0.22 if few else 0.07) for column in seen.T])
    width, height = np.ptp(limits, axis=1)
    if 1 / 3 <= width * ASPECT / height <= 3:
        half = max(width, height / ASPECT) / 2 * np.array([[-1, 1], [-ASPECT, ASPECT]])
        limits = limits.mean(axis=1, keepdims=True) + half
    return View("plane", names, points[:, 0], tuple(limits[0]), points[:, 1], tuple(limits[1]))


def padded(values: np.ndarray, share: float) -> Limits:
    low, high = float(values.min()), float(values.max())
    room = share * (high - low) or abs(high) / 2 or 1.0
    return low - room, high + room


def leads(scores: np.ndarray) -> np.ndarray:
    """For each row and class, how far that class is ahead of its best rival."""
    if scores.ndim == 1:
        return np.column_stack([-scores, scores])
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
    return scores - np.where(scores == best, second, best)


def unit(vector: np.ndarray) -> np.ndarray:
    vector = vector / (np.abs(vector).max() or 1)  # its squares must not overflow
    return vector / (np.linalg.norm(vector) or 1)


def main_direction(X: Matrix, normal: np.ndarray | None) -> np.ndarray:
    """The unit vector at right angles to `normal` along which the rows spread most.

    The power method needs neither dense rows nor centred ones.
    """
    rows = X[:: 1 + X.shape[0] // _ROWS_FOR_DIRECTION].astype(np.float64)
    normal = np.zeros(X.shape[1]) if normal is None else unit(normal)
    direction = np.random.default_rng(0).normal(size=X.shape[1])
    for _ in range(_ROUNDS_FOR_DIRECTION):
        along = rows @ unit(direction - (direction @ normal) * normal)
        direction = unit(along - along.mean()) @ rows
    direction = unit(direction - (direction @ normal) * normal)
    return direction * np.sign(direction[np.abs(direction).argmax()])


def sample_of_rows(labels: np.ndarray, most: int) -> np.ndarray:
    """About `most` rows, in order. A rare class keeps enough of its own to be seen."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    rare = [shuffled[labels[shuffled] == label][: most // 50] for label in np.unique(labels)]
    return np.unique(np.concatenate([shuffled[:most], *rare]))
