"""One update's sums, written out with its numbers."""
# ruff: noqa: RUF001

from typing import NamedTuple

import numpy as np

from novikoff.show.blocks import counted
from novikoff.show.pictures.words import short, vector
from novikoff.show.steps import Step
from novikoff.show.trace import Trace
from novikoff.training.matrix import dense


class Sum(NamedTuple):
    rule: str
    numbers: str


def arithmetic(trace: Trace, before: Step | None, step: Step, terms: int) -> list[Sum]:
    """Why the row was a mistake, then the new weights or alpha, then the new b.

    In the dual form so many `terms` of the score are written out, and the others are summed.
    """
    if before is None:
        name, start = ("α", step.alpha) if trace.form == "dual" else ("w", step.coef)
        return [Sum("The start", f"{name} = {vector(start)},  b = {short(step.intercept)}")]
    batch = trace.form == "batch"
    *sums, moved = _batch(trace, before, step) if batch else _one_row(trace, before, step, terms)
    return [*sums, moved] if trace.options.fit_intercept else sums


def _one_row(trace: Trace, before: Step, step: Step, terms: int) -> list[Sum]:
    row, name = step.row, trace.row_numbers[step.row]
    x, y, eta = dense(trace.X[[row]])[0], trace.y[row], short(step.rate)
    score = f"+ {_term(before.intercept)} = {short(step.score)}"
    if trace.form == "dual":
        added = _kernel_terms(trace, before, row, terms)
        judged = Sum("f(x) = Σ αⱼ yⱼ K(xⱼ, x) + b", f"{added} {score}")
        grown = f"{short(before.alpha[row])} + {eta} = {short(step.alpha[row])}"
        moved = Sum(f"α[{name}] ← α[{name}] + η", grown)
    else:
        judged = Sum("f(x) = w · x + b", f"{vector(before.coef)} · {vector(x)} {score}")
        added = f"{vector(before.coef)} + {eta} × {_term(y)} × {vector(x)} = {vector(step.coef)}"
        moved = Sum("w ← w + η y x", added)
    shifted = f"{short(before.intercept)} + {eta} × {_term(y)} = {short(step.intercept)}"
    sized = [Sum("The rule's step", f"η = {eta}")] * (not trace.options.learning_rule.fixed_step)
    return [
        Sum(f"Row {name}", f"x = {vector(x)},  y = {'+1' if y > 0 else '−1'}"),
        judged,
        Sum("A mistake", f"y f(x) = {short(y * step.score)} ≤ {short(trace.steps.margin)}"),
        *sized,
        moved,
        Sum("b ← b + η y", shifted),
    ]


def _kernel_terms(trace: Trace, before: Step, row: int, most: int) -> str:
    ids = np.flatnonzero(before.alpha)
    if not len(ids):
        return "0"
    values = trace.steps.kernel_values(np.array([row]), ids)[0]
    terms = [
        f"{short(before.alpha[j])} × {_term(trace.y[j])} × {_term(value)} "
        f"[row {trace.row_numbers[j]}]"
        for j, value in zip(ids[:most], values, strict=False)
    ]
    if len(rest := ids[most:]):
        total = (before.alpha * trace.y)[rest] @ values[most:]
        terms.append(f"{_term(total)} [{counted(len(rest), 'more row')}]")
    return " + ".join(terms)


def _batch(trace: Trace, before: Step, step: Step) -> list[Sum]:
    rows = np.array(step.row)
    pulls = step.rate * trace.y[rows]
    names, products = vector(trace.row_numbers[rows], str), vector(trace.y[rows] * step.score)
    added = f"{vector(before.coef)} + {vector(pulls @ trace.X[rows])} = {vector(step.coef)}"
    shifted = f"{short(before.intercept)} + {_term(pulls.sum())} = {short(step.intercept)}"
    return [
        Sum(f"Row{'s' * (len(rows) > 1)} {names[1:-1]}", f"{len(rows):,} in all"),
        Sum("Mistakes", f"y f(x) = {products} ≤ {short(trace.steps.margin)}"),
        Sum("w ← w + Σ η y x", added),
        Sum("b ← b + Σ η y", shifted),
    ]


def _term(value: float) -> str:
    return f"({short(value)})" if value < 0 else short(value)
