"""From what a search found to what is proved."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novikoff.theory import checks
from novikoff.theory.exact import exact_products
from novikoff.theory.rows import Rows
from novikoff.theory.search import Lead

PRECISION = 1e-9  # a margin may be understated by this part, if that saves exact arithmetic
MAX_CONFLICT_ROWS = 4_000
MAX_EXACT_ROWS = 64  # in a conflict that is also tested for leaving no gap at all


class Separation(NamedTuple):
    lead: Lead
    clearance: checks.Clearance


class Conflict(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray
    exact: bool | None


def separation_from(rows: Rows, lead: Lead) -> Separation | None:
    clearance = lead.plane and checks.clearance(rows, lead.plane, PRECISION)
    return Separation(lead, clearance) if clearance else None


def conflict_from(rows: Rows, lead: Lead) -> Conflict | None:
    """The rows that hold up a hyperplane conflict too, if the gap between them is too thin."""
    # In rational arithmetic a row can be active twice, at two corners of its box.
    named, places = np.unique(lead.rows, return_inverse=True)
    rough = np.bincount(places, lead.weights)
    named, rough = named[rough > 0], rough[rough > 0]
    if not 0 < len(named) <= min(MAX_CONFLICT_ROWS, rows.X.shape[1] + 1 + rows.fit_intercept):
        return None
    few = rows.subset(named)
    for weights in _refinements(few, rough):
        if checks.hulls_meet(few, weights):
            exact = checks.hulls_meet_exactly(few) if len(named) <= MAX_EXACT_ROWS else None
            return Conflict(named, weights, exact)
    return None


def _refinements(rows: Rows, rough: np.ndarray) -> Iterator[np.ndarray]:
    """Weights worth checking: corrected to the last digit from an exact residual, and as found."""
    sides = np.array(checks.sides(rows))
    weights = rough / ((sides @ rough) @ sides)
    values = checks.signed_values(rows).T
    nearly = np.abs(values @ weights) <= np.abs(values) @ weights / 1000 + 1e-300
    if not (sides.any(axis=1).all() and (weights > 0).all() and nearly.all()):
        return
    equations = np.vstack([values, sides])
    sums, sizes, unit = exact_products(equations, weights)
    sums[len(values) :] -= 1 / unit  # each side's weights should sum to 1
    errors = (-sums / sizes).astype(np.float64)
    shares = equations * weights
    shares /= np.abs(shares).sum(axis=1, keepdims=True) + math.ulp(0.0)
    yield weights + weights * np.linalg.lstsq(shares, errors)[0]
    yield weights
