"""Scenes in the coordinates of the page's SVG elements."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from novikoff.show.pictures.boundary import marker_area
from novikoff.show.pictures.frames import Frame
from novikoff.show.pictures.scene import Lines, Scene
from novikoff.show.pictures.view import FEW_ROWS, Limits, padded
from novikoff.show.pictures.words import class_name, clipped, short

_BOX = np.array([800, 600])  # the viewBox of the picture; the curve's is 100 by 100
_UNITS_PER_POINT = 2.2


def fixed_parts(scene: Scene, rows: np.ndarray) -> dict[str, Any]:
    subject, view = scene.subject, scene.view
    return {
        "names": [clipped(view.names[0], 60), clipped(view.names[1], 36)],
        "classes": list(map(class_name, subject.classes)),
        "labels": subject.labels[rows].tolist(),
        "rowNumbers": subject.row_numbers[rows].tolist() if len(rows) <= FEW_ROWS else [],
        "points": _placed(scene, scene.points[rows]).tolist(),
        "radius": round(_UNITS_PER_POINT * np.sqrt(marker_area(len(rows))) / 2, 1),
        "across": _ticks(view.xlim),
    }


def drawn(frame: Frame, rows: np.ndarray) -> dict[str, Any]:
    scene = frame.scene
    subject, kind = scene.subject, scene.view.kind
    classes = [clipped(name, 7) for name in subject.classes]
    return {
        "caption": scene.caption(),
        "regions": [_path(scene, rings) for rings in scene.regions],
        "boundary": _path(scene, scene.boundary),
        "before": _path(scene, frame.old_boundary),
        "margins": _path(scene, scene.margins),
        "marginName": scene.margin_name,
        "wrong": np.flatnonzero(subject.wrong[rows]).tolist(),
        "corrected": _placed(scene, scene.points[frame.among(rows)]).tolist(),
        "up": _ticks(scene.ylim, names=classes if kind == "line" else None),
        "heights": _placed(scene, scene.points[rows])[:, 1].tolist() if kind == "score" else None,
        "scales": None if subject.alpha is None else np.sqrt(scene.sizes()[rows]).round(2).tolist(),
    }


def curve(points: list[tuple[int, int]]) -> dict[str, Any]:
    """The mistakes after each update shown."""
    numbers, mistakes = np.array(points).T
    xlim, ylim = padded(numbers, 0.03), (0, 1.1 * mistakes.max() or 1)
    placed = np.column_stack([_share(numbers, xlim), 1 - _share(mistakes, ylim)])
    return {
        "points": (100 * placed).round(2).tolist(),
        "across": _ticks(xlim, whole=True),
        "up": _ticks(ylim, whole=True),
    }


def _share(values: Any, limits: Limits) -> np.ndarray:
    return (values - limits[0]) / (limits[1] - limits[0])


def _placed(scene: Scene, points: np.ndarray) -> np.ndarray:
    shares = _share(points[:, 0], scene.view.xlim), 1 - _share(points[:, 1], scene.ylim)
    return (np.column_stack(shares) * _BOX).round(1)


def _path(scene: Scene, lines: Lines) -> str:
    return "".join("M" + " ".join(f"{v:g}" for v in _placed(scene, line).flat) for line in lines)


def _ticks(
    limits: Limits, whole: bool = False, names: list[str] | None = None
) -> list[tuple[float, str]]:
    """Each tick's place, in percent of its axis, and its text."""
    values = np.array(
        MaxNLocator(5 if whole else 7, integer=whole, steps=[1, 2, 5, 10]).tick_values(*limits)
    )
    if names:
        values = np.arange(len(names))
    texts = names or [short(v) if abs(v) >= 1e7 else f"{v + 0:,.7g}" for v in values]
    places = (100 * _share(values, limits)).round(2).tolist()
    return [tick for tick in zip(places, texts, strict=True) if 0 <= tick[0] <= 100]
