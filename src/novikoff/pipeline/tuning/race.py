"""Successive halving: all candidates learn from few rows, and only the best go on to more.

The work follows from the number of rows and never from the clock, so a race can be repeated.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from novikoff.errors import DataError
from novikoff.features.base import Floats, Recipe
from novikoff.features.dataset import Dataset
from novikoff.features.design import AUTO, EACH, Design
from novikoff.pipeline.backends.memory import Memory
from novikoff.pipeline.decider_fit import fit_decider
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.fitting import encoder_for
from novikoff.pipeline.report import Standing
from novikoff.pipeline.tuning.candidates import candidates, complexity, describe, narrower
from novikoff.pipeline.unseen import FOLDS, Unseen, plane_scores
from novikoff.threads import in_parallel, thread_count
from novikoff.training import new_learner
from novikoff.training.matrix import Block, dense, is_sparse


class Round(NamedTuple):
    learned: int  # rows, at most
    judged: int  # rows, after which no more folds are needed
    work: int  # rows learned in all folds, after which no more are started
    survivors: int


_ROUNDS = (Round(800, 500, 1600, 6), Round(2500, 2500, 4000, 3), Round(8000, 4000, 7000, 1))
_MOST_ROWS = 20_000
_DENSE_SHARE = 0.1
_TIE, _HOPELESS = 0.5, 3.0  # standard errors of the difference from the leader
_WORTH_HAVING = 0.02  # a share of the loss; a smaller gain is a tie too, however sure it is

Split = tuple[NDArray[np.intp], NDArray[np.intp]]  # the rows to learn from, and those to score


@dataclass(eq=False)
class Entrant:
    plan: Plan
    rows: int = 0  # that it last learned from
    results: list[Unseen] = field(default_factory=list)  # of its fits to so many
    losses: Floats = field(default_factory=lambda: np.zeros(0))  # of each row that was scored
    accuracy: float = 0.0

    def behind(self, leader: "Entrant") -> float:
        """In standard errors. Both were judged on the same rows."""
        gaps = self.losses - leader.losses
        return float(gaps.mean() * np.sqrt(len(gaps)) / (gaps.std() or 1.0))

    def ties_with(self, leader: "Entrant") -> bool:
        is_close = self.losses.mean() <= (1 + _WORTH_HAVING) * leader.losses.mean()
        return bool(is_close or self.behind(leader) <= _TIE)

    def standing(self) -> Standing:
        losses = self.losses
        return Standing(
            describe(self.plan), self.accuracy, float(losses.mean()), self.rows, len(losses)
        )


def race(
    backend: Memory, data: Dataset, plan: Plan, progress: Callable[[float, int], None] | None
) -> tuple[Plan, list[Standing]]:
    """The winner's plan, and all candidates from the winner down."""
    track = _Track(backend, data, plan)
    running = [Entrant(one) for one in candidates(plan, track.recipe(Design()), track.in_one_unit)]
    out: list[Entrant] = []
    for number, stage in enumerate(_ROUNDS):
        splits = track.splits(stage, number)
        if not splits:
            return running[0].plan, []
        if number and len(splits[0][0]) > 1.5 * running[0].rows:
            if running[0].rows == _ROUNDS[-2].learned and not complexity(_winner(running).plan)[0]:
                # A kernel that is no better by now is not worth its time on so many rows.
                out[:0] = [one for one in running if complexity(one.plan)[0]]
                running = [one for one in running if not complexity(one.plan)[0]]
            best_kernel = next((one for one in running if complexity(one.plan)[0]), None)
            if best_kernel and (plan := narrower(best_kernel.plan)) not in [
                e.plan for e in running
            ]:
                running.append(Entrant(plan))
        if number and len(running) == 1:
            break
        tick = progress and partial(_tick, progress, number)
        running = track.run(running, splits, tick)
        going_on = _survivors(running, stage.survivors)
        out[:0] = [entrant for entrant in running if entrant not in going_on]
        running = going_on
    return running[0].plan, [entrant.standing() for entrant in running + out]


def _survivors(ranked: list[Entrant], count: int) -> list[Entrant]:
    """The best few, and the best of each simpler kind, unless they are sure to lose."""
    leader, kinds = ranked[0], {complexity(e.plan): e for e in reversed(ranked)}
    if count == 1:
        return [_winner(ranked)]
    hopeful = [e for place, e in enumerate(ranked) if place < count or e in kinds.values()]
    # A kernel gains more from further rows than a hyperplane does.
    return [e for e in hopeful if e.behind(leader) <= _HOPELESS * (1 + complexity(e.plan)[0])]


def _winner(ranked: list[Entrant]) -> Entrant:
    """The best of the simplest kind that ties with the leader."""
    tied = (entrant for entrant in ranked if entrant.ties_with(ranked[0]))
    return min(tied, key=lambda entrant: complexity(entrant.plan))


def _tick(progress: Callable[[float, int], None], round_number: int, share: float) -> None:
    progress(round_number + share, len(_ROUNDS))


