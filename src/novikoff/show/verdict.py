"""Certificates for a reader: as lines and tables, and as JSON."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from novikoff.theory import ErrorBounds, Verdict
from novikoff.theory.certificate import NOT_OPTIMAL, whole_bound
from novikoff.theory.worth import all_separable

Block = str | list[list[str]]  # a line, or a table
SHOWN_ROWS = 40
SHOWN_REMOVED = 20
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

    def named(self, row: int) -> list[str]:
        return [str(self.numbers[row] + 1), self.place(row), self.label(row)]


def brief(cells: dict[str, str]) -> str:
    """A row's values, cut to fit a line."""
    text = ", ".join(f"{name}={cell}" for name, cell in cells.items())
    return text if len(text) <= SHOWN_CELLS_WIDTH else text[: SHOWN_CELLS_WIDTH - 3] + "..."


def verdict(certificate: Verdict, sides: str, origin: Origin) -> Iterator[Block]:
    """`sides` names the classes, as in "'a' (+1) against 'b' (-1)"."""
    yield f"{'Separable' if certificate.separable else 'Not separable'}: {sides}."
    yield ""
    yield from (_separation if certificate.separable else _conflict)(certificate, origin)


def _separation(certificate: Any, origin: Origin) -> Iterator[Block]:
    best, widest = ("the best", "the widest") if certificate.optimal else ("this", "an")
    appended = ", with 1 appended to each row" * certificate.fit_intercept
    for name, figure, meaning in [
        ("Margin", f"{certificate.margin:.6g}", f"of {best} unit vector{appended}"),
        ("Radius", f"{certificate.radius:.6g}", f"the length of the longest row{appended}"),
        (
            "Bound",
            whole_bound(certificate.mistake_bound),
            "updates at most, from zero in any order",
        ),
        ("Gap", f"{certificate.gap:.6g}", f"{widest} empty band between the classes"),
    ]:
        yield f"{name:<8}{figure:<11} {meaning}"
    if not certificate.optimal:
        yield f"{NOT_OPTIMAL} --effort allows a longer search."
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
    if caution := certificate.caution():
        yield from ("", caution)


def _conflict(certificate: Any, origin: Origin) -> Iterator[Block]:
    count = len(certificate.rows)
    reason = certificate.reason(f"these {count:,} rows" if count > 1 else "this row")
    yield reason[0].upper() + reason[1:]
    shown, more = _largest(certificate.weights, SHOWN_ROWS)
    table = [["row", "place", "label", "weight", "values"]]
    for row, weight in zip(certificate.rows[shown], certificate.weights[shown], strict=True):
        table.append([*origin.named(row), f"{weight:.4g}", brief(origin.cells(row))])
    yield table
    if more:
        yield f"The other {more:,} rows have less weight; --json lists them."
    yield ""
    if certificate.fit_intercept and len(certificate.point) <= SHOWN_FEATURES:
        yield f"The point: ({', '.join(f'{value:.6g}' for value in certificate.point)})"
    planes = "Every hyperplane" + " through the origin" * (not certificate.fit_intercept)
    yield f"{planes} gets one of these rows wrong. If that is a surprise, check their labels."
    if certificate.errors:
        yield ""
        yield from _errors(certificate.errors, origin)


def _errors(errors: ErrorBounds, origin: Origin) -> Iterator[Block]:
    yield str(errors)
    if errors.lower > 1:
        yield f"{errors.lower:,} conflicts share no row, and each costs an error."
    if errors.lower < errors.upper:
        yield "--effort allows a longer search for closer bounds."
    yield ""
    these = f"these {errors.upper:,} rows, worst first" if errors.upper > 1 else "this row"
    yield f"The rest is separable without {these}:"
    rows = errors.remove[:SHOWN_REMOVED]
    yield [
        ["row", "place", "label", "values"],
        *([*origin.named(row), brief(origin.cells(row))] for row in rows),
    ]
    if more := errors.upper - len(rows):
        yield f"--json lists the other {more:,} too."


def _largest(values: np.ndarray, most: int) -> tuple[np.ndarray, int]:
    """The places of the largest values, in order, and how many more are not 0."""
    filled = np.flatnonzero(values) if len(values) > most else np.arange(len(values))
    chosen = filled[np.argsort(-np.abs(values[filled]), kind="stable")[:most]]
    return np.sort(chosen), len(filled) - len(chosen)


def summary(certificates: dict[str, Verdict | None]) -> Iterator[Block]:
    """Each class against the rest. None stands for undecided."""
    table = [["class", "against the rest", "margin", "bound", "rows in conflict", "fewest errors"]]
    for name, found in certificates.items():
        if found is None:
            table.append([name, "undecided", "", "", "", ""])
        elif found.rows is None:
            margin = f"{found.margin:.6g}" + " or more" * (not found.optimal)
            table.append([name, "separable", margin, whole_bound(found.mistake_bound), "", "0"])
        else:
            answer = "not separable" + " (gap within rounding)" * (found.exact is False)
            errors = found.errors.span() if found.errors else ""
            table.append([name, answer, "", "", str(len(found.rows)), errors])
    bounded = any(found and found.errors for found in certificates.values())
    yield table if bounded else [row[:-1] for row in table]
    yield ""
    # Cover's count depends on the rows alone, so it is the same for every class.
    if cautions := [
        found.caution() for found in certificates.values() if found and found.separable
    ]:
        yield from filter(None, cautions[:1])
    yield "--positive CLASS shows one class's proof."


def as_json(certificate: Any, positive: str, origin: Origin) -> dict[str, Any]:
    """The certificate's fields. Vectors name their entries that are not 0; rows count from 1."""

    def by_name(vector: np.ndarray) -> dict[str, float]:
        return {origin.features[j]: float(vector[j]) for j in np.flatnonzero(vector).tolist()}

    def from_one(rows: np.ndarray) -> list[int]:
        return (origin.numbers[rows] + 1).tolist()

    result = {"positive": positive, **vars(certificate)}
    for name in ("coef", "gap_coef", "point"):
        if (vector := result[name]) is not None:
            result[name] = by_name(vector)
    if not certificate.separable:
        result["rows"] = from_one(certificate.rows)
        result["weights"] = certificate.weights.tolist()
        result["places"] = list(map(origin.place, certificate.rows))
    if errors := certificate.errors:
        result["errors"] = {
            "lower": errors.lower,
            "upper": errors.upper,
            "conflicts": list(map(from_one, errors.conflicts)),
            "weights": [weights.tolist() for weights in errors.weights],
            "remove": from_one(errors.remove),
            "coef": by_name(errors.coef),
            "intercept": errors.intercept,
        }
    # JSON has no infinity.
    return {name: None if value == math.inf else value for name, value in result.items()}


def summary_as_json(certificates: dict[str, Verdict | None], origin: Origin) -> dict[str, Any]:
    classes = [
        as_json(found, name, origin) if found else {"positive": name, "separable": None}
        for name, found in certificates.items()
    ]
    return {"separable": all_separable(certificates.values()), "classes": classes}
