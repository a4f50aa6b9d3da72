"""The best margin or the widest gap of large data, from products with X alone.

The best hyperplane is a mix of the rows that score exactly 1. Given a guess at those rows, a few
steps of conjugate gradients nearly solve for their weights. Rows whose weight is negative then
leave the guess, and rows that score under 1 join it: the primal-dual active-set method of
Hintermüller, Ito and Kunisch (2002). Any weights also put a ceiling on the margin, which tells
when to stop.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from novikoff.theory.budget import CALL_WORK, SETUP_WORK, Budget
from novikoff.theory.rows import Plane, Rows, dense, squared
from novikoff.theory.search import Lead

FIRST_STEPS = 6  # of conjugate gradients for one guess; later guesses get more
PATIENCE = 40  # guesses in a row that bring the margin and its ceiling no closer
HEAVY_COLUMNS = 16
DAMPING = 1e-3  # keeps a step finite when the guessed rows cannot all score 1


def approach(
    rows: Rows, budget: Budget, start: Lead, tolerance: float, free_intercept: bool
) -> Iterator[Lead]:
    """Ever better separating hyperplanes. With a free intercept, better means a wider gap."""
    budget.spend(SETUP_WORK + 8 * rows.pass_work)
    system = _GramSystem(rows, free_intercept)
    active, weights = np.arange(len(rows.signs)), np.zeros(len(rows.signs))
    if start.best and start.plane is not None:
        active = np.unique(start.rows)
        weights[start.rows] = start.weights
        weights /= np.square(system.mix(active, weights[active])).sum()
    margin, ceiling, closest, improved = 0.0, np.inf, np.inf, 0
    lead = None
    for guess in count():
        steps = FIRST_STEPS + guess // 3
        share = len(active) / len(weights)
        budget.spend(rows.pass_work * (1 + share * (steps + 3)) + 2 * steps * CALL_WORK)
        found, plane, length = system.solve(active, weights[active], steps)
        scores = rows.scores(plane)
        weights[active] = found.clip(min=0)
        joining = scores < 1
        joining[active] = found > 0
        active = np.flatnonzero(joining)

        lowest = scores.min()
        if free_intercept:  # move to the middle of the gap
            above, below = scores[rows.signs > 0].min(), scores[rows.signs < 0].min()
            lowest = (above + below) / 2
            plane = Plane(plane.coef, plane.intercept + (below - above) / 2)
        ceiling, norm = min(ceiling, length), system.norm(plane)
        if better := lowest / norm > margin:
            margin, support = lowest / norm, np.flatnonzero(weights)
            plane = Plane(plane.coef / lowest, float(plane.intercept / lowest))
            lead = Lead(support, weights[support] / weights.sum(), plane)
        best = bool(margin > (1 - tolerance) * ceiling)
        if lead and (better or best):
            yield lead._replace(best=best)
        if ceiling - margin < closest:
            closest, improved = ceiling - margin, guess
        if best or guess - improved > PATIENCE or not (len(active) and np.isfinite(norm)):
            return


class _GramSystem:
    """The equations which say that some rows score 1, as a mix of those rows scores them.

    A few columns, such as a price beside words, can outweigh all others and would slow conjugate
    gradients to a crawl. The preconditioner takes them exactly, and the rest by their diagonal.
    """

    def __init__(self, rows: Rows, free_intercept: bool) -> None:
        self.rows, self.free = rows, free_intercept
        self.constant = float(rows.fit_intercept and not free_intercept)
        sizes = sum(np.ones(block.shape[0]) @ squared(block) for _, block in rows.blocks())
        heavy = np.argpartition(-sizes, HEAVY_COLUMNS)[:HEAVY_COLUMNS]
        light = np.ones(rows.X.shape[1])
        light[heavy] = 0
        diagonal = np.concatenate([squared(block) @ light for _, block in rows.blocks()])
        self.diagonal = diagonal + (diagonal.mean() / 100 or 1.0)
        ones = np.full(len(diagonal), float(rows.fit_intercept))
        self.heavy = np.column_stack([dense(rows.X[:, heavy]), ones])
        # A free intercept is a weight that costs nothing.
        self.prices = np.diag([1.0] * HEAVY_COLUMNS + [1.0 - free_intercept])

    def norm(self, plane: Plane) -> float:
        return np.hypot(np.linalg.norm(plane.coef), plane.intercept * self.constant)

    def mix(self, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
        signed = weights * self.rows.signs[chosen]
        return np.append(self.rows.subset(chosen).mix(signed), signed.sum() * self.constant)

    def solve(
        self, chosen: np.ndarray, weights: np.ndarray, steps: int
    ) -> tuple[np.ndarray, Plane, float]:
        """Better weights for the chosen rows, their hyperplane, and a ceiling on the margin."""
        few = self.rows.subset(chosen)
        X, transposed, signs = few.X, few.X.T, few.signs
        diagonal, heavy = self.diagonal[chosen], self.heavy[chosen]
        scaled = heavy / diagonal[:, None]
        inverse = np.linalg.inv(self.prices + heavy.T @ scaled)  # Woodbury's identity

        def product(signed: np.ndarray) -> np.ndarray:
            return X @ (transposed @ signed) + self.constant * signed.sum()

        signed = self._balanced(weights, signs) * signs
        residual = signs - product(signed)
        direction, before = np.zeros(len(signs)), 1.0
        for _ in range(steps):
            downhill = residual / diagonal - scaled @ (inverse @ (residual @ scaled))
            if not (size := residual @ downhill) > 1e-24 * np.abs(signed).sum():
                break
            direction, before = downhill + size / before * direction, size
            change = product(direction) + DAMPING * diagonal * direction
            step = size / (direction @ change)
            signed, residual = signed + step * direction, residual - step * change
        intercept = inverse[-1] @ (residual @ scaled) if self.free else self.constant * signed.sum()

        kept = self._balanced((signed * signs).clip(min=0), signs) * signs
        length = self.norm(Plane(transposed @ kept, kept.sum())) / np.abs(kept).sum()
        return signed * signs, Plane(transposed @ signed, float(intercept)), length

    def _balanced(self, weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """A free intercept demands the same total weight of both classes."""
        if not self.free:
            return weights
        above, below = weights[signs > 0].sum(), weights[signs < 0].sum()
        if not (above and below):
            return np.zeros(len(weights))
        return weights * ((above + below) / 2 / np.where(signs > 0, above, below))
