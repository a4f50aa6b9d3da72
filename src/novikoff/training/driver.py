"""The one loop over passes, for every form and wherever the rows are kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from novikoff.training.snapshot import Snapshot

NO_CAP = 2**63 - 1
STOP_REASONS = ("converged", "not_separable", "max_iter", "max_updates", "early_stopping")
_LATEST_CALLS = 1000  # whose mistakes are kept

# Trains for a while, but for at most so many passes. Returns the mistakes of each pass that ended:
# several if passes are short, and none in the middle of a stream. The cap on updates ends a pass.
Advance = Callable[[int], list[int]]


@dataclass
class History:
    """What a run has done so far. The driver counts the passes, and an `Advance` the rest."""

    visits: int = 0
    updates: int = 0
    update_cap: int = NO_CAP
    passes: int = 0
    mistakes: list[int] = field(default_factory=list)  # in each of the latest passes
    stop_reason: str = "max_iter"

    @property
    def capped(self) -> bool:
        return self.updates >= self.update_cap

    def add_call(self, mistakes: int, visits_before: int) -> None:
        """Count a call of `partial_fit` as a pass. There may be no end to them."""
        self.passes += 1
        self.mistakes.append(mistakes)
        if len(self.mistakes) > 2 * _LATEST_CALLS:
            del self.mistakes[:-_LATEST_CALLS]
        if self.stop_reason == "converged" and not mistakes:
            self.visits = visits_before  # so that an average stays as it was
        else:
            self.stop_reason = "max_updates" if self.updates >= self.update_cap else "max_iter"

    def snapshot(self) -> Snapshot:
        counts = {"visits": self.visits, "updates": self.updates, "passes": self.passes}
        mistakes = np.array(self.mistakes, np.int64)
        return Snapshot({**counts, "stop_reason": self.stop_reason}, {"mistakes": mistakes})

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        mistakes = snapshot.indices("mistakes", NO_CAP).tolist()
        passes = snapshot.count("passes") if "passes" in snapshot.meta else len(mistakes)
        reason = STOP_REASONS[STOP_REASONS.index(snapshot.meta["stop_reason"])]
        visits, updates = snapshot.count("visits"), snapshot.count("updates")
        return cls(visits, updates, NO_CAP, passes, mistakes, reason)


@dataclass
class Position:
    """Where a run is to end, and where it stands. With the learner, it makes a checkpoint."""

    last_pass: int
    update_cap: int | None = None
    blocks: int = 0  # done in the present pass of a stream
    mistakes: int = 0  # in those blocks
    proof_pass: int = 0  # after which to ask whether the run is hopeless; 0 for never


def drive(
    history: History,
    position: Position,
    advance: Advance,
    visits_per_pass: int = 0,
    is_hopeless: Callable[[], bool] = lambda: False,
    until_clean: bool = True,
) -> Iterator[None]:
    """Advance until a pass is clean, a proof says that none can be, or a limit is reached.

    It yields after each advance, so that the caller can report, save or stop. After a clean pass
    the weights would stand through all the remaining ones, so an average is told of their visits.
    `until_clean` is False for a run whose weights move even in a clean pass.

    >>> history, mistakes = History(), iter([5, 2, 0, 9])
    >>> for _ in drive(history, Position(10), lambda most: [next(mistakes)]):
    ...     pass
    >>> history.mistakes, history.stop_reason
    ([5, 2, 0], 'converged')
    """
    history.update_cap = min(NO_CAP, position.update_cap or NO_CAP)
    while history.passes < position.last_pass:
        pause = position.proof_pass if history.passes < position.proof_pass else position.last_pass
        history.stop_reason = "max_iter"
        if ended := advance(pause - history.passes):
            history.passes += len(ended)
            history.mistakes += ended
            if ended[-1] == 0 and until_clean:
                history.stop_reason = "converged"
                spared = (position.last_pass - history.passes) * visits_per_pass
                history.visits = min(2**62, history.visits + spared)
            elif history.capped:
                history.stop_reason = "max_updates"
            elif history.passes == position.proof_pass and is_hopeless():
                history.stop_reason = "not_separable"
        if history.stop_reason != "max_iter":
            position.last_pass = history.passes
        yield
