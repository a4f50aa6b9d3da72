"""The same short run for many seeds. One by one, setting each up would take longer than it does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from novikoff.engine import seeds as engine
from novikoff.engine.search import RANDOM, Search
from novikoff.threads import in_parallel, thread_count
from novikoff.training.driver import NO_CAP
from novikoff.training.feeds.memory import InMemory
from novikoff.training.forms.job import loop_over, task_for
from novikoff.training.forms.visiting import DRAWS
from novikoff.training.learner import Learner
from novikoff.training.matrix import SLICE_WORK, Block, is_sparse, visit_work
from novikoff.training.planes import aligned
from novikoff.training.stopping import certificate_for

_SEEDS_AT_ONCE = 250  # for one thread


class QuickRuns(NamedTuple):
    """A value or a line for each seed. They count only where the run is `finished`."""

    finished: np.ndarray
    updates: np.ndarray
    converged: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray


def can_run_quickly(learner: Learner, block: Block) -> bool:
    options, X = learner.options, block.X
    keeps = {"shuffle": ("last",), "random": ("last", "pocket")}.get(options.order, ())
    plain = options.form == "primal" and learner.n_classes == 2 and block.row_weights is None
    short = not is_sparse(X) and 100 * X.shape[0] * visit_work(X, 1) <= SLICE_WORK
    return plain and short and options.keep in keeps


def quick_runs(
    new_learner: Callable[[], Learner], block: Block, runs: int, ask_after: int | None
) -> QuickRuns:
    """As `fit` would end, for the learner's seed and the next ones. Long runs stay unfinished."""
    learner, (n, d) = new_learner(), block.X.shape
    options, position = learner.options, learner.plan(InMemory(*block), ask_after)
    passes, cap = position.last_pass, options.max_updates or NO_CAP
    # A run's length is counted in passes, or in updates where a pass is n random mistakes.
    per_pass, limit = (n, cap) if options.seeks_mistakes else (1, NO_CAP)
    if 0 < position.proof_pass < passes and position.proof_pass * per_pass < limit:
        proof = certificate_for(learner.state, block)
        passes = position.proof_pass if proof and not proof.separable else passes
    planned, looks = min(passes * per_pass, limit), SLICE_WORK // visit_work(block.X, 1)
    length, ends = min(planned, looks // n), np.empty((runs, engine.FIRST_WEIGHT + d + 1))

    def fill(first: int) -> None:
        run, stop = _bound(new_learner(), block, length), min(runs, first + _SEEDS_AT_ONCE)
        while first < stop:
            first += run(options.random_state + first, looks, ends[first:stop])

    in_parallel(fill, range(0, runs, _SEEDS_AT_ONCE), thread_count(options.n_jobs))
    updates, outcome = ends[:, engine.UPDATES].astype(np.int64), ends[:, engine.OUTCOME]
    converged, sound = outcome == engine.CONVERGED, np.isfinite(ends).all(axis=1)
    finished = (converged | (updates == cap) | (length == planned)) & (outcome != engine.OVERFLOWED)
    coef, intercept = ends[:, engine.FIRST_WEIGHT : -1], ends[:, -1]
    return QuickRuns(finished & sound, updates, converged, coef, intercept)


def _bound(learner: Learner, block: Block, length: int) -> Callable[[int, int, np.ndarray], int]:
    """The compiled runs, wanting only their first seed, their looks and room for their ends."""
    state, options = learner.state, learner.options
    loop = loop_over(block.X, state, task_for(state, block), state.history)
    start = np.concatenate([np.zeros(engine.FIRST_WEIGHT), state.weights.coef[0], state.weights.b])
    order = np.arange(block.X.shape[0], dtype=np.uint32)
    if not options.seeks_mistakes:
        given = start, order, np.empty(length, np.int64), options.max_updates or NO_CAP
        return lambda *rest: loop.call(engine.shuffled_runs, *given, *rest)
    pocket = None
    if state.pocket:
        signs, scores = aligned(np.tile(2.0 * block.labels - 1, (2, 1)))
        pocket = engine.SmallPocket(aligned(block.X.T), signs, scores[: len(order)])
    room = Search(RANDOM, 0, np.empty(DRAWS, np.uint32), np.empty_like(order))
    seeking = start, order, room, pocket, length
    return lambda *rest: loop.call(engine.runs_of_random_mistakes, *seeking, *rest)
