"""Bounds on the fewest errors that any hyperplane makes. The exact number is NP-hard to find.

Every hyperplane gets a row of each conflict wrong, so conflicts that share no row count errors from
below. Any one hyperplane counts them from above.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from novikoff.errors import DataError
from novikoff.theory import checks
from novikoff.theory.budget import BOUNDS_WORK, CALL_WORK, Budget, Undecided
from novikoff.theory.duplicates import contradictions, equal_rows
from novikoff.theory.peeling import peel
from novikoff.theory.proofs import Conflict
from novikoff.theory.robust_fit import robust_planes
from novikoff.theory.rows import Plane, Rows
from novikoff.theory.separability import decide, two_classes

PROOF_WORK = 1e6  # what checking an answer costs, however few its rows
FIT_PASSES = 100  # over X, that the first hyperplane gets at any effort
PARTNERS = 300  # rows among which a conflict is sought first, beside three for each column
NEAREST = 6  # wrong rows, of which one is tried at a time
PATIENCE = 20  # tries in succession that gain nothing


@dataclass(frozen=True, eq=False)
class ErrorBounds:
    """Every hyperplane makes at least `lower` errors, and one makes no more than `upper`.

    Attributes
    ----------
    conflicts, weights : list of ndarray
        Conflicts that share no row, each like a certificate's `rows` and `weights`.
    remove : ndarray
        The rows that the hyperplane gets wrong, worst first. Without them the rest is separable.
    coef, intercept : ndarray, float
        That hyperplane.
    """

    conflicts: list[np.ndarray]
    weights: list[np.ndarray]
    remove: np.ndarray
    coef: np.ndarray
    intercept: float

    @property
    def lower(self) -> int:
        return len(self.conflicts)

    @property
    def upper(self) -> int:
        return len(self.remove)

    def renumbered(self, numbers: np.ndarray) -> "ErrorBounds":
        """With row i called `numbers[i]`."""
        conflicts = [numbers[conflict] for conflict in self.conflicts]
        return replace(self, conflicts=conflicts, remove=numbers[self.remove])

    def verify(self, X: Any, y: ArrayLike, fit_intercept: bool = True) -> bool:
        """Whether both bounds hold for X and y. No solver runs."""
        try:
            rows = two_classes(X, y, fit_intercept)
        except DataError:
            return False
        every, named = np.arange(len(rows.signs)), np.concatenate([[], *self.conflicts])
        if len(np.intersect1d(named, every)) != len(named) or len(self.weights) != self.lower:
            return False
        if self.coef.shape != rows.X.shape[1:] or (self.intercept and not fit_intercept):
            return False
        rest, plane = np.setdiff1d(every, self.remove), Plane(self.coef, self.intercept)
        return _separates(rows, rest, plane) and all(
            conflict.shape == weights.shape and checks.hulls_meet(rows.subset(conflict), weights)
            for conflict, weights in zip(self.conflicts, self.weights, strict=True)
        )

    def span(self) -> str:
        return (
            f"{self.lower:,} to {self.upper:,}" if self.lower != self.upper else f"{self.lower:,}"
        )

    def __str__(self) -> str:
        exactly = "exactly " * (self.lower == self.upper)
        return f"The fewest errors that any hyperplane makes: {exactly}{self.span()}."


@np.errstate(all="ignore")
def bound_errors(given: Rows, known: Conflict, effort: float) -> ErrorBounds:
    """For rows in which a conflict is known. More effort brings the bounds closer."""
    rows, columns = given.without_empty_columns()
    work = BOUNDS_WORK * effort
    # Rows that peeling sets aside are in no conflict, and cost no error.
    peeling = peel(rows, Budget(np.inf))
    core = peeling.core
    plane = _best_fit(core, Budget(0.3 * work + FIT_PASSES * core.pass_work))
    plane = _improved(core, plane, Budget(0.25 * work))
    found = [
        conflict._replace(rows=peeling.kept[conflict.rows])
        for conflict in _disjoint_conflicts(core, plane, Budget(0.45 * work))
    ] or [known]
    plane = peeling.extend(plane)
    wrong = _wrong(rows, plane)
    if not _separates(rows, np.setdiff1d(np.arange(len(rows.signs)), wrong), plane):
        wrong = _wrong(rows, plane := _constant(rows))
    coef = np.zeros(given.X.shape[1])
    coef[columns] = plane.coef + 0.0
    conflicts, weights = [each.rows for each in found], [each.weights for each in found]
    return ErrorBounds(conflicts, weights, wrong, coef, plane.intercept + 0.0)


def _separates(rows: Rows, chosen: np.ndarray, plane: Plane) -> bool:
    return not len(chosen) or checks.clearance(rows.subset(chosen), plane, 1.0) is not None


def _constant(rows: Rows) -> Plane:
    """Always answering the larger class, if there is an intercept to do so."""
    side = 1.0 if rows.signs.sum() > 0 else -1.0
    return Plane(np.zeros(rows.X.shape[1]), side * rows.fit_intercept)


def _wrong(rows: Rows, plane: Plane) -> np.ndarray:
    """The rows that are not on their own side beyond doubt, worst first."""
    scores = rows.scores(plane)
    wrong = np.flatnonzero(~(scores > 2 * checks.score_errors(rows, plane)))
    return wrong[np.argsort(scores[wrong], kind="stable")]


def _best_fit(rows: Rows, budget: Budget) -> Plane:
    planes = [_constant(rows)]
    with suppress(Undecided):
        planes.extend(robust_planes(rows, budget))
    return min(planes, key=lambda plane: len(_wrong(rows, plane)))


def _improved(rows: Rows, plane: Plane, budget: Budget) -> Plane:
    """Take in a wrong row near the hyperplane, if need be in exchange for one that it opposes."""
    random = np.random.default_rng(0)
    wrong, failures = _wrong(rows, plane), 0
    with suppress(Undecided):
        while len(wrong) > 1 and (failures := failures + 1) <= PATIENCE:
            row = random.choice(wrong[-NEAREST:])
            chosen = np.delete(np.arange(len(rows.signs)), wrong[wrong != row])
            answer = _decide(rows, chosen, budget)
            if isinstance(answer, Conflict) and len(others := answer.rows[answer.rows != row]):
                answer = _decide(rows, chosen[chosen != random.choice(others)], budget)
            if isinstance(answer, Plane) and len(now := _wrong(rows, answer)) <= len(wrong):
                failures *= len(now) == len(wrong)
                plane, wrong = answer, now
    return plane


def _disjoint_conflicts(rows: Rows, plane: Plane, budget: Budget) -> Iterator[Conflict]:
    """Each should use up just one of the rows that a good hyperplane gets wrong."""
    free = np.ones(len(rows.signs), dtype=bool)
    for group in contradictions(equal_rows(rows.X), rows.signs):
        sides = (group[rows.signs[group] == sign] for sign in (1, -1))
        for pair in map(np.sort, zip(*sides, strict=False)):
            free[pair] = False
            yield Conflict(pair, np.full(2, 1.0 if rows.fit_intercept else 0.5), True)

    wrong = _wrong(rows, plane)
    nearest = np.argsort(rows.scores(plane), kind="stable")
    right = nearest[~np.isin(nearest, wrong)]
    count = PARTNERS + 3 * rows.X.shape[1]
    # If the work will run out before the wrong rows do, more of them make each search quicker.
    batch = 1 + int(len(wrong) * count * CALL_WORK / budget.left)
    with suppress(Undecided):
        while len(wrong := wrong[free[wrong]]):
            partners = right[free[right]]
            sample = partners[:: 1 + len(partners) // count]
            found = _decide(rows, np.append(sample, wrong[:batch]), budget)
            if isinstance(found, Plane) and len(sample) < len(partners):
                found = _decide(rows, np.append(partners, wrong[:batch]), budget)
            if isinstance(found, Conflict):
                free[found.rows] = False
                yield found
            elif batch < len(wrong):
                batch *= 2
            else:
                return


def _decide(rows: Rows, chosen: np.ndarray, budget: Budget) -> Plane | Conflict:
    """For the chosen rows. A conflict names its rows as `rows` does."""
    chosen = np.sort(chosen)
    budget.spend(PROOF_WORK + 4 * rows.pass_work * len(chosen) / len(rows.signs))
    answer = decide(rows.subset(chosen), budget)
    if not isinstance(answer, Conflict):
        return answer.clearance.plane
    with suppress(Undecided):  # it is proved already; the next step finds the budget short
        budget.spend(min(budget.left / 2, 2_000 * len(answer.rows) ** 2))
    return answer._replace(rows=chosen[answer.rows])
