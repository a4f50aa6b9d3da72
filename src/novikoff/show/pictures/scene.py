"""A classifier's regions and lines as plain coordinates, for Matplotlib and for the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from contourpy import contour_generator

from novikoff.show.pictures.subject import Subject
from novikoff.show.pictures.view import Limits, View, leads, unit
from novikoff.show.pictures.words import SHOWN_VALUES, line_equation, short

Lines = list[np.ndarray]


@dataclass(frozen=True, eq=False)
class Scene:
    subject: Subject
    view: View
    points: np.ndarray
    ylim: Limits
    regions: list[Lines]  # the rings around where each class is predicted
    boundary: Lines
    margins: Lines
    margin_name: str

    def caption(self) -> str:
        """The boundary's equation where it is short, or the reason why none is to be seen."""
        plane = self.subject.plane
        if plane and not plane.coef.any():
            return f"w = 0, so there is no boundary: every score is {short(plane.intercept)}"
        if not plane or len(plane.coef) > SHOWN_VALUES:
            return "" if self.boundary else "no boundary in view"
        return line_equation(*plane, self.subject.features) + " (out of view)" * (not self.boundary)

    def sizes(self) -> np.ndarray:
        """Each marker's area, against that of a plain one. In the dual form it grows with alpha.

        Where the two classes share a place, the first, which is drawn below, is the larger.
        """
        alpha, sizes = self.subject.alpha, np.ones(len(self.points))
        if alpha is not None:
            sizes = np.where(alpha > 0, 0.8 + 3.2 * alpha / (alpha.max() or 1), 0.35)
        first, covering = self.subject.labels == 0, np.zeros(len(sizes))
        np.maximum.at(covering, self.places[~first], sizes[~first])
        return np.maximum(sizes, 2.2 * covering[self.places] * first)

    @cached_property
    def places(self) -> np.ndarray:
        """A number for each row, the same for rows at one point."""
        return np.unique(self.points @ [1, 1j], return_inverse=True)[1]


def bare_scene(subject: Subject, view: View) -> Scene:
    """The rows alone."""
    return Scene(subject, view, *view.place(subject), [], [], [], "")


def scene_of(subject: Subject, view: View, detail: int = 240, gap: bool = False) -> Scene:
    """`detail` is the side of the grid on which a curved boundary is found.

    With `gap`, the regions leave the margin empty.
    """
    points, ylim = view.place(subject)
    # Between the four corners, interpolation is exact for a straight boundary.
    straight = subject.plane is not None or view.kind == "score"
    xs = _grid(view.xlim, points[:, 0], 2 if straight else detail)
    ys = _grid(ylim, points[:, 1], 2 if straight or view.kind == "line" else detail)
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    if view.kind == "score" or not subject.score:
        scores = grid[:, 1]
    else:
        scores = subject.score(np.ascontiguousarray(grid[:, : subject.X.shape[1]]))
    fields: list[Any] = [
        contour_generator(
            xs, ys, lead.reshape(len(ys), -1), line_type="Separate", fill_type="OuterOffset"
        )
        for lead in leads(scores).T
    ]
    # Above a view by lead lie the rows that are right, whatever their class.
    shaded = len(fields) == len(subject.classes)
    level, margin_name = _margin(subject)
    flat = subject.plane is not None and not subject.plane.coef.any()
    return Scene(
        subject,
        view,
        points,
        ylim,
        regions=[_rings(field, level * gap) for field in fields] if shaded else [],
        boundary=[] if flat else [line for field in fields[1:] for line in field.lines(0)],
        margins=[line for field in fields for line in field.lines(level)] if level else [],
        margin_name=margin_name,
    )


def _grid(limits: Limits, values: np.ndarray, count: int) -> np.ndarray:
    """It passes through the rows if they are few, so that no island around one is missed."""
    even = np.linspace(*limits, count)
    return np.union1d(even, values) if len(values) < count else even


def _rings(field: Any, level: float) -> Lines:
    shapes = zip(*field.filled(level, np.inf), strict=True)
    return [ring for points, ends in shapes for ring in np.split(points, ends[1:-1])]


def _margin(subject: Subject) -> tuple[float, str]:
    """The score at which to draw the margin: the one asked for, or else the nearest row's."""
    if subject.margin:
        return subject.margin, f"f(x) = ±{short(subject.margin)}"
    if not subject.plane or not subject.plane.coef.any():
        return 0.0, ""
    nearest = max(0.0, float(((2 * subject.labels - 1) * subject.scores).min()))
    length = subject.plane.coef @ unit(subject.plane.coef)
    return nearest, f"margin {short(nearest / length)}"
