"""The recipe for a table with named columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import DTypeLike, NDArray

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
from novikoff.features.conventions import settled
from novikoff.features.curves import Curves
from novikoff.features.design import PLAIN, Design
from novikoff.features.kinds import Kind
from novikoff.features.numeric import Numbers
from novikoff.features.styles import DATE, NUMBER, Style
from novikoff.features.words import Words
from novikoff.files.blocks import Blocks, as_blocks
from novikoff.files.columns import text_of
from novikoff.files.source import ASIDE, CATEGORICAL, NUMERIC, TEXT
from novikoff.files.table import Table, is_text

_KNOT_ROWS, _KNOT_CELLS = 2**15, 2**19  # of the sample that places a curve's knots

Given = Mapping[str, str | Style]  # for some columns, a kind or a style that is not to be guessed


@dataclass(frozen=True, eq=False)
class TableRecipe(Recipe):
    """The features are the numbers and their odd cells, then the categories, then the words."""

    numbers: Numbers
    categories: list[Categories]
    words: list[Words]
    set_aside: dict[str, str]  # columns, and why
    curves: Curves | None = None  # whose ramps then take the place of the numbers

    def __post_init__(self) -> None:
        require(are_texts([*self.set_aside, *self.set_aside.values()]), "columns")
        require(0 < len(set(self.columns)) == len(self.columns), "columns")
        require(
            not self.curves or self.curves.column[-1] + 1 == len(self.numbers.columns), "curves"
        )

    @classmethod
    def learn(
        cls,
        rows: Table | Blocks,
        given: Given,
        scaled: bool = True,
        note: Note = no_note,
        design: Design = PLAIN,
    ) -> "TableRecipe":
        blocks = as_blocks(rows)
        found = _kinds(blocks, given, not scaled, note)

        def of_kind(wanted: str) -> dict[str, Kind]:
            return {name: kind for name, kind in found.items() if kind.name == wanted}

        styles = {name: kind.style for name, kind in of_kind(NUMERIC).items()}
        unsettled = {n: s for n, s in styles.items() if not isinstance(given.get(n), Style)}
        if unsettled:
            styles |= settled(blocks, unsettled, not scaled, note)
        numbers = Numbers.learn(blocks, styles, scaled, note, design)
        recipe = cls(
            numbers,
            [Categories.learn(blocks, name, note) for name in of_kind(CATEGORICAL)],
            [Words.learn(blocks, name, design) for name in of_kind(TEXT)],
            {name: kind.why for name, kind in of_kind(ASIDE).items()},
            _curves(blocks, numbers) if design.curves and styles else None,
        )
        if not recipe.width:
            raise DataError(f"There are no words to learn from in {listed(recipe.columns)}.")
        return recipe

    def decisions(self) -> Given:
        """How each column is read, so that a fold does not judge anew from fewer rows."""
        styles = {name: replace(s, sentinels=[]) for name, s in self.numbers.styled.items()}
        categories = {part.column: CATEGORICAL for part in self.categories}
        words = {part.column: TEXT for part in self.words}
        return {**dict.fromkeys(self.set_aside, ASIDE), **styles, **categories, **words}

    @cached_property
    def sparse_parts(self) -> list[Categories | Words]:
        return [*self.categories, *self.words]

    @property
    def columns(self) -> list[str]:
        """Those that the recipe reads."""
        return self.numbers.columns + [part.column for part in self.sparse_parts]

    @property
    def odd_cells(self) -> frozenset[str]:
        """The words that have an indicator in some numeric column, in lower case."""
        return frozenset(word.casefold() for style in self.numbers.styles for word in style.words)

    @property
    def text_columns(self) -> list[str]:
        """Those that must reach the recipe as written, even where they look like numbers."""
        times = [name for name, style in self.numbers.styled.items() if style.measure != NUMBER]
        return times + [part.column for part in self.sparse_parts]

    @cached_property
    def dense_width(self) -> int:
        """Of the numbers or their ramps, and their odd cells."""
        extra = self.curves.width - len(self.numbers.columns) if self.curves else 0
        return self.numbers.width + extra

    @property
    def width(self) -> int:
        return self.dense_width + sum(part.width for part in self.sparse_parts)

    def feature_names(self) -> list[str]:
        names = self.numbers.names()
        if curves := self.curves:
            ramps = zip(curves.column, curves.start, curves.stop, strict=True)
            names[: len(self.numbers.columns)] = [
                f"{names[j]}: {start:.12g} to {stop:.12g}" for j, start, stop in ramps
            ]
        return names + [name for part in self.sparse_parts for name in part.names()]

    def sources(self) -> list[str]:
        """The column that each feature comes from."""
        rest = [part.column for part in self.sparse_parts for _ in range(part.width)]
        sources = self.numbers.sources()
        if self.curves:
            sources[: len(self.numbers.columns)] = [sources[j] for j in self.curves.column]
        return sources + rest

    def apply(self, table: Table, dtype: DTypeLike = np.float64, note: Note = no_note) -> Matrix:
        if not self.sparse_parts:
            return self._dense(table, dtype, note)
        parts = [part.encode(table, note) for part in self.sparse_parts]
        if self.numbers.columns:
            parts.insert(0, _as_sparse(self._dense(table, np.float64, note)))
        return scipy.sparse.hstack(parts, "csr") if len(parts) > 1 else parts[0]

    def _dense(self, table: Table, dtype: DTypeLike, note: Note) -> NDArray[np.floating]:
        if not self.curves:
            return self.numbers.encode(table, dtype, note)
        values, count = self.numbers.encode(table, np.float64, note), len(self.numbers.columns)
        X = np.empty((len(table), self.dense_width), dtype)
        self.curves.encode(values, X[:, : self.curves.width])
        X[:, self.curves.width :] = values[:, count:]
        return X

    def encode_record(self, record: Mapping[str, Any]) -> tuple[list[int], list[float]] | None:
        """The features and values that `apply` gives this row, in a small part of the time.

        None if the record lacks a column or has an unusual cell, which only `apply` can judge.
        """
        try:
            values = self.numbers.encode_cells([record[name] for name in self.numbers.columns])
            cells = [text_of(record[part.column]).strip() for part in self.sparse_parts]
        except KeyError:
            return None
        if values is None:
            return None
        if self.curves:
            self.curves.encode(np.array([values]), ramps := np.empty((1, self.curves.width)))
            values = ramps[0].tolist()
        features, start = list(range(len(values))), self.dense_width
        for part, cell in zip(self.sparse_parts, cells, strict=True):
            places, more = part.encode_cell(cell)
            features += [start + place for place in places]
            values += more
            start += part.width
        return features, values

    def extended(self, table: Table) -> tuple["TableRecipe", NDArray[np.intp]]:
        """With the table's new categories and words, and the new place of each old feature."""
        categories = [part.extended(table) for part in self.categories]
        words = [part.extended(table) for part in self.words]
        places, start = [np.arange(self.dense_width)], self.dense_width
        grown = replace(self, categories=[c for c, _ in categories], words=[w for w, _ in words])
        for part, (_, moved) in zip(grown.sparse_parts, [*categories, *words], strict=True):
            places.append(start + moved)
            start += part.width
        return grown, np.concatenate(places)

    def scaling(self) -> tuple[Floats, Floats]:
        centre, scale = np.zeros(self.width), np.ones(self.width)
        if self.curves:
            centre[: self.curves.width] = self.curves.centre
        else:
            count = len(self.numbers.columns)
            centre[:count], scale[:count] = self.numbers.centre, self.numbers.scale
        return centre, scale

    def summary(self) -> str:
        dates = sum(style.measure == DATE for style in self.numbers.styles)
        counts = {
            "numeric column": len(self.numbers.columns) - dates,
            "date column": dates,
            "categorical column": len(self.categories),
            "text column": len(self.words),
        }
        found = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        has_grams = any(part.has_grams for part in self.words)
        return found + "; with curves" * bool(self.curves) + "; with characters" * has_grams


