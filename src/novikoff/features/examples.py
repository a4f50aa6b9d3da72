"""A file's rows as plain numbers in their own units, for traces, certificates and plots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.features.base import Matrix, Recipe
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.dataset import classes_of
from novikoff.features.inputs import open_input
from novikoff.features.labelled import read_labelled
from novikoff.features.labels import MISSING, Labels
from novikoff.features.spelling import distinct
from novikoff.files.cells import spelled
from novikoff.files.sources import Expected, Reading
from novikoff.files.table import SparseTable, Table


@dataclass(frozen=True, eq=False)
class Examples:
    X: Matrix  # float64, unscaled: an array if all columns are numbers, else CSR
    y: NDArray[np.int32]  # class numbers
    labels: Labels  # `labels.number([text])` finds a class however it is spelled
    features: list[str]
    target: str | None  # None for LIBSVM
    rows: NDArray[np.intp]  # of each example in the source, from 0; rows with no label are skipped
    found: str  # the source's name, and how it was read
    notes: list[str]
    table: Table | SparseTable
    recipe: Recipe
    layout: Expected | None

    @property
    def classes(self) -> list[str]:
        return self.labels.names

    def place(self, row: int) -> str:
        """Where a row of X came from, as in "iris.csv, line 7"."""
        return self.table.place(row)

    def like(self, source: Any, reading: Reading | None = None) -> tuple[Matrix, NDArray[np.int32]]:
        """X and y of another source's rows that have a label. An unknown class is -1."""
        with open_input(source, reading or Reading(), self.recipe, self.layout) as data:
            label = data.find_label(None)
            blocks = list(data.blocks([label] if label else []))
            parts = [self.recipe.apply(block, note=data.note) for block in blocks]
        y = np.concatenate([classes_of(block, label, self.labels) for block in blocks])
        X = (
            np.vstack(parts)
            if isinstance(parts[0], np.ndarray)
            else scipy.sparse.vstack(parts, "csr")
        )
        return X[y != MISSING], y[y != MISSING].clip(min=-1)

    def cells(self, row: int) -> dict[str, str]:
        """A row's cells by column, the label aside."""
        one = self.table.take([row])
        if isinstance(one, SparseTable):
            return dict(zip(map(str, one.X.indices), map(spelled, one.X.data), strict=True))
        return {name: distinct(column)[0][0] for name, column in one.columns.items()}


def read_examples(
    source: Any,
    target: ColumnName | None = None,
    reading: Reading | None = None,
    columns: Columns | None = None,
) -> Examples:
    """Categories become indicators and text becomes hashed words, but numbers stay as they are."""
    data = read_labelled(source, target, reading, columns)
    recipe = data.dataset.learn_recipe(scaled=False, note=data.notes.append)
    return Examples(
        X=recipe.apply(data.table),
        y=data.classes,
        labels=data.dataset.labels,
        features=recipe.feature_names(),
        target=data.dataset.label,
        rows=data.rows,
        found=data.found,
        notes=data.notes,
        table=data.table,
        recipe=recipe,
        layout=data.dataset.layout,
    )
