"""Whether a hyperplane separates two classes: ever more careful searches, until one is proved."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from novikoff.errors import DataError, UsageError
from novikoff.theory import checks
from novikoff.theory.budget import (
    EXACT_WORK,
    FREE_PASSES,
    FULL_WORK,
    POLISH_WORK,
    Budget,
    Undecided,
)
from novikoff.theory.certificate import Certificate, common_point
from novikoff.theory.frames import Frame
from novikoff.theory.rows import Rows, as_labels, as_signs, finite_matrix
from novikoff.theory.search import Lead, is_large, search, search_exactly, twins

PRECISION = 1e-9  # a margin may be understated by this part, if that saves exact arithmetic
MAX_CONFLICT_ROWS = 4_000


def certify(
    X: Any, y: ArrayLike, fit_intercept: bool = True, *, effort: float = 1.0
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
    if not (isinstance(effort, Real) and 0 < effort < math.inf):
        raise UsageError(f"effort must be a positive number, not {effort!r}.")
    X = finite_matrix(X)
    signs = as_signs(as_labels(y, X.shape[0]))
    if abs(signs.sum()) == len(signs):
        raise DataError("y has only one class. There must be two to separate.")
    return certify_rows(Rows(X, signs, bool(fit_intercept)), effort)


@np.errstate(all="ignore")  # a search that overflows fails its check, and the next one takes over
def certify_rows(given: Rows, effort: float = 1.0) -> Certificate:
    rows, columns = given.without_empty_columns()
    budget = Budget(FULL_WORK * effort * effort + FREE_PASSES * rows.pass_work)
    thin = None
    try:
        for lead in _leads(rows, budget):
            if proof := _clearance(rows, lead):
                return _separable(given, rows, columns, Separation(lead, proof), budget)
            conflict = _conflict(given, lead)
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
    if is_large(rows):
        yield twins(rows)
    yield search(rows, Frame.plain(rows), budget)
    budget.spend(4 * rows.pass_work)
    lead = search(rows, Frame.standard(rows), budget)
    yield lead._replace(best=False)  # the best in another space than the theorem's
    yield search_exactly(rows, Frame.plain(rows), budget.part(EXACT_WORK), lead)


def _conflict(given: Rows, lead: Lead) -> Certificate | None:
    """The proof that the lead's rows conflict, if they do."""
    # In rational arithmetic a row can be active twice, at two corners of its box.
    named, places = np.unique(lead.rows, return_inverse=True)
    rough = np.bincount(places, lead.weights)
    named, rough = named[rough > 0], rough[rough > 0]
    if not 0 < len(named) <= min(MAX_CONFLICT_ROWS, given.X.shape[1] + 1 + given.fit_intercept):
        return None
    rows = given.subset(named)
    for weights in _refinements(rows, rough):
        if checks.hulls_meet(rows, weights):
            few = len(named) <= checks.MAX_EXACT_ROWS
            return Certificate(
                separable=False,
                fit_intercept=rows.fit_intercept,
                rows=named,
                weights=weights,
                point=common_point(rows, weights),
                exact=checks.hulls_meet_exactly(rows) if few else None,
            )
    return None


def _refinements(rows: Rows, rough: np.ndarray) -> Iterator[np.ndarray]:
    """Weights worth checking: corrected to the last digit from an exact residual, and as found."""
    sides = np.array(checks.sides(rows))
    weights = rough / ((sides @ rough) @ sides)
    if not (sides.any(axis=1).all() and np.isfinite(weights).all()):
        return
    equations = np.vstack([checks.signed_values(rows).T, sides])
    targets = np.zeros(len(equations), dtype=object)
    targets[-len(sides) :] = 1
    sizes = np.abs(equations) @ weights + math.ulp(0.0)
    if (
        not np.isfinite(sizes).all()
        or (np.abs(equations @ weights / sizes)[: -len(sides)] > 1e-3).any()
    ):
        return
    sums, _ = checks.exact_products(equations, weights)
    errors = ((targets - sums) / np.array([Fraction(size) for size in sizes])).astype(np.float64)
    yield weights + weights * np.linalg.lstsq(equations * weights / sizes[:, None], errors)[0]
    yield weights


def _clearance(rows: Rows, lead: Lead) -> checks.Clearance | None:
    return lead.plane and checks.clearance(rows, lead.plane, PRECISION)


class Separation(NamedTuple):
    lead: Lead
    proof: checks.Clearance


def _separable(
    given: Rows, rows: Rows, columns: np.ndarray, proved: Separation, budget: Budget
) -> Certificate:
    """Improve a proved hyperplane while the work lasts, and measure it."""

    def improved(
        old: Separation, lead: Lead, frame: Frame, measure: Callable[[checks.Clearance], float]
    ) -> Separation:
        if not lead.best:
            with suppress(Undecided):
                lead = search_exactly(rows, frame, budget.part(POLISH_WORK), old.lead)
        proof = old.proof if lead is old.lead else _clearance(rows, lead)
        if proof and measure(proof) > measure(old.proof):
            return Separation(lead, proof)
        return Separation(old.lead._replace(best=bool(proof) and lead.best), old.proof)

    def spread(coef: np.ndarray) -> np.ndarray:
        whole = np.zeros(given.X.shape[1])
        whole[columns] = coef + 0.0  # no negative zeros
        return whole

    best = widest = improved(proved, proved.lead, Frame.plain(rows), checks.Clearance.margin)
    if rows.fit_intercept and abs(rows.signs.sum()) < len(rows.signs):
        lead = best.lead
        try:
            for _ in range(2):  # the first search finds the centre; the second is exact around it
                frame = _frame_between(rows, lead)
                lead = search(rows, frame, budget, lead)
                if not lead.best:
                    break
        except Undecided:
            lead = lead._replace(best=False)
        widest = improved(best, lead, frame, checks.Clearance.gap)
    margin, radius = best.proof.margin(), checks.radius_ceiling(rows, safety=3)
    return Certificate(
        separable=True,
        fit_intercept=rows.fit_intercept,
        coef=spread(best.proof.plane.coef),
        intercept=best.proof.plane.intercept + 0.0,
        margin=margin,
        radius=radius,
        mistake_bound=checks.novikoff_bound(radius, margin),
        gap_coef=spread(widest.proof.plane.coef),
        gap_intercept=widest.proof.plane.intercept + 0.0,
        gap=widest.proof.gap(),
        optimal=best.lead.best and widest.lead.best,
    )


def _frame_between(rows: Rows, lead: Lead) -> Frame:
    means = []
    for sign in (1, -1):
        mine = (rows.signs[lead.rows] == sign) & (lead.weights > 0)
        if mine.any():
            weights = lead.weights[mine]
            means.append(rows.subset(lead.rows[mine]).mix(weights / weights.sum()))
        else:  # the other class alone holds up the hyperplane: any row will do for a start
            means.append(rows.subset(np.argmax(rows.signs == sign, keepdims=True)).mix(np.ones(1)))
    return Frame.between(*means)
