"""The batch form: gradient descent on the perceptron loss."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from novikoff.engine.batch import UNFINISHED, end_step, run_steps
from novikoff.engine.pocket import consider
from novikoff.engine.storage.rows import Span, Weights
from novikoff.threads import team, thread_count
from novikoff.training.forms.job import Job, loop_over, require_no_overflow
from novikoff.training.keep.pocket import pocket_for
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import SLICE_WORK, is_sparse, stored_rows
from novikoff.training.planes import Planes
from novikoff.training.state import State

_SHARED_WORK = 3 * 10**6  # of a step that is worth two shares; four times that is worth four
_SHARE_COUNTS = (0, 2, 4, 8, 16, 32)
_WORTH_SIFTING = 8  # steps
_CACHED_VALUES = 2**21  # about what a processor's last cache holds
_MOST_SUSPECTS = 4096  # for one sweep


class Batch:
    """A step sums the corrections of all mistakes: a primal pass, scored by frozen weights.

    A step counts as one update, and for the average as one visit.
    """

    def __init__(self, state: State, job: Job) -> None:
        self._state, self._job, sparse, n = state, job, is_sparse(job.X), job.X.shape[0]
        loop = loop_over(job.X, state, job.task, job.history)
        self._timed_steps, frozen = loop.timed_steps, state.weights.copy().weights(sparse)
        loop = replace(loop, scoring=frozen, timed_steps=NO_WEIGHTS, listen=job.listen)
        self._loop, self._rows = loop, Span(0, n, self._longest())
        best = state.pocket and state.pocket.weights(sparse)
        self._pocket = pocket_for(loop, best, state.is_joint, sparse) if best else None
        self._shares = self._share_rows()
        threads = min(len(self._shares), thread_count(state.options.n_jobs))
        self._each = job.cleanup.enter_context(team(threads))
        # Short steps go many to a call: Python would take longer than the steps do.
        together = min(loop.visits_per_call // n, SLICE_WORK // frozen.w.size)
        self._together = 1 if best or self._shares else together

    def advance(self, most: int) -> list[int]:
        loop, history = self._loop, self._loop.history
        if (most := min(most, self._together, history.update_cap - history.updates)) > 1:
            mistakes = _steps(loop, self._timed_steps, self._rows, history.visits, most)
        else:
            mistakes = [self._correct_in_shares() if self._shares else _correct(loop, self._rows)]
            end_step(loop.work, self._timed_steps, history.visits)
            if self._pocket:
                consider(loop.rows, loop.task, loop.work, self._pocket)
        # A zero gradient with mistakes left is no clean pass, so mistakes are what counts.
        history.updates += len(mistakes) - (mistakes[-1] == 0)
        history.visits += len(mistakes)
        return mistakes

    def settle(self) -> None:
        require_no_overflow(self._state, self._job)

    def _longest(self) -> float:
        """A bound on |(x, 1)|, with which the loop sifts the rows; infinity if that would not pay.

        Sifting saves a few nanoseconds a row, but fetches wide rows from memory less evenly.
        """
        (n, d), X, steps = self._job.X.shape, self._job.X, self._job.passes
        narrow = d <= 24 or (d <= 64 and n * d <= _CACHED_VALUES)
        if is_sparse(X) or self._state.n_planes > 1 or not narrow or steps < _WORTH_SIFTING:
            return math.inf
        return math.sqrt(d) * max(float(X.max()), -float(X.min())) + 1

    def _share_rows(self) -> list[tuple[Loop, Span]]:
        """Rows for each thread, and a loop that sums their corrections from zero.

        The number of shares depends on the data alone, so that the threads change no sum.
        """
        loop, X, planes = self._loop, self._job.X, self._state.n_planes
        (n, d), sparse = X.shape, is_sparse(X)
        work = n * loop.visit_work
        count = max(count for count in _SHARE_COUNTS if count**2 * _SHARED_WORK <= 4 * work)
        if not count or loop.listen or 100 * count * loop.weights.w.size > work:
            return []
        shares = []
        for start, stop in pairwise(n * k // count for k in range(count + 1)):
            move = Planes(planes, d, sparse).weights(sparse)
            own = replace(loop, rows=stored_rows(X, planes), weights=move)
            shares.append((own, Span(start, stop, self._rows.length)))
        return shares

    def _correct_in_shares(self) -> int:
        corrections = sum(self._each(lambda share: _correct(*share), self._shares))
        with np.errstate(over="ignore", invalid="ignore"):  # the weights are checked
            for own, _ in self._shares:
                for values, move in zip(self._loop.weights, own.weights, strict=True):
                    values += move
                    move.fill(0.0)
        return corrections


def _steps(loop: Loop, timed_steps: Weights, rows: Span, before: int, most: int) -> list[int]:
    mistakes, room = np.empty(most, np.int64), np.empty(_MOST_SUSPECTS, np.uint32)
    taken, logged, bad_row = loop.call(run_steps, timed_steps, rows, room, before, mistakes)
    loop.hear(logged, bad_row)
    return mistakes[:taken].tolist()


def _correct(loop: Loop, rows: Span) -> int:
    """Add these rows' corrections to the loop's weights, and count them."""
    (first, stop, length), size = rows, loop.visits_per_call
    slices = (Span(at, min(at + size, stop), length) for at in range(first, stop, size))
    return sum(_steps(loop, NO_WEIGHTS, some, UNFINISHED, 1)[0] for some in slices)
