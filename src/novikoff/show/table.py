"""What a trace's table says, in no format yet."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from novikoff.show.blocks import GAP, SHOWN_VALUES, Block, Equation, TextTable, listed, number
from novikoff.show.endings import ending
from novikoff.show.recording import Recording
from novikoff.show.steps import Step
from novikoff.training import Options

SHOWN_STEPS = 40


def document(trace: Recording, steps: int | None) -> Iterator[Block]:
    yield setting(trace)
    yield from gram(trace)
    count = len(trace.steps)
    numbers: Iterable[int | None] = range(1, count + 1)
    if steps is not None and count > steps:
        numbers = [*range(1, (steps + 1) // 2 + 1), None, *range(count - steps // 2 + 1, count + 1)]
    names, lines = header(trace), []
    for shown in numbers:
        lines += lines_of(trace, trace.steps.after(shown)) if shown else [[GAP] * len(names)]
    yield TextTable(names, lines, tuple(j for j, n in enumerate(names) if n in ("class", "moves")))
    yield from ending(trace)
    yield from equations(trace, trace.last)


def setting(trace: Recording) -> str:
    options, start = trace.options, trace.steps.after(0)
    parts = [f"{trace.form.capitalize()} form"]
    if trace.form == "dual":
        parts.append(f"K(x, z) = {_kernel_formula(trace)}")
    if trace.form != "batch":
        parts.append(f"order {options.order if isinstance(options.order, str) else 'as listed'}")
    parts.append(f"rate {number(options.eta0)}")
    if options.margin:
        parts.append(f"margin {number(options.margin)}")
    if isinstance(options.rule, str) and options.rule != Options().rule:
        parts.append(f"rule {options.rule}")
    if trace.zero_is_negative:
        parts.append("a score of 0 predicting -1")
    weights, b = (_briefly(values) for values in (_vector(trace, start), start.intercept))
    parts.append(f"from {_learned(trace)} = {weights} and b = {b}")
    if not trace.has_two_classes:
        how = "The true class moves up and its best rival down."
        how = how if options.multiclass == "joint" else "Each class learns against the rest."
        return f"{', '.join(parts)}. The scores are those of {listed(trace.classes, str)}. {how}"
    negative, positive = map(str, trace.classes)
    sides = f" Class {positive} is +1, and {negative} is -1."
    return ", ".join(parts) + "." + sides * (not are_signs(trace.classes))


def _briefly(values: Any) -> str:
    if not np.any(values):
        return "0"
    return f"({listed(np.ravel(values))})" if np.ndim(values) else number(values)


def are_signs(classes: Sequence[object]) -> bool:
    """Whether the classes are called -1 and +1, in that order."""
    return [str(name).lstrip("+").removesuffix(".0") for name in classes] == ["-1", "1"]


def _kernel_formula(trace: Recording) -> str:
    kernel = trace.kernel
    gamma = "" if kernel.gamma == 1 else f"{number(kernel.gamma)} "
    return {
        "linear": "x.z",
        "poly": f"({gamma}x.z + {number(kernel.coef0)})^{kernel.degree}",
        "rbf": f"exp(-{gamma}|x - z|^2)",
    }.get(str(kernel.name), "as given")


def gram(trace: Recording) -> Iterator[Block]:
    """For the dual form, a title and the first kernel values."""
    if trace.form != "dual":
        return
    ids = np.arange(min(len(trace.y), SHOWN_VALUES))
    names = list(map(str, trace.row_numbers[ids]))
    yield "Gram matrix" + f", first {len(ids)} rows and columns" * (len(ids) < len(trace.y)) + ":"
    table = trace.steps.kernel_values(ids)
    lines = [[name, *map(number, line)] for name, line in zip(names, table, strict=True)]
    yield TextTable(["row", *names], lines)


def header(trace: Recording) -> list[str]:
    batch = trace.form == "batch"
    if trace.has_two_classes:
        mistake = ["rows", "scores"] if batch else ["row", "score"]
    else:
        mistake = ["rows", "moves"] if batch else ["row", "class", "scores", "moves"]
    sized = ["eta"] * (not trace.options.learning_rule.fixed_step)
    return ["update", *mistake, *sized, _learned(trace), "b", "mistakes", "loss"]


def _learned(trace: Recording) -> str:
    return "alpha" if trace.form == "dual" else "w"


def lines_of(trace: Recording, step: Step) -> list[list[str]]:
    """One line, or with more than two classes one for each class whose weights move."""
    whole = {
        "update": str(step.number),
        **dict.fromkeys(("row", "rows"), listed(trace.row_numbers[np.atleast_1d(step.row)])),
        "mistakes": str(step.mistakes),
        "loss": number(step.loss),
    }
    if trace.form != "batch":
        whole |= {"class": str(trace.classes[trace.labels[step.row]]), "eta": number(step.rate)}
    if trace.has_two_classes:
        whole |= dict.fromkeys(("score", "scores"), listed(np.atleast_1d(step.score)))
    elif trace.form != "batch":
        whole["scores"] = f"({listed(step.score)})"
    lines = [_plane_cells(trace, step, plane) for plane in step.moved]
    lines[0] |= whole
    return [[line.get(name, "") for name in header(trace)] for line in lines]


def _plane_cells(trace: Recording, step: Step, plane: int) -> dict[str, str]:
    values = np.atleast_2d(_vector(trace, step))[plane]
    weights = f"({listed(values)})"
    if trace.form == "dual" and len(values) > SHOWN_VALUES:  # only one of them has changed
        weights = f"[{trace.row_numbers[step.row]}] = {number(values[step.row])}"
    moves = str(trace.classes[plane])
    if trace.form != "batch":
        moves += " up" if trace.labels[step.row] == plane else " down"
    b = number(np.atleast_1d(step.intercept)[plane])
    return {"moves": moves, _learned(trace): weights, "b": b}


def _vector(trace: Recording, step: Step) -> Any:
    return step.alpha if trace.form == "dual" else step.coef


def equations(trace: Recording, step: Step) -> Iterator[Equation]:
    """The boundary after a step, or with more than two classes each one's score."""
    two, names = trace.has_two_classes, trace.features
    if step.coef is None:
        names = [f"K(row {row}, x)" for row in trace.row_numbers]
    for plane, intercept in enumerate(np.atleast_1d(step.intercept)):
        if step.coef is None:
            signs = np.where(trace.labels == plane + two, 1, -1)
            lead, values = "Boundary", np.atleast_2d(step.alpha)[plane] * signs
        else:
            values = np.atleast_2d(step.coef)[plane]
            lead = "Hyperplane" if values.any() else "No hyperplane, since w = 0"
        used = np.flatnonzero(values)
        terms = [(values[j], names[j]) for j in used[: 2 * SHOWN_VALUES]]
        lead = lead if two else f"Score of {trace.classes[plane]}"
        yield Equation(lead, [*terms, (intercept, "")], len(used) - len(terms), two)
