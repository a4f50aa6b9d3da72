"""The batch form: gradient descent on the perceptron loss."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novikoff.engine.batch import end_step, run_steps
from novikoff.engine.stepwise import consider
from novikoff.learning.learner import Job
from novikoff.learning.loop import NO_WEIGHTS, Loop, Tally
from novikoff.learning.matrix import Matrix, is_sparse, stored_rows
from novikoff.learning.orders import until_clean
from novikoff.learning.planes import Planes
from novikoff.learning.primal import Primal
from novikoff.learning.workers import SLICE_WORK
from novikoff.threads import Each, team, thread_count

_SHARED_WORK = 10**6  # of a step that is worth two shards; four times that is worth four
_SHARD_COUNTS = (0, 2, 4, 8, 16, 32)


class Shard(NamedTuple):
    """Some rows, and a loop that sums their corrections from zero."""

    loop: Loop
    rows: np.ndarray


class Batch(Primal):
    """A step sums the corrections of all mistakes: a primal pass, judged by frozen weights.

    A step counts as one update, and for the average as one visit.
    """

    def _make_passes(self, job: Job) -> None:
        loop, tally, n = self._loop(job), self.tally, job.X.shape[0]
        lag, frozen = loop.lag, self.weights.copy().weights(is_sparse(job.X))
        loop = replace(loop, judged=frozen, lag=NO_WEIGHTS, tally=Tally())
        loop.tick = lambda: job.report(self.passes)
        pocket, rows = self._pocket(loop, job.X), np.arange(n, dtype=np.uint32)
        # Short steps go many to a call: Python would take longer than the steps do.
        together = 0 if pocket else min(loop.visits_per_call // n, SLICE_WORK // frozen.w.size)

        shards = self._shards(loop, job.X)

        def steps(left: int) -> list[int]:
            if together > 1 and left > 1 and not shards:
                room = np.empty(min(left, together, tally.update_cap - tally.updates), np.int64)
                taken, logged, bad_row = run_steps(*loop.bound, lag, rows, tally.visits, room)
                loop.hear(logged, bad_row)
                loop.tick()
                mistakes = room[:taken].tolist()
            else:
                mistakes = [_step_in(shards, loop, each) if shards else loop.visit(rows)]
                end_step(loop.state, lag, tally.visits)
                if pocket:
                    consider(*loop.bound, pocket)
            # A zero gradient with mistakes left is no clean pass, so mistakes are what counts.
            tally.updates += len(mistakes) - (mistakes[-1] == 0)
            tally.visits += len(mistakes)
            return mistakes

        with team(min(len(shards), thread_count(self.options.n_jobs))) as each:
            until_clean(tally, job.passes, steps)

    def _shards(self, loop: Loop, X: Matrix) -> list[Shard]:
        """Their number depends on the data alone, so that the threads change no sum."""
        n, sparse = X.shape[0], is_sparse(X)
        work = n * loop.work
        count = max(count for count in _SHARD_COUNTS if count**2 * _SHARED_WORK <= 4 * work)
        if not count or loop.listen or 100 * count * loop.weights.w.size > work:
            return []
        shards = []
        for rows in np.array_split(np.arange(n, dtype=np.uint32), count):
            move = Planes(self.n_planes, self.n_features, sparse).weights(sparse)
            own = replace(loop, rows=stored_rows(X, self.n_planes), weights=move, tally=Tally())
            own.tick = lambda: None
            shards.append(Shard(own, rows))
        return shards


def _step_in(shards: list[Shard], loop: Loop, each: Each) -> int:
    corrections = sum(each(lambda shard: shard.loop.visit(shard.rows), shards))
    with np.errstate(over="ignore", invalid="ignore"):  # the weights are checked
        for shard in shards:
            for values, move in zip(loop.weights, shard.loop.weights, strict=True):
                values += move
                move.fill(0.0)
    loop.tick()
    return corrections
