"""Columns of numbers and dates: one feature each, centred and scaled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.errors import DataError
from novikoff.features.base import Floats, Note, are_finite, are_texts, listed, require
from novikoff.features.dates import ORDERS, to_days
from novikoff.features.moments import Moments
from novikoff.features.spelling import distinct
from novikoff.features.wild import SAMPLE_ROWS, Bulk, flattened
from novikoff.files.blocks import Blocks
from novikoff.files.cells import to_number
from novikoff.files.table import Table, is_text
from novikoff.threads import in_parallel, thread_count

# How a column is read. The other styles are the orders of a date.
PLAIN = "number"
LENIENT = "number or word"  # a stray word counts as a missing cell
IN_UNIT = "number in "  # followed by the unit that the cells end in

Limits = dict[str, list[float]]  # the lowest and the highest value that a column counts with

_BLOCK_CELLS = 2**18  # columns turn into rows in pieces that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Numbers:
    columns: list[str]
    styles: list[str]
    fill: Floats  # for a missing cell: the mean
    centre: Floats
    scale: Floats
    limits: Limits = field(default_factory=dict)

    def __post_init__(self) -> None:
        count = len(self.columns)
        require(are_texts(self.columns) and are_texts(self.styles), "numeric columns")
        require(len(self.styles) == count, "numeric columns")
        others = set(self.styles) - {PLAIN, LENIENT, *ORDERS}
        require(all(style.startswith(IN_UNIT) for style in others), "numeric columns")
        arrays = (self.fill, self.centre, self.scale)
        require(all(are_finite(a, count) for a in arrays) and (self.scale > 0).all(), "scales")
        require(isinstance(self.limits, dict) and set(self.limits) <= set(self.columns), "limits")
        pairs = map(np.array, self.limits.values())
        require(all(are_finite(pair, 2) and pair[0] < pair[1] for pair in pairs), "limits")

    @classmethod
    def learn(cls, blocks: Blocks, styles: dict[str, str], scaled: bool, note: Note) -> "Numbers":
        names = list(styles)
        counts, mean, spread, sums = _moments(blocks, styles, {}, exact=not scaled)
        if gappy := [names[j] for j in np.flatnonzero(counts < len(blocks))]:
            note(f"Missing cells in {listed(gappy)} are filled with the column's mean.")
        if scaled:
            if limits := _find_limits(blocks, styles, spread, note):
                limited = [name in limits for name in names]
                anew = _moments(blocks, {name: styles[name] for name in limits}, limits)
                mean[limited], spread[limited] = anew.mean, anew.spread
            scale = np.where(spread > 0, spread, 1.0)
            return cls(names, list(styles.values()), mean, mean, scale, limits)
        # An exact mean does not depend on where the blocks were cut, so neither do the weights.
        mean = (sums / np.maximum(1, counts).astype(object)).astype(np.float64)
        return cls(names, list(styles.values()), mean, np.zeros_like(mean), np.ones_like(mean))

    @property
    def dates(self) -> list[str]:
        return [name for name, style in self._styled() if style in ORDERS]

    def names(self) -> list[str]:
        return [f"{name} (days)" if style in ORDERS else name for name, style in self._styled()]

    def encode(self, table: Table, dtype: DTypeLike) -> NDArray[np.floating]:
        columns = [_limited(table, name, style, self.limits) for name, style in self._styled()]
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


def _limited(table: Table, name: str, style: str, limits: Limits) -> Floats:
    """An infinite value stays, to be refused."""
    values = read_numbers(table, name, style)
    if name not in limits:
        return values
    low, high = limits[name]
    return np.where(np.isinf(values), values, values.clip(low, high))


def _known(table: Table, styles: dict[str, str], limits: Limits) -> Iterator[Floats]:
    for name, style in styles.items():
        values = _limited(table, name, style, limits)
        yield values if (finite := np.isfinite(values)).all() else values[finite]


def _moments(
    blocks: Blocks, styles: dict[str, str], limits: Limits, exact: bool = False
) -> Moments:
    parts = blocks.map(lambda table: Moments.of(_known(table, styles, limits), exact), list(styles))
    return reduce(Moments.merged, parts)


def _find_limits(blocks: Blocks, styles: dict[str, str], spread: Floats, note: Note) -> Limits:
    """A sample shows the columns that may hold wild values, and only those are read in full."""
    names, sample = list(styles), blocks.sample()
    sample = sample.take(slice(None, None, 1 + len(sample) // SAMPLE_ROWS))
    values = np.array([read_numbers(sample, name, style) for name, style in styles.items()])
    if not (names and (bulks := flattened(values, spread))):
        return {}
    suspects = {names[j]: styles[names[j]] for j in bulks}

    def tally(table: Table) -> NDArray[np.intp]:
        return np.array(list(map(Bulk.tally, bulks.values(), _known(table, suspects, {}))))

    found = map(Bulk.limits, bulks.values(), reduce(np.add, blocks.map(tally, list(suspects))))
    limits = {name: pair for name, pair in zip(suspects, found, strict=True) if pair}
    if limits:
        note(
            f"A few values in {listed(limits)} lie far from all the rest, and would flatten them. "
            "They count as the column's limits, which inspect shows."
        )
    return limits
