"""A trained model: a column recipe, the classes and the weights."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, ModelError, RowError
from novikoff.features.base import Floats, Matrix, Note, Recipe, no_note, require
from novikoff.features.choices import ColumnName
from novikoff.features.inputs import open_input
from novikoff.features.labels import Labels
from novikoff.features.stored import pack_recipe, unpack_layout, unpack_recipe
from novikoff.files.sources import Expected, Reading
from novikoff.files.table import SparseTable, Table
from novikoff.pipeline.evaluation import Evaluation, Scorecard
from novikoff.saving.container import write_snapshot
from novikoff.training import Learner, Snapshot, restore_learner


@dataclass(frozen=True)
class Report:
    """How training went."""

    rows: int
    textbook: bool
    train_accuracy: float
    cv_accuracy: float | None  # over all rows, each predicted by the folds that left it out
    fold_accuracies: list[float]
    notes: list[str]


class FeatureWeights(NamedTuple):
    """Hyperplanes in the data's own units: one for two classes, else one for each class."""

    features: list[str]
    coef: Floats
    intercept: Floats


@dataclass(eq=False, repr=False)
class Model:
    """What `novikoff.train` returns, and what `novikoff.load` reads back.

    `source` is always a path or a pandas, Polars or Arrow table. Its columns are matched by name.
    `reading` takes overrides such as `delimiter=";"`, as in `train`.
    """

    recipe: Recipe
    labels: Labels
    learner: Learner
    layout: Expected | None  # the columns of the training table; None for LIBSVM
    class_weight: str | None = None
    report: Report | None = None  # how training went; it is not saved

    @property
    def classes(self) -> NDArray[Any]:
        """In sorted order. Of two classes, a positive score means the second."""
        return self.labels.values

    def predict(self, source: Any, **reading: Any) -> NDArray[Any]:
        """The class of each row."""
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            numbers = [self.classify(block, data.note) for block in data.blocks()]
        return self.classes[np.concatenate(numbers)]

    def scores(self, source: Any, **reading: Any) -> Floats:
        """One score per row for two classes, else one per row and class."""
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            scores = np.concatenate([self.score_block(block, data.note) for block in data.blocks()])
        return scores[:, 0] if len(self.labels) == 2 else scores

    def evaluate(self, source: Any, target: ColumnName | None = None, **reading: Any) -> Evaluation:
        """Compare predictions with labels. `target` is needed if the label has another name."""
        scorecard = Scorecard(self.labels)
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            label = data.find_label(target)
            for block in data.blocks([label] if label else []):
                scorecard.add(block, label, self.classify(block, data.note))
            return scorecard.result(data.name, data.note)

    def weights(self) -> FeatureWeights:
        """The weights by feature, in the data's own units."""
        if not self.learner.is_linear:
            raise ModelError("A kernel model or a voted one has no single set of weights.")
        with np.errstate(over="ignore", invalid="ignore"):
            coef, intercept = self.recipe.unscale(*self.learner.hyperplanes())
        if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
            raise ModelError("The weights overflow in the data's units. Give it in other units.")
        return FeatureWeights(self.recipe.feature_names(), coef, intercept)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_snapshot("Model", self.snapshot(), path)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a linear model on numeric and categorical columns as ONNX."""
        from novikoff.pipeline.export import export

        export(self, path)

    def classify(self, block: Table | SparseTable, note: Note = no_note) -> NDArray[np.integer]:
        """The class number of each row of a block."""
        with naming_rows(block):
            return self.learner.predict(self._features(block, note))

    def score_block(self, block: Table | SparseTable, note: Note = no_note) -> Floats:
        """A column of scores for each hyperplane."""
        with naming_rows(block):
            return self.learner.scores(self._features(block, note)).reshape(len(block), -1)

    def _features(self, block: Table | SparseTable, note: Note) -> Matrix:
        return self.recipe.apply(block, np.float64, note)

    def snapshot(self) -> Snapshot:
        arrays: dict[str, NDArray[Any]] = {}
        meta = {
            "classes": self.labels.names,
            "classes_are_text": self.labels.are_text,
            "class_weight": self.class_weight,
            "layout": self.layout and vars(self.layout),
            "recipe": pack_recipe(self.recipe, arrays),
        }
        snapshot = Snapshot(meta, arrays)
        snapshot.put("learner", self.learner.snapshot())
        return snapshot

    @classmethod
    def restore(cls, snapshot: Snapshot) -> "Model":
        meta = snapshot.meta
        labels = Labels(meta["classes"], meta["classes_are_text"])
        layout = unpack_layout(meta["layout"])
        recipe = unpack_recipe(meta["recipe"], snapshot.arrays, layout)
        learner = restore_learner(snapshot.part("learner"))
        require((learner.n_features, learner.n_classes) == (recipe.width, len(labels)), "weights")
        require(len(labels) > 1 and learner.options.kernel != "precomputed", "settings")
        require(meta["class_weight"] in (None, "balanced"), "settings")
        return cls(recipe, labels, learner, layout, meta["class_weight"])

    def __repr__(self) -> str:
        return f"<Model: {len(self.labels)} classes from {self.recipe.summary()}>"


@contextmanager
def naming_rows(table: Table | SparseTable) -> Iterator[None]:
    """Give a fault in a row of features the place of that row in its file."""
    try:
        yield
    except RowError as error:
        raise DataError(f"{table.place(error.row)}: this row {error.fault}") from None
