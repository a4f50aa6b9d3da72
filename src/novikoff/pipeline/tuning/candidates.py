"""The settings that enter the race. It is one list for all data, less what cannot apply."""

from dataclasses import replace
from itertools import product
from typing import Any

from novikoff.features.base import Recipe
from novikoff.features.design import AUTO, EACH
from novikoff.features.table import TableRecipe
from novikoff.pipeline.defaults import Plan

_MOST_CURVES = 300  # columns, each of which gives up to 15 features
# For each kernel, the multiples of its default gamma and margin.
_KERNELS: dict[str, list[tuple[float, float]]] = {
    "linear": [(1, 1), (1, 4), (1, 0.25)],
    "rbf": [(1, 1), (1, 4), (0.25, 1), (3, 1)],
    "poly": [(1, 1)],
}


def candidates(plan: Plan, recipe: Recipe, in_one_unit: bool) -> list[Plan]:
    """The simplest first. `recipe` is the plain one. What the user chose stays as it is."""
    has_numbers = not isinstance(recipe, TableRecipe) or bool(recipe.numbers.columns)
    designs: list[dict[str, Any]] = [{"scaling": EACH}]
    kernels = [plan.chosen["kernel"]] if "kernel" in plan.chosen else list(_KERNELS)
    if in_one_unit:
        designs.append({"scaling": AUTO})
    if isinstance(recipe, TableRecipe):
        if 0 < len(recipe.numbers.columns) <= _MOST_CURVES:
            designs.append({"scaling": EACH, "curves": True})
        if recipe.words and not has_numbers:
            designs += [{"scaling": EACH, "pairs": False}, {"scaling": EACH, "characters": True}]
        elif recipe.words:
            designs.append({**designs[-1], "characters": True})
        if not (has_numbers or recipe.categories) and "kernel" not in plan.chosen:
            kernels = ["linear"]  # text has more features than it needs already
    found: list[Plan] = []
    for kernel, design in product(kernels, designs):
        if design.get("characters") and kernel != kernels[0]:
            continue  # so many features would make a kernel slow
        for gamma, margin in _KERNELS[kernel]:
            varied = plan.varied(kernel, design, gamma, margin)
            if varied and varied not in found:
                found.append(varied)
    return found


def narrower(plan: Plan) -> Plan:
    """More rows can afford a narrower kernel."""
    free = plan.fixed().kernel == "rbf" and "gamma" not in plan.chosen
    return replace(plan, gamma_factor=2 * plan.gamma_factor) if free else plan


def complexity(plan: Plan) -> tuple[bool, bool]:
    return plan.fixed().kernel != "linear", plan.design.curves or plan.design.characters


def describe(plan: Plan) -> str:
    design = plan.design
    parts = {
        str(plan.fixed().kernel): True,
        "curves": design.curves,
        "no pairs": not design.pairs,
        "characters": design.characters,
        "shared scale": design.scaling != EACH and not design.curves,
        f"gamma x {plan.gamma_factor:g}": plan.gamma_factor != 1,
        f"margin x {plan.margin_factor:g}": plan.margin_factor != 1,
    }
    return ", ".join(filter(parts.get, parts))
