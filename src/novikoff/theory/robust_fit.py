"""Hyperplanes that make few mistakes where none makes no mistake. Nothing here is a proof.

The count of mistakes is flat almost everywhere, so a smooth loss stands in for it: (1 - p^q) / q,
where p is the logistic function of a row's score (Zhang and Sabuncu, 2018). At q = 0 that is
logistic regression, with one minimum. As q nears 1 a row costs at most 1, however wrong it is.
"""

from collections.abc import Iterator

import numpy as np

from novikoff.theory.budget import Budget
from novikoff.theory.frames import Frame
from novikoff.theory.rows import Plane, Rows, squared

# Each stage gives q and the price of the weights' squared length. Long weights sharpen the step.
SCHEDULES = [
    [(1e-6, 1e-3), (0.1, 1e-3), (0.3, 1e-3), (0.6, 1e-3), (1.0, 1e-3), (1.0, 1e-5)],
    [(1e-6, 1.0), (0.3, 0.1), (0.6, 0.1), (1.0, 0.03), (1.0, 1e-3), (1.0, 1e-5)],
]
MAX_STEPS = 100  # of L-BFGS in one stage


def robust_planes(rows: Rows, budget: Budget) -> Iterator[Plane]:
    """The hyperplane at the end of each stage, until the work runs out."""
    from scipy.optimize import minimize

    frame = _standardised(rows)
    step_work = rows.pass_work + 60 * len(rows.signs) + 200_000

    def objective(normal: np.ndarray, q: float, price: float) -> tuple[float, np.ndarray]:
        surprise = np.logaddexp(0, -rows.scores(frame.plane(normal)) / frame.level)  # -log p
        losses = -np.expm1(-q * surprise) / q
        slopes = (1 - q * losses) * np.expm1(-surprise)
        gradient = frame.mix(rows, slopes) + price * normal
        return losses.sum() + price * (normal @ normal) / 2, gradient

    for stages in SCHEDULES:
        normal = np.zeros(rows.X.shape[1] + 1)
        for done, stage in enumerate(stages):
            steps = np.clip(budget.left / step_work / (len(stages) - done + 1), 5, MAX_STEPS)
            options = {"maxfun": int(steps), "ftol": 1e-7}
            found = minimize(objective, normal, stage, "L-BFGS-B", jac=True, options=options)
            yield frame.plane(normal := found.x)
            budget.spend(found.nfev * step_work)


def _standardised(rows: Rows) -> Frame:
    """Centred, and with each column's spread near 1. A rare word is not made to loom large."""
    box = Frame.standard(rows)
    count = len(rows.signs)
    mean = rows.mix(np.full(count, 1 / count)) * rows.fit_intercept
    squares = sum(np.ones(part.shape[0]) @ squared(part) for _, part in rows.blocks()) / count
    spread = np.sqrt(np.abs(squares - mean * mean)) / box.units
    return Frame(mean, box.units * np.nan_to_num(spread, nan=1).clip(1 / 8, 2), box.constant)
