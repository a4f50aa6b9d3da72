"""Rows with the regions, the boundary, the margin and the mistakes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from novikoff.errors import UsageError
from novikoff.show.blocks import counted
from novikoff.show.pictures import style
from novikoff.show.pictures.moments import Moment, headline, moments
from novikoff.show.pictures.scene import Lines, Scene, scene_of
from novikoff.show.pictures.style import GREEN, GREY, INK
from novikoff.show.pictures.subject import of_estimator, step_number, trace_of
from novikoff.show.pictures.view import ASPECT, FEW_ROWS, view_of
from novikoff.show.pictures.words import class_names
from novikoff.show.trace import Trace

_CROWD = 3_000  # more markers than this become pixels in a PDF or SVG
_NAMED_CLASSES = 30


def boundary(
    fitted: Any,
    X: Any = None,
    y: Any = None,
    *,
    step: int | None = None,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows, each class's region, the boundary, the margin and the mistakes.

    With more than two columns, the height is each row's true score. In the dual form, markers
    grow with alpha.

    Parameters
    ----------
    fitted : Trace or fitted estimator
    X, y
        The rows to draw with an estimator. A trace has its own.
    step : int, optional
        Show a run just after this update, with the row that it corrected. 0 is the start.
    feature_names : list of str, optional
        For X. By default a moment's columns, or x1, x2 and so on.
    ax : Axes, optional
    """
    if isinstance(fitted, Trace) or step is not None:
        trace = trace_of(fitted)
        if not (X is None and y is None and feature_names is None):
            raise UsageError("A run has its own rows and names. Leave out X, y and feature_names.")
        (moment,) = moments(trace, [step_number(trace, step)], detail=240)
        shown = moment._replace(before=None, old_boundary=[]) if step is None else moment
        return draw_moment(style.axes(ax), trace, shown)
    subject = of_estimator(fitted, X, y, feature_names)
    scene = scene_of(subject, view_of(subject))
    ax, wrong = style.axes(ax), int(subject.wrong.sum())
    title = f"{counted(wrong, 'mistake')} in {counted(len(subject.labels), 'row')}"
    finish(ax, scene, f"{title}\n{scene.caption()}", draw_scene(ax, scene))
    return ax


def draw_moment(ax: Axes, trace: Trace, moment: Moment, rows: np.ndarray | None = None) -> Axes:
    scene = moment.scene
    rows = np.arange(len(scene.points)) if rows is None else rows
    entries = draw_scene(ax, scene, rows)
    if moment.old_boundary:
        look = {"color": GREY, "linestyle": ":", "linewidth": 1.8}
        entries.append(draw_lines(ax, moment.old_boundary, "boundary before", **look))
    if moment.before:
        corrected, area = moment.among(rows), marker_area(len(rows)) * scene.sizes()
        halo = 4.5 * area[corrected] + 400 / max(1, len(corrected))
        look = {"color": GREEN, "alpha": 0.45}
        style.markers(ax, scene.points[corrected], halo, lw=0, zorder=2.5, gid="corrected", **look)
        if len(corrected) == 1 and len(rows) > FEW_ROWS:  # the other rows may bury it
            label, point = scene.subject.labels[corrected[0]], scene.points[corrected]
            style.markers(ax, point, 420, color="white", edgecolors=GREEN, lw=3.5, zorder=5)
            own: Any = {"color": style.colour(label), "marker": style.marker(label)}
            style.markers(ax, point, 70, zorder=5, **own)
        entries.append(style.key("just corrected", marker="o", markersize=13, mew=0, **look))
    finish(ax, scene, f"{headline(trace, moment.step)}\n{scene.caption()}", entries)
    return ax


def draw_scene(ax: Axes, scene: Scene, rows: np.ndarray | None = None) -> list[Artist]:
    """Returns the legend's entries."""
    draw_regions(ax, scene)
    entries = draw_rows(ax, scene, rows)
    if scene.boundary:
        width = 2.2 if len(scene.regions) <= 2 else 1.2
        entries.append(draw_lines(ax, scene.boundary, "boundary", color=INK, linewidth=width))
    if scene.margins:
        look = {"color": INK, "linestyle": "--", "linewidth": 1}
        entries.append(draw_lines(ax, scene.margins, scene.margin_name, **look))
    return entries


