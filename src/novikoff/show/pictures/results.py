"""What a trained model does: its confusion matrix and its strongest weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from novikoff.errors import ModelError, UsageError
from novikoff.show.blocks import counted
from novikoff.show.exercise import feature_list
from novikoff.show.pictures import style
from novikoff.show.pictures.style import BLUE, GREY, INK, ORANGE
from novikoff.show.pictures.subject import of_estimator, trace_of
from novikoff.show.pictures.words import class_names, clipped
from novikoff.show.trace import Trace

TOP = 15
_COUNTED_CLASSES = 26


def confusion(result: Any, X: Any = None, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """True classes against predicted ones, shaded by each cell's share of its true class.

    Parameters
    ----------
    result : what `Model.evaluate` returns, a Trace, or a fitted estimator
    X, y
        The rows on which to judge an estimator.
    ax : Axes, optional
    """
    if hasattr(result, "confusion"):
        classes, counts = result.classes, np.vstack([result.confusion, result.unknown])
        counts = counts if result.unknown.any() else counts[:-1]
    else:
        if isinstance(result, Trace):
            classes, truth = result.classes, trace_of(result).labels
            predicted = result.steps.scores(result.n_updates) > 0
        elif hasattr(result, "evaluate"):
            raise UsageError("For a Model, pass its evaluation: confusion(model.evaluate(source)).")
        else:
            rows = of_estimator(result, X, y, None)
            classes, truth = rows.classes, rows.labels
            predicted = np.searchsorted(result.classes_, result.predict(X))
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (truth.astype(int), predicted.astype(int)), 1)

    side = float(np.clip(0.45 * len(classes), 5.6, 10))
    ax, shares = style.axes(ax, (side + 0.8, side)), counts / counts.sum(1, keepdims=True).clip(1)
    shades = LinearSegmentedColormap.from_list("", ["white", BLUE])
    ax.imshow(np.sqrt(shares), cmap=shades, vmin=0, vmax=1)  # the root makes rare errors show
    if len(classes) <= _COUNTED_CLASSES:
        size = min(16, 76 * side / len(classes) / max(3, len(str(counts.max()))))
        for (i, j), count in np.ndenumerate(counts):
            if count or len(classes) <= 5:
                colour = "white" if shares[i, j] > 0.5 else INK
                style.note(ax, str(count), (j, i), (0, 0), color=colour, fontsize=size)
    if len(classes) <= style.NAMED_CLASSES:
        _name_columns(ax, classes)
        style.name_ticks(ax.yaxis, [*classes, "(unknown)"][: len(counts)], 20)
    title = f"{counts.trace() / counts.sum():.1%} right, of {counted(int(counts.sum()), 'row')}"
    style.name_axes(ax, title, "predicted class", "true class")
    return ax


def weights(
    fitted: Any,
    top: int = TOP,
    *,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The strongest weights: bars for two classes, and a shaded table for more.

    A Model's weights are those on its scaled columns, which can be compared with each other.

    Parameters
    ----------
    fitted : Model, Trace or fitted estimator
    top : int
        How many features to show.
    feature_names : list of str, optional
    ax : Axes, optional
    """
    fitted = getattr(fitted, "model_", fitted)
    coef, names, classes, is_named = _hyperplanes(fitted)
    names = feature_list(names if feature_names is None else feature_names, coef.shape[1])
    named = np.flatnonzero(np.broadcast_to(is_named, len(names)))
    order = np.argsort(-np.abs(coef[:, named]).max(axis=0), kind="stable")
    strongest = named[order[: style.checked_top(top)]]
    ax, shown = style.axes(ax, weights_size(len(strongest))), coef[:, strongest]
    unit = "weight" + " on the scaled column" * hasattr(fitted, "recipe")
    if len(coef) == 1:
        ax.barh(
            range(len(strongest)), shown[0], color=[BLUE if w > 0 else ORANGE for w in shown[0]]
        )
        ax.axvline(0, color=GREY, linewidth=1)
        ax.yaxis.set_inverted(True)
        ax.locator_params(axis="x", nbins=6)
        sides = [f"toward {name}" for name in class_names(classes)]
        style.legend(
            ax, [style.key(s, marker="s", color=style.colour(k)) for k, s in enumerate(sides)]
        )
    else:
        reach = np.abs(shown).max() or 1
        image = ax.imshow(shown.T, cmap=style.SIGNED_SHADES, vmin=-reach, vmax=reach, aspect="auto")
        ax.figure.colorbar(image, ax=ax, label=unit)
        if len(classes) <= style.NAMED_CLASSES:
            _name_columns(ax, classes)
    style.name_ticks(ax.yaxis, [names[j] for j in strongest], 32)
    noun = "named features" if len(named) < len(names) else "features"
    some = f"The strongest {len(strongest)} of {len(named):,} {noun}"
    title = some if len(strongest) < len(names) else "The weights, strongest first"
    if getattr(getattr(fitted, "recipe", None), "curves", None):
        title += ", besides the curves"
    style.name_axes(ax, title, unit if len(coef) == 1 else "class", "")
    return ax


def weights_size(features: int) -> tuple[float, float]:
    return 8, 1.8 + 0.3 * max(4, features)


def _hyperplanes(fitted: Any) -> tuple[np.ndarray, Any, Any, Any]:
    """A line of weights for each hyperplane, the features, the classes, and which are named."""
    if hasattr(fitted, "recipe"):
        own = fitted.weights()
        if not own.is_named.any():
            remedy = "Draw its curves instead." if own.curves else "Train it on more rows."
            raise ModelError(f"This model has no weights with names. {remedy}")
        return fitted.decider.sign * own.scaled, own.features, fitted.classes, own.is_named
    if isinstance(fitted, Trace) and fitted.last.coef is not None:
        return np.atleast_2d(fitted.last.coef), fitted.features, fitted.classes, True
    if not hasattr(fitted, "coef_"):
        raise ModelError("Weights need a fitted model with no kernel. Draw its boundary instead.")
    return fitted.coef_, getattr(fitted, "feature_names_in_", None), fitted.classes_, True


def _name_columns(ax: Axes, classes: Any) -> None:
    tight = len(classes) * max(len(clipped(name, 20).encode()) for name in classes) > 40
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    style.name_ticks(ax.xaxis, classes, 20, **(slanted if tight else {}))
