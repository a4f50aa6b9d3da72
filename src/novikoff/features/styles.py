"""How the cells of one column become numbers. Training decides it once, and the model keeps it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError
from novikoff.features.base import Floats, are_texts, listed, require
from novikoff.features.dates import CLOCKS, POSIX_FIRST_YEAR, days, seconds
from novikoff.features.spelling import distinct_in, folded
from novikoff.files.cells import MARKS, MISSING, NO_NUMBER, quantity, unquoted
from novikoff.files.reading import DATE_ORDERS, Reading
from novikoff.files.table import NO_CLUES, Clues, Table, is_text

NUMBER, DATE, DURATION = "number", "date", "duration"
CONVENTIONS = {NUMBER: MARKS, DATE: DATE_ORDERS, DURATION: CLOCKS}
_TRUTHS = {"true": 1.0, "false": 0.0}


class Cells(NamedTuple):
    """A column, read by its style."""

    values: Floats  # NaN for a missing cell or a word
    words: NDArray[np.intp] | None  # each row's place among the style's words, or -1
    has_stray: bool = False  # a word that training did not meet


@dataclass(frozen=True)
class Style:
    measure: str = NUMBER
    convention: str = "."  # one of CONVENTIONS, or "" if training showed none
    unit: str = ""
    first_year: int = POSIX_FIRST_YEAR
    words: list[str] = field(default_factory=list)  # odd cells, each of which has an indicator
    sentinels: list[float] = field(default_factory=list)  # the same for values such as 999
    lenient: bool = False  # whether another word counts as a missing cell, or is an error

    def __post_init__(self) -> None:
        require(self.convention in ("", *CONVENTIONS.get(self.measure, ())), "numeric columns")
        require(self.measure in CONVENTIONS and are_texts([self.unit]), "numeric columns")
        require(type(self.first_year) is int and type(self.lenient) is bool, "numeric columns")
        require(are_texts(self.words) and isinstance(self.sentinels, list), "numeric columns")
        require(all(type(value) is float for value in self.sentinels), "numeric columns")

    @property
    def indicators(self) -> int:
        return len(self.words) + len(self.sentinels)

    def readings(self, text: str) -> Mapping[str, float]:
        """The cell's value under each convention that fits. A word has none."""
        if self.measure != NUMBER:
            return days(text, self.first_year) if self.measure == DATE else seconds(text)
        if not (found := quantity(text)):
            return {}
        if self.unit == "%":  # a bare 12 may be 12% or 1200%
            fits = found.unit == "%" or not any(found.values.values())
        else:
            fits = found.unit in ("", self.unit) or (found.is_bare and not self.unit)
        return found.values if fits else {}

    def told(self, reading: Reading) -> str | None:
        """The convention that the user has named."""
        return {NUMBER: reading.decimal, DATE: reading.date_order}.get(self.measure)

    def read(self, table: Table, name: str) -> Cells:
        if self.measure == NUMBER and not is_text(table[name]) and self.unit != "%":
            return Cells(table[name], None)
        key: tuple[Any, ...] = (
            name,
            self.measure,
            self.convention,
            self.unit,
            self.first_year,
            self.lenient,
        )
        key += tuple(self.words)
        if key not in table.derived:
            table.derived[key] = self._read_text(table, name)
        return table.derived[key]

    def _read_text(self, table: Table, name: str) -> Cells:
        (texts, rows), readings = distinct_in(table, name), self.all_readings(table, name)
        convention, choices = self.told(table.reading) or self.convention, CONVENTIONS[self.measure]
        low, high = np.fmin.reduce(readings, axis=1), np.fmax.reduce(readings, axis=1)
        usual = readings[:, choices.index(convention)] if convention else np.full_like(low, np.nan)
        for code in np.flatnonzero(np.isnan(usual) & (low < high)):
            raise doubtful(name, self, (_place(table, rows, code), texts[code]))
        words, has_stray = np.full(len(texts), -1), False
        for code in np.flatnonzero(np.isnan(low)):
            if not is_missing(text := texts[code]):
                words[code] = self.word_number(text)
                if words[code] >= 0 or self.accepts(text):
                    has_stray |= words[code] < 0 and self.lenient
                elif self.measure == NUMBER and text.casefold() in _TRUTHS:
                    low[code] = _TRUTHS[text.casefold()]
                else:
                    raise self._misfit(_place(table, rows, code), name, text)
        values = np.where(np.isnan(usual), low, usual)[rows]
        return Cells(values, words[rows] if self.words else None, has_stray)

    def word_number(self, text: str) -> int:
        return self._word_numbers.get(folded(unquoted(text)), -1)

    @cached_property
    def _word_numbers(self) -> dict[str, int]:
        return {folded(word): number for number, word in enumerate(self.words)}

    def accepts(self, word: str) -> bool:
        """Whether a word that training did not meet may count as a missing cell."""
        other_unit = bool(self.unit) and quantity(word) is not None
        return unquoted(word).casefold() in NO_NUMBER or (self.lenient and not other_unit)

    def clues(self, table: Table, name: str) -> Clues:
        if not is_text(table[name]):
            return table.clues.get(name, NO_CLUES)
        (texts, rows), readings = distinct_in(table, name), self.all_readings(table, name)
        low, high = np.fmin.reduce(readings, axis=1), np.fmax.reduce(readings, axis=1)
        misfits = zip(CONVENTIONS[self.measure], np.isnan(readings.T) & ~np.isnan(low), strict=True)
        against = {
            one: _place(table, rows, cells.argmax()) for one, cells in misfits if cells.any()
        }
        doubts = ((_place(table, rows, code), texts[code]) for code in np.flatnonzero(low < high))
        return Clues(against, next(doubts, None))

    def odd_cells(self, table: Table, name: str) -> dict[str, int]:
        """How many rows each word has."""
        texts, rows = distinct_in(table, name)
        unread, counts = np.isnan(self.all_readings(table, name)).all(axis=1), np.bincount(rows)
        words = (code for code in np.flatnonzero(unread) if not is_missing(texts[code]))
        return {unquoted(texts[code]): int(counts[code]) for code in words}

    def all_readings(self, table: Table, name: str) -> Floats:
        """A line for each different cell, with its value under each convention, or NaN."""
        key, choices = (name, self.measure, self.unit, self.first_year), CONVENTIONS[self.measure]
        if key not in table.derived:
            found = map(self.readings, distinct_in(table, name)[0])
            values = (readings.get(one, math.nan) for readings in found for one in choices)
            table.derived[key] = np.fromiter(values, np.float64).reshape(-1, len(choices))
        return table.derived[key]

    def _misfit(self, place: str, name: str, text: str) -> DataError:
        wanted = f"{self.measure}s" + f" in {self.unit}" * bool(self.unit)
        return DataError(
            f"{place}: column {name!r} must hold {wanted}, but has {listed([text])}. "
            "Correct the cell, or leave it empty."
        )


