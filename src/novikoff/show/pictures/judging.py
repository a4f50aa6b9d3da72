"""How well a model ranks rows, and whether its probabilities can be believed.

Each picture takes what `Model.evaluate` returns, or the `cv` or `test` of a model's report.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from novikoff.errors import UsageError
from novikoff.show.pictures import style
from novikoff.show.pictures.style import BLUE, GREY, ORANGE
from novikoff.show.pictures.words import class_name

_MOST_POINTS = 2000


def roc(result: Any, *, ax: Axes | None = None) -> Axes:
    """The share of positive rows found against that of false alarms, for every threshold."""
    ranking, positive = _ranking(result)
    ax, curve = _unit_square(ax), (ranking.false_positive_rate, ranking.recall)
    ax.plot(*(np.append(0, _thinned(values)) for values in curve), color=BLUE)
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--")
    _mark(ax, 1 - result.recall[1 - positive], result.recall[positive])
    title = f"ROC curve for {class_name(result.positive)}: AUC {result.auc:.3f}"
    style.name_axes(ax, title, "false positive rate", "true positive rate (recall)")
    return ax


def precision_recall(result: Any, *, ax: Axes | None = None) -> Axes:
    """The precision that each recall costs."""
    ranking, positive = _ranking(result)
    ax, recall, precision = _unit_square(ax), _thinned(ranking.recall), _thinned(ranking.precision)
    ax.step(np.append(0, recall), np.append(precision[0], precision), where="pre", color=BLUE)
    ax.axhline(precision[-1], color=GREY, linestyle="--")
    _mark(ax, result.recall[positive], result.precision[positive])
    average = f"average precision {result.average_precision:.3f}"
    style.name_axes(ax, f"Finding {class_name(result.positive)}: {average}", "recall", "precision")
    return ax


def reliability(result: Any, *, ax: Axes | None = None) -> Axes:
    """Stated probabilities against how often they came true, with the rows behind each point."""
    if _evaluation(result).reliability is None:
        raise UsageError("This model has no probabilities. To get them, train it again.")
    ax, (stated, found, rows) = _unit_square(ax), result.reliability.T
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--")
    ax.plot(stated, found, color=BLUE, marker="o")
    for point, count in zip(zip(stated, found, strict=True), rows, strict=True):
        style.note(ax, f"{count:,.0f}", point, (0, 7), color=GREY, fontsize=9)
    entries = [style.key("the model, with rows", color=BLUE, marker="o", linestyle="-")]
    style.legend(ax, [*entries, style.key("perfect", color=GREY, linestyle="--")])
    named = class_name(result.positive) if result.positive else "the likeliest class"
    title = f"Reliability: log loss {result.log_loss:.3f}"
    style.name_axes(ax, title, f"stated probability of {named}", "share that came true")
    return ax


def _evaluation(result: Any) -> Any:
    if not hasattr(result, "reliability"):
        raise UsageError("Pass a model's evaluation: model.evaluate(source), or model.report.cv.")
    return result


def _ranking(result: Any) -> tuple[Any, int]:
    if _evaluation(result).ranking is None:
        raise UsageError("This picture needs a model of two classes, and rows of both.")
    return result.ranking, result.classes.index(result.positive)


def _thinned(values: np.ndarray) -> np.ndarray:
    return np.append(values[: -1 : 1 + len(values) // _MOST_POINTS], values[-1])


def _unit_square(ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.06))
    return ax


def _mark(ax: Axes, across: float, up: float) -> None:
    ax.plot(across, up, color=ORANGE, marker="o", markersize=9)
    every = style.key("every threshold", color=BLUE, linestyle="-")
    own = style.key("the model's own", color=ORANGE, marker="o")
    style.legend(ax, [every, own, style.key("chance", color=GREY, linestyle="--")])
