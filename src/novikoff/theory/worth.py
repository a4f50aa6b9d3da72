"""A certificate, with what its answer is worth."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from novikoff.theory.certificate import Certificate
from novikoff.theory.fewest_errors import ErrorBounds, bound_errors
from novikoff.theory.frames import Frame
from novikoff.theory.proofs import Conflict
from novikoff.theory.rows import Rows
from novikoff.theory.separability import certify_rows

ALMOST_ALL = 0.95
WORTH_TELLING = 0.05  # a smaller chance leaves the answer significant, as statisticians have it
EXERCISE_ROWS = 4  # nobody takes so few for a sample of anything
MAX_RANK_WORK = 1e8


@dataclass(frozen=True, eq=False)
class Verdict(Certificate):
    """A certificate, and what puts its answer in proportion.

    Attributes
    ----------
    chance : float or None
        If separable: the share of all labellings of these rows that Cover's count allows to be.
        Near 1, the answer says little about these labels.
    errors : ErrorBounds or None
        If not separable, and they were asked for: bounds on the fewest errors of any hyperplane.
    n_rows : int
    """

    chance: float | None = None
    errors: ErrorBounds | None = None
    n_rows: int = 0

    def verify(self, X: Any, y: ArrayLike) -> bool:
        """Whether the proof holds for X and y, and so do the bounds on the errors, if any."""
        bounded = self.errors is None or self.errors.verify(X, y, self.fit_intercept)
        return bounded and super().verify(X, y)

    def caution(self) -> str | None:
        """What Cover's count has to say against a separable answer, if anything."""
        if self.chance is None or self.chance < WORTH_TELLING:
            return None
        doubt, share = "says little about the labels", "almost any labelling"
        if self.chance <= ALMOST_ALL:
            doubt, share = "may be luck", f"up to {self.chance:.0%} of all labellings"
        width = np.asarray(self.coef).size
        return (
            f"This {doubt}: by Cover's count, {share} of these {self.n_rows:,} rows would be "
            f"separable, given their {width:,} feature{'s' * (width > 1)}."
        )

    def __str__(self) -> str:
        caution = self.caution() if self.n_rows > EXERCISE_ROWS else None
        return " ".join(map(str, filter(None, [super().__str__(), caution, self.errors])))


def judge(rows: Rows, effort: float, best_margin: bool, bounds_effort: float) -> Verdict:
    """With no effort for them, there are no bounds on the errors."""
    proof, count = certify_rows(rows, effort, best_margin), len(rows.signs)
    chance, errors = None, None
    if proof.separable:
        chance = cover_share(count, _rank_ceiling(rows))
    elif bounds_effort and proof.rows is not None and proof.weights is not None:
        errors = bound_errors(rows, Conflict(proof.rows, proof.weights, proof.exact), bounds_effort)
    return Verdict(**vars(proof), chance=chance, errors=errors, n_rows=count)


def all_separable(verdicts: Iterable[Certificate | None]) -> bool | None:
    """None stands for undecided."""
    answers = {found and found.separable for found in verdicts}
    return False if False in answers else None if None in answers else True


def cover_share(points: int, rank: int) -> float:
    """Cover's count for vectors of this rank, divided by 2^points.

    That is the chance of fewer than `rank` heads in `points` - 1 tosses of a coin.

    >>> cover_share(4, 3)
    0.875
    """
    if rank >= points:
        return 1.0
    heads = np.arange(1, rank)
    log_choices = np.cumsum(np.log(np.append(1, (points - heads) / heads)))
    return round(min(1.0, float(np.exp(log_choices - (points - 1) * np.log(2)).sum())), 10)


def _rank_ceiling(rows: Rows) -> int:
    """Of the vectors (x, 1). Copied columns and indicators that sum to 1 add no freedom."""
    count, width = rows.X.shape
    most = min(count, width + rows.fit_intercept)
    if cover_share(count, most) < WORTH_TELLING:
        return most
    if count * width * most <= MAX_RANK_WORK:
        with np.errstate(all="ignore"):
            vectors = np.nan_to_num(Frame.standard(rows).vectors(rows)[0])
        return max(1, int(np.linalg.matrix_rank(vectors)))
    if not sparse.issparse(rows.X):
        return most
    # Columns that one row has to itself add one dimension for that row, however many they are.
    uses = np.bincount(rows.X.indices, minlength=width)
    owners = np.count_nonzero(abs(rows.X) @ (uses == 1))
    return min(most, int(owners + np.count_nonzero(uses > 1)) + rows.fit_intercept)
