"""Rows that are equal but for their label. No classifier of any kind gets them all right."""

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Recipe
from novikoff.features.spelling import distinct
from novikoff.features.table import TableRecipe
from novikoff.files.table import SparseTable, Table
from novikoff.theory.duplicates import contradictions, equal_rows


def find_conflicts(
    recipe: Recipe, table: Table | SparseTable, classes: NDArray[np.int32]
) -> list[NDArray[np.intp]]:
    """The groups of such rows, largest first. Columns that the recipe sets aside do not count.

    Cells are compared, not features: a filled gap or a hashed word can make unlike rows look equal.
    """
    if isinstance(table, SparseTable):
        cells = table.X
    else:
        assert isinstance(recipe, TableRecipe)
        cells = np.column_stack([distinct(table[name])[1] for name in recipe.columns])
    return sorted(contradictions(equal_rows(cells), classes), key=len, reverse=True)


def certain_errors(conflicts: list[NDArray[np.intp]], classes: NDArray[np.int32]) -> int:
    """At best, each group gets its commonest label."""
    return sum(len(rows) - int(np.bincount(classes[rows]).max()) for rows in conflicts)
