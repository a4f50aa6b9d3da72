"""From an open source to rows with classes, and on to a recipe, alike for every backend."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, UsageError
from novikoff.features import kinds
from novikoff.features.base import Note, Recipe, listed, no_note
from novikoff.features.choices import ColumnName, Columns, find_column
from novikoff.features.indexed import Extent, IndexedRecipe
from novikoff.features.inputs import require_same_kind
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
from novikoff.files.blocks import Blocks, Whole
from novikoff.files.sources import Expected, Source
from novikoff.files.table import SparseTable, Table
from novikoff.pipeline.model import Model

# A backend's way to read: given the label and the columns to keep as text, it keeps the rows that
# have a label, and tells what they showed.
Read = Callable[[str | None, set[str]], tuple[Blocks, Survey]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of a source that have a label, wherever they are kept."""

    blocks: Blocks
    label: str | None  # its column; None for LIBSVM
    labels: Labels
    counts: NDArray[np.int64]  # the rows of each class
    layout: Expected | None  # the source's columns; None for LIBSVM
    given: dict[str, str]  # the kinds of columns that are not left to a guess
    extent: Extent | None  # of LIBSVM rows, if it is known already

    def learn_recipe(self, scaled: bool, note: Note = no_note) -> Recipe:
        if self.layout is None:
            return IndexedRecipe.learn(self.blocks, scaled, self.extent)
        return TableRecipe.learn(self.blocks, self.given, scaled, note)

    def part(self, table: Table | SparseTable, classes: NDArray[Any], like: Recipe) -> "Dataset":
        """Some of the rows. Their columns keep the kinds that all rows showed to the recipe."""
        settled = {}
        if isinstance(like, TableRecipe):
            settled = dict.fromkeys(like.set_aside, kinds.ASIDE)
            settled |= {part.column: kinds.CATEGORICAL for part in like.categories}
            settled |= {part.column: kinds.TEXT for part in like.words}
        counts, given = np.bincount(classes, minlength=len(self.labels)), self.given | settled
        return replace(self, blocks=Whole(table), counts=counts, given=given, extent=None)


def read_dataset(
    source: Source, read: Read, target: ColumnName | None, columns: Columns
) -> Dataset:
    label, given = choose_columns(source, target, columns)
    blocks, survey = read(label, set(as_written(label, given)))
    if admit_na(source, label, given, survey.counts):
        blocks, survey = read(label, survey.text)
    blocks, survey = _settled(source, read, label, blocks, survey)
    insisted = given.pop(label or "", None) == kinds.CATEGORICAL
    place_of = survey.first_places.__getitem__
    labels = find_labels(source, blocks.sample, label, survey.counts, place_of, insisted)
    layout = Expected(source.names, label, source.has_header, source.decimal)
    counts = class_counts(survey, labels)
    return Dataset(
        blocks, label, labels, counts, None if source.sparse else layout, given, survey.extent
    )


def read_dataset_for(
    model: Model, source: Source, read: Read, target: ColumnName | None, columns: Columns
) -> Dataset:
    """More rows for a model, whose classes and choice of columns hold."""
    recipe, layout, label, text = model.recipe, model.layout, None, set()
    require_same_kind(source, layout)
    if any(vars(columns).values()):
        source.note("With --resume, the model's own choice of columns holds.")
    if layout and isinstance(recipe, TableRecipe):
        label = layout.label if target is None else find_column(target, source.names, "--target")
        if label in recipe.columns:
            raise UsageError(f"The model learns from {label!r}, so that cannot be the label.")
        if missing := [name for name in [*recipe.columns, label or ""] if name not in source.names]:
            raise DataError(
                f"{source.name} lacks the model's columns {listed(missing)}. Add or rename them."
            )
        text = {label or "", *recipe.text_columns}
    source.na_column = label if model.labels.has_na else None
    blocks, survey = _settled(source, read, label, *read(label, text))
    counts = class_counts(survey, model.labels)
    return Dataset(blocks, label, model.labels, counts, layout, {}, survey.extent)


def _settled(
    source: Source, read: Read, label: str | None, blocks: Blocks, survey: Survey
) -> tuple[Blocks, Survey]:
    if survey.mixed and not survey.hopeless:
        blocks, survey = read(label, survey.text)
    if not survey.counts:
        raise DataError(f"{source.name} has no rows to learn from.")
    if unlabelled := survey.counts[""]:
        source.note(no_label_note(unlabelled, survey.first_places[""]))
    if not len(blocks):
        raise DataError(f"{source.name} has no labels. Choose another column with --target.")
    return blocks, survey


def class_counts(survey: Survey, labels: Labels) -> NDArray[np.int64]:
    texts = list(filter(None, survey.counts))
    numbers = labels.number(texts)
    if unknown := [texts[i] for i in np.flatnonzero(numbers == UNKNOWN)]:
        raise DataError(
            f"{survey.first_places[unknown[0]]}: the model does not know the label "
            f"{listed(unknown)}. Its classes are {listed(labels.names, 10)}. Spell the labels as "
            "before, or teach it a new class with `novikoff update`."
        )
    return np.bincount(numbers, [survey.counts[text] for text in texts], len(labels)).astype(int)


def classes_of(table: Table | SparseTable, label: str | None, labels: Labels) -> NDArray[np.int32]:
    texts, rows = distinct(label_column(table, label))
    return labels.number(texts)[rows]


def read_whole(
    source: Source, label: str | None, text: set[str]
) -> tuple[Table | SparseTable, Survey, Callable[[Labels], NDArray[np.int32]]]:
    """The rows that have a label, without its column; what they show; and their classes.

    Unlike rows that are stored or sent, these still know their lines in the file.
    """
    table = source.read(text)
    texts, rows = distinct(label_column(table, label))
    counts = Counter(dict(zip(texts, np.bincount(rows).tolist(), strict=True)))
    survey = Survey(counts, _FirstPlaces(table.place, texts, rows), set(text))
    if isinstance(table, Table):
        table = replace(table, columns={name: table[name] for name in table.names if name != label})
    elif len(table):
        survey.extent = Extent.of(table)
    if "" in texts:
        labelled = rows != texts.index("")
        table, rows = table.take(labelled), rows[labelled]
    return table, survey, lambda labels: labels.number(texts)[rows]


class _FirstPlaces(dict[str, str]):
    """Found only when asked for, since naming a line may read the file again."""

    def __init__(self, place: Callable[[int], str], texts: list[str], rows: NDArray[Any]) -> None:
        self._place, self._texts, self._rows = place, texts, rows

    def __missing__(self, text: str) -> str:
        return self._place(int(np.argmax(self._rows == self._texts.index(text))))