class _Track:
    """The rows that the race is run on, as the features of each design."""

    def __init__(self, backend: Memory, data: Dataset, plan: Plan) -> None:
        self._data, self._plan, self._seed = data, plan, plan.fixed().random_state
        self._table, self._classes = backend.table, backend.classes(data.labels)
        if len(self._table) > _MOST_ROWS:
            rows = np.sort(self._shuffled(np.arange(len(self._table)))[:_MOST_ROWS])
            self._table, self._classes = self._table.take(rows), self._classes[rows]
        self._sample = data.part(self._table, self._classes, data.learn_recipe(plan.scale))
        self._recipes: dict[Design, Recipe] = {}
        self._blocks: dict[Design, Block] = {}
        each, auto = (self.recipe(Design(scaling)).scaling()[1] for scaling in (EACH, AUTO))
        self.in_one_unit = not np.array_equal(each, auto)

    def recipe(self, design: Design) -> Recipe:
        """A recipe sees no labels, so one serves all folds."""
        if design not in self._recipes:
            self._recipes[design] = self._sample.learn_recipe(self._plan.scale, design=design)
        return self._recipes[design]

    def splits(self, stage: Round, number: int) -> list[Split]:
        folding = self._plan.roles.folding(self._table, self._classes)
        found: list[Split] = []
        for learned, tested in reversed(folding.folds(FOLDS, self._seed + number)):
            wanted = stage.judged - sum(len(scored) for _, scored in found)
            if wanted > 0 and sum(len(known) for known, _ in found) < stage.work:
                rows = np.sort(self._shuffled(np.flatnonzero(learned))[: stage.learned])
                found.append((rows, self._shuffled(np.flatnonzero(tested))[:wanted]))
        return found

    def run(
        self, entrants: list[Entrant], splits: list[Split], tick: Callable[[float], None] | None
    ) -> list[Entrant]:
        """The same entrants, from the best down."""
        jobs, done = (
            [(e.plan, self._block(e.plan), split) for e in entrants for split in splits],
            [],
        )

        def work(job: tuple[Plan, Block, Split]) -> Unseen:
            done.append(result := self._trial(*job))
            if tick:
                tick(len(done) / len(jobs))
            return result

        with threadpool_limits(1):  # each core has a fit of its own
            results = iter(in_parallel(work, jobs, thread_count(self._plan.fixed().n_jobs)))
        rows = len(splits[0][0])
        # Where no rows were added, the new folds only add to what the old ones showed.
        pooled = all(rows <= 1.5 * entrant.rows for entrant in entrants)
        for entrant in entrants:
            entrant.results = entrant.results * pooled + [next(results) for _ in splits]
            entrant.rows = rows
            self._judge(entrant)
        return sorted(entrants, key=lambda entrant: entrant.losses.mean())

    def _block(self, plan: Plan) -> Block:
        if plan.design not in self._blocks:
            encoder = encoder_for(self._data, self.recipe(plan.design), plan)
            X = encoder.recipe.apply(self._table)
            if is_sparse(X) and X.nnz > _DENSE_SHARE * X.shape[0] * X.shape[1]:
                X = dense(X)
            weights, numbers = encoder.weights(self._table), np.arange(len(self._table))
            self._blocks[plan.design] = encoder.block(X, self._classes, weights, numbers)
        return self._blocks[plan.design]

    def _trial(self, plan: Plan, block: Block, split: Split) -> Unseen:
        (X, classes, steps), (learned, tested) = block, split
        known, count = X[learned], len(self._data.labels)
        options = plan.options(known, self.recipe(plan.design), count, len(learned))
        learner = new_learner(replace(options, n_jobs=1), X.shape[1], count)
        try:
            learner.fit(known, classes[learned], None if steps is None else steps[learned])
            scores = plane_scores(learner, X[tested])
        except DataError:  # its scores overflow, so it is no better than a guess
            scores = np.zeros((len(tested), learner.n_planes))
        weights = self._plan.roles.weights(self._table.take(tested))
        return Unseen(scores, classes[tested], np.ones(len(tested)) if weights is None else weights)

    def _judge(self, entrant: Entrant) -> None:
        """By the Brier score of its probabilities, which varies less by chance than accuracy."""
        unseen = Unseen.joined(entrant.results)
        decider = fit_decider(unseen, self._data, replace(self._plan, aim=None))
        scores, balance = decider.scores(unseen.scores), self._plan.class_weights(self._data.counts)
        weights = unseen.weights * (1.0 if balance is None else balance[unseen.classes])
        errors = decider.probabilities(scores)
        errors[np.arange(len(errors)), unseen.classes] -= 1
        entrant.losses = np.square(errors).sum(axis=1) * weights / (weights.mean() or 1.0)
        entrant.accuracy = float(np.mean(decider.classes(scores) == unseen.classes))

    def _shuffled(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.random.default_rng(self._seed).permutation(rows)
