"""Looking through all the rows for the best hyperplane or a conflict. Nothing here is a proof."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from novikoff.theory.active_set import SHORTFALL, Basis, FloatBasis, shortest_normal
from novikoff.theory.budget import Budget, Undecided
from novikoff.theory.frames import Frame
from novikoff.theory.rows import Plane, Rows

MAX_REFILLS = 200
_SAMPLED_BATCHES = 5
_NEARLY = 3.0  # margins
# The work to factor the active vectors once. Gradient descent goes first above the one, and alone
# above the other.
QUICK_BASIS_WORK, MAX_BASIS_WORK = 2e9, 3e10
MAX_DESCENT_STEPS = (100, 400, 1_600, 6_400)  # between looks for a conflict


class Lead(NamedTuple):
    """The rows that hold up a hyperplane, or that seem to conflict, and their weights."""

    rows: np.ndarray
    weights: np.ndarray
    plane: Plane | None
    best: bool = False


NO_LEAD = Lead(np.empty(0, dtype=np.intp), np.empty(0), None)


def is_large(rows: Rows, limit: float = QUICK_BASIS_WORK) -> bool:
    return min(rows.X.shape) ** 2 * rows.X.shape[1] > limit


def search(rows: Rows, frame: Frame, budget: Budget, start: Lead = NO_LEAD) -> Lead:
    """The best hyperplane in this frame, or a conflict."""
    return last_lead(_refill(rows, frame, budget, start, FloatBasis, max(512, 4 * rows.X.shape[1])))


def search_for_verdict(rows: Rows, frame: Frame, budget: Budget) -> Lead:
    """On large data, any hyperplane that separates will do."""
    if not is_large(rows):
        return search(rows, frame, budget)
    lead = _descend(rows, frame, budget)
    if lead.plane is None or rows.scores(lead.plane).min() > 0 or is_large(rows, MAX_BASIS_WORK):
        return lead
    with suppress(Undecided):
        lead = search(rows, frame, budget, lead)
    return lead


def search_exactly(rows: Rows, frame: Frame, budget: Budget, start: Lead = NO_LEAD) -> Lead:
    from novikoff.theory.rational import RationalBasis

    batch = max(32, 2 * rows.X.shape[1])
    return last_lead(_refill(rows, frame, budget, start, RationalBasis, batch))


def last_lead(leads: Iterator[Lead]) -> Lead:
    """The final lead, or the latest one that seemed to separate if the work runs out first."""
    latest = next(leads)
    with suppress(Undecided):
        for lead in leads:
            latest = lead
    return latest


def _solve(
    rows: Rows, frame: Frame, budget: Budget, chosen: np.ndarray, start: int, basis: type[Basis]
) -> Lead:
    """The answer for the chosen rows alone."""
    width = min(rows.X.shape[1], rows.pass_work * len(chosen) / len(rows.signs))
    budget.spend(8 * len(chosen) * width)
    vectors, columns = frame.vectors(rows.subset(chosen))
    if not np.isfinite(vectors).all():
        return NO_LEAD
    found = shortest_normal(basis(vectors, budget), start, len(chosen))
    plane = None if found.normal is None else frame.plane(found.normal, columns)
    return Lead(chosen[found.active], found.weights, plane, found.best)


def _refill(
    rows: Rows, frame: Frame, budget: Budget, start: Lead, basis: type[Basis], batch: int
) -> Iterator[Lead]:
    """Solve for a few rows, keep those that matter, add the worst of the rest, and repeat."""
    count = len(rows.signs)
    kept = np.unique(start.rows)
    if start.plane is None:
        fresh = _first_rows(rows, frame, budget, batch)
    else:
        budget.spend(rows.pass_work)
        fresh = _lowest(rows.scores(start.plane), np.arange(count), batch)
    fresh, seen = np.setdiff1d(fresh, kept), set()
    for _ in range(MAX_REFILLS):
        chosen = np.concatenate([kept, fresh])
        lead = _solve(rows, frame, budget, chosen, len(kept), basis)
        kept = np.unique(lead.rows)
        # The same rows come back only if rounding alone made others look short.
        if lead.plane is None or len(chosen) == count or kept.tobytes() in seen:
            break
        seen.add(kept.tobytes())
        budget.spend(rows.pass_work)
        shortfalls = 1 - rows.scores(lead.plane) / frame.level
        if not (np.delete(shortfalls, chosen) > SHORTFALL).any():
            break
        # Rows that only just clear the mark come too: the next hyperplane tends to need them.
        shortfalls[kept] = -np.inf
        fresh = _lowest(-shortfalls, np.flatnonzero(shortfalls > -_NEARLY), batch)
        if shortfalls.max() < 1:
            yield lead._replace(best=False)
    else:
        lead = lead._replace(best=False)
    yield lead


def _first_rows(rows: Rows, frame: Frame, budget: Budget, batch: int) -> np.ndarray:
    """Rows from all over, and some that the mean of the vectors puts furthest on the wrong side.

    Wrong labels are among those, and with many of them a conflict is found in half the steps.
    """
    count = len(rows.signs)
    sample = np.linspace(0, count - 1, min(count, _SAMPLED_BATCHES * batch)).astype(np.intp)
    if count <= batch:
        return sample
    budget.spend(rows.pass_work * len(sample) / count)
    some = rows.subset(sample)
    scores = some.scores(frame.plane(frame.mix(some, np.ones(len(sample)))))
    worst = _lowest(scores, np.arange(len(sample)), batch // 3)
    return sample[np.union1d(worst, np.linspace(0, len(sample) - 1, batch - len(worst), dtype=int))]


def _lowest(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    if len(among) <= count:
        return among
    # float32 hides the last digits, in which dense and sparse products differ.
    coarse = scores[among].astype(np.float32)
    limit = np.partition(coarse, count - 1)[count - 1]
    return np.concatenate([among[coarse < limit], among[coarse == limit]])[:count]


def _descend(rows: Rows, frame: Frame, budget: Budget) -> Lead:
    """For many rows with many columns: minimise |v|^2 / 2 - sum of weights, v being their mix.

    That needs only products with X, and goes on until v separates. If there is no minimum, the
    weights that grow fastest point to a conflict.
    """
    count = len(rows.signs)
    step_work = 2 * rows.pass_work + 200 * count
    budget.spend(MAX_DESCENT_STEPS[0] * step_work)  # a budget for less than one look is of no use
    from scipy.optimize import Bounds, minimize

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        budget.spend(step_work)
        normal = frame.mix(rows, weights)
        gradient = rows.scores(frame.plane(normal)) / frame.level - 1
        return normal @ normal / 2 - weights.sum(), gradient

    weights = np.zeros(count)
    # On badly scaled columns descent crawls. Where the exact method can take over, it soon does.
    for steps in MAX_DESCENT_STEPS[: None if is_large(rows, MAX_BASIS_WORK) else 2]:
        options = {"maxiter": steps, "ftol": 0, "gtol": 1e-5}
        result = minimize(objective, weights, jac=True, bounds=Bounds(0), options=options)
        weights, lowest = result.x, result.jac.min() + 1
        support = np.flatnonzero(weights > 0)
        normal = frame.mix(rows, weights)
        lead = Lead(support, weights[support] / weights.sum(), frame.plane(normal))
        if lowest > 0 or not len(support) or not np.isfinite(normal).all():
            break
        suspects = _lowest(-weights / weights.max(), support, steps)
        lead = _solve(rows, frame, budget, suspects, 0, FloatBasis)._replace(best=False)
        if lead.plane is None:
            break
    return lead


def twins(rows: Rows) -> Lead:
    """Two rows that look equal and have opposite labels: the usual conflict in text."""
    probe = np.random.default_rng(0).random(rows.X.shape[1])
    prints = rows.scores(Plane(probe, 0.0)) * rows.signs
    positive, negative = np.flatnonzero(rows.signs > 0), np.flatnonzero(rows.signs < 0)
    _, one, other = np.intersect1d(prints[positive], prints[negative], return_indices=True)
    pair = np.concatenate([positive[one[-1:]], negative[other[-1:]]])
    return Lead(pair, np.ones(len(pair)), None)
