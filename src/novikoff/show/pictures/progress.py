"""How a run goes: its mistakes, its loss, and its length against Novikoff's bound."""
# ruff: noqa: RUF001

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from novikoff.errors import DataError
from novikoff.show.blocks import counted
from novikoff.show.pictures import style
from novikoff.show.pictures.moments import sampled
from novikoff.show.pictures.style import BLUE, CHART_SIZE, GREEN, GREY, INK, ORANGE
from novikoff.show.pictures.subject import trace_of
from novikoff.show.trace import Trace
from novikoff.theory.certificate import whole_bound

_POINTS = 300  # on a curve
_MARKED_POINTS = 40


def mistakes(run: Any, *, ax: Axes | None = None) -> Axes:
    """The rows that are mistakes after each update of a trace.

    For an estimator fitted without `record=True`: the mistakes corrected in each pass.
    """
    if hasattr(run, "mistakes_") and not hasattr(run, "trace_"):
        passes = range(1, len(run.mistakes_) + 1)
        return _curve(style.axes(ax, CHART_SIZE), passes, run.mistakes_, "pass", "mistakes")
    trace = trace_of(run)
    return draw_course(style.axes(ax, CHART_SIZE), trace, course(trace), "mistakes")


def loss(run: Any, *, ax: Axes | None = None) -> Axes:
    """The loss after each update. It can rise, and a loss of 0 does not mean separated."""
    trace = trace_of(run)
    return draw_course(style.axes(ax, CHART_SIZE), trace, course(trace), "loss")


def course(trace: Trace) -> dict[str, tuple[float, ...]]:
    steps = map(trace.steps.after, sampled(trace, _POINTS))
    columns = zip(*((step.number, step.mistakes, step.loss) for step in steps), strict=True)
    return dict(zip(("update", "mistakes", "loss"), columns, strict=True))


def draw_course(ax: Axes, trace: Trace, values: dict[str, tuple[float, ...]], name: str) -> Axes:
    shown = len(values["update"]) - 1
    across = "update" + f" ({shown:,} of {trace.n_updates:,} shown)" * (shown < trace.n_updates)
    return _curve(ax, values["update"], values[name], across, name)


def _curve(ax: Axes, xs: Sequence[float], ys: Sequence[float], across: str, name: str) -> Axes:
    few = len(xs) <= _MARKED_POINTS
    look: Any = {"marker": "o" if few else "", "linewidth": 2 if few else 1.2}
    ax.plot(xs, ys, color=INK if name == "mistakes" else GREY, clip_on=False, gid=name, **look)
    ax.set_ylim(0, 1.08 * max(ys, default=0) or 1)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if max(xs, default=0) > 9999 else "{x:.0f}")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=name == "mistakes", steps=[1, 2, 5, 10]))
    ax.grid(axis="y", color=GREY, alpha=0.2)
    style.name_axes(ax, "", across, name)
    return ax


def bound(run: Any, *, ax: Axes | None = None) -> Axes:
    """The run inside Novikoff's proof, which leaves it no room beyond (R / gamma)^2 updates.

    With b counted as a weight, |w| grows no faster than eta R sqrt(k), while its part along
    the best unit vector u grows at least as fast as eta gamma k.
    """
    trace = trace_of(run)
    proof: Any = trace.certificate
    if not trace.bound or not np.isfinite(trace.bound):
        raise DataError(
            "Novikoff's bound needs rows proved separable, no kernel, a start from zero, margin 0 "
            "and one rate for all rows. Draw this run's mistakes or its certificate instead."
        )
    eta, batch = trace.steps.rates()[0], trace.form == "batch"
    best = np.append(proof.coef, proof.intercept)
    best /= np.linalg.norm(best)
    made, lengths, parts = [], [], []
    for step in map(trace.steps.after, sampled(trace, _POINTS)):
        w = np.append(np.asarray(step.coef), step.intercept)
        made.append(round(step.alpha.sum() / eta))
        lengths.append(np.linalg.norm(w))
        parts.append(w @ best)

    ax, wide = style.axes(ax), trace.bound > 8 * made[-1]
    k = np.geomspace(1, 1.6 * trace.bound, 400) if wide else np.linspace(0, 1.1 * trace.bound, 400)
    floor, ceiling = eta * proof.margin * k, eta * proof.margin * np.sqrt(trace.bound * k)
    ax.fill_between(k, floor, ceiling, where=k <= trace.bound, color=GREY, alpha=0.1, linewidth=0)
    dots: Any = {"marker": "o" if len(made) <= _MARKED_POINTS else "", "markersize": 4}
    first = int(wide)  # a logarithmic axis has no place for the start
    entries = [
        *ax.plot(k, ceiling, "--", color=BLUE, label=f"at most η R √{'(n k)' if batch else 'k'}"),
        *ax.plot(made[first:], lengths[first:], color=INK, label="length of (w, b)", **dots),
        *ax.plot(k, floor, "-.", color=ORANGE, label="at least η γ k"),
        *ax.plot(
            made[first:], parts[first:], color=GREEN, label="its part along the best direction"
        ),
    ]
    meeting = trace.bound, eta * proof.margin * trace.bound
    ax.plot(*meeting, "o", color=INK, markersize=8, gid="bound")
    formula = f"{'n ' * batch}(R/γ)² = {whole_bound(trace.bound)}"
    style.note(ax, formula, meeting, (-8, 8))
    ax.set(xscale="log", yscale="log") if wide else ax.set(xlim=(0, None), ylim=(0, None))
    noun = "correction" if batch else "update"
    title = f"{counted(made[-1], noun)}, where Novikoff's bound allows {whole_bound(trace.bound)}"
    style.name_axes(ax, title, f"{noun}s k", "length")
    style.legend(ax, entries, 2)
    return ax
