"""The batch form: gradient descent on the perceptron loss."""

from dataclasses import replace

import numpy as np

from novikoff.learning.learner import Job
from novikoff.learning.loop import NO_WEIGHTS, Tally
from novikoff.learning.matrix import is_sparse
from novikoff.learning.orders import until_clean
from novikoff.learning.primal import Primal


class Batch(Primal):
    """A step sums the corrections of all mistakes: a primal pass, judged by frozen weights.

    A step counts as one update, and for the average as one visit.
    """

    def _make_passes(self, job: Job) -> None:
        live, frozen, lag, tally = self.weights, self.weights.copy(), self.lag, self.tally
        judged, rows = frozen.weights(is_sparse(job.X)), np.arange(job.X.shape[0], dtype=np.uint32)
        loop = replace(self._loop(job), judged=judged, lag=NO_WEIGHTS, tally=Tally())
        loop.tick = lambda: job.report(self.passes)
        pocket = self._pocket(loop, job.X)

        def step(_: int) -> list[int]:
            frozen.w[:], frozen.b[:] = live.w, live.b
            # A zero gradient with mistakes left is no clean pass, so mistakes are what counts.
            if mistakes := loop.visit(rows):
                tally.updates += 1
                if lag:
                    lag.w += tally.visits * (live.w - frozen.w)
                    lag.b += tally.visits * (live.b - frozen.b)
                if pocket:
                    pocket.consider()
            tally.visits += 1
            return [mistakes]

        with np.errstate(over="ignore", invalid="ignore"):  # the weights are checked afterwards
            until_clean(tally, job.passes, step)
