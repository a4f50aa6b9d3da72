"""A trained model: a column recipe, the classes and the weights."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, ModelError, RowError
from novikoff.features.base import Floats, Note, Recipe, listed, no_note, require
from novikoff.features.choices import ColumnName
from novikoff.features.inputs import open_input
from novikoff.features.labels import Labels
from novikoff.features.stored import pack_layout, pack_recipe, unpack_layout, unpack_recipe
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Expected, Reading, open_source
from novikoff.files.table import SparseTable, Table
from novikoff.notebooks import html_table
from novikoff.pipeline.corrections import read_corrections
from novikoff.pipeline.decider import Decider
from novikoff.pipeline.evaluation import Evaluation, Scorecard
from novikoff.pipeline.explanations import Explainer, Explanation, planes_of
from novikoff.pipeline.records import Record, RecordScorer, as_mapping, indexed_row
from novikoff.pipeline.report import Report
from novikoff.pipeline.update import corrected
from novikoff.pipeline.weights import FeatureWeights
from novikoff.saving.container import write_snapshot
from novikoff.training import Learner, Snapshot, restore_learner


@dataclass(eq=False, repr=False)
class Model:
    """What `novikoff.train` returns, and what `novikoff.load` reads back.

    `source` is always a path, a list of dicts, or a pandas, Polars or Arrow table. Its columns are
    matched by name. `reading` takes overrides such as `delimiter=";"`, as in `train`.
    A `record` is a dict from columns to cells, or a string for a model of one column.
    """

    recipe: Recipe
    labels: Labels
    learner: Learner
    decider: Decider
    layout: Expected | None  # the columns of the training table; None for LIBSVM
    class_weight: str | None = None
    report: Report | None = None  # how training went; it is not saved

    def __post_init__(self) -> None:
        if self.layout and isinstance(self.recipe, TableRecipe):
            self.layout = replace(self.layout, odd_cells=self.recipe.odd_cells)

    @property
    def classes(self) -> NDArray[Any]:
        """In sorted order."""
        return self.labels.values

    @property
    def positive(self) -> Any:
        """Of two classes, the one that scores, the threshold and AUC refer to."""
        return self._class_list[self.decider.positive] if len(self.labels) == 2 else None

    @property
    def threshold(self) -> float | None:
        """The probability above which the positive class is predicted, if one was chosen."""
        return self.decider.threshold

    def predict(self, source: Any, **reading: Any) -> NDArray[Any]:
        """The class of each row."""
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            numbers = [self.classify(block, data.note) for block in data.blocks()]
        return self.classes[np.concatenate(numbers)]

    def scores(self, source: Any, **reading: Any) -> Floats:
        """One score per row for two classes, else one per row and class."""
        scores = self._scores(source, reading)
        return scores[:, 0] if len(self.labels) == 2 else scores

    def predict_proba(self, source: Any, **reading: Any) -> Floats:
        """The probability of each class for each row, in the order of `classes`."""
        self.decider.known_temperature()
        return self.decider.probabilities(self._scores(source, reading))

    def predict_one(self, record: Record) -> Any:
        """What `predict` gives this row, in a small part of the time. Threads may share it."""
        return self._class_list[self.decider.class_of(self._record_scores(record))]

    def predict_proba_one(self, record: Record) -> dict[Any, float]:
        """The probability of each class."""
        chances = self.decider.probabilities(np.array([self._record_scores(record)]))
        return dict(zip(self._class_list, chances[0].tolist(), strict=True))

    def explain(self, record: Record) -> Explanation:
        """Each column's and word's share of the score."""
        explainer, block = self.explainer, self._record_block(as_mapping(record, self.recipe))
        scores = self.score_block(block)
        (number,) = classes = self.decider.classes(scores)
        (plane,) = planes = planes_of(classes, scores.shape[1])
        score, base = float(scores[0, plane]), float(explainer.bases[plane])
        return Explanation(self._class_list[number], score, base, *explainer.shares(block, planes))

    def update(self, source: Any, target: ColumnName | None = None, **reading: Any) -> "Model":
        """A new model that has also learned these few rows. This one is left as it is.

        They may bring new classes, categories and words. Its `report` tells how they fare.
        """
        with (
            open_source(source, Reading(**reading), self.layout) as opened,
            open_input(opened, opened.reading, self.recipe, self.layout) as data,
        ):
            new = read_corrections(data, target, self.recipe, self.labels)
            with naming_rows(new.rows):
                learner, decider, right = corrected(self.learner, self.decider, new, data.note)
            model = Model(new.recipe, new.labels, learner, decider, self.layout, self.class_weight)
            model.report = Report(len(right), False, float(right.mean()), opened.notes)
            return model

    def evaluate(self, source: Any, target: ColumnName | None = None, **reading: Any) -> Evaluation:
        """Compare predictions with labels. `target` is needed if the label has another name."""
        scorecard = Scorecard(self.labels, self.decider)
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            label = data.find_label(target)
            for block in data.blocks([label] if label else []):
                scorecard.add_block(block, label, self.score_block(block, data.note))
            return scorecard.result(data.name, data.note)

    def weights(self) -> FeatureWeights:
        """The weights by feature, and the curves by column, in the data's own units."""
        names = self.labels.names
        classes = names if len(names) > 2 else [names[self.decider.positive]]
        return FeatureWeights.of(self.recipe, *self.hyperplanes(), classes)

    def hyperplanes(self) -> tuple[Floats, Floats]:
        """The weights and intercepts that give the scores from the recipe's features."""
        if not self.learner.is_linear:
            raise ModelError("A kernel model or a voted one has no single set of weights.")
        coef, intercept = self.learner.hyperplanes()
        (intercept,) = self.decider.scores(intercept[None])
        return coef if self.decider.positive else 0.0 - coef, intercept

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.recipe, *self.hyperplanes())

    def save(self, path: str | os.PathLike[str]) -> None:
        write_snapshot("Model", self.snapshot(), path)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a model of numeric and categorical columns as ONNX."""
        from novikoff.saving.onnx import export

        decider = self.decider
        decision = decider.positive, decider.cutoff, decider.temperature
        export(path, self.recipe, self.learner, decider.shift, self.labels.names, *decision)

    def classify(self, block: Table | SparseTable, note: Note = no_note) -> NDArray[np.integer]:
        """The class number of each row of a block."""
        return self.decider.classes(self.score_block(block, note))

    def score_block(self, block: Table | SparseTable, note: Note = no_note) -> Floats:
        """A column of scores for each hyperplane."""
        with naming_rows(block):  # exact, so that a score does not depend on the other rows
            X = self.recipe.apply(block, np.float64, note)
            return self.decider.scores(self.learner.scores(X, exact=True))

    def _scores(self, source: Any, reading: dict[str, Any]) -> Floats:
        with open_input(source, Reading(**reading), self.recipe, self.layout) as data:
            return np.concatenate([self.score_block(block, data.note) for block in data.blocks()])

    def _record_scores(self, record: Record) -> list[float]:
        mapping = record if type(record) is dict else as_mapping(record, self.recipe)
        scores = self._record_scorer and self._record_scorer.scores(mapping)
        return scores or self.score_block(self._record_block(mapping))[0].tolist()

    def _record_block(self, record: Mapping[Any, Any]) -> Table | SparseTable:
        if self.layout is None:
            return indexed_row(record)
        with open_input([record], Reading(), self.recipe, self.layout) as data:
            return next(data.blocks())

    @cached_property
    def _record_scorer(self) -> RecordScorer | None:
        if not (isinstance(self.recipe, TableRecipe) and self.learner.is_linear):
            return None
        return RecordScorer(self.recipe, self.learner, self.decider)

    @cached_property
    def _class_list(self) -> list[Any]:
        return self.classes.tolist()

    def snapshot(self) -> Snapshot:
        arrays: dict[str, NDArray[Any]] = {}
        meta = {
            "classes": self.labels.names,
            "classes_are_text": self.labels.are_text,
            "class_weight": self.class_weight,
            "layout": pack_layout(self.layout),
            "recipe": pack_recipe(self.recipe, arrays),
        }
        snapshot = Snapshot(meta, arrays)
        snapshot.put("learner", self.learner.snapshot())
        snapshot.put("decider", self.decider.snapshot())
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
        decider = Decider.plain(learner.n_planes)
        if meta["decider"] is not None:
            decider = Decider.restore(snapshot.part("decider"), learner.n_planes)
        return cls(recipe, labels, learner, decider, layout, meta["class_weight"])

    def __repr__(self) -> str:
        return f"<Model: {len(self.labels)} classes from {self.recipe.summary()}>"

    def _repr_html_(self) -> str:
        facts: list[tuple[str, object]] = [("label", self.layout.label)] if self.layout else []
        facts.append(("classes", listed(self.labels.names, 12)))
        if self.positive is not None:
            facts.append(("positive class", self.positive))
        if self.threshold is not None:
            facts.append(("threshold", f"{self.threshold:.3g}, for {self.decider.aim}"))
        facts.append(("features", f"{self.recipe.width:,}, from {self.recipe.summary()}"))
        facts += self.report.facts() if self.report else []
        return html_table(facts, "Model", header=False)


@contextmanager
def naming_rows(table: Table | SparseTable) -> Iterator[None]:
    """Give a fault in a row of features the place of that row in its file."""
    try:
        yield
    except RowError as error:
        raise DataError(f"{table.place(error.row)}: this row {error.fault}") from None