def draw_regions(ax: Axes, scene: Scene) -> None:
    for label, rings in enumerate(scene.regions):
        if rings:
            path = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
            look: Any = {"color": style.colour(label), "alpha": 0.12, "linewidth": 0}
            ax.add_patch(PathPatch(path, gid=f"region {label}", **look))


def draw_lines(ax: Axes, lines: Lines, name: str, **look: Any) -> Artist:
    # A pale edge keeps the line visible in a crowd of mistakes.
    edge = [withStroke(linewidth=look["linewidth"] + 1.2, foreground="white", alpha=0.6)]
    ax.add_collection(LineCollection(lines, gid=name, zorder=4, path_effects=edge, **look))
    return style.key(name, **{"linestyle": "-", **look})


def draw_rows(ax: Axes, scene: Scene, rows: np.ndarray | None = None) -> list[Artist]:
    subject, points = scene.subject, scene.points
    rows = np.arange(len(points)) if rows is None else rows
    area, crowded = marker_area(len(rows)) * scene.sizes(), len(rows) > _CROWD
    # A crowd is laid down in turns, or the last class would bury the others.
    turns = min(20, 1 + len(rows) // 500)
    for layer in (rows[turn::turns] for turn in range(turns)):
        for label in np.unique(subject.labels[layer]):
            own = layer[subject.labels[layer] == label]
            style.markers(
                ax,
                points[own],
                area[own],
                color=style.colour(label),
                marker=style.marker(label),
                edgecolors="white",
                linewidths=0 if crowded else 0.5,
                rasterized=crowded,
                zorder=3,
                gid=f"class {label}",
            )
    entries: list[Artist] = [
        style.key(name, color=style.colour(label), marker=style.marker(label))
        for label, name in enumerate(class_names(subject.classes[:_NAMED_CLASSES]))
    ]
    if subject.alpha is not None:
        entries.append(
            style.key("larger: more \N{GREEK SMALL LETTER ALPHA}", color=GREY, marker="o")
        )
    if len(wrong := rows[subject.wrong[rows]]):
        width = np.clip(12 / np.sqrt(len(wrong)), 0.1, 1.4)
        look: Any = {"facecolors": "none", "edgecolors": INK, "rasterized": crowded}
        style.markers(
            ax, points[wrong], 3 * area[wrong], lw=width, zorder=3.5, gid="mistakes", **look
        )
        entries.append(style.key("mistake", marker="o", markersize=12, mfc="none", color=INK))
    if len(points) <= FEW_ROWS:
        number_rows(ax, scene, rows)
    return entries


def number_rows(ax: Axes, scene: Scene, rows: np.ndarray) -> None:
    reach = 2 + 0.75 * np.sqrt(marker_area(len(scene.points)) * scene.sizes())
    for place in np.unique(scene.places[rows]):
        here = rows[scene.places[rows] == place]
        text = ", ".join(map(str, scene.subject.row_numbers[here]))
        edge = [withStroke(linewidth=3, foreground="white", alpha=0.8)]
        style.note(ax, text, scene.points[here[0]], (reach[here].max(),) * 2, path_effects=edge)


def marker_area(rows: int) -> float:
    """In square points."""
    return float(np.clip(500 / np.sqrt(rows), 2.5, 170))


def finish(ax: Axes, scene: Scene, title: str, entries: Sequence[Artist]) -> None:
    frame_axes(ax, scene)
    style.name_axes(ax, title.strip(), *scene.view.names)
    if scene.view.kind == "line":
        style.name_ticks(ax.yaxis, scene.subject.classes, 12)
    longest = max(len(str(entry.get_label())) for entry in entries)
    style.legend(ax, entries, columns=3 if longest > 16 else 4 if len(entries) < 13 else 6)


def frame_axes(ax: Axes, scene: Scene) -> None:
    ax.set(xlim=scene.view.xlim, ylim=scene.ylim, box_aspect=ASPECT)
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
