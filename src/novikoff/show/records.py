"""A trace for programs: every update, with every digit, a line at a time."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from novikoff.limits import MAX_SHOWN_GRAM_ROWS
from novikoff.show.formats import written
from novikoff.show.steps import Step
from novikoff.show.table import equation

if TYPE_CHECKING:
    from novikoff.show.trace import Trace


def _plain(value: Any) -> Any:
    """As JSON holds it, with whole numbers whole."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return (
        int(value) if isinstance(value, float) and abs(value) < 1e15 and value % 1 == 0 else value
    )


def _record(trace: "Trace", step: Step) -> dict[str, Any]:
    record = {"update": step.number, "row": trace.row_numbers[step.row], "score": step.score}
    record |= {"alpha": step.alpha} if trace.form == "dual" else {}
    record |= {"coef": step.coef, "intercept": step.intercept}
    record |= {"mistakes": step.mistakes, "loss": step.loss}
    return {name: _plain(value) for name, value in record.items()}


def csv_lines(trace: "Trace") -> Iterator[str]:
    def line(cells: Iterable[Any]) -> str:
        csv.writer(buffer := io.StringIO()).writerow(cells)
        return buffer.getvalue().removesuffix("\r\n")

    dual = trace.form == "dual"
    # The prefixes also keep a column's name from starting a spreadsheet formula.
    names = [f"alpha_{row}" for row in trace.row_numbers] if dual else []
    names = names or [f"w_{name}" for name in trace.features]
    yield line(["update", "row", "score", *names, "b", "mistakes", "loss"])
    for step in trace.steps:
        record = _record(trace, step)
        first = [record[name] for name in ("update", "row", "score")]
        last = [record[name] for name in ("intercept", "mistakes", "loss")]
        yield line([*first, *record["alpha" if dual else "coef"], *last])


def json_lines(trace: "Trace") -> Iterator[str]:
    certificate = trace.certificate
    summary = {
        "form": trace.form,
        "classes": trace.classes,
        "features": trace.features,
        "updates": trace.n_updates,
        "passes": trace.n_iter,
        "stop_reason": trace.stop_reason,
        "separable": certificate and certificate.separable,
        "mistake_bound": trace.bound,
        "equation": written(equation(trace, trace.last)),
    }
    if trace.form == "dual" and len(trace.y) <= MAX_SHOWN_GRAM_ROWS:
        summary["gram"] = trace.gram
    yield "{"
    for name, value in summary.items():
        yield f'  "{name}": {json.dumps(_plain(value), default=str)},'
    yield '  "steps": ['
    for step in trace.steps:
        yield f"    {json.dumps(_record(trace, step))}" + "," * (step.number < trace.n_updates)
    yield from ("  ]", "}")
