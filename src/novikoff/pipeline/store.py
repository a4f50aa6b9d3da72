"""Training on rows that are kept out of this process's memory: in a cache, or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from novikoff.errors import DataError
from novikoff.features import kinds
from novikoff.features.base import Floats, Matrix, Note, Recipe, listed, no_note
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.labelled import (
    admit_na,
    as_written,
    choose_columns,
    find_labels,
    label_column,
    no_label_note,
)
from novikoff.features.labels import UNKNOWN, Labels
from novikoff.features.spelling import distinct
from novikoff.features.survey import Survey
from novikoff.features.table import TableRecipe
from novikoff.files.blocks import Blocks
from novikoff.files.sources import Expected, Source
from novikoff.pipeline.checkpoint import Checkpoints, Resumed, fingerprint
from novikoff.pipeline.model import Model
from novikoff.pipeline.plan import Plan
from novikoff.training import Learner, new_learner
from novikoff.training.blocks import Position
from novikoff.training.mixing import Block

_FEW_ROWS = 2**14  # enough to tell the size of a row, and one file from another


@dataclass(frozen=True, eq=False)
class Encoder:
    """From a table to what a learner takes."""

    recipe: Recipe
    labels: Labels
    label: str | None
    dtype: DTypeLike
    class_weights: Floats | None

    def encode(self, table: Any, note: Note = no_note) -> Block:
        texts, rows = distinct(label_column(table, self.label))
        return self.block(
            self.recipe.apply(table, self.dtype, note), self.labels.number(texts)[rows]
        )

    def block(self, X: Matrix, classes: np.ndarray) -> Block:
        return Block(
            X, classes, None if self.class_weights is None else self.class_weights[classes]
        )


class Store(ABC):
    """Its methods are called in this order."""

    @abstractmethod
    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        """Parse the source, with these columns as text, and keep the rows that have a label."""

    @abstractmethod
    def rows_in_turn(self) -> int:
        """How many rows the same weights meet one after another in a pass."""

    @abstractmethod
    def prepare(self, encoder: Encoder, learner: Learner) -> int:
        """Turn the rows into features, and return the passes to make."""

    @abstractmethod
    def train(self, learner: Learner, position: Position) -> Iterator[float]:
        """Train to the end. Wherever a checkpoint can be saved, yield the passes made."""

    @abstractmethod
    def count_right(self, learner: Learner) -> int: ...


def train_in_store(
    store: Store,
    source: Source,
    target: ColumnName | None,
    columns: Columns,
    plan: Plan,
    resumed: Resumed | None,
    checkpoints: Checkpoints,
    progress: Callable[[float, int], None] | None,
) -> tuple[Model, int, float]:
    """The model, the number of rows, and its accuracy on them."""
    if resumed:
        label, given = resumed.columns_in(source, target, columns)
        source.na_column = label if resumed.model.labels.has_na else None
    else:
        label, given = choose_columns(source, target, columns)
    blocks, survey = store.read(label, set(as_written(label, given)))
    na_admitted = not resumed and admit_na(source, label, given, survey.counts)
    if (survey.mixed or na_admitted) and not survey.hopeless:
        blocks, survey = store.read(label, survey.text)
    if unlabelled := survey.counts[""]:
        source.note(no_label_note(unlabelled, survey.first_places[""]))
    if not len(blocks):
        raise DataError(f"{source.name} has no rows with a label. Choose another with --target.")

    model = (
        resumed.model if resumed else _new_model(store, source, blocks, survey, label, given, plan)
    )
    learner, recipe = model.learner, model.recipe
    plan = replace(plan, scale=recipe.is_scaled, class_weight=model.class_weight)
    counts = class_counts(survey, model.labels)
    weights = plan.class_weights(counts)
    encoder = Encoder(recipe, model.labels, label, plan.dtype(len(blocks) * recipe.width), weights)
    mark = fingerprint(type(store).__name__, blocks.sizes, _few_rows(blocks, recipe), survey.counts)
    passes = store.prepare(encoder, learner)
    position = (resumed and resumed.position_in(source, mark)) or Position.ahead_of(learner, passes)

    for done in store.train(learner, position):
        checkpoints.consider(model, position, mark)
        if progress:
            progress(done - position.last_pass + passes, passes)
    accuracy = store.count_right(learner) / len(blocks)
    plan.judge(accuracy, counts, model.labels.names, source.note)
    return model, len(blocks), accuracy


def _new_model(
    store: Store,
    source: Source,
    blocks: Blocks,
    survey: Survey,
    label: str | None,
    given: dict[str, str],
    plan: Plan,
) -> Model:
    insisted = given.pop(label or "", None) == kinds.CATEGORICAL
    place_of = survey.first_places.__getitem__
    labels = find_labels(source, blocks.sample, label, survey.counts, place_of, insisted)
    recipe: Recipe
    if source.sparse:
        recipe, layout = IndexedRecipe.learn(blocks, plan.scale, survey.extent), None
    else:
        recipe = TableRecipe.learn(blocks, given, plan.scale, source.note)
        layout = Expected(source.names, label, source.has_header, source.decimal)
    options = plan.options(_few_rows(blocks, recipe), recipe, len(labels), store.rows_in_turn())
    learner = new_learner(options, recipe.width, len(labels))
    return Model(recipe, labels, learner, layout, plan.class_weight)


def _few_rows(blocks: Blocks, recipe: Recipe) -> Matrix:
    sample = blocks.sample()
    return recipe.apply(sample.take(slice(None, None, 1 + len(sample) // _FEW_ROWS)))


def class_counts(survey: Survey, labels: Labels) -> np.ndarray:
    texts = list(filter(None, survey.counts))
    numbers = labels.number(texts)
    if unknown := [texts[i] for i in np.flatnonzero(numbers == UNKNOWN)]:
        raise DataError(
            f"{survey.first_places[unknown[0]]}: the model does not know the label "
            f"{listed(unknown)}. Its classes are {listed(labels.names, 10)}. Spell the labels as "
            "before, or train anew without --resume."
        )
    return np.bincount(numbers, [survey.counts[text] for text in texts], len(labels)).astype(int)
