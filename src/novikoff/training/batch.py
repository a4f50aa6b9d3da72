"""The batch form: gradient descent on the perceptron loss."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from novikoff.engine.batch import UNFINISHED, end_step, run_steps
from novikoff.engine.rows import Span, Weights
from novikoff.engine.stepwise import consider
from novikoff.threads import Each, team, thread_count
from novikoff.training.learner import Job
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import Matrix, is_sparse, stored_rows
from novikoff.training.orders import until_clean
from novikoff.training.planes import Planes
from novikoff.training.primal import Primal
from novikoff.training.workers import SLICE_WORK

_SHARED_WORK = 3 * 10**6  # of a step that is worth two shards; four times that is worth four
_SHARD_COUNTS = (0, 2, 4, 8, 16, 32)
_WORTH_SIFTING = 8  # steps
_CACHED_VALUES = 2**21  # about what a processor's last cache holds
_MOST_SUSPECTS = 4096  # for one sweep


class Shard(NamedTuple):
    """Some rows, and a loop that sums their corrections from zero."""

    loop: Loop
    rows: Span


class Batch(Primal):
    """A step sums the corrections of all mistakes: a primal pass, judged by frozen weights.

    A step counts as one update, and for the average as one visit.
    """

    def _make_passes(self, job: Job) -> None:
        loop, tally, n = self._loop(job), self.tally, job.X.shape[0]
        lag, frozen = loop.lag, self.weights.copy().weights(is_sparse(job.X))
        loop = replace(loop, judged=frozen, lag=NO_WEIGHTS)
        loop.tick = lambda: job.report(self.passes)
        pocket, rows = self._pocket(loop, job.X), Span(0, n, self._longest(job))
        # Short steps go many to a call: Python would take longer than the steps do.
        together = 0 if pocket else min(loop.visits_per_call // n, SLICE_WORK // frozen.w.size)

        shards = self._shards(loop, job.X, rows.length)

        def steps(left: int) -> list[int]:
            if together > 1 and left > 1 and not shards:
                most = min(left, together, tally.update_cap - tally.updates)
                mistakes = _steps(loop, lag, rows, tally.visits, most)
            else:
                mistakes = [_step_in(shards, loop, each) if shards else _correct(loop, rows)]
                end_step(loop.state, lag, tally.visits)
                if pocket:
                    consider(*loop.bound, pocket)
            # A zero gradient with mistakes left is no clean pass, so mistakes are what counts.
            tally.updates += len(mistakes) - (mistakes[-1] == 0)
            tally.visits += len(mistakes)
            return mistakes

        with team(min(len(shards), thread_count(self.options.n_jobs))) as each:
            until_clean(tally, job.passes, steps)

    def _longest(self, job: Job) -> float:
        """A bound on |(x, 1)|, with which the loop sifts the rows; infinity if that would not pay.

        Sifting saves a few nanoseconds a row, but fetches wide rows from memory less evenly.
        """
        (n, d), X = job.X.shape, job.X
        narrow = d <= 24 or (d <= 64 and n * d <= _CACHED_VALUES)
        if is_sparse(X) or self.n_planes > 1 or not narrow or job.passes < _WORTH_SIFTING:
            return math.inf
        return math.sqrt(d) * max(float(X.max()), -float(X.min())) + 1

    def _shards(self, loop: Loop, X: Matrix, length: float) -> list[Shard]:
        """Their number depends on the data alone, so that the threads change no sum."""
        n, sparse = X.shape[0], is_sparse(X)
        work = n * loop.work
        count = max(count for count in _SHARD_COUNTS if count**2 * _SHARED_WORK <= 4 * work)
        if not count or loop.listen or 100 * count * loop.weights.w.size > work:
            return []
        shards = []
        for start, stop in pairwise(n * k // count for k in range(count + 1)):
            move = Planes(self.n_planes, self.n_features, sparse).weights(sparse)
            own = replace(loop, rows=stored_rows(X, self.n_planes), weights=move)
            own.tick = lambda: None
            shards.append(Shard(own, Span(start, stop, length)))
        return shards


def _steps(loop: Loop, lag: Weights, rows: Span, before: int, most: int) -> list[int]:
    mistakes, room = np.empty(most, np.int64), np.empty(_MOST_SUSPECTS, np.uint32)
    taken, logged, bad_row = run_steps(*loop.bound, lag, rows, room, before, mistakes)
    loop.hear(logged, bad_row)
    loop.tick()
    return mistakes[:taken].tolist()


def _correct(loop: Loop, rows: Span) -> int:
    """Add these rows' corrections to the loop's weights, and count them."""
    (first, stop, length), size = rows, loop.visits_per_call
    slices = (Span(at, min(at + size, stop), length) for at in range(first, stop, size))
    return sum(_steps(loop, NO_WEIGHTS, some, UNFINISHED, 1)[0] for some in slices)


def _step_in(shards: list[Shard], loop: Loop, each: Each) -> int:
    corrections = sum(each(lambda shard: _correct(*shard), shards))
    with np.errstate(over="ignore", invalid="ignore"):  # the weights are checked
        for shard in shards:
            for values, move in zip(loop.weights, shard.loop.weights, strict=True):
                values += move
                move.fill(0.0)
    loop.tick()
    return corrections
