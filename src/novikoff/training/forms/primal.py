"""The primal form: correct each mistake as it is met."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from novikoff.engine.storage.rows import Weights
from novikoff.threads import in_parallel, thread_count
from novikoff.training.driver import History
from novikoff.training.forms.job import Job, loop_over, require_no_overflow
from novikoff.training.forms.skipping import WORTH_PASSES, NearRows
from novikoff.training.forms.visiting import visit_rows
from novikoff.training.keep.pocket import pocket_for
from novikoff.training.keep.sieve import FEWEST_VALUES, Sieve
from novikoff.training.loop import Loop
from novikoff.training.matrix import THREAD_WORK, is_sparse, scratch, stored_rows
from novikoff.training.state import State


class Primal:
    def __init__(self, state: State, job: Job) -> None:
        self._state, self._job, sparse = state, job, is_sparse(job.X)
        loop = loop_over(job.X, state, job.task, job.history)
        loop = self.loop = replace(loop, listen=job.listen, tick=job.tick)
        best = state.pocket and state.pocket.weights(sparse)
        self.pocket = pocket_for(loop, best, state.is_joint, sparse) if best else None
        if self.pocket and state.n_classes == 2 and not sparse and job.X.size >= FEWEST_VALUES:
            self.loop = replace(loop, listen=Sieve(loop, job.X, self.pocket))
            self.pocket = None  # the loop need not stop for it
        # The two fast paths need a run in which nothing follows the updates one by one.
        watched = loop.listen or state.options.max_updates or best or job.order.seeks_mistakes
        free = not (watched or sparse)
        skips = free and state.n_classes == 2 and NearRows.suit(job.X, job.passes)
        self._near = NearRows(loop, job.X, state.weights) if skips else None
        self._shares = self._share_planes() if free and not state.is_joint else []

    def advance(self, most: int) -> list[int]:
        order, number, near = self._job.order, self.loop.history.passes, self._near
        if self._shares:
            return [self._visit_on_threads(order.of_pass(number))]
        while near and near.is_awake(most):
            if made := near.passes(order.of_pass(number), 1 if order.name == "shuffle" else most):
                return made
        return visit_rows(self.loop, order, self.pocket, min(most, WORTH_PASSES) if near else most)

    def settle(self) -> None:
        require_no_overflow(self._state, self._job)

    def _share_planes(self) -> list[Loop]:
        """Against the rest, planes learn apart. Each thread gets a loop over some of them."""
        state, loop, X = self._state, self.loop, self._job.X
        if state.n_planes < 6 or loop.visit_work * X.shape[0] < THREAD_WORK:
            return []
        if (threads := min(thread_count(state.options.n_jobs), state.n_planes // 3)) < 2:
            return []
        edges = np.linspace(0, state.n_planes, threads + 1).astype(int).tolist()
        return [
            replace(
                loop,
                rule=loop.rule._replace(first_class=first),
                rows=stored_rows(X, last - first),
                weights=_own_share(loop.weights, first, last),
                timed_steps=_own_share(loop.timed_steps, first, last),
                tick=lambda: None,
            )
            for first, last in pairwise(edges)
        ]

    def _visit_on_threads(self, order: np.ndarray) -> int:
        loop, shares, history = self.loop, self._shares, self.loop.history
        before, size = history.updates, loop.visits_per_call
        for rows in np.split(order, range(size, len(order), size)):
            for share in shares:
                share.history = History(history.visits)
            updates = in_parallel(partial(Loop.visit, order=rows), shares, len(shares))
            loop.weights.b[:] = np.concatenate([share.weights.b for share in shares])
            loop.timed_steps.b[:] = np.concatenate([share.timed_steps.b for share in shares])
            history.updates += sum(updates)
            history.visits += len(rows)
            loop.tick()
        return history.updates - before


def _own_share(weights: Weights, first: int, last: int) -> Weights:
    """The intercepts are a copy: threads that write to one cache line slow each other down."""
    b = scratch(weights.b[first:last].shape)
    b[:] = weights.b[first:last]
    return Weights(weights.w[first:last], b)
