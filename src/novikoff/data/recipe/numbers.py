"""Columns of numbers and dates: one feature each, centred and scaled."""

import math
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.data.blocks import Blocks
from novikoff.data.cells import to_number
from novikoff.data.recipe.base import Floats, Note, are_finite, are_texts, listed, require
from novikoff.data.recipe.dates import ORDERS, to_days
from novikoff.data.recipe.moments import Moments
from novikoff.data.recipe.spelling import distinct
from novikoff.data.table import Table, is_text
from novikoff.errors import DataError
from novikoff.threads import in_parallel, thread_count

# How a column is read. The other styles are the orders of a date.
PLAIN = "number"
LENIENT = "number or word"  # a stray word counts as a missing cell
IN_UNIT = "number in "  # followed by the unit that the cells end in

_BLOCK_CELLS = 2**18  # columns turn into rows in pieces that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Numbers:
    columns: list[str]
    styles: list[str]
    fill: Floats  # for a missing cell: the mean
    centre: Floats
    scale: Floats

    def __post_init__(self) -> None:
        count = len(self.columns)
        require(are_texts(self.columns) and are_texts(self.styles), "numeric columns")
        require(len(self.styles) == count, "numeric columns")
        others = set(self.styles) - {PLAIN, LENIENT, *ORDERS}
        require(all(style.startswith(IN_UNIT) for style in others), "numeric columns")
        arrays = (self.fill, self.centre, self.scale)
        require(all(are_finite(a, count) for a in arrays) and (self.scale > 0).all(), "scales")

    @classmethod
    def learn(cls, blocks: Blocks, styles: dict[str, str], scaled: bool, note: Note) -> "Numbers":
        names = list(styles)
        parts = blocks.map(partial(_moments, styles, scaled), names)
        counts, mean, spread, sums = reduce(Moments.merged, parts)
        if gappy := [names[j] for j in np.flatnonzero(counts < len(blocks))]:
            note(f"Missing cells in {listed(gappy)} are filled with the column's mean.")
        if scaled:
            return cls(names, list(styles.values()), mean, mean, np.where(spread > 0, spread, 1.0))
        # An exact mean does not depend on where the blocks were cut, so neither do the weights.
        mean = (sums / np.maximum(1, counts).astype(object)).astype(np.float64)
        return cls(names, list(styles.values()), mean, np.zeros_like(mean), np.ones_like(mean))

    @property
    def dates(self) -> list[str]:
        return [name for name, style in self._styled() if style in ORDERS]

    def names(self) -> list[str]:
        return [f"{name} (days)" if style in ORDERS else name for name, style in self._styled()]

    def encode(self, table: Table, dtype: DTypeLike) -> NDArray[np.floating]:
        columns = [read_numbers(table, name, style) for name, style in self._styled()]
        X = np.empty((len(table), len(columns)), dtype)
        if not columns:
            return X
        step = max(256, _BLOCK_CELLS // len(columns))

        def fill(start: int) -> None:
            block = np.array([column[start : start + step] for column in columns])
            with np.errstate(over="ignore"):
                block -= self.centre[:, None]
                block /= self.scale[:, None]
            if not np.isfinite(block).all():
                self._fill_gaps(block, table, start)
            X[start : start + step] = block.T

        in_parallel(fill, range(0, len(table), step), thread_count())
        return X

    def _fill_gaps(self, block: Floats, table: Table, start: int) -> None:
        np.copyto(block, ((self.fill - self.centre) / self.scale)[:, None], where=np.isnan(block))
        if np.isinf(block).any():
            row, column = np.argwhere(np.isinf(block.T))[0]
            raise DataError(
                f"{table.place(start + int(row))}: the number in column {self.columns[column]!r} "
                "is infinite or too large. Correct the cell, or leave it empty."
            )

    def _styled(self) -> list[tuple[str, str]]:
        return list(zip(self.columns, self.styles, strict=True))


def read_numbers(table: Table, name: str, style: str) -> Floats:
    """A column's values, with NaN for a missing cell."""
    if style == PLAIN or not (is_text(table[name]) or style in ORDERS):
        return table.numbers(name)
    texts, rows = distinct(table[name])
    values = [_read_cell(text, style, table.decimal) if text else math.nan for text in texts]
    if style != LENIENT and None in values:
        code = values.index(None)
        wanted = f"a date ({style})" if style in ORDERS else f"a {style}"
        raise DataError(
            f"{table.place(int(np.argmax(rows == code)))}: column {name!r} must hold {wanted}, "
            f"but has {listed([texts[code]])}. Correct the cell, or leave it empty."
        )
    return np.array(values, np.float64)[rows]


def _read_cell(text: str, style: str, decimal: str) -> float | None:
    if style in ORDERS:
        return to_days(text, style)
    if style.startswith(IN_UNIT):
        text = text.removesuffix(style.removeprefix(IN_UNIT)).rstrip()
    return to_number(text, decimal)


def _moments(styles: dict[str, str], scaled: bool, table: Table) -> Moments:
    columns = (read_numbers(table, name, style) for name, style in styles.items())
    known = (values if (ok := np.isfinite(values)).all() else values[ok] for values in columns)
    return Moments.of(known, exact=not scaled)
