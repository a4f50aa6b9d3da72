"""Sorting the keywords of `train` by the part of the pipeline that they steer."""

from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from novikoff.errors import UsageError
from novikoff.features.choices import Columns
from novikoff.features.design import Design
from novikoff.files.sources import Reading
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.roles import Roles
from novikoff.pipeline.thresholds import Aim
from novikoff.training import Options

_FIELD_OF = {
    "passes": "max_iter",
    "rate": "eta0",
    "intercept": "fit_intercept",
    "seed": "random_state",
    "threads": "n_jobs",
    "input_format": "format",
}
_OTHER_LIBRARIES = {"epochs": "passes", "learning_rate": "rate", "sample_weight": "weight"}


def sort_keywords(named: dict[str, Any], others: dict[str, Any]) -> tuple[Reading, Columns, Plan]:
    """`named` holds those in the signature of `train`, and `others` any further ones."""
    known = {*named, *_FIELD_OF, *(f.name for kind in (Options, Reading) for f in fields(kind))}
    for name in sorted(others.keys() - known):
        close = get_close_matches(name, [*known - {"others"}, *_OTHER_LIBRARIES], n=1)
        nearest = close and _OTHER_LIBRARIES.get(close[0], close[0])
        hint = f"Did you mean {nearest!r}?" if nearest else "See help(novikoff.train)."
        raise UsageError(f"train has no setting {name!r}. {hint}")
    given = {name: value for name, value in (named | others).items() if value is not None}
    for name, field in _FIELD_OF.items():
        if name in given and field in given:
            raise UsageError(f"{name} and {field} are the same setting. Give one of them.")
        if name in given:
            given[field] = given.pop(name)

    def those_of(kind: Any) -> dict[str, Any]:
        return {f.name: given[f.name] for f in fields(kind) if f.name in given}

    textbook, aim, positive = given.get("textbook", False), those_of(Aim), given.get("positive")
    plan = Plan(
        those_of(Options),
        textbook,
        given.get("scale", not textbook),
        given.get("class_weight"),
        None if positive is None else str(positive),
        Aim(**aim) if aim else None,
        Roles(**those_of(Roles)),
        those_of(Design),
        given.get("tune", False),
    )
    return Reading(**those_of(Reading)), Columns(**those_of(Columns)), plan
