"""What each numeric column adds to the score of a model with curves."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from novikoff.errors import ModelError, UsageError
from novikoff.show.pictures import style
from novikoff.show.pictures.style import BLUE, GREY
from novikoff.show.pictures.words import class_names, clipped, told_apart

TOP = 12
_MOST_PANELS = 100
_PANEL = (3.3, 2.5)  # inches
_MOST_LINES = 7  # of classes; more become a shaded table
_LONG_TAIL = 3  # times the rest of a curve
_FAR_DAYS = 365_000  # from 1970. Matplotlib fails on an axis that nears the year 1 or 9999.


def curves(
    model: Any, top: int = TOP, *, columns: Sequence[str] | None = None, axes: Any = None
) -> np.ndarray:
    """A panel for each curve, in the data's own units and all on one scale of scores.

    Parameters
    ----------
    model : Model or fitted TableClassifier
        Trained with `curves=True`.
    top : int
        How many curves to show, the strongest first.
    columns : list of str, optional
        Show these columns' curves instead.
    axes : array of Axes, optional
        One for each curve. They are returned.
    """
    weights, shown = _chosen(getattr(model, "model_", model), top, columns)
    if axes is None:
        return _fill(style.new_figure(_PANEL), weights, shown, ranked=columns is None)
    if len(axes := np.ravel(axes)) != len(shown):
        raise UsageError(f"These curves need {len(shown)} axes, not {len(axes)}.")
    _draw(axes, shown, weights.classes)
    return axes


def on_figure(figure: Figure, model: Any, top: int) -> np.ndarray:
    """Fills an empty figure, and sets its size."""
    return _fill(figure, *_chosen(model, top, None), ranked=True)


def _fill(figure: Figure, weights: Any, shown: list[Any], ranked: bool) -> np.ndarray:
    count, total, classes = len(shown), len(weights.curves), weights.classes
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down, is_shaded = math.ceil(count / across), len(classes) > _MOST_LINES
    height = max(_PANEL[1], 1 + 0.14 * min(len(classes), style.NAMED_CLASSES))
    figure.set_size_inches(max(6.5, _PANEL[0] * across + is_shaded), height * down + 1)
    axes = np.array([figure.add_subplot(down, across, j + 1) for j in range(count)])
    _draw(axes, shown, classes)
    for ax in np.delete(axes, slice(None, None, across)):
        ax.set_ylabel("")
    title = "What each column adds to the score"
    if ranked and count < total:
        title += f": the strongest {count} of {total:,}"
    figure.suptitle(title, fontsize=style.FONT_SIZE + 2)
    return axes


def _chosen(model: Any, top: int, columns: Sequence[str] | None) -> tuple[Any, list[Any]]:
    is_additive = hasattr(model, "recipe") and model.learner.is_linear
    if not (is_additive and (weights := model.weights()).curves):
        raise ModelError(
            "This model has no curves to draw. Train one with --curves, and without --kernel or "
            "--keep voted."
        )
    names = [columns] if isinstance(columns, str) else columns
    names = list(weights.curves)[: style.checked_top(top)] if names is None else list(names)
    if unknown := [name for name in names if name not in weights.curves]:
        raise UsageError(f"{unknown[0]!r} has no curve. model.weights().curves has them all.")
    if not 0 < len(names) <= _MOST_PANELS:
        raise UsageError(f"A picture holds from 1 to {_MOST_PANELS} curves, not {len(names):,}.")
    return weights, [weights.curves[name] for name in names]


def _draw(axes: np.ndarray, shown: list[Any], classes: list[str]) -> None:
    parts, is_shaded = list(map(_in_view, shown)), len(classes) > _MOST_LINES
    heights = np.hstack([heights for _, heights in parts])
    low, high = min(0, heights.min()), max(0, heights.max())
    names = class_names(classes)
    up = "class" if is_shaded else "score" + f" for {names[0]}" * (len(classes) == 1)
    titles = told_apart([curve.name for curve in shown], 28)
    for ax, curve, title, (values, heights) in zip(axes, shown, titles, parts, strict=True):
        style.axes(ax)
        if is_shaded:
            shades = _shade(ax, values, heights, max(-low, high) or 1, classes)
        else:
            _draw_lines(ax, curve, values, heights, names)
            room = 0.06 * (high - low) or 1
            ax.set_ylim(low - room, high + room)
        _mark_values(ax, curve)
        style.name_axes(ax, title, "", up)
        is_cut = (values != curve.values)[[0, -1]]
        ends = " and ".join(np.array(curve.labels())[[0, -1]][is_cut])
        ax.set_xlabel(clipped(ends and f"goes on to {ends}", 40), color=GREY, size=10)
    figure = axes[0].figure
    if is_shaded:
        figure.colorbar(shades, ax=axes, label="score", aspect=40)
    elif len(classes) > 1:
        entries = [line for line in axes[0].lines if line.get_gid() == "curve"]
        look = {"frameon": False, "fontsize": style.FONT_SIZE - 1, "ncols": min(4, len(names))}
        # Only this layout can make room for a legend of the whole figure.
        has_room = figure.get_constrained_layout()
        owner, place = (figure, "outside lower center") if has_room else (axes[0], "best")
        style.as_text(owner.legend(entries, names, loc=place, **look).get_texts())


def _in_view(curve: Any) -> tuple[np.ndarray, np.ndarray]:
    """The knots and heights. A long last stretch is cut short, or it would squash the others."""
    values = curve.values.copy()
    if len(values) > 3:
        inner = values[-2] - values[1]
        for end, last, side in ((0, 1, -1), (-1, -2, 1)):
            if abs(values[end] - values[last]) > _LONG_TAIL * inner:
                values[end] = values[last] + side * inner / 2
    return values, _heights_at(values, curve.values, curve.heights)


def _heights_at(values: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    return np.array([np.interp(values, knots, line) for line in heights])


def _draw_lines(
    ax: Axes, curve: Any, values: np.ndarray, heights: np.ndarray, names: list[str]
) -> None:
    ax.axhline(0, color=GREY, linewidth=0.8)
    knots = np.flatnonzero(values == curve.values).tolist()
    for k, line in enumerate(heights):
        colour, marker = (BLUE, "o") if len(names) == 1 else (style.colour(k), style.marker(k))
        ax.plot(values, line, color=colour, marker=marker, ms=4, markevery=knots, gid="curve")


def _shade(
    ax: Axes, values: np.ndarray, heights: np.ndarray, reach: float, classes: list[str]
) -> Any:
    edges = np.linspace(values[0], values[-1], 201)
    cells = _heights_at(edges[:-1] / 2 + edges[1:] / 2, values, heights)
    extent = edges[0], edges[-1], len(classes) - 0.5, -0.5
    look: Any = {"aspect": "auto", "interpolation": "nearest", "vmin": -reach, "vmax": reach}
    shades = ax.imshow(cells, cmap=style.SIGNED_SHADES, extent=extent, **look)
    if len(classes) <= style.NAMED_CLASSES:
        style.name_ticks(ax.yaxis, classes, 14, fontsize=8)
    return shades


def _mark_values(ax: Axes, curve: Any) -> None:
    measure = curve.style.measure
    if measure == "date" and np.abs(ax.get_xlim()).max() > _FAR_DAYS:
        ax.locator_params(axis="x", nbins=3)
        ax.xaxis.set_major_formatter(lambda days, _: str(np.datetime64(int(days), "D"))[:-6])
    elif measure == "date":
        # The knots count days from 1970, as Matplotlib does by default.
        ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=6))
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif measure == "duration":
        span = np.ptp(ax.get_xlim())
        unit = max(size for size in (1, 60, 3600, 86_400) if size <= max(1, span / 3))
        ax.xaxis.set_major_locator(ticker.MultipleLocator(unit * math.ceil(span / 3.5 / unit)))
        ax.xaxis.set_major_formatter(lambda seconds, _: _clock(seconds))
    else:
        ax.locator_params(axis="x", nbins=4)
        if curve.style.unit == "%":
            ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))


def _clock(seconds: float) -> str:
    return "-" * int(seconds < 0) + str(timedelta(seconds=abs(seconds))).removesuffix(", 0:00:00")
