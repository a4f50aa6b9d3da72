"""A trace for programs: every update, with every digit, a line at a time."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from novikoff.limits import MAX_SHOWN_GRAM_ROWS
from novikoff.show.formats import written
from novikoff.show.recording import Recording
from novikoff.show.steps import Step
from novikoff.show.table import equations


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


def _record(trace: Recording, step: Step) -> dict[str, Any]:
    record = {"update": step.number, "row": trace.row_numbers[step.row], "score": step.score}
    record |= {} if trace.has_two_classes else {"moved": step.moved}
    record |= {} if trace.options.learning_rule.fixed_step else {"eta": step.rate}
    record |= {"alpha": step.alpha} if trace.form == "dual" else {}
    record |= {"coef": step.coef, "intercept": step.intercept}
    record |= {"mistakes": step.mistakes, "loss": step.loss}
    return {name: _plain(value) for name, value in record.items()}


def csv_lines(trace: Recording) -> Iterator[str]:
    def line(cells: Iterable[Any]) -> str:
        csv.writer(buffer := io.StringIO()).writerow(cells)
        return buffer.getvalue().removesuffix("\r\n")

    # The prefixes also keep a name from starting a spreadsheet formula.
    dual, two = trace.form == "dual", trace.has_two_classes
    classes = [""] if two else [f"_{name}" for name in trace.classes]
    prefix, names = ("alpha", trace.row_numbers) if dual else ("w", trace.features)
    # A batch step has a list of rows, and its list of scores stays in one cell.
    scores = ["score"] if trace.form == "batch" else [f"score{own}" for own in classes]
    sized = ["eta"] * (not trace.options.learning_rule.fixed_step)
    weights = [f"{prefix}{own}_{name}" for own in classes for name in names]
    intercepts = [f"b{own}" for own in classes]
    yield line(["update", "row", *scores, *sized, *weights, *intercepts, "mistakes", "loss"])
    for step in trace.steps:
        score = [step.score] if len(scores) == 1 else step.score
        mistake = [step.number, trace.row_numbers[step.row], *score, *[step.rate] * len(sized)]
        learned = np.append(np.asarray(step.alpha if dual else step.coef), step.intercept)
        yield line(_plain([*mistake, *learned, step.mistakes, step.loss]))


def json_lines(trace: Recording) -> Iterator[str]:
    certificate, sums = trace.certificate, list(map(written, equations(trace, trace.last)))
    summary: dict[str, Any] = {
        "form": trace.form,
        "classes": trace.classes,
        "features": trace.features,
        "updates": trace.n_updates,
        "passes": trace.n_iter,
        "stop_reason": trace.stop_reason,
        "separable": certificate and certificate.separable,
        "mistake_bound": trace.bound,
        **({"equation": sums[0]} if trace.has_two_classes else {"class_scores": sums}),
        "float_note": trace.float_note,
    }
    if trace.test_error is not None:
        summary["test_error"] = trace.test_error
    if trace.form == "dual" and len(trace.y) <= MAX_SHOWN_GRAM_ROWS:
        summary["gram"] = trace.gram
    yield "{"
    for name, value in summary.items():
        yield f'  "{name}": {json.dumps(_plain(value), default=str)},'
    yield '  "steps": ['
    for step in trace.steps:
        yield f"    {json.dumps(_record(trace, step))}" + "," * (step.number < trace.n_updates)
    yield from ("  ]", "}")
