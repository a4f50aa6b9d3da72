"""The points and choices on the playground, and what the library makes of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.show.endings import conflict, outcome
from novikoff.show.page import drawing
from novikoff.show.page.content import Content
from novikoff.show.pictures.scene import Scene, bare_scene
from novikoff.show.pictures.subject import Subject
from novikoff.show.pictures.view import View, plane_view
from novikoff.show.pictures.words import short
from novikoff.show.trace import Trace, trace
from novikoff.theory import Undecided, certify
from novikoff.theory.certificate import whole_bound

MOST_POINTS = 500
MOST_UPDATES = 20_000
_MOST_MOMENTS = 200
_LARGEST = 1e12  # of a coordinate or the rate
_NARROWEST = 1e-9  # of the picture, in the units of its largest coordinate
_KERNELS = {
    "linear": {},
    "quadratic": {"kernel": "poly", "degree": 2, "gamma": 1},
    "cubic": {"kernel": "poly", "degree": 3, "gamma": 1},
    "rbf": {"kernel": "rbf"},
}


@dataclass(frozen=True, eq=False)
class Board:
    """Points in the plane with labels of 0 and 1, and the names that go with them."""

    points: np.ndarray
    labels: np.ndarray
    columns: Sequence[str] = ("x1", "x2", "y")  # the last is the label's
    classes: Sequence[str] = ("-1", "1")
    limits: np.ndarray | None = None  # of the picture: across, then up

    def __post_init__(self) -> None:
        if len(self.points) > MOST_POINTS:
            raise DataError(
                f"The playground holds {MOST_POINTS} points at most, not {len(self.points):,}. "
                "`novikoff plot` draws more."
            )
        if not (np.abs(self.points) <= _LARGEST).all():
            raise DataError(f"A coordinate must be a number within ±{_LARGEST:g}.")

    def edited(self, state: dict[str, Any]) -> Self:
        """With the points and limits that the page sent."""
        try:
            given = np.array(state["points"], np.float64).reshape(len(state["points"]), 3)
            limits = state["limits"] and np.array(state["limits"], np.float64).reshape(2, 2)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise UsageError("Each point must be two numbers and a label.") from None
        points, labels = given[:, :2].copy(), (given[:, 2] > 0).astype(int)
        return replace(self, points=points, labels=labels, limits=limits)

    def state(self) -> dict[str, Any]:
        return {"points": np.column_stack([self.points, self.labels]).tolist(), "limits": None}

    def rows(self) -> list[list[str]]:
        """As the lines of a table with a header."""
        lines = [
            [*(np.format_float_positional(v, trim="-") for v in point), self.classes[label]]
            for point, label in zip(self.points, self.labels, strict=True)
        ]
        return [list(self.columns), *lines]

    @property
    def has_both_classes(self) -> bool:
        return len(set(self.labels)) == 2

    def view(self) -> View:
        """It stays still while the points move, unless one is outside it."""
        points, names = self.points, (self.columns[0], self.columns[1])
        limits = self.limits
        if limits is None or not _holds(limits, points):
            fitted = plane_view(points if len(points) else np.array([[0, 0], [4, 3]]), names)
            limits = np.array([fitted.xlim, fitted.ylim])
        return View("plane", names, points[:, 0], tuple(limits[0]), points[:, 1], tuple(limits[1]))

    def scene(self) -> Scene:
        count, names = len(self.points), (list(self.classes), list(self.columns[:2]))
        unjudged = np.arange(1, count + 1), np.zeros(count), np.zeros(count, bool)
        return bare_scene(Subject(self.points, self.labels, *names, *unjudged), self.view())

    def trace(self, choices: dict[str, Any]) -> Trace:
        """The run. Its `picks`, if there are any, are the rows to correct first."""
        rate, kernel = choices.get("rate"), choices.get("kernel")
        if not (isinstance(rate, int | float) and 0 < rate <= _LARGEST):
            raise UsageError(f"The rate must be a number above 0, and at most {_LARGEST:g}.")
        if not (isinstance(kernel, str) and kernel in _KERNELS):
            raise UsageError(f"The kernel must be one of {', '.join(_KERNELS)}.")
        run = trace(
            self.points,
            self.labels,
            choices.get("form", "primal"),
            choices.get("picks") or choices.get("order", "cyclic"),
            feature_names=self.columns[:2],
            eta0=rate,
            max_updates=MOST_UPDATES,
            **_KERNELS[kernel],  # type: ignore[arg-type]
        )
        run.classes, run.row_numbers = list(self.classes), run.row_numbers + 1
        return run


def _holds(limits: np.ndarray, points: np.ndarray) -> bool:
    low, high = limits.T
    size = np.abs(limits).max(axis=1)
    usable = (size <= 4 * _LARGEST).all() and (high - low > _NARROWEST * size).all()
    return bool(usable and (low <= points).all() and (points <= high).all())


def _verdict(board: Board, scene: Scene) -> dict[str, Any]:
    """Whether a line separates the points: in words, and as a drawing."""
    if not board.has_both_classes:
        return {"verdict": "Add a point of each class to make a run.", "proof": {}}
    try:
        proof: Any = certify(board.points, board.labels)
    except Undecided:
        return {"verdict": "Too close to tell whether a line separates the points.", "proof": {}}
    if not proof.separable:
        reason = conflict(proof, scene.subject.row_numbers, 2 * board.labels - 1)
        words = f"Not separable by a line: {reason}"
        return {"verdict": words, "proof": drawing.conflict(scene, proof)}
    words = (
        f"Separable, with margin \N{GREEK SMALL LETTER GAMMA} = {short(proof.margin)} and radius "
        f"R = {short(proof.radius)} (with 1 appended to each point). Novikoff's bound is "
        f"{whole_bound(proof.mistake_bound)} updates. The widest gap is {short(proof.gap)} wide."
    )
    return {"verdict": words, "proof": drawing.gap(scene, proof)}


def sketch(board: Board) -> dict[str, Any]:
    """What can be shown at once: the points and the verdict, with no run."""
    scene, rows = board.scene(), np.arange(len(board.points))
    headline = "Running\N{HORIZONTAL ELLIPSIS}" if board.has_both_classes else "No run yet"
    start = {"number": 0, "headline": headline, "sums": [], **drawing.moving_parts(scene, rows)}
    limits = np.array([scene.view.xlim, scene.ylim])
    return {
        **drawing.fixed_parts(scene, rows),
        **dict.fromkeys(("setting", "sample", "ending"), ""),
        **{name: [] for name in ("header", "gram", "corrections")},
        **_verdict(board, scene),
        "proofThroughout": True,
        "moments": [start],
        "curve": drawing.curve([(0, 0)]),
        "limits": limits.tolist(),
        # A point lands on round numbers, from 30 to 300 of them across the picture.
        "decimals": [1 - math.floor(math.log10(span / 3)) for span in np.ptp(limits, axis=1)],
    }


def run_of(board: Board, choices: dict[str, Any]) -> dict[str, Any]:
    """What the run adds to the sketch."""
    if not board.has_both_classes:
        return {}
    run = board.trace(choices)
    data = Content(run, _MOST_MOMENTS, board.view()).data()
    del data["proof"]  # the sketch has it, and its verdict says the rest of the ending
    corrections = [] if run.form == "batch" else run.steps.rows.tolist()
    return data | {"ending": " ".join(outcome(run)), "corrections": corrections}


EXAMPLES = {
    "Textbook": Board(np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, 0])),
    "XOR": Board(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])),
    "Empty": Board(np.empty((0, 2)), np.empty(0, int)),
}
