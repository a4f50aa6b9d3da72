"""Whether a hyperplane separates two classes: ever more careful searches, until one is proved."""

import math
from collections.abc import Iterator
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from novikoff.errors import DataError, UsageError
from novikoff.theory import checks
from novikoff.theory.budget import (
    EXACT_WORK,
    FREE_PASSES,
    FULL_WORK,
    MARGIN_WORK,
    Budget,
    Undecided,
)
from novikoff.theory.certificate import Certificate, common_point
from novikoff.theory.frames import Frame
from novikoff.theory.margins import best_and_widest
from novikoff.theory.peeling import peel
from novikoff.theory.proofs import Conflict, Separation, conflict_from, separation_from
from novikoff.theory.rows import Plane, Rows, as_labels, as_signs, finite_matrix
from novikoff.theory.search import (
    NO_LEAD,
    Lead,
    is_large,
    search_exactly,
    search_for_verdict,
    twins,
)


def certify(
    X: Any,
    y: ArrayLike,
    fit_intercept: bool = True,
    *,
    effort: float = 1.0,
    best_margin: bool = True,
) -> Certificate:
    """Prove that a hyperplane separates the two classes, or that none does.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_samples, n_features)
    y : array of shape (n_samples,)
        Any two labels. The later in sorted order is the positive class.
    fit_intercept : bool
        If False, the hyperplane must pass through the origin.
    effort : float
        The work allowed, beyond a few passes over X, grows with its square: 0.01 is roughly
        20 ms, 0.1 is 2 s, and 1 is a few minutes. Work is counted, never timed.
    best_margin : bool
        Whether a hyperplane that separates is followed by a search for the best one.

    Returns
    -------
    Certificate
        Already checked. A gap no wider than the rounding of the values counts as no gap.

    Raises
    ------
    Undecided
        If neither answer is proved with that effort.

    Examples
    --------
    >>> certify([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).separable
    True
    >>> certify([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).point
    array([0.5, 0.5])
    """
    check_effort(effort)
    return certify_rows(two_classes(X, y, fit_intercept), effort, best_margin)


def check_effort(effort: Any) -> None:
    if not isinstance(effort, Real) or not 0 < float(effort) < math.inf:
        raise UsageError(f"effort must be a positive number, not {effort!r}.")


def two_classes(X: Any, y: ArrayLike, fit_intercept: bool) -> Rows:
    X = finite_matrix(X)
    signs = as_signs(as_labels(y, X.shape[0]))
    if abs(signs.sum()) == len(signs):
        raise DataError("y has only one class. There must be two to separate.")
    return Rows(X, signs, bool(fit_intercept))


def certify_rows(given: Rows, effort: float = 1.0, best_margin: bool = True) -> Certificate:
    rows, columns = given.without_empty_columns()
    budget = full_budget(rows, effort)
    verdict = decide(rows, budget)
    if isinstance(verdict, Conflict):
        point = common_point(given.subset(verdict.rows), verdict.weights)
        return Certificate(False, rows.fit_intercept, point=point, **verdict._asdict())

    def spread(coef: np.ndarray) -> np.ndarray:
        whole = np.zeros(given.X.shape[1])
        whole[columns] = coef + 0.0  # no negative zeros
        return whole

    best, widest, optimal = verdict.clearance, verdict.clearance, False
    if best_margin:
        allowed = budget.part(MARGIN_WORK * effort + FREE_PASSES * rows.pass_work)
        best, widest, optimal = best_and_widest(rows, verdict, allowed)
    margin, radius = best.margin(), checks.radius_ceiling(rows, safety=3)
    return Certificate(
        separable=True,
        fit_intercept=rows.fit_intercept,
        coef=spread(best.plane.coef),
        intercept=best.plane.intercept + 0.0,
        margin=margin,
        radius=radius,
        mistake_bound=checks.novikoff_bound(radius, margin),
        gap_coef=spread(widest.plane.coef),
        gap_intercept=widest.plane.intercept + 0.0,
        gap=widest.gap(),
        optimal=optimal,
    )


def full_budget(rows: Rows, effort: float = 1.0) -> Budget:
    return Budget(FULL_WORK * effort * effort + FREE_PASSES * rows.pass_work)


@np.errstate(all="ignore")  # a search that overflows fails its check, and the next one takes over
def decide(rows: Rows, budget: Budget) -> Separation | Conflict:
    """The first lead that can be proved."""
    thin = None
    try:
        for lead in _leads(rows, budget):
            if separation := separation_from(rows, lead):
                return separation
            conflict = conflict_from(rows, lead)
            if conflict and (thin or conflict.exact is not False):
                return conflict
            thin = thin or conflict  # other coordinates may yet show that its gap is wide enough
    except Undecided:
        if thin is None:
            raise
    if thin is None:
        raise Undecided(
            "Could not prove whether these rows are separable: float64 is too coarse for them. "
            "Try columns of similar size, or fewer of them."
        )
    return thin


def _leads(rows: Rows, budget: Budget) -> Iterator[Lead]:
    if rows.is_wide:
        yield from _leads_in_core(rows, budget)
    if is_large(rows):
        yield twins(rows)
    yield from _searches(rows, budget)


def _leads_in_core(rows: Rows, budget: Budget) -> Iterator[Lead]:
    try:
        peeling = peel(rows, budget)
    except Undecided:  # a smaller step may still be within the budget
        return
    core = peeling.core
    if not len(peeling.kept):
        yield NO_LEAD._replace(plane=peeling.extend(Plane(np.zeros(core.X.shape[1]), 0.0)))
    elif peeling.layers:
        for lead in chain([twins(core)], _searches(core, budget)):
            plane = lead.plane and peeling.extend(lead.plane)
            yield Lead(peeling.kept[lead.rows], lead.weights, plane)


def _searches(rows: Rows, budget: Budget) -> Iterator[Lead]:
    yield search_for_verdict(rows, Frame.plain(rows), budget)
    budget.spend(4 * rows.pass_work)
    lead = search_for_verdict(rows, Frame.standard(rows), budget)
    yield lead._replace(best=False)  # the best in another space than the theorem's
    yield search_exactly(rows, Frame.plain(rows), budget.part(EXACT_WORK), lead)
