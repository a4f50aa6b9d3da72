"""A run's updates, each worked out when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from novikoff.show.decimals import Units, worth
from novikoff.show.exercise import Exercise
from novikoff.training.kernels import Kernel
from novikoff.training.matrix import Matrix
from novikoff.training.replay import Replay
from novikoff.training.scoring import apply_planes


@dataclass(frozen=True, eq=False)
class Step:
    """One update, and the state after it.

    With more than two classes, `score`, `coef`, `intercept` and `alpha` have an entry or a line
    for each class.

    Attributes
    ----------
    number : int
        From 1.
    row, score, rate
        The row corrected, from 0, its score before, and the eta of its step. Lists of them in the
        batch form.
    moved : list of int
        The classes whose weights it corrected. Of two classes, there is only 0.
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
    rate: Any
    moved: list[int]
    coef: np.ndarray | None
    intercept: Any
    alpha: np.ndarray
    mistakes: int
    loss: float


class Steps(Sequence[Step]):
    """Holds only the log. Reading forward is quick; reading back replays the run."""

    def __init__(self, exercise: Exercise, replay: Replay, kernel: Kernel, units: Units) -> None:
        """The replay and the kernel count in these units."""
        self._replay, self._kernel, self._units = replay, kernel, units
        self._two, self._zero_is_negative = len(exercise.classes) == 2, exercise.zero_is_negative
        self._joint = not self._two and exercise.options.multiclass == "joint"
        self._latest: tuple[int, np.ndarray] | None = None

    @property
    def rows(self) -> np.ndarray:
        """The row of each correction."""
        return self._replay.log["row"]

    @property
    def margin(self) -> float:
        """A row is a mistake if y f(x) is at most this."""
        return worth(self._replay.margin, self._units.score)

    def __len__(self) -> int:
        ends = self._replay.ends
        return len(self._replay.log) // (1 + self._joint) if ends is None else len(ends) - 1

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        numbers = range(1, len(self) + 1)[index]
        return self.after(numbers) if isinstance(numbers, int) else list(map(self.after, numbers))

    def after(self, number: int) -> Step:
        """The step of this number. Number 0 is the start, and has no row."""
        units, own = self._units, 0 if self._two else slice(None)
        row, score, rate, moved = self._correction(number) if number else (None, None, None, [])
        (leads, wrong), replay = self._judged(number), self._seek(number)
        if len(weights := replay.task.row_weights):
            leads = leads * weights[:, None]
        loss = 0.0 - float(worth(leads[wrong].sum(), units.score * units.row_weight))
        linear, b = self._kernel.name == "linear", worth(replay.planes.b, units.score)
        return Step(
            number,
            row,
            score,
            rate,
            moved,
            coef=worth(replay.planes.coef[own], units.weight) if linear else None,
            intercept=float(b[0]) if self._two else b,
            alpha=worth(np.abs(replay.dual[own]), units.step),
            mistakes=int(wrong.any(axis=1).sum()),
            loss=loss,
        )

    def _correction(self, number: int) -> tuple[Any, Any, Any, list[int]]:
        lines = self._replay.log[self._end(number - 1) : self._end(number)]
        rows, firsts = np.unique(lines["row"], return_index=True)
        scores, rates = self.scores(number - 1)[rows], np.abs(lines["step"][firsts])
        parts = rows, scores, worth(rates, self._units.step)
        if self._replay.ends is not None:
            return *(part.tolist() for part in parts), np.unique(lines["plane"]).tolist()
        return *(part[0].tolist() for part in parts), lines["plane"].tolist()

    def mistaken(self, number: int) -> np.ndarray:
        """Whether each training row is a mistake after this many updates."""
        return np.asarray(self._judged(number)[1].any(axis=1))

    def _judged(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's y f(x) on each plane, or its lead over its best rival; and the mistakes."""
        scores, labels = self._own_scores(number), self._replay.task.labels[:, None]
        own = labels == np.arange(scores.shape[1]) + self._two
        if self._joint:
            leads = scores[own, None] - np.where(own, -np.inf, scores).max(axis=1, keepdims=True)
        else:
            leads = np.where(own, scores, -scores)
        wrong = (scores > 0) != own if self._zero_is_negative else leads <= self._replay.margin
        return leads, wrong & (self.rates() > 0)[:, None]

    def rates(self) -> np.ndarray:
        """The eta of each training row, or the largest if the rule sizes its steps."""
        rows = np.arange(len(self._replay.task.labels))
        return worth(self._replay.rates(rows), self._units.step)

    def scores(self, number: int, X: Matrix | None = None) -> np.ndarray:
        """f(x) after this many updates, for the training rows or for those of a prepared X."""
        scores = self._own_scores(number) if X is None else self._score(number, self._units.rows(X))
        return worth(scores[:, 0] if self._two else scores, self._units.score)

    def kernel_values(self, rows: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
        """K for these training rows against the others, or against themselves."""
        X, kernel = self._replay.X, self._kernel
        if others is None:
            return worth(kernel.gram(X[rows], rows), self._units.kernel)
        return worth(kernel.table(X[rows], X[others], others), self._units.kernel)

    def parts_from(self, other: "Steps") -> int | None:
        """The first update in which the two runs correct different rows, if both go that far."""
        ours, theirs = self._replay, other._replay
        shared = min(len(ours.log), len(theirs.log))
        differ = ours.log[["row", "plane"]][:shared] != theirs.log[["row", "plane"]][:shared]
        if ours.ends is not None:  # the same rows may be grouped into other steps
            ends = np.setxor1d(ours.ends, np.asarray(theirs.ends))
            differ[ends[ends <= shared] - 1] = True
        if not differ.any():
            return None
        line = int(differ.argmax())
        if ours.ends is None:
            return line // (1 + self._joint) + 1
        return int(np.searchsorted(ours.ends, line, "right"))

    def _own_scores(self, number: int) -> np.ndarray:
        if not self._latest or self._latest[0] != number:
            self._latest = number, self._score(number, self._replay.X)
        return self._latest[1]

    def _score(self, number: int, X: Matrix) -> np.ndarray:
        replay = self._seek(number)
        if self._kernel.name == "linear":
            return apply_planes(replay.planes.arranged_for(X), X, True, None, exact=True)[1]
        ids = np.flatnonzero(replay.dual.any(axis=0))
        return self._kernel.scores(X, replay.X[ids], ids, replay.dual[:, ids]).T + replay.planes.b

    def _end(self, number: int) -> int:
        ends = self._replay.ends
        return number * (1 + self._joint) if ends is None else int(ends[number])

    def _seek(self, number: int) -> Replay:
        self._replay.seek(self._end(number))
        return self._replay

    def __repr__(self) -> str:
        return f"<{len(self):,} steps>"
