"""The result of `inspect`."""

from typing import Any

import numpy as np

from novikoff.cli.console import say, say_fields, say_table
from novikoff.cli.reports import summary, weights
from novikoff.engine.parsers.words import GRAM
from novikoff.features.base import Recipe
from novikoff.features.dates import POSIX_FIRST_YEAR
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.styles import DATE, DURATION, NUMBER, Style
from novikoff.features.table import TableRecipe
from novikoff.features.words import Words
from novikoff.pipeline.model import Model


def as_json(model: Model) -> dict[str, Any]:
    recipe = model.recipe
    base = {"index_base": recipe.index_base} if isinstance(recipe, IndexedRecipe) else {}
    columns = {"columns": _columns(model), "shared_scale": _shared_scale(recipe)}
    return {**summary.as_json(model), **columns, **base, **weights.as_json(model)}


def show(model: Model, most: int) -> None:
    say_fields(summary.lines(model) + (summary.decision(model) if model.decider.aim else []))
    if shared := _shared_scale(model.recipe):
        low, high = shared.values()
        say_fields(
            [("Scale", f"one for all numbers: {low:.6g} becomes 0, and {high:.6g} becomes 1")]
        )
    if columns := list(_columns(model).items()):
        say()
        rows = [(name, use["kind"], _details(**use)) for name, use in columns[:most]]
        say_table([("column", "used as", ""), *rows], left=3)
        if len(columns) > most:
            say(f"These are the first {most:,} of {len(columns):,} columns.")
    say()
    weights.show(model, most)


def _columns(model: Model) -> dict[str, dict[str, Any]]:
    """What the recipe does with each column, in the order of the training table."""
    recipe, layout = model.recipe, model.layout
    if not isinstance(recipe, TableRecipe) or layout is None:
        return {}
    numbers, uses = recipe.numbers, dict[str, dict[str, Any]]()
    for (name, style), mean, scale in zip(
        numbers.styled.items(), numbers.fill, numbers.scale, strict=True
    ):
        uses[name] = {"kind": style.measure, "mean": mean, "scale": scale, **_reading(style)}
    if recipe.curves:
        for name, ramps in zip(numbers.columns, np.bincount(recipe.curves.column), strict=True):
            uses[name]["knots"] = int(ramps) + 1
            del uses[name]["scale"]
    for name, (low, high) in numbers.limits.items():
        uses[name] |= {"low": low, "high": high}
    uses |= {p.column: {"kind": "category", "categories": len(p.levels)} for p in recipe.categories}
    uses |= {p.column: {"kind": "text", **_terms(p)} for p in recipe.words}
    uses |= {name: {"kind": "set aside", "why": why} for name, why in recipe.set_aside.items()}
    return {name: uses[name] for name in layout.names if name in uses}


def _shared_scale(recipe: Recipe) -> dict[str, float] | None:
    """The range that all numbers are scaled by, if they are not scaled one by one."""
    if isinstance(recipe, TableRecipe):
        centre, scale = recipe.numbers.centre, recipe.numbers.scale
        is_shared = (centre != recipe.numbers.fill).any()  # its own scale starts from the mean
    else:
        centre, scale = recipe.scaling()
        is_shared = not (centre.any() or np.ptp(scale))
    if not is_shared or (centre[0], scale[0]) == (0, 1):
        return None
    return {"low": centre[0], "high": centre[0] + scale[0]}


def _terms(part: Words) -> dict[str, int]:
    runs = int(np.count_nonzero(part.hashes >= GRAM))
    return {"terms": part.width - runs} | ({"character_runs": runs} if runs else {})


def _reading(style: Style) -> dict[str, Any]:
    """Whatever sets the column apart from one of plain numbers."""
    convention = {NUMBER: "decimal", DATE: "order", DURATION: "clock"}[style.measure]
    found = {
        convention: style.convention != "." and style.convention,
        "first_year": style.first_year != POSIX_FIRST_YEAR and style.first_year,
        "unit": style.unit,
        "words": style.words,
        "sentinels": style.sentinels,
    }
    return {name: value for name, value in found.items() if value}


def _details(kind: str, **use: Any) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(map(shown, value))
        if isinstance(value, float):
            return f"{value:.6g}"
        return repr(value) if isinstance(value, str) else str(value)

    if kind == DATE:
        for name in use.keys() & {"mean", "low", "high", "sentinels"}:
            use[name] = list(np.floor(use[name]).astype("datetime64[D]").flat)
    details = (f"{name.replace('_', ' ')} {shown(value)}" for name, value in use.items())
    return use.get("why") or ", ".join(details)
