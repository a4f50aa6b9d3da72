"""Certificates for a reader: as lines and tables, and as JSON."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from novikoff.theory import Certificate
from novikoff.theory.certificate import NOT_OPTIMAL, whole_bound

Block = str | list[list[str]]  # a line, or a table
SHOWN_ROWS = 40
SHOWN_FEATURES = 12
SHOWN_CELLS_WIDTH = 60


@dataclass(frozen=True)
class Origin:
    """How to name the rows and columns that were certified."""

    features: Sequence[str]
    numbers: np.ndarray  # of the rows in their source, from 0
    place: Callable[[int], str]
    label: Callable[[int], str]
    cells: Callable[[int], dict[str, str]]


def verdict(certificate: Certificate, sides: str, origin: Origin) -> Iterator[Block]:
    """`sides` names the classes, as in "'a' (+1) against 'b' (-1)"."""
    yield f"{'Separable' if certificate.separable else 'Not separable'}: {sides}."
    yield ""
    yield from (_separation if certificate.separable else _conflict)(certificate, origin)


def _separation(certificate: Any, origin: Origin) -> Iterator[Block]:
    appended = ", with 1 appended to each row" * certificate.fit_intercept
    for name, figure, meaning in [
        ("Margin", f"{certificate.margin:.6g}", f"of the best unit vector{appended}"),
        ("Radius", f"{certificate.radius:.6g}", f"the length of the longest row{appended}"),
        (
            "Bound",
            whole_bound(certificate.mistake_bound),
            "updates at most, from zero in any order",
        ),
        ("Gap", f"{certificate.gap:.6g}", "the widest empty band between the classes"),
    ]:
        yield f"{name:<8}{figure:<11} {meaning}"
    if not certificate.optimal:
        yield NOT_OPTIMAL
    yield ""
    yield "This hyperplane has every row on its own side (--json gives all its digits):"
    shown, more = _largest(certificate.coef, SHOWN_FEATURES)
    yield [
        ["feature", "weight"],
        *([origin.features[j], f"{certificate.coef[j]:.6g}"] for j in shown),
        ["(intercept)", f"{certificate.intercept:.6g}"],
    ]
    if more:
        yield f"The other {more:,} weights that are not 0 are smaller."


def _conflict(certificate: Any, origin: Origin) -> Iterator[Block]:
    count = len(certificate.rows)
    reason = certificate.reason(f"these {count:,} rows" if count > 1 else "this row")
    yield reason[0].upper() + reason[1:]
    shown, more = _largest(certificate.weights, SHOWN_ROWS)
    table = [["row", "place", "label", "weight", "values"]]
    for row, weight in zip(certificate.rows[shown], certificate.weights[shown], strict=True):
        cells = ", ".join(f"{name}={cell}" for name, cell in origin.cells(row).items())
        if len(cells) > SHOWN_CELLS_WIDTH:
            cells = cells[: SHOWN_CELLS_WIDTH - 3] + "..."
        number = str(origin.numbers[row] + 1)
        table.append([number, origin.place(row), origin.label(row), f"{weight:.4g}", cells])
    yield table
    if more:
        yield f"The other {more:,} rows have less weight; --json lists them."
    yield ""
    if certificate.fit_intercept and len(certificate.point) <= SHOWN_FEATURES:
        yield f"The point: ({', '.join(f'{value:.6g}' for value in certificate.point)})"
    planes = "Every hyperplane" + " through the origin" * (not certificate.fit_intercept)
    yield f"{planes} gets one of these rows wrong. If that is a surprise, check their labels."


def _largest(values: np.ndarray, most: int) -> tuple[np.ndarray, int]:
    """The places of the largest values, in order, and how many more are not 0."""
    filled = np.flatnonzero(values) if len(values) > most else np.arange(len(values))
    chosen = filled[np.argsort(-np.abs(values[filled]), kind="stable")[:most]]
    return np.sort(chosen), len(filled) - len(chosen)


def summary(certificates: dict[str, Certificate | None]) -> Iterator[Block]:
    """Each class against the rest. None stands for undecided."""
    table = [["class", "against the rest", "margin", "bound", "rows in conflict"]]
    for name, found in certificates.items():
        if found is None:
            table.append([name, "undecided", "", "", ""])
        elif found.rows is None:
            margin = f"{found.margin:.6g}" + " or more" * (not found.optimal)
            table.append([name, "separable", margin, whole_bound(found.mistake_bound), ""])
        else:
            answer = "not separable" + " (gap within rounding)" * (found.exact is False)
            table.append([name, answer, "", "", str(len(found.rows))])
    yield table
    yield ""
    yield "--positive CLASS shows one class's proof."


def as_json(certificate: Any, positive: str, origin: Origin) -> dict[str, Any]:
    """The certificate's fields. Vectors name their entries that are not 0; rows count from 1."""
    result = {"positive": positive, **vars(certificate)}
    for name in ("coef", "gap_coef", "point"):
        if (vector := result[name]) is not None:
            result[name] = {origin.features[j]: float(vector[j]) for j in vector.nonzero()[0]}
    if not certificate.separable:
        result["rows"] = (origin.numbers[certificate.rows] + 1).tolist()
        result["weights"] = certificate.weights.tolist()
        result["places"] = list(map(origin.place, certificate.rows))
    # JSON has no infinity.
    return {name: None if value == math.inf else value for name, value in result.items()}


def summary_as_json(certificates: dict[str, Certificate | None], origin: Origin) -> dict[str, Any]:
    classes = [
        as_json(found, name, origin) if found else {"positive": name, "separable": None}
        for name, found in certificates.items()
    ]
    answers = {entry["separable"] for entry in classes}
    every = False if False in answers else None if None in answers else True
    return {"separable": every, "classes": classes}
