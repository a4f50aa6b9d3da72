"""The loop on kernel values, which the dual form runs on all rows or on a block of them."""

from functools import partial

import numpy as np

from novikoff.engine.simd.vectors import SPAN
from novikoff.engine.storage.gram import Gram, GramMany
from novikoff.errors import DataError, RowError, UsageError
from novikoff.training.forms.job import Job, part_of
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.matrix import Matrix, fault_in, padded, require_finite
from novikoff.training.planes import Planes, aligned
from novikoff.training.state import State

BLOCK_ROWS = 512


class GramCache:
    """Rows of the Gram matrix: all of them if they fit, or else the latest that were needed."""

    def __init__(self, kernel: Kernel, X: Matrix, ids: np.ndarray, whole: bool) -> None:
        self.kernel, self.X, self.ids, n = kernel, X, ids, len(ids)
        self.slots = np.arange(n) if whole else np.full(n, -1)
        lines = max(1, min(n, kernel.capacity // 2 // n))
        self.table = kernel.gram(X, ids) if whole else np.empty((lines, n))
        self.fetched = 0
        if whole and n <= BLOCK_ROWS and 2 * n * padded(n) <= kernel.capacity:
            # Small enough for the processor's cache, where aligned rows load twice as fast.
            self.table = aligned(self.table)

    def fetch(self, row: int) -> None:
        slot, one = self.fetched % len(self.table), slice(row, row + 1)
        self.slots[self.slots == slot] = -1
        self.table[slot] = self.kernel.scores(self.X, self.X[one], self.ids[one], np.ones((1, 1)))
        self.slots[row], self.fetched = slot, self.fetched + 1


def set_kernel(state: State, job: Job) -> None:
    X, options = job.X, state.options
    require_finite(X)
    if options.kernel == "precomputed" and X.shape[0] != X.shape[1]:
        raise DataError(f"A precomputed kernel must be square for training, not {X.shape}.")
    if job.first_id and (state.pocket or options.kernel == "precomputed"):
        raise UsageError("This model can go on only with the rows that it began with.")
    gamma = state.kernel.gamma if state.support.seen else gamma_for(options, X)
    state.kernel = Kernel.of(options, gamma)


def visit_block(
    state: State,
    job: Job,
    rows: np.ndarray,
    scores: np.ndarray,
    weights: Planes,
    timed: Planes | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The changes to these rows' weights and timed steps. The two intercepts change in place."""
    m, planes = len(rows), state.n_planes
    block, steps = Planes(planes, padded(m) + m), Planes(planes, m)
    block.coef[:, :m], block.b = scores, weights.b
    if timed:
        steps.b = timed.b
    cache = GramCache(state.kernel, job.X[rows], rows, whole=True)
    gram_loop(state, job, cache, block, timed and steps).visit(np.arange(m, dtype=np.uint32))
    require_finite_scores(job.X, rows, block)
    return block.coef[:, -m:], steps.coef


def gram_loop(
    state: State,
    job: Job,
    cache: GramCache,
    weights: Planes,
    timed: Planes | None,
    in_turn: bool = True,
) -> Loop:
    """A loop over the rows of X whose kernel values the cache holds."""
    rows, rule, planes, stored = cache.ids, state.rule, state.n_planes, (cache.table, cache.slots)
    task = part_of(job.task, rows)
    signs = np.append(2.0 * (task.labels == rule.first_class) - 1, np.zeros(SPAN))
    signs = aligned(signs[None])[0] if in_turn else signs[:0]

    def listen(log: np.ndarray) -> None:
        if job.listen:
            log["row"] = rows[log["row"]]
            job.listen(log)

    return Loop(
        rule=rule,
        rows=Gram(*stored, signs) if planes == 1 else GramMany(*stored, np.empty(planes)),
        task=task,
        weights=weights.weights(),
        timed_steps=timed.weights() if timed else NO_WEIGHTS,
        history=job.history,
        visit_work=10 + planes + len(rows),
        explain=partial(fault_among, job.X, rows),
        listen=job.listen and listen,
        tick=job.tick,
        fetch=cache.fetch,
    )


def require_finite_scores(X: Matrix, rows: np.ndarray, planes: Planes) -> None:
    if not (finite := np.isfinite(planes.coef[:, : len(rows)]).all(axis=0)).all():
        raise fault_among(X, rows, int(finite.argmin()))


def fault_among(X: Matrix, rows: np.ndarray, place: int) -> RowError:
    return fault_in(X, int(rows[place]))
