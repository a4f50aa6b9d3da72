"""A model's weights, as a table or as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.cli.console import say, say_table
from novikoff.features.base import Floats, counted
from novikoff.features.table import TableRecipe
from novikoff.features.words import Words
from novikoff.pipeline.model import Model

_WORDS_PER_CLASS = 15


def as_json(model: Model) -> dict[str, Any]:
    """With more than two classes, each weight is a list with one number per class."""
    if not model.learner.is_linear:
        return {"weights": None, "intercept": None, "support_rows": len(model.learner.support.ids)}
    features, coef, intercept = model.weights()
    plane = 0 if len(coef) == 1 else slice(None)
    result = {
        "weights": dict(zip(features, coef[plane].T.tolist(), strict=True)),
        "intercept": intercept[plane].tolist(),
    }
    if words := {part.column: _strongest_words(model, part, w) for part, w in _texts(model)}:
        result["strongest_words"] = words
    return result


def show(model: Model, most: int, digits: int = 6) -> None:
    if not model.learner.is_linear:
        kept = counted(len(model.learner.support.ids), "training row")
        say(f"The model keeps {kept} in place of a weight for each feature.")
        return
    count = model.recipe.width - sum(part.width for part, _ in _texts(model))
    say_table(model.weights().table(most, digits, among=count))
    if count > most:
        say(f"These are the {most:,} strongest of {count:,} weights. --json has them all.")
    for part, weights in _texts(model):
        say()
        say(f"Strongest words of {part.column}")
        strongest = _strongest_words(model, part, weights)
        say_table([(name, " | ".join(words)) for name, words in strongest.items()], left=2)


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
