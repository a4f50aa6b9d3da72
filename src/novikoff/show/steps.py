"""A run's updates, each worked out when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from novikoff.training import Learner
from novikoff.training.matrix import Matrix
from novikoff.training.replay import Replay
from novikoff.training.scoring import apply_planes


@dataclass(frozen=True, eq=False)
class Step:
    """One update, and the state after it.

    Attributes
    ----------
    number : int
        From 1.
    row, score
        The row corrected, from 0, and its score before. Lists of them in the batch form.
    coef : ndarray or None
        w. None with a kernel other than the linear one.
    intercept : float
    alpha : ndarray
        For each row, the sum of the rates with which it has been corrected.
    mistakes : int
        The rows that are still mistakes.
    loss : float
        Minus the sum of y f(x) over them.
    """

    number: int
    row: Any
    score: Any
    coef: np.ndarray | None
    intercept: float
    alpha: np.ndarray
    mistakes: int
    loss: float


class Steps(Sequence[Step]):
    """Holds only the row numbers. Reading forward is quick; reading back replays the run."""

    def __init__(self, learner: Learner, replay: Replay, ends: np.ndarray | None) -> None:
        """`ends` marks off the rows of each batch step; None if a step has one row."""
        self._replay, self._ends = replay, ends
        self._kernel, self._margin = learner.kernel, replay.margin
        self._y = 2.0 * replay.task.labels - 1
        self._latest: tuple[int, np.ndarray] | None = None

    @property
    def rows(self) -> np.ndarray:
        """The row of each correction."""
        return self._replay.log["row"]

    def __len__(self) -> int:
        return len(self._replay.log) if self._ends is None else len(self._ends) - 1

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        numbers = range(1, len(self) + 1)[index]
        return self.after(numbers) if isinstance(numbers, int) else list(map(self.after, numbers))

    def after(self, number: int) -> Step:
        """The step of this number. Number 0 is the start, and has no row."""
        row = score = None
        if number:
            rows = self._replay.log["row"][self._end(number - 1) : self._end(number)]
            row, score = rows.tolist(), self.scores(number - 1)[rows].tolist()
            if self._ends is None:
                row, score = row[0], score[0]
        products, wrong = self._y * self.scores(number), self.mistaken(number)
        replay = self._seek(number)
        weights = replay.task.row_weights
        loss = 0.0 - (products * weights if len(weights) else products)[wrong].sum()
        coef = replay.planes.coef[0].copy() if self._kernel.name == "linear" else None
        intercept, alpha = float(replay.planes.b[0]), np.abs(replay.dual[0])
        return Step(number, row, score, coef, intercept, alpha, int(wrong.sum()), float(loss))

    def mistaken(self, number: int) -> np.ndarray:
        """Whether each training row is a mistake after this many updates."""
        return (self._y * self.scores(number) <= self._margin) & (self.rates() > 0)

    def rates(self) -> np.ndarray:
        """The eta of each training row."""
        return self._replay.rates(np.arange(len(self._y)))

    def scores(self, number: int, X: Matrix | None = None) -> np.ndarray:
        """f(x) after this many updates, for the training rows or for those of a prepared X."""
        if X is None:
            if not self._latest or self._latest[0] != number:
                self._latest = number, self.scores(number, self._replay.X)
            return self._latest[1]
        replay = self._seek(number)
        if self._kernel.name == "linear":
            return apply_planes(replay.planes, X, True, None, exact=True)[1][:, 0]
        ids = np.flatnonzero(replay.dual)
        coef = replay.dual[:, ids]
        return self._kernel.scores(X, replay.X[ids], ids, coef)[0] + replay.planes.b[0]

    def _end(self, number: int) -> int:
        return number if self._ends is None else int(self._ends[number])

    def _seek(self, number: int) -> Replay:
        self._replay.seek(self._end(number))
        return self._replay

    def __repr__(self) -> str:
        return f"<{len(self):,} steps>"
