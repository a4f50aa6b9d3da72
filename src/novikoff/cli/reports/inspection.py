"""The result of `inspect`."""

from typing import Any

from novikoff.cli.console import say, say_fields, say_table
from novikoff.cli.reports import summary, weights
from novikoff.features.dates import POSIX_FIRST_YEAR
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.styles import DATE, DURATION, NUMBER, Style
from novikoff.features.table import TableRecipe
from novikoff.pipeline.model import Model


def as_json(model: Model) -> dict[str, Any]:
    recipe = model.recipe
    base = {"index_base": recipe.index_base} if isinstance(recipe, IndexedRecipe) else {}
    return {**summary.as_json(model), "columns": _columns(model), **base, **weights.as_json(model)}


def show(model: Model, most: int) -> None:
    say_fields(summary.lines(model) + (summary.decision(model) if model.decider.aim else []))
    if columns := list(_columns(model).items()):
        say()
        rows = [(name, use.pop("kind"), _details(use)) for name, use in columns[:most]]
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
    for name, (low, high) in numbers.limits.items():
        uses[name] |= {"low": low, "high": high}
    uses |= {p.column: {"kind": "category", "categories": len(p.levels)} for p in recipe.categories}
    uses |= {p.column: {"kind": "text", "terms": p.width} for p in recipe.words}
    uses |= {name: {"kind": "set aside", "why": why} for name, why in recipe.set_aside.items()}
    return {name: uses[name] for name in layout.names if name in uses}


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


def _details(use: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(map(shown, value))
        return repr(value) if isinstance(value, str) else f"{value:.6g}"

    return use.get("why") or ", ".join(f"{name} {shown(value)}" for name, value in use.items())
