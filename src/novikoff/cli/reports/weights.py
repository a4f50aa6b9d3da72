"""A model's weights and curves, as tables or as JSON."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.cli.console import say, say_table
from novikoff.features.base import Floats, counted
from novikoff.features.styles import DATE
from novikoff.features.table import TableRecipe
from novikoff.features.words import Words
from novikoff.pipeline.model import Model
from novikoff.pipeline.weights import Curve

_WORDS_PER_CLASS = 15
_PAGE_WIDTH = 100
_FEW_PLANES = 4  # whose curves can lie across the page


def as_json(model: Model) -> dict[str, Any]:
    """With more than two classes, each weight or height is a list with one number per class."""
    if not model.learner.is_linear:
        return {"weights": None, "intercept": None, "support_rows": len(model.learner.support.ids)}
    features, coef, intercept = weights = model.weights()
    plane = 0 if len(coef) == 1 else slice(None)
    result = {
        "weights": dict(zip(features, coef[plane].T.tolist(), strict=True)),
        "intercept": intercept[plane].tolist(),
    }
    for column, curve in weights.curves.items():
        is_date, heights = curve.style.measure == DATE, curve.heights[plane].T.tolist()
        knots = np.datetime_as_string(curve.knots, "auto") if is_date else curve.knots
        result.setdefault("curves", {})[column] = {"knots": knots.tolist(), "heights": heights}
    if words := {part.column: _strongest_words(model, part, w) for part, w in _texts(model)}:
        result["strongest_words"] = words
    return result


def show(model: Model, most: int, digits: int = 6) -> None:
    if not model.learner.is_linear:
        kept = counted(len(model.learner.support.ids), "training row")
        say(f"The model keeps {kept} in place of a weight for each feature.")
        return
    own = model.weights()
    if own.curves:
        _show_curves(list(own.curves.values()), own.headings("score"), most)
    count = len(own.features) - sum(part.width for part, _ in _texts(model))
    say_table(own.table(most, digits, among=count))
    if count > most:
        say(f"These are the {most:,} strongest of {count:,} weights. --json has them all.")
    for part, weights in _texts(model):
        say()
        say(f"Strongest words of {part.column}")
        strongest = _strongest_words(model, part, weights)
        say_table([(name, " | ".join(words)) for name, words in strongest.items()], left=2)
        if part.has_grams:
            say("Runs of characters count too, but have no names. --explain adds them to words.")


def _show_curves(curves: list[Curve], headings: list[str], most: int) -> None:
    say("What each column adds, the strongest first. Between two values, a curve is straight.")
    for curve in curves[:most]:
        say()
        table = curve.table(headings)
        for part in _across(table) if len(headings) <= _FEW_PLANES else [table]:
            say_table(part)
    if len(curves) > most:
        say(f"These are the {most:,} strongest of {len(curves):,} curves. --json has them all.")
    say()


def _across(table: list[list[str]]) -> Iterator[list[tuple[str, ...]]]:
    """The table on its side, in parts that fit the page."""
    names, *knots = table
    room = (_PAGE_WIDTH - max(map(len, names))) // (2 + max(len(c) for k in knots for c in k))
    size = math.ceil(len(knots) / math.ceil(len(knots) / max(1, room)))
    for start in range(0, len(knots), size):
        yield list(zip(names, *knots[start : start + size], strict=True))
        names = ["  ...".ljust(len(names[0])), *names[1:]]


def _texts(model: Model) -> Iterator[tuple[Words, Floats]]:
    """Each text column, and its weights."""
    parts = model.recipe.words if isinstance(model.recipe, TableRecipe) else []
    start = model.recipe.width - sum(part.width for part in parts)
    for part in parts:
        yield part, model.hyperplanes()[0][:, start : start + part.width]
        start += part.width


def _strongest_words(model: Model, part: Words, weights: Floats) -> dict[str, list[str]]:
    by_class = model.decider.sign * np.vstack([-weights, weights]) if len(weights) == 1 else weights
    by_class = by_class * np.array(part.terms, object).astype(bool)
    return {
        name: [part.terms[j] for j in np.argsort(-row)[:_WORDS_PER_CLASS] if row[j] > 0]
        for name, row in zip(model.labels.names, by_class, strict=True)
    }
