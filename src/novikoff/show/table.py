"""What a trace's table says, in no format yet."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from novikoff.show.steps import Step
from novikoff.theory.certificate import whole_bound

if TYPE_CHECKING:
    from novikoff.show.trace import Trace

SHOWN_STEPS = 40
GAP = "..."
_SHOWN_VALUES = 8  # of a vector, an equation or a line of the Gram matrix


class TextTable(NamedTuple):
    header: list[str]
    lines: list[list[str]]


class Equation(NamedTuple):
    """A sum of terms, each a number times a name, that equals 0."""

    lead: str
    terms: list[tuple[float, str]]
    left_out: int


Block = str | TextTable | Equation


def number(value: float) -> str:
    """Whole numbers as whole numbers, and others to eight digits."""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.8g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(values: Any) -> str:
    cut = len(values) > _SHOWN_VALUES
    shown = [*map(number, values[:3]), GAP, number(values[-1])] if cut else map(number, values)
    return ", ".join(shown)


def document(trace: "Trace", steps: int | None) -> Iterator[Block]:
    yield setting(trace)
    yield from gram(trace)
    count = len(trace.steps)
    numbers: Iterable[int | None] = range(1, count + 1)
    if steps is not None and count > steps:
        numbers = [*range(1, (steps + 1) // 2 + 1), None, *range(count - steps // 2 + 1, count + 1)]
    names = header(trace)
    yield TextTable(
        names, [cells(trace, trace.steps.after(n)) if n else [GAP] * len(names) for n in numbers]
    )
    yield from ending(trace)
    yield equation(trace, trace.last)


def setting(trace: "Trace") -> str:
    options, start = trace.options, trace.steps.after(0)
    parts = [f"{trace.form.capitalize()} form"]
    if trace.form == "dual":
        parts.append(f"K(x, z) = {_kernel_formula(trace)}")
    if trace.form != "batch":
        parts.append(f"order {options.order if isinstance(options.order, str) else 'as listed'}")
    parts.append(f"rate {number(options.eta0)}")
    if options.margin:
        parts.append(f"margin {number(options.margin)}")
    vector = start.alpha if trace.form == "dual" else start.coef
    weights = f"({listed(vector)})" if np.any(vector) else "0"
    parts.append(f"from {header(trace)[3]} = {weights} and b = {number(start.intercept)}")
    negative, positive = map(str, trace.classes)
    sides = f" Class {positive} is +1, and {negative} is -1."
    return ", ".join(parts) + "." + sides * (not are_signs(trace.classes))


def are_signs(classes: Sequence[object]) -> bool:
    """Whether the classes are called -1 and +1, in that order."""
    return [str(name).lstrip("+").removesuffix(".0") for name in classes] == ["-1", "1"]


def _kernel_formula(trace: "Trace") -> str:
    kernel = trace.kernel
    gamma = "" if kernel.gamma == 1 else f"{number(kernel.gamma)} "
    return {
        "linear": "x.z",
        "poly": f"({gamma}x.z + {number(kernel.coef0)})^{kernel.degree}",
        "rbf": f"exp(-{gamma}|x - z|^2)",
    }.get(str(kernel.name), "as given")


def gram(trace: "Trace") -> Iterator[Block]:
    """For the dual form, a title and the first kernel values."""
    if trace.form != "dual":
        return
    ids = np.arange(min(len(trace.y), _SHOWN_VALUES))
    names, rows = list(map(str, trace.row_numbers[ids])), trace.X[ids]
    yield "Gram matrix" + f", first {len(ids)} rows and columns" * (len(ids) < len(trace.y)) + ":"
    table = trace.kernel.table(rows, rows, ids)
    lines = [[name, *map(number, line)] for name, line in zip(names, table, strict=True)]
    yield TextTable(["row", *names], lines)


def header(trace: "Trace") -> list[str]:
    plural, weights = "s" * (trace.form == "batch"), "alpha" if trace.form == "dual" else "w"
    return ["update", f"row{plural}", f"score{plural}", weights, "b", "mistakes", "loss"]


def cells(trace: "Trace", step: Step) -> list[str]:
    rows = np.atleast_1d(step.row)
    if trace.form != "dual":
        weights = f"({listed(step.coef)})"
    elif len(step.alpha) <= _SHOWN_VALUES:
        weights = f"({listed(step.alpha)})"
    else:  # only one of them has changed
        weights = f"[{trace.row_numbers[step.row]}] = {number(step.alpha[step.row])}"
    return [
        str(step.number),
        listed(trace.row_numbers[rows]),
        listed(np.atleast_1d(step.score)),
        weights,
        *map(number, (step.intercept, step.mistakes, step.loss)),
    ]


def ending(trace: "Trace") -> Iterator[str]:
    """How the run ended and, if mistakes are left, whether a longer one would do better."""
    yield from outcome(trace)
    certificate = trace.certificate if trace.last.mistakes else None
    if certificate and certificate.separable:
        yield f"The rows are separable, so a longer run converges.{_bound(trace)}"
    elif certificate:
        reason = conflict(certificate, trace.row_numbers, trace.y)
        yield f"Not separable, so no run can converge: {reason}"


def _bound(trace: "Trace") -> str:
    return f" Novikoff's bound is {whole_bound(trace.bound)} updates." if trace.bound else ""


def outcome(trace: "Trace") -> Iterator[str]:
    effort = f"{counted(trace.n_updates, 'update')} in {counted(trace.n_iter, 'pass')}"
    if not trace.last.mistakes:
        yield f"Converged after {effort}.{_bound(trace)}"
        return
    yield f"Stopped after {effort}, with {counted(trace.last.mistakes, 'mistake')} left."
    if trace.certificate and not trace.certificate.separable:
        yield from _repetition(trace)


def _repetition(trace: "Trace") -> Iterator[str]:
    """The first weights to come back, if that happens early enough for a reader to see it."""
    seen: dict[tuple[float, ...], int] = {}
    for later in range(min(trace.n_updates, SHOWN_STEPS) + 1):
        step = trace.steps.after(later)
        earlier = seen.setdefault(tuple(np.append(np.asarray(step.coef), step.intercept)), later)
        if earlier < later:
            then = f"after update {earlier}" if earlier else "at the start"
            yield f"The weights repeat: after update {later} they are what they were {then}."
            return


def conflict(certificate: Any, row_numbers: np.ndarray, y: np.ndarray) -> str:
    """Why no hyperplane separates the rows, in plain words where the numbers are few."""

    def named(rows: np.ndarray) -> str:
        return f"row{'s' * (len(rows) > 1)} {listed(row_numbers[rows])}"

    rows = certificate.rows
    if not certificate.fit_intercept or len(certificate.point) > _SHOWN_VALUES:
        return certificate.reason(named(rows))
    point = ", ".join(f"{value:.4g}" for value in certificate.point)
    positive, negative = (
        ("is " if len(own) == 1 else "lies between ") + named(own)
        for own in (rows[y[rows] > 0], rows[y[rows] < 0])
    )
    nearly = ", to within rounding" * (not certificate.exact)
    return (
        f"the classes' convex hulls meet at ({point}){nearly}. That point {positive} (+1), "
        f"and it {negative} (-1), so it would have to be on both sides."
    )


def equation(trace: "Trace", step: Step) -> Equation:
    """The boundary after a step."""
    if step.coef is None:
        lead, values = "Boundary", step.alpha * trace.y
        names: Any = [f"K(row {row}, x)" for row in trace.row_numbers]
    else:
        lead = "Hyperplane" if step.coef.any() else "No hyperplane, since w = 0"
        values, names = step.coef, trace.features
    used = np.flatnonzero(values)
    terms = [(values[j], names[j]) for j in used[: 2 * _SHOWN_VALUES]]
    return Equation(lead, [*terms, (step.intercept, "")], len(used) - len(terms))