def is_missing(text: str) -> bool:
    return unquoted(text) in MISSING


def doubtful(name: str, style: Style, cell: tuple[str, str], why: str = "") -> DataError:
    """For a cell with two readings. `why` says what keeps the usual one from being taken."""
    doubt, remedy = {
        NUMBER: ("a decimal mark or a thousands separator", "Give --decimal , or --decimal ."),
        DATE: ("its day, month and year in several orders", "Give --date-order dmy, mdy or ymd."),
        DURATION: ("hours or minutes first", "Write all three of h:mm:ss."),
    }[style.measure]
    return DataError(f"{cell[0]}: {cell[1]!r} in column {name!r} could have {doubt}{why}. {remedy}")


class Witness:
    """Watches a file for a model. If it follows another convention, no doubtful cell is safe."""

    def __init__(self, styles: Mapping[str, Style], reading: Reading) -> None:
        self._styles = {
            name: style
            for name, style in styles.items()
            if style.measure != DURATION and not style.told(reading)
        }
        self._contradictions: dict[str, str] = {}  # the first place, by measure
        self._doubts: dict[str, tuple[str, Style, tuple[str, str]]] = {}

    def look_at(self, table: Table) -> dict[str, Clues]:
        """This part can run wherever the block is."""
        return {name: style.clues(table, name) for name, style in self._styles.items()}

    def judge(self, clues: dict[str, Clues]) -> None:
        """Raises once this block and those before it hold both a contradiction and a doubt."""
        for name, (against, doubt) in clues.items():
            style = self._styles[name]
            if style.convention in against:
                self._contradictions.setdefault(style.measure, against[style.convention])
            if doubt:
                self._doubts.setdefault(style.measure, (name, style, doubt))
        for measure in sorted(self._contradictions.keys() & self._doubts.keys()):
            why = f", and {self._contradictions[measure]} is not written as in training"
            raise doubtful(*self._doubts[measure], why)


def _place(table: Table, rows: NDArray[np.intp], code: Any) -> str:
    return table.place(int(np.argmax(rows == code)))
