"""Certificates: the widest gap, a conflict, and every labelling of a few points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from novikoff import theory
from novikoff.errors import DataError, UsageError
from novikoff.show.blocks import counted
from novikoff.show.pictures import style
from novikoff.show.pictures.boundary import (
    draw_lines,
    draw_regions,
    draw_rows,
    draw_scene,
    finish,
    frame_axes,
    marker_area,
    number_rows,
)
from novikoff.show.pictures.hulls import hull_corners, hulls
from novikoff.show.pictures.scene import Scene, bare_scene, scene_of
from novikoff.show.pictures.style import GREY, INK
from novikoff.show.pictures.subject import Subject, of_rows
from novikoff.show.pictures.view import FEW_ROWS, View, main_direction, plane_view, unit, view_of
from novikoff.show.pictures.words import short
from novikoff.theory import Certificate
from novikoff.theory.rows import Plane, finite_matrix
from novikoff.training.matrix import dense

MOST_POINTS = 6  # 64 panels


def certificate(
    proof: Certificate,
    X: Any,
    y: Any,
    *,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The widest gap between the classes, or the conflicting rows with their crossing hulls.

    Parameters
    ----------
    proof : Certificate
        From `certify(X, y)`.
    X, y
    feature_names : list of str, optional
    ax : Axes, optional
    """
    rows = of_rows(X, y, feature_names)
    if not (isinstance(proof, Certificate) and len(rows.classes) == 2 and proof.verify(X, y)):
        raise UsageError("This is no certificate for these two classes. Get one by certify(X, y).")
    return draw_certificate(style.axes(ax), proof, rows)


def draw_certificate(ax: Axes, proof: Any, rows: Subject) -> Axes:
    if proof.separable:
        _draw_gap(ax, proof, rows)
    else:
        _draw_conflict(ax, proof, rows)
    return ax


def _draw_gap(ax: Axes, proof: Any, rows: Subject) -> None:
    length = proof.gap_coef @ unit(proof.gap_coef)
    rows = rows.judged_by(Plane(proof.gap_coef / length, proof.gap_intercept / length))
    view = view_of(rows)
    if view.kind == "score":
        view = replace(view, names=(view.names[0], "distance from the middle of the gap"))
    scene = replace(scene_of(rows, view, gap=True), margin_name="edge of the gap")
    entries = draw_scene(ax, scene)
    gap = f"the {'widest gap' if proof.optimal else 'gap found'} is {short(proof.gap)} wide"
    finish(ax, scene, f"Separable: {gap}\n{scene.caption()}", entries)


def _draw_conflict(ax: Axes, proof: Any, rows: Subject) -> None:
    scene = bare_scene(rows, _conflict_view(proof, rows))
    entries = draw_rows(ax, scene)
    for others in ax.collections if len(rows.labels) > FEW_ROWS else ():
        if str(others.get_gid()).startswith("class "):
            others.set_alpha(0.25)
    area = max(60, marker_area(len(rows.labels))) if len(proof.rows) < 3 * FEW_ROWS else 25
    for label in (0, 1):
        own = scene.points[proof.rows[rows.labels[proof.rows] == label]]
        look: Any = {"color": style.colour(label), "marker": style.marker(label)}
        size = 380 if len(own) == 1 else area  # a lone row lies under the star
        style.markers(ax, own, size, edgecolors=INK, zorder=5, gid=f"conflict {label}", **look)
    if len(rows.labels) > FEW_ROWS and len(proof.rows) <= FEW_ROWS // 2:
        number_rows(ax, scene, proof.rows)
    entries += _draw_hulls(ax, proof, scene, 16)
    claim = "Their convex hulls meet" if proof.fit_intercept else "The origin is a mix of y x"
    title = f"Not separable: {counted(len(proof.rows), 'row')} in conflict\n{claim}"
    finish(ax, scene, title, entries)


def _conflict_view(proof: Any, rows: Subject) -> View:
    """A view that is linear in x, so that crossing hulls still cross."""
    X = rows.X
    if X.shape[1] == 1:
        return view_of(rows.judged_by(Plane(np.ones(1), 0.0)))
    basis, names = np.eye(2), (rows.features[0], rows.features[1])
    if X.shape[1] > 2:
        shares = np.where(rows.labels, 1, -1) / np.bincount(rows.labels)[rows.labels]
        apart = unit(shares @ X)
        apart = apart if apart.any() else main_direction(X, None)
        basis = np.column_stack([main_direction(X, apart), apart])
        names = "main remaining direction", "from one class's mean to the other's"
    points = np.asarray(X @ basis)
    frame = plane_view(np.vstack([points, *hull_corners(proof, rows, points)]), names)
    return replace(frame, across=points[:, 0], up=points[:, 1])


