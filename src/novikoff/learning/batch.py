"""The batch form: gradient descent on the perceptron loss."""

from dataclasses import replace

import numpy as np

from novikoff.engine.batch import end_step, run_steps
from novikoff.engine.stepwise import consider
from novikoff.learning.learner import Job
from novikoff.learning.loop import NO_WEIGHTS, Tally
from novikoff.learning.matrix import is_sparse
from novikoff.learning.orders import until_clean
from novikoff.learning.primal import Primal
from novikoff.learning.workers import SLICE_WORK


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

        def steps(left: int) -> list[int]:
            if together > 1 and left > 1:
                room = np.empty(min(left, together, tally.update_cap - tally.updates), np.int64)
                taken, logged, bad_row = run_steps(*loop.bound, lag, rows, tally.visits, room)
                loop.hear(logged, bad_row)
                loop.tick()
                mistakes = room[:taken].tolist()
            else:
                mistakes = [loop.visit(rows)]
                end_step(loop.state, lag, tally.visits)
                if pocket:
                    consider(*loop.bound, pocket)
            # A zero gradient with mistakes left is no clean pass, so mistakes are what counts.
            tally.updates += len(mistakes) - (mistakes[-1] == 0)
            tally.visits += len(mistakes)
            return mistakes

        until_clean(tally, job.passes, steps)
