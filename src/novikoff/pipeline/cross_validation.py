"""Judging the whole way from rows to a model, the recipe included, on rows that it never saw."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Floats
from novikoff.features.dataset import Dataset
from novikoff.pipeline.backends.memory import Memory
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.evaluation import Evaluation, Scorecard
from novikoff.pipeline.fitting import Run, encoder_for, fit, fit_weights
from novikoff.pipeline.folds import Fold, Mask
from novikoff.pipeline.model import Model
from novikoff.pipeline.tuning.race import race
from novikoff.pipeline.unseen import rescaling

Progress = Callable[[str, float, float], None]  # the stage, passes done, passes planned


def folds_of(backend: Memory, data: Dataset, plan: Plan, count: int) -> list[Fold]:
    if count > len(data.blocks):
        raise UsageError(f"--cv {count} asks for more folds than the {len(data.blocks):,} rows.")
    folding = plan.roles.folding(backend.table, backend.classes(data.labels))
    folds = folding.folds(count, plan.fixed().random_state)
    if len(folds) < count:
        raise UsageError(
            f"--cv {count} asks for more folds than the values of "
            f"{plan.roles.time or plan.roles.group!r} allow, which is {len(folds)}."
        )
    return folds


def scores_by_fold(
    backend: Memory,
    data: Dataset,
    plan: Plan,
    model: Model,
    folds: list[Fold],
    progress: Progress | None = None,
) -> Iterator[tuple[Mask, Floats]]:
    """The rows that each fold tests, and their scores as `model.decider` takes them."""
    for number, (learned, tested) in enumerate(folds, 1):
        stage, part = f"Fold {number} of {len(folds)}", backend.part(learned)
        run = Run(progress and partial(progress, stage))
        try:
            rows = data.part(part.table, part.classes(data.labels), model.recipe)
            if plan.tune:  # a race of its own, which must not see the rows that judge it
                twin = fit(part, rows, race(part, rows, plan, run.progress)[0], run).model
            else:
                recipe = rows.learn_recipe(plan.scale, design=plan.design)
                twin = fit_weights(part, rows, plan, encoder_for(rows, recipe, plan), run)
            scores = twin.score_block(backend.table.take(tested))
        except DataError as error:
            raise DataError(f"{stage} of --cv: {error}") from None
        if plan.tune:  # it may be another kind of model, so only its odds can be compared
            yield (
                tested,
                scores * model.decider.known_temperature() / twin.decider.known_temperature(),
            )
        else:
            ratio = rescaling(model.learner, backend.block.X, learned, twin.learner, part.block.X)
            yield tested, model.decider.scores(ratio * scores)


def cross_validate(
    backend: Memory,
    data: Dataset,
    plan: Plan,
    model: Model,
    folds: list[Fold],
    progress: Progress | None,
) -> tuple[Evaluation, list[float]]:
    """The evaluation over all folds, and the accuracy of each."""
    scorecard, accuracies = Scorecard(model.labels, model.decider), []
    for tested, scores in scores_by_fold(backend, data, plan, model, folds, progress):
        truth = backend.block.labels[tested]
        scorecard.add(scores, truth)
        accuracies.append(float(np.mean(model.decider.classes(scores) == truth)))
    return scorecard.evaluation(), accuracies
