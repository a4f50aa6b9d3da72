"""The recipe for a table with named columns."""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import DTypeLike

from novikoff.errors import DataError
from novikoff.features import kinds
from novikoff.features.base import (
    Floats,
    Matrix,
    Note,
    Recipe,
    are_texts,
    counted,
    listed,
    no_note,
    require,
)
from novikoff.features.categories import Categories
from novikoff.features.kinds import Kind
from novikoff.features.numbers import Numbers
from novikoff.features.words import Words
from novikoff.files.blocks import Blocks, as_blocks
from novikoff.files.table import Table, is_text


@dataclass(frozen=True, eq=False)
class TableRecipe(Recipe):
    """The features are the numbers, then the categories, then the words."""

    numbers: Numbers
    categories: list[Categories]
    words: list[Words]
    set_aside: dict[str, str]  # columns, and why

    def __post_init__(self) -> None:
        require(are_texts([*self.set_aside, *self.set_aside.values()]), "columns")
        require(0 < len(set(self.columns)) == len(self.columns), "columns")

    @classmethod
    def learn(
        cls, rows: Table | Blocks, given: dict[str, str], scaled: bool = True, note: Note = no_note
    ) -> "TableRecipe":
        """`given` has the kinds that the user chose; the rest are guessed from a sample."""
        blocks = as_blocks(rows)
        table = blocks.sample()
        found = {
            name: _chosen_kind(table, name, given[name], note)
            if name in given
            else kinds.guess_kind(table, name, not scaled, note, len(blocks))
            for name in blocks.names
        }
        if all(kind.name == kinds.ASIDE for kind in found.values()):
            found = {name: _last_resort(table, name, kind) for name, kind in found.items()}

        def of_kind(wanted: str) -> dict[str, str]:
            return {name: kind.detail for name, kind in found.items() if kind.name == wanted}

        set_aside = of_kind(kinds.ASIDE)
        reasons = {
            why: listed(name for name in set_aside if set_aside[name] == why)
            for why in dict.fromkeys(set_aside.values())
        }
        if len(set_aside) == len(found):
            detail = "; ".join(f"{names}: {why}" for why, names in reasons.items())
            raise DataError(
                f"No column is left to learn from ({detail}). "
                "--numeric, --categorical or --text brings a column back."
            )
        for why, names in reasons.items():
            if why != kinds.ASKED:
                note(f"Set aside {names}: {why}.")
        recipe = cls(
            Numbers.learn(blocks, of_kind(kinds.NUMERIC), scaled, note),
            [Categories.learn(blocks, name) for name in of_kind(kinds.CATEGORICAL)],
            [Words.learn(blocks, name) for name in of_kind(kinds.TEXT)],
            set_aside,
        )
        if not recipe.width:
            raise DataError(f"There are no words to learn from in {listed(recipe.columns)}.")
        return recipe

    @property
    def sparse_parts(self) -> list[Categories | Words]:
        return [*self.categories, *self.words]

    @property
    def columns(self) -> list[str]:
        """Those that the recipe reads."""
        return self.numbers.columns + [part.column for part in self.sparse_parts]

    @property
    def text_columns(self) -> list[str]:
        """Those that must reach the recipe as written, even where they look like numbers."""
        return self.numbers.dates + [part.column for part in self.sparse_parts]

    @property
    def width(self) -> int:
        return len(self.numbers.columns) + sum(part.width for part in self.sparse_parts)

    def feature_names(self) -> list[str]:
        return self.numbers.names() + [name for part in self.sparse_parts for name in part.names()]

    def apply(self, table: Table, dtype: DTypeLike = np.float64, note: Note = no_note) -> Matrix:
        if not self.sparse_parts:
            return self.numbers.encode(table, dtype)
        parts = [part.encode(table, note) for part in self.sparse_parts]
        if self.numbers.columns:
            parts.insert(0, _as_sparse(self.numbers.encode(table, np.float64)))
        return scipy.sparse.hstack(parts, "csr") if len(parts) > 1 else parts[0]

    def scaling(self) -> tuple[Floats, Floats]:
        rest = (0, self.width - len(self.numbers.columns))
        return np.pad(self.numbers.centre, rest), np.pad(
            self.numbers.scale, rest, constant_values=1
        )

    def summary(self) -> str:
        dates = len(self.numbers.dates)
        counts = {
            "numeric column": len(self.numbers.columns) - dates,
            "date column": dates,
            "categorical column": len(self.categories),
            "text column": len(self.words),
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def _as_sparse(X: np.ndarray) -> Matrix:
    """For a table of few zeros, SciPy's own conversion takes ten times as long."""
    n, d = X.shape
    columns = np.tile(np.arange(d, dtype=np.int32), n)
    matrix = scipy.sparse.csr_matrix((X.ravel(), columns, d * np.arange(n + 1)), X.shape)
    matrix.eliminate_zeros()
    return matrix


def _chosen_kind(table: Table, name: str, given: str, note: Note) -> Kind:
    if given == kinds.NUMERIC:
        return kinds.numeric_kind(table, name, note)
    return Kind(given, kinds.ASKED if given == kinds.ASIDE else "")


def _last_resort(table: Table, name: str, kind: Kind) -> Kind:
    """What looks like an identifier must be the data, if the table has nothing else."""
    if kind.detail != kinds.IDENTIFIER:
        return kind
    return Kind(kinds.TEXT) if is_text(table[name]) else kinds.numeric_kind(table, name, no_note)
