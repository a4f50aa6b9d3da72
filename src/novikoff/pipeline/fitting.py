"""From rows to a model: the steps that every backend goes through."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from novikoff.errors import DataError
from novikoff.features.base import Floats, Note, Recipe, no_note
from novikoff.features.dataset import Dataset
from novikoff.pipeline.audit.leaks import warn_of_leaks
from novikoff.pipeline.backends.base import Backend, Encoder
from novikoff.pipeline.decider import Decider
from novikoff.pipeline.decider_fit import fit_decider
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.model import Model
from novikoff.pipeline.resuming import Resumed
from novikoff.pipeline.unseen import FOLDS, HoldOut, Unseen, out_of_fold, plane_scores
from novikoff.saving.checkpoints import Checkpoints, fingerprint
from novikoff.training import Learner, new_learner
from novikoff.training.driver import Position
from novikoff.training.matrix import Block

LARGE_ROWS = 50_000  # from which a second training run, for a fold, would be felt
_SAMPLE_BYTES = 2**27
_SCORES_AT_ONCE = 2**22


class Run(NamedTuple):
    """What goes with training, and has no bearing on a new model."""

    progress: Callable[[float, int], None] | None = None
    note: Note = no_note
    resumed: Resumed | None = None
    checkpoints: Checkpoints | None = None


class Fitted(NamedTuple):
    model: Model
    accuracy: float  # on the training rows
    unseen: Unseen | None  # None if a resumed model kept its probabilities


def fit(backend: Backend, data: Dataset, plan: Plan, run: Run) -> Fitted:
    """Learn the recipe, the weights, and then the probabilities and the threshold."""
    resumed, rows = run.resumed, len(data.blocks)
    recipe = (
        resumed.model.recipe if resumed else data.learn_recipe(plan.scale, run.note, plan.design)
    )
    encoder = encoder_for(data, recipe, plan)
    if not (resumed or plan.textbook):
        warn_of_leaks(recipe, *backend.examples(data.blocks, encoder), run.note)
    if resumed and resumed.keeps_decider(rows):
        model = fit_weights(backend, data, plan, encoder, run)
        return Fitted(model, _accuracy(backend, model, rows), None)
    if _holds_out(backend, rows, plan, resumed):
        hold_out = HoldOut.of(data.counts, for_threshold=bool(plan.aim))
        model = fit_weights(backend, data, plan, replace(encoder, hold_out=hold_out), run)
        # One look at the rows serves for both, unless their scores then move the boundary.
        rights, parts = zip(*backend.map(partial(_look, model.learner, hold_out)), strict=True)
        unseen = Unseen.joined(parts)
        model.decider = fit_decider(unseen, data, plan)
        if not (model.decider.shift.any() or plan.aim):
            return Fitted(model, sum(rights) / rows, unseen)
    else:
        table, sample = backend.pick(data.blocks, encoder, _sample_rows(backend, data, plan))
        model = fit_weights(backend, data, plan, encoder, run)
        folding = plan.roles.folding(table, sample.labels)
        folds = folding.folds(FOLDS, model.learner.options.random_state)[::-1]  # the latest first
        unseen = out_of_fold(model.learner, sample, encoder.weights(table), folds, bool(plan.aim))
        model.decider = fit_decider(unseen, data, plan)
    return Fitted(model, _accuracy(backend, model, rows), unseen)


def encoder_for(data: Dataset, recipe: Recipe, plan: Plan) -> Encoder:
    roles, rows, unit = plan.roles, len(data.blocks), 1.0
    if roles.weight is not None:
        total = sum(map(np.sum, data.blocks.map(roles.weights, [roles.weight])))
        if not 0 < total < np.inf:
            raise DataError(
                f"The weights in column {roles.weight!r} add up to {total}. Check them."
            )
        # The margin is chosen for steps of about 1. Rounding hides where the blocks were cut.
        unit = 1.0 if plan.textbook else float(f"{total / rows:.6g}")
    dtype, balance = plan.dtype(rows * recipe.width), plan.step_weights(data.counts)
    return Encoder(recipe, data.labels, data.label, dtype, balance, roles, unit)


def fit_weights(backend: Backend, data: Dataset, plan: Plan, encoder: Encoder, run: Run) -> Model:
    X, recipe, classes = backend.encode(encoder), encoder.recipe, len(data.labels)
    manner = type(backend).__name__, plan.roles.weight, encoder.hold_out and bool(plan.aim)
    mark = fingerprint((*manner, data.blocks.sizes, data.counts.tolist()), X)
    if run.resumed:
        model, position = run.resumed.model, run.resumed.position_in(mark)
    else:
        options = plan.options(X, recipe, classes, backend.rows_in_turn())
        learner, position = new_learner(options, recipe.width, classes), None
        decider = Decider.plain(learner.n_planes)
        model = Model(recipe, data.labels, learner, decider, data.layout, plan.class_weight)

    def watch(done: float, planned: int, position: Position | None) -> None:
        if run.checkpoints and position:
            run.checkpoints.consider(model.snapshot, position, mark, plan.wishes())
        if run.progress:
            run.progress(done, planned)

    backend.train(model.learner, position, watch)
    return model


def _holds_out(backend: Backend, rows: int, plan: Plan, resumed: Resumed | None) -> bool:
    """Not where the weights must be those of all rows, or where folds can do the job better."""
    learned_all = resumed and resumed.rows and resumed.model.decider.temperature is None
    if rows < LARGE_ROWS or plan.is_exact or plan.roles.names or learned_all:
        return False
    return not (plan.aim and backend.holds_all_rows)


def _sample_rows(backend: Backend, data: Dataset, plan: Plan) -> np.ndarray | None:
    """Those for the folds; None for all. An exact run takes the same ones on every backend."""
    rows, most = len(data.blocks), min(LARGE_ROWS, 1 + _SAMPLE_BYTES // data.blocks.row_bytes)
    if rows <= most or (backend.holds_all_rows and not plan.is_exact):
        return None
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _accuracy(backend: Backend, model: Model, rows: int) -> float:
    return sum(backend.map(partial(_right, model.learner, model.decider))) / rows


def _scored(learner: Learner, block: Block) -> Iterator[tuple[slice, Floats]]:
    rows, step = len(block.labels), _SCORES_AT_ONCE // learner.n_planes
    for part in (slice(start, start + step) for start in range(0, rows, step)):
        yield part, plane_scores(learner, block.X if rows <= step else block.X[part])


def _right(learner: Learner, decider: Decider, block: Block) -> int:
    return sum(
        int(np.count_nonzero(decider.classes(decider.scores(scores)) == block.labels[part]))
        for part, scores in _scored(learner, block)
    )


def _look(learner: Learner, hold_out: HoldOut, block: Block) -> tuple[int, Unseen]:
    """The rows that the learner gets right, and its scores of those that were held out."""
    plain, right, parts = Decider.plain(learner.n_planes), 0, []
    assert block.row_weights is not None
    for part, scores in _scored(learner, block):
        classes, held = block.labels[part], np.flatnonzero(block.row_weights[part] == 0)
        right += int(np.count_nonzero(plain.classes(scores) == classes))
        parts.append(Unseen(scores[held], classes[held], 1 / hold_out.shares[classes[held]]))
    return right, Unseen.joined(parts)
