"""A whole run on one slide: still, or as the frames of an animation."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from novikoff.errors import UsageError
from novikoff.show.pictures import style
from novikoff.show.pictures.arithmetic import Sum, arithmetic
from novikoff.show.pictures.boundary import boundary, draw_moment
from novikoff.show.pictures.moments import MOVING_ROWS, left_out, moments, sampled
from novikoff.show.pictures.progress import course, draw_course
from novikoff.show.pictures.style import GREEN, GREY, INK
from novikoff.show.pictures.subject import trace_of
from novikoff.show.pictures.view import sample_of_rows
from novikoff.show.trace import Trace

SIZE = (11.2, 6.3)
_FRAMES = 50
_TERMS = 5  # of a score in the dual form: more would not fit


def overview(run: Any, step: int | None = None, *, axes: Any = None) -> np.ndarray:
    """The boundary beside the mistakes and the loss over the run. Takes and returns three axes."""
    trace = trace_of(run)
    axes = slide_axes(style.new_figure(SIZE)) if axes is None else np.ravel(axes)
    if len(axes) != 3:
        raise UsageError(f"The overview needs 3 axes, not {len(axes)}.")
    boundary(trace, step=step, ax=axes[0])
    values = course(trace)
    for ax, name in zip(axes[1:], ("mistakes", "loss"), strict=True):
        draw_course(style.axes(ax), trace, values, name)
        if step is not None:
            ax.axvline(step, color=GREEN, linewidth=2, zorder=1)
    return axes


def slide_axes(figure: Figure) -> np.ndarray:
    halves: Any = figure.subfigures(1, 2, width_ratios=(3, 2))
    return np.array([halves[0].subplots(), *halves[1].subplots(2)])


def animation(trace: Trace) -> Iterator[Image.Image]:
    """One image for each update shown. Every part has a fixed place, so that nothing jumps."""
    figure = Figure(SIZE, dpi=90, facecolor="white")
    canvas = FigureCanvasAgg(figure)
    main: Axes = figure.add_axes((0.085, 0.225, 0.48, 0.64))
    curve = style.axes(figure.add_axes((0.675, 0.225, 0.3, 0.22)))
    draw_course(curve, trace, course(trace), "mistakes")
    (now,) = curve.plot([], [], "o", color=GREEN, markersize=11, clip_on=False, zorder=5)
    panel = figure.add_axes((0.615, 0.5, 0.37, 0.43))
    numbers, rows = sampled(trace, _FRAMES), sample_of_rows(trace.y, MOVING_ROWS)
    said = left_out(trace, len(numbers) - 1, len(rows))
    figure.text(0.985, 0.02, said, ha="right", color=GREY, size=10)
    for moment in moments(trace, numbers):
        main.clear()
        draw_moment(style.axes(main), trace, moment, rows)
        now.set_data([moment.step.number], [moment.step.mistakes])
        panel.clear()
        _write_sums(panel, arithmetic(trace, moment.before, moment.step, _TERMS))
        canvas.draw()
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _write_sums(panel: Axes, sums: list[Sum]) -> None:
    """Long sums are wrapped, and set smaller."""
    size, width = (13, 44) if all(len(numbers) <= 44 for _, numbers in sums) else (10, 52)
    panel.set_axis_off()
    down = 0.0
    for rule, numbers in sums:
        lines = wrap(numbers.replace(", ", ",\N{NO-BREAK SPACE}"), width)  # vectors stay whole
        for text, colour in ((rule, GREY), *((line, INK) for line in lines)):
            style.note(
                panel,
                text,
                (0, 1),
                (0, -down),
                color=colour,
                fontsize=size,
                ha="left",
                va="baseline",
            )
            down += 1.35 * size
        down += 0.4 * size
