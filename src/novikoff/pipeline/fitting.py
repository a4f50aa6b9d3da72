"""From rows to a model: the steps that every backend goes through."""

from collections.abc import Callable
from functools import partial

import numpy as np

from novikoff.features.base import Note, no_note
from novikoff.features.dataset import Dataset
from novikoff.pipeline.backends.base import Backend, Encoder
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.model import Model
from novikoff.pipeline.resuming import Resumed
from novikoff.saving.checkpoints import Checkpoints, fingerprint
from novikoff.training import Learner, new_learner
from novikoff.training.blocks import Position
from novikoff.training.mixing import Block


def fit(
    backend: Backend,
    data: Dataset,
    plan: Plan,
    progress: Callable[[float, int], None] | None = None,
    note: Note = no_note,
    resumed: Resumed | None = None,
    checkpoints: Checkpoints | None = None,
) -> Model:
    recipe = resumed.model.recipe if resumed else data.learn_recipe(plan.scale, note)
    dtype, weights = plan.dtype(len(data.blocks) * recipe.width), plan.class_weights(data.counts)
    X = backend.encode(Encoder(recipe, data.labels, data.label, dtype, weights))
    mark = fingerprint(type(backend).__name__, data.blocks.sizes, X, data.counts)
    if resumed:
        model, position = resumed.model, resumed.position_in(mark)
    else:
        options = plan.options(X, recipe, len(data.labels), backend.rows_in_turn())
        learner, position = new_learner(options, recipe.width, len(data.labels)), None
        model = Model(recipe, data.labels, learner, data.layout, plan.class_weight)

    def watch(done: float, planned: int, position: Position | None) -> None:
        if checkpoints and position:
            checkpoints.consider(model.snapshot, position, mark)
        if progress:
            progress(done, planned)

    backend.train(model.learner, position, watch)
    return model


def count_right(backend: Backend, learner: Learner) -> int:
    return sum(backend.map(partial(_right, learner)))


def _right(learner: Learner, block: Block) -> int:
    return int(np.count_nonzero(learner.predict(block.X) == block.labels))
