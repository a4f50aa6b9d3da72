"""Given one hyperplane that separates, the best margin and the widest gap."""

from contextlib import suppress

import numpy as np

from novikoff.theory.budget import POLISH_WORK, Budget, Undecided
from novikoff.theory.checks import Clearance
from novikoff.theory.frames import Frame
from novikoff.theory.proofs import Separation, separation_from
from novikoff.theory.rows import Rows
from novikoff.theory.search import Lead, search, search_exactly


@np.errstate(all="ignore")
def best_and_widest(
    rows: Rows, first: Separation, budget: Budget
) -> tuple[Clearance, Clearance, bool]:
    """The best that the budget finds of each, and whether both searches ran to their end."""
    found = [first]

    def finish(lead: Lead, frame: Frame) -> bool:
        if not lead.best:
            with suppress(Undecided):
                lead = search_exactly(rows, frame, budget.part(POLISH_WORK), found[-1].lead)
        if lead is not found[-1].lead and (separation := separation_from(rows, lead)):
            found.append(separation)
        return lead is found[-1].lead and lead.best

    optimal = finish(first.lead, Frame.plain(rows))
    if rows.fit_intercept and abs(rows.signs.sum()) < len(rows.signs):
        lead = found[-1].lead
        try:
            for _ in range(2):  # the first search finds the centre; the second is exact around it
                frame = _frame_between(rows, lead)
                lead = search(rows, frame, budget, lead)
                if not lead.best:
                    break
        except Undecided:
            lead = lead._replace(best=False)
        optimal &= finish(lead, frame)
    clearances = [separation.clearance for separation in found]
    best, widest = max(clearances, key=Clearance.margin), max(clearances, key=Clearance.distance)
    return best, widest, optimal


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
