"""From an open source to rows with classes, and on to a recipe, alike for every backend."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError
from novikoff.features.base import Note, Recipe, listed, no_note
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.design import PLAIN, Design
from novikoff.features.indexed import Extent, IndexedRecipe
from novikoff.features.labels import NO_LABEL, UNKNOWN, Labels, no_label_beside
from novikoff.features.survey import Survey, label_cells, no_label_note, survey_of
from novikoff.features.table import Given, TableRecipe
from novikoff.features.target import choose_columns, find_labels
from novikoff.files.blocks import Blocks, Whole
from novikoff.files.source import CATEGORICAL, TEXT
from novikoff.files.sources import Expected, Source
from novikoff.files.table import SparseTable, Table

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
    given: Given  # the kinds of columns that are not left to a guess
    extent: Extent | None  # of LIBSVM rows, if it is known already

    def learn_recipe(self, scaled: bool, note: Note = no_note, design: Design = PLAIN) -> Recipe:
        if self.layout is None:
            return IndexedRecipe.learn(self.blocks, scaled, self.extent, design)
        return TableRecipe.learn(self.blocks, self.given, scaled, note, design)

    def part(self, table: Table | SparseTable, classes: NDArray[Any], like: Recipe) -> "Dataset":
        """Some of the rows. Their columns keep the kinds that all rows showed to the recipe."""
        given = like.decisions() if isinstance(like, TableRecipe) else {}
        counts = np.bincount(classes, minlength=len(self.labels))
        return replace(self, blocks=Whole(table), counts=counts, given=given, extent=None)


def read_dataset(
    source: Source, read: Read, target: ColumnName | None, columns: Columns
) -> Dataset:
    label, given = choose_columns(source, target, columns)
    insisted = given.pop(label or "", None) == CATEGORICAL
    text = {name for name, kind in given.items() if kind in (CATEGORICAL, TEXT)}
    source.no_label = NO_LABEL
    blocks, survey = read(label, {*text, label} if label else text)
    source.no_label = no_label_beside(survey.counts, insisted)
    if survey.dropped & (NO_LABEL - source.no_label):  # some are classes after all
        blocks, survey = read(label, survey.text | {label or ""})
    blocks, survey = settled(source, read, label, blocks, survey)
    labels = find_labels(source, blocks.sample, label, survey, insisted)
    layout = Expected(source.names, label, source.has_header, source.encoding)
    counts = class_counts(survey, labels)
    return Dataset(
        blocks, label, labels, counts, None if source.sparse else layout, given, survey.extent
    )


def settled(
    source: Source, read: Read, label: str | None, blocks: Blocks, survey: Survey
) -> tuple[Blocks, Survey]:
    """Read again if some block took a column of text for numbers."""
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
    texts, rows = label_cells(table, label)
    return labels.number(texts)[rows]


class HeldRows:
    """All rows as one table. Unlike rows that are stored or sent, these know their lines."""

    table: Table | SparseTable  # of the rows that have a label, without its column
    rows: NDArray[np.intp] | None  # their numbers in the source, if some others have no label

    def __init__(self, source: Source) -> None:
        self._source = source

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        table = self._source.read(text)
        survey, labelled = survey_of(table, label, self._source.no_label)
        self._texts, self._codes = label_cells(table, label)
        if isinstance(table, Table):
            table = replace(table, columns={n: table[n] for n in table.names if n != label})
        self.rows = None if labelled is None else np.flatnonzero(labelled)
        if labelled is not None:
            table, self._codes = table.take(labelled), self._codes[labelled]
        self.table = table
        return Whole(table), survey

    def classes(self, labels: Labels) -> NDArray[np.int32]:
        return labels.number(self._texts)[self._codes]
