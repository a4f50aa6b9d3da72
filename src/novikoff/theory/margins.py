"""Given one hyperplane that separates, the best margin and the widest gap."""

from contextlib import suppress

import numpy as np

from novikoff.theory.budget import POLISH_WORK, Budget, Undecided
from novikoff.theory.checks import Clearance
from novikoff.theory.conjugate import approach
from novikoff.theory.frames import Frame
from novikoff.theory.proofs import Separation, separation_from
from novikoff.theory.rows import Rows
from novikoff.theory.search import MAX_BASIS_WORK, Lead, is_large, search, search_exactly

TOLERANCE, LARGE_TOLERANCE = 1e-6, 1e-3  # of a margin that counts as the best


@np.errstate(all="ignore")
def best_and_widest(
    rows: Rows, first: Separation, budget: Budget
) -> tuple[Clearance, Clearance, bool]:
    """The best that the budget finds of each, and whether both searches ran to their end."""
    found = [first]
    many_columns, small_basis = rows.is_wide or is_large(rows), not is_large(rows, MAX_BASIS_WORK)

    def finish(lead: Lead, frame: Frame) -> bool:
        if not lead.best and not is_large(rows):
            with suppress(Undecided):
                lead = search_exactly(rows, frame, budget.part(POLISH_WORK), found[-1].lead)
        if lead is not found[-1].lead and (separation := separation_from(rows, lead)):
            found.append(separation)
        return lead is found[-1].lead and lead.best

    lead, frame = first.lead, Frame.plain(rows)
    if many_columns and not lead.best:
        lead = _approach(rows, budget, lead, free_intercept=False)
        if small_basis and not lead.best:
            with suppress(Undecided):
                lead = search(rows, frame, budget, lead)
    optimal = finish(lead, frame)

    if rows.fit_intercept and abs(rows.signs.sum()) < len(rows.signs):
        start = found[-1].lead
        lead = start._replace(best=False)
        if many_columns:
            lead = _approach(rows, budget, start, free_intercept=True)
        if small_basis and not lead.best:
            lead, frame = _search_for_gap(rows, budget, lead)
        optimal &= finish(lead, frame)
    clearances = [separation.clearance for separation in found]
    best, widest = max(clearances, key=Clearance.margin), max(clearances, key=Clearance.distance)
    return best, widest, optimal


def _approach(rows: Rows, budget: Budget, start: Lead, free_intercept: bool) -> Lead:
    tolerance = LARGE_TOLERANCE if is_large(rows) else TOLERANCE
    latest = start._replace(best=False)
    with suppress(Undecided, np.linalg.LinAlgError):
        for lead in approach(rows, budget, start, tolerance, free_intercept):
            latest = lead
    return latest


def _search_for_gap(rows: Rows, budget: Budget, lead: Lead) -> tuple[Lead, Frame]:
    try:
        for _ in range(2):  # the first search finds the centre; the second is exact around it
            frame = _frame_between(rows, lead)
            lead = search(rows, frame, budget, lead)
            if not lead.best:
                break
    except Undecided:
        lead = lead._replace(best=False)
    return lead, frame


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