def _draw_hulls(ax: Axes, proof: Any, scene: Scene, star: float) -> list[Artist]:
    outlines, point = hulls(proof, scene)
    if scene.view.kind == "line":
        ax.axvline(point[0], color=GREY, linestyle=":", zorder=2)
    for label, outline in enumerate(outlines):
        colour = style.colour(label) if proof.fit_intercept else GREY
        look: Any = {"facecolor": (colour, 0.2), "edgecolor": colour, "linewidth": 2.2}
        ax.fill(*outline.T, zorder=4, gid=f"hull {label}", **look)
    look = {"marker": "*", "color": INK, "markersize": star, "markeredgecolor": "white"}
    ax.plot(*point, zorder=6, gid="common point", **look)
    hull = "hull" if proof.fit_intercept else "hull of y x"
    return [
        Patch(facecolor=(GREY, 0.2), edgecolor=GREY, label=hull),
        style.key("in both hulls" if proof.fit_intercept else "origin", **look),
    ]


def labellings(points: Any, fit_intercept: bool = True, *, axes: Any = None) -> np.ndarray:
    """Every labelling of up to 6 points in one or two dimensions, the impossible ones marked.

    Parameters
    ----------
    points : array of shape (n, 1) or (n, 2)
    fit_intercept : bool
    axes : array of 2^n Axes, optional

    Returns
    -------
    array of Axes
    """
    X = few_points(points)
    if axes is None:
        shape, size = panels(len(X))
        axes = style.new_figure(size).subplots(*shape, squeeze=False)
    if np.size(axes) != 2 ** len(X):
        raise UsageError(f"{len(X)} points need {2 ** len(X)} axes, not {np.size(axes)}.")
    flat = np.pad(X, ((0, 0), (0, 2 - X.shape[1])))
    view, found = plane_view(flat, ("", "")), theory.labellings(flat, fit_intercept)
    for ax, (signs, proof) in zip(np.ravel(axes), found, strict=True):
        _draw_labelling(ax, proof, of_rows(flat, signs, classes=np.array([-1, 1])), view)
    possible = sum(proof.separable for _, proof in found)
    verdict = "shattered" if possible == len(found) else "not shattered"
    title = f"{possible} of {len(found)} labellings are possible: {verdict}"
    np.ravel(axes)[0].figure.suptitle(title, fontsize=style.FONT_SIZE + 3)
    return np.asarray(axes)


def few_points(points: Any) -> np.ndarray:
    X = finite_matrix(points)
    if X.shape[0] > MOST_POINTS or X.shape[1] > 2:
        raise DataError(
            f"Labellings are drawn for at most {MOST_POINTS} points of one or two columns, not "
            f"{X.shape[0]:,} of {X.shape[1]:,}. theory.count_dichotomies counts them for more."
        )
    return dense(X)


def panels(points: int) -> tuple[tuple[int, int], tuple[float, float]]:
    """The grid for their labellings, and the figure's size."""
    columns = min(2**points, 4 if points < 5 else 8)
    rows, side = 2**points // columns, 2.8 if columns == 2 else 2.1 if columns == 4 else 1.5
    return (rows, columns), (side * columns, (0.75 * side + 0.2) * rows + 0.5)


def _draw_labelling(ax: Axes, proof: Any, rows: Subject, view: View) -> None:
    if proof.separable:
        scene = scene_of(rows.judged_by(Plane(proof.gap_coef, proof.gap_intercept)), view)
        draw_regions(ax, scene)
        draw_lines(ax, scene.boundary, "boundary", color=INK, linewidth=1.6)
    else:
        scene = bare_scene(rows, view)
        _draw_hulls(ax, proof, scene, 12)
        ax.set_title("impossible", fontsize=style.FONT_SIZE, fontweight="bold", pad=4)
    for label in (0, 1):
        look: Any = {"color": style.colour(label), "marker": style.marker(label)}
        style.markers(
            ax, scene.points[rows.labels == label], 80, edgecolors="white", zorder=5, **look
        )
    frame_axes(ax, scene)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(color="#C9CED6" if proof.separable else INK, lw=1 if proof.separable else 2.5)
