"""One update as a sum of arrows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from novikoff.errors import UsageError
from novikoff.show.pictures import style
from novikoff.show.pictures.style import GREEN, GREY, INK
from novikoff.show.pictures.subject import step_number, trace_of
from novikoff.show.pictures.view import ASPECT, unit
from novikoff.show.pictures.words import short, vector


def update(run: Any, step: int | None = None, *, ax: Axes | None = None) -> Axes:
    """One update as geometry: w, the step eta y x from its tip, and the new w.

    One column is drawn as (w, b). More than two are drawn in the plane that holds all three
    arrows. Lengths and angles are always true.

    Parameters
    ----------
    run : Trace, or an estimator fitted with `record=True`
    step : int, optional
        The update, from 1. By default the last.
    ax : Axes, optional
    """
    trace = trace_of(run)
    number = step_number(trace, step, first=1)
    before, after = trace.steps.after(number - 1), trace.steps.after(number)
    if before.coef is None or after.coef is None:
        raise UsageError("With a kernel there is no w to draw. Draw this step's boundary instead.")
    old, new, name, rule = before.coef, after.coef, "w", "η y x"
    if len(new) == 1:
        old, new = np.append(old, before.intercept), np.append(new, after.intercept)
        name, rule, names = "(w, b)", "η y (x, 1)", (f"weight of {trace.features[0]}", "b")
    elif len(new) == 2:
        names = f"weight of {trace.features[0]}", f"weight of {trace.features[1]}"
    else:
        names = f"along {'w' if old.any() else 'the step'}", "at right angles, toward the step"
    tip, new_tip = (old, new) if len(new) == 2 else _flattened(old, new)
    rule = f"Σ {rule}" if trace.form == "batch" else rule

    ax, origin, entries = style.axes(ax), np.zeros(2), []
    corners = np.array([origin, tip, new_tip])
    half = 0.68 * (max(np.ptp(corners, axis=0) / [1, ASPECT]) or 1) * np.array([1, ASPECT])
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    xlim, ylim = zip(middle - half, middle + half, strict=True)
    ax.set(xlim=xlim, ylim=ylim, box_aspect=ASPECT)
    ax.axhline(0, color=GREY, linewidth=0.5, zorder=1)
    ax.axvline(0, color=GREY, linewidth=0.5, zorder=1)
    # The arrows often lie on one line, so each is thinner than the one under it.
    for label, value, start, end, colour, width, side in (
        (name, old, origin, tip, "#A9B1BD", 9, 1),
        (rule, new - old, tip, new_tip, GREEN, 5, 1),
        (f"new {name}", new, origin, new_tip, INK, 2.5, -1),
    ):
        turn = tip[0] * new_tip[1] - tip[1] * new_tip[0]
        _arrow(ax, label, start, end, colour, width, -side if turn >= 0 else side)
        entries.append(style.key(f"{label} = {vector(value)}", ls="-", lw=width, color=colour))
    rows = vector(trace.row_numbers[np.atleast_1d(after.row)], str)[1:-1]
    title = (
        f"Update {number:,} corrects row{'s' * (np.size(after.row) > 1)} {rows}\n"
        f"b goes from {short(before.intercept)} to {short(after.intercept)}"
    )
    style.name_axes(ax, title, *names)
    style.legend(ax, entries, 3 if sum(len(str(e.get_label())) for e in entries) < 56 else 1)
    return ax


def _flattened(old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along = unit(old if old.any() else new)
    rest = new - (new @ along) * along
    return np.array([old @ along, 0]), np.array([new @ along, rest @ unit(rest)])


def _arrow(
    ax: Axes, name: str, start: np.ndarray, end: np.ndarray, colour: str, width: float, side: int
) -> None:
    """`side` is 1 for a name on the arrow's left, and -1 for one on its right."""
    words = {"color": colour if colour == GREEN else INK, "fontsize": style.FONT_SIZE + 2}
    if (start == end).all():
        ax.plot(*end, "o", color=colour, markersize=9, zorder=5, gid=name)
        style.note(ax, f"{name} = 0", end, (-8, 8 * side), **words)
        return
    shape: Any = {"width": width / 72, "headwidth": 2 + 6 / width, "headlength": 2 + 8 / width}
    shape.update(headaxislength=0.9 * shape["headlength"], units="inches", color=colour, zorder=3)
    ax.quiver(*start, *(end - start), angles="xy", scale_units="xy", scale=1, gid=name, **shape)
    x, y = 11 * side * unit(end - start)
    style.note(ax, name, start + (0.6 if colour == INK else 0.45) * (end - start), (-y, x), **words)
