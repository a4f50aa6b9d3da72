"""Scenes in the coordinates of the page's SVG elements."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from novikoff.show.pictures.boundary import marker_area
from novikoff.show.pictures.hulls import hulls
from novikoff.show.pictures.moments import Moment
from novikoff.show.pictures.scene import Lines, Scene, scene_of
from novikoff.show.pictures.view import FEW_ROWS, Limits, padded
from novikoff.show.pictures.words import class_names, short, told_apart
from novikoff.show.table import are_signs
from novikoff.theory.rows import Plane

_BOX = np.array([800, 600])  # the viewBox of the picture; the curve's is 100 by 100
_UNITS_PER_POINT = 2.2
_COUNTED_ROWS = 300  # among more, the counts of rows at one point would hide the rows


def fixed_parts(scene: Scene, rows: np.ndarray) -> dict[str, Any]:
    subject, view = scene.subject, scene.view
    classes = class_names(subject.classes)
    if not are_signs(subject.classes):
        classes = [f"{classes[0]} (\N{MINUS SIGN}1)", f"{classes[1]} (+1)"]
    return {
        "names": told_apart(view.names, 50),
        "classes": classes,
        "labels": subject.labels[rows].tolist(),
        "tags": _tags(scene, rows),
        "points": _placed(scene, scene.points[rows]).tolist(),
        "sizes": _sizes(scene, rows),
        "radius": round(_UNITS_PER_POINT * np.sqrt(marker_area(len(rows) or 1)) / 2, 1),
        "crowded": len(rows) > FEW_ROWS,
        "across": _ticks(view.xlim),
    }


def _tags(scene: Scene, rows: np.ndarray) -> dict[int, str]:
    """Words beside a point: its rows' numbers, or among many rows their count if above 1."""
    if len(rows) > _COUNTED_ROWS:
        return {}
    places, tags = scene.places[rows], {}
    for place in np.unique(places):
        here = np.flatnonzero(places == place)
        if len(rows) <= FEW_ROWS:
            tags[int(here[0])] = ", ".join(map(str, scene.subject.row_numbers[rows[here]]))
        elif len(here) > 1:
            tags[int(here[0])] = f"\N{MULTIPLICATION SIGN}{len(here)}"
    return tags


def _sizes(scene: Scene, rows: np.ndarray) -> list[float]:
    return np.sqrt(scene.sizes()[rows]).round(2).tolist()


def moving_parts(scene: Scene, rows: np.ndarray, moment: Moment | None = None) -> dict[str, Any]:
    subject, kind = scene.subject, scene.view.kind
    corrected = moment.among(rows) if moment else rows[:0]
    return {
        "caption": scene.caption() if moment else "",
        "regions": [_path(scene, rings) for rings in scene.regions],
        "boundary": _path(scene, scene.boundary),
        "before": _path(scene, moment.old_boundary if moment else []),
        "margins": _path(scene, scene.margins),
        "marginName": scene.margin_name,
        "wrong": np.flatnonzero(subject.wrong[rows]).tolist(),
        "corrected": _placed(scene, scene.points[corrected]).tolist(),
        "up": _ticks(scene.ylim, names=told_apart(subject.classes, 12) if kind == "line" else None),
        "heights": _placed(scene, scene.points[rows])[:, 1].tolist() if kind == "score" else None,
        "sizes": None if subject.alpha is None else _sizes(scene, rows),
    }


def conflict(scene: Scene, proof: Any) -> dict[str, Any]:
    """The crossing hulls, if the proof is of such a conflict."""
    if not proof or proof.separable or not proof.fit_intercept:
        return {}
    outlines, common = hulls(proof, scene)
    return {
        "hulls": [_path(scene, [outline]) + "Z" for outline in outlines],
        "common": _placed(scene, common[None])[0].tolist(),
    }


def gap(scene: Scene, proof: Any) -> dict[str, Any]:
    """The edges of the widest empty band between separable classes."""
    judged = scene.subject.judged_by(Plane(proof.gap_coef, proof.gap_intercept))
    return {"gap": _path(scene, scene_of(judged, scene.view).margins)}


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
