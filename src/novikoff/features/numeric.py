"""Columns of numbers, dates and durations: a scaled feature each, then their odd cells."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.errors import DataError
from novikoff.features.base import Floats, Note, are_finite, are_texts, listed, no_note, require
from novikoff.features.design import Design
from novikoff.features.moments import Moments
from novikoff.features.styles import DATE, DURATION, NUMBER, Style, is_missing
from novikoff.features.wild import SAMPLE_ROWS, SENTINEL_ROWS, Bulk, flattened, sentinels
from novikoff.files.blocks import Blocks
from novikoff.files.cells import spelled
from novikoff.files.table import Table
from novikoff.threads import in_parallel, thread_count

Limits = dict[str, list[float]]  # the lowest and the highest value that a column counts with

_BLOCK_CELLS = 2**18  # columns turn into rows in pieces that stay in the processor's cache
_UNITS = {NUMBER: "", DATE: " (days)", DURATION: " (seconds)"}


@dataclass(frozen=True, eq=False)
class Numbers:
    columns: list[str]
    styles: list[Style]
    fill: Floats  # for a missing cell: the mean
    centre: Floats
    scale: Floats
    limits: Limits = field(default_factory=dict)

    def __post_init__(self) -> None:
        count = len(self.columns)
        require(are_texts(self.columns) and len(self.styles) == count, "numeric columns")
        arrays = (self.fill, self.centre, self.scale)
        require(all(are_finite(a, count) for a in arrays) and (self.scale > 0).all(), "scales")
        require(isinstance(self.limits, dict) and set(self.limits) <= set(self.columns), "limits")
        pairs = map(np.array, self.limits.values())
        require(all(are_finite(pair, 2) and pair[0] < pair[1] for pair in pairs), "limits")

    @classmethod
    def learn(
        cls, blocks: Blocks, styles: dict[str, Style], scaled: bool, note: Note, design: Design
    ) -> "Numbers":
        names, shared = list(styles), None
        if scaled and styles:
            values = _few_values(blocks, styles, SENTINEL_ROWS)
            shared = design.shared_range(np.fmin.reduce(values, 1), np.fmax.reduce(values, 1))
            styles = styles if shared else _with_sentinels(values, styles, note)
        counts, mean, spread, sums = _moments(blocks, styles, {}, exact=not scaled)
        gappy = [names[j] for j in np.flatnonzero(counts < len(blocks))]
        if gappy := [name for name in gappy if not styles[name].indicators]:
            note(f"Missing cells in {listed(gappy)} are filled with the column's mean.")
        ones = np.ones_like(mean)
        if shared:  # zeros stay zeros, which a kernel skips
            low, high = shared
            return cls(names, list(styles.values()), mean, low * ones, (high - low) * ones)
        if scaled and not design.curves:
            if limits := _find_limits(blocks, styles, spread, note):
                limited = [name in limits for name in names]
                anew = _moments(blocks, {name: styles[name] for name in limits}, limits)
                mean[limited], spread[limited] = anew.mean, anew.spread
            scale = np.where(spread > 0, spread, 1.0)
            return cls(names, list(styles.values()), mean, mean, scale, limits)
        # An exact mean does not depend on where the blocks were cut, so neither do the weights.
        if not scaled:
            mean = (sums / np.maximum(1, counts).astype(object)).astype(np.float64)
        return cls(names, list(styles.values()), mean, 0 * ones, ones)

    @cached_property
    def styled(self) -> dict[str, Style]:
        return dict(zip(self.columns, self.styles, strict=True))

    @cached_property
    def width(self) -> int:
        return sum(1 + style.indicators for style in self.styles)

    def names(self) -> list[str]:
        names = [name + _UNITS[style.measure] for name, style in self.styled.items()]
        for name, style in self.styled.items():
            names += [f"{name}={odd}" for odd in (*style.words, *_codes(style))]
        return names

    def sources(self) -> list[str]:
        odd = [name for name, style in self.styled.items() for _ in range(style.indicators)]
        return self.columns + odd

    def encode(self, table: Table, dtype: DTypeLike, note: Note = no_note) -> NDArray[np.floating]:
        columns = [_plain(table, name, style, self.limits) for name, style in self.styled.items()]
        X, count = np.empty((len(table), self.width), dtype), len(columns)
        step = max(256, _BLOCK_CELLS // max(1, count))

        def fill(start: int) -> None:
            block = np.array([column[start : start + step] for column in columns])
            with np.errstate(over="ignore"):
                block -= self.centre[:, None]
                block /= self.scale[:, None]
            if not np.isfinite(block).all():
                self._fill_gaps(block, table, start)
            X[start : start + step, :count] = block.T

        in_parallel(fill, range(0, len(table) if count else 0, step), thread_count())
        for j, indicator in enumerate(self._indicators(table, note), count):
            X[:, j] = indicator
        return X

    def encode_cells(self, cells: Sequence[Any]) -> list[float] | None:
        """The features of one row of ordinary values, as `encode` has them. Else None."""
        features = []
        for cell, (style, fill, centre, scale, low, high) in zip(cells, self._steps, strict=True):
            if type(cell) is str and not is_missing(cell := cell.strip()):
                readings = style.readings(cell)
                cell = readings.get(style.convention or "ymd", cell)
                if not style.convention and len(set(readings.values())) > 1:
                    return None
            elif cell is None or type(cell) is str:
                cell = math.nan
            elif style.measure != NUMBER or style.unit == "%":
                return None
            if (
                type(cell) not in (float, int, np.float64, np.int64)
                or abs(cell) > 1e300
                or cell in style.sentinels
            ):
                return None
            cell = fill if cell != cell else low if cell < low else high if cell > high else cell
            features.append((cell - centre) / scale)
        return features if math.isfinite(sum(features)) else None

    @cached_property
    def _steps(self) -> list[tuple[Any, ...]]:
        ranges = [self.limits.get(name, (-math.inf, math.inf)) for name in self.columns]
        lists = (self.styles, self.fill.tolist(), self.centre.tolist(), self.scale.tolist(), ranges)
        return [(*steps, *limits) for *steps, limits in zip(*lists, strict=True)]

    def _indicators(self, table: Table, note: Note) -> Iterator[Any]:
        for name, style in self.styled.items():
            if style.indicators or style.lenient:
                values, words, has_stray = style.read(table, name)
                if has_stray:
                    note(f"Column {name!r} has words unseen in training. They count as missing.")
                yield from (words is not None and words == j for j in range(len(style.words)))
                yield from (values == sentinel for sentinel in style.sentinels)

    def _fill_gaps(self, block: Floats, table: Table, start: int) -> None:
        np.copyto(block, ((self.fill - self.centre) / self.scale)[:, None], where=np.isnan(block))
        if np.isinf(block).any():
            row, column = np.argwhere(np.isinf(block.T))[0]
            raise DataError(
                f"{table.place(start + int(row))}: the number in column {self.columns[column]!r} "
                "is infinite or too large. Correct the cell, or leave it empty."
            )


def _codes(style: Style) -> list[str]:
    """The sentinels, as people write them."""
    if style.measure == DATE:
        return [str(np.datetime64(math.floor(day), "D")) for day in style.sentinels]
    return list(map(spelled, style.sentinels))


def _plain(table: Table, name: str, style: Style, limits: Limits) -> Floats:
    """Without sentinels, and within the limits. An infinite value stays, to be refused."""
    values = style.read(table, name).values
    if style.sentinels:
        values = np.where(np.isin(values, style.sentinels), np.nan, values)
    if name in limits:
        low, high = limits[name]
        values = np.where(np.isinf(values), values, values.clip(low, high))
    return values


def _known(table: Table, styles: dict[str, Style], limits: Limits) -> Iterator[Floats]:
    for name, style in styles.items():
        values = _plain(table, name, style, limits)
        yield values if (finite := np.isfinite(values)).all() else values[finite]


def _moments(
    blocks: Blocks, styles: dict[str, Style], limits: Limits, exact: bool = False
) -> Moments:
    parts = blocks.map(lambda table: Moments.of(_known(table, styles, limits), exact), list(styles))
    return reduce(Moments.merged, parts)


def _few_values(blocks: Blocks, styles: dict[str, Style], rows: int) -> Floats:
    sample = blocks.sample()
    step = 1 + len(sample) // rows
    return np.array([_plain(sample, name, style, {})[::step] for name, style in styles.items()])


def _with_sentinels(values: Floats, styles: dict[str, Style], note: Note) -> dict[str, Style]:
    names, found = list(styles), sentinels(values)
    marked = {names[j]: replace(styles[names[j]], sentinels=values) for j, values in found.items()}
    if marked:
        note(
            f"In {listed(marked)}, a value such as {_codes(next(iter(marked.values())))[0]} "
            "recurs far from all the rest. It is taken for a code, and is a feature of its own."
        )
    return styles | marked


def _find_limits(blocks: Blocks, styles: dict[str, Style], spread: Floats, note: Note) -> Limits:
    """A sample shows the columns that may hold wild values, and only those are read in full."""
    names = list(styles)
    if not (names and (bulks := flattened(_few_values(blocks, styles, SAMPLE_ROWS), spread))):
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