def _curves(blocks: Blocks, numbers: Numbers) -> Curves:
    sample = blocks.sample()
    rows = min(_KNOT_ROWS, max(1000, _KNOT_CELLS // len(numbers.columns)))
    values = numbers.encode(sample.take(slice(None, None, 1 + len(sample) // rows)), np.float64)
    return Curves.learn(values[:, : len(numbers.columns)])


def _as_sparse(X: np.ndarray) -> Matrix:
    """For a table of few zeros, SciPy's own conversion takes ten times as long."""
    n, d = X.shape
    columns = np.tile(np.arange(d, dtype=np.int32), n)
    matrix = scipy.sparse.csr_matrix((X.ravel(), columns, d * np.arange(n + 1)), X.shape)
    matrix.eliminate_zeros()
    return matrix


def _kinds(blocks: Blocks, given: Given, exact: bool, note: Note) -> dict[str, Kind]:
    table = blocks.sample()
    found = {
        name: _chosen_kind(table, name, given[name])
        if name in given
        else kinds.guess_kind(table, name, exact, note, len(blocks))
        for name in blocks.names
    }
    if all(kind.name == ASIDE for kind in found.values()):
        found = {name: _last_resort(table, name, kind, note) for name, kind in found.items()}
    reasons = {
        why: listed(name for name, kind in found.items() if kind.why == why)
        for why in dict.fromkeys(kind.why for kind in found.values() if kind.name == ASIDE)
    }
    if all(kind.name == ASIDE for kind in found.values()):
        detail = "; ".join(f"{names}: {why}" for why, names in reasons.items())
        raise DataError(
            f"No column is left to learn from ({detail}). "
            "--numeric, --categorical or --text brings a column back."
        )
    for why, names in reasons.items():
        if why != kinds.ASKED:
            note(f"Set aside {names}: {why}.")
    return found


def _chosen_kind(table: Table, name: str, given: str | Style) -> Kind:
    if isinstance(given, Style):
        return Kind(NUMERIC, style=given)
    if given == NUMERIC:
        return kinds.numeric_kind(table, name)
    return Kind(given, kinds.ASKED if given == ASIDE else "")


def _last_resort(table: Table, name: str, kind: Kind, note: Note) -> Kind:
    """What looks like an identifier must be the data, if the table has nothing else."""
    if kind.why != kinds.IDENTIFIER:
        return kind
    note(f"Column {name!r} looks like an identifier, but is used, since there is nothing else.")
    return Kind(TEXT) if is_text(table[name]) else Kind(NUMERIC)
