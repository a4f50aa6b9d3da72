"""Rows of text cells as tables: what delimited files and worksheets have in common."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from novikoff.files.formats.layout import find_layout, wrong_width
from novikoff.files.formats.records import Record
from novikoff.files.names import ROW_COUNTERS, column_names
from novikoff.files.reading import Expected, Reading, Source
from novikoff.files.table import Column, Place, Table, is_text

_BATCH_CELLS = 2**18  # held as Python strings at once


class Grid(Source):
    def __init__(
        self, at: str, head: list[Record], reading: Reading, expected: Expected | None
    ) -> None:
        """`at` starts a place in a message, as "iris.csv, line" does."""
        if all(record.is_blank for record in head):
            raise self.no_rows()
        self._at = at
        self._layout = layout = find_layout(at, head, self.decimal, reading, expected)
        self.has_header = layout.header is not None
        self._first = int(self._starts_with_counter(head))  # the first column that is kept
        given = layout.header and layout.header[self._first :]
        self.names = column_names(self, layout.width - self._first, given, expected)
        above = [r for r in head if r.line < layout.first_line and not r.is_blank]
        if skipped := len(above) - self.has_header:
            self.note(
                f"{at} {layout.first_line} is the first row of data. Left out above it as titles, "
                f"comments or units: {skipped}. --skip says where the table starts."
            )

    @property
    def _header_found(self) -> str:
        return "with a header" if self.has_header else "no header"

    @abstractmethod
    def _records(self) -> Iterator[Record]:
        """Every record from the first line of data on."""

    def read(self, text: Collection[str] = ()) -> Table:
        size = max(1, _BATCH_CELLS // self._layout.width)
        parts = list(self._tables(self._records(), size, text, quiet=True))
        if not parts:
            raise self.no_rows()
        worded = {name for part in parts for name in self.names if is_text(part[name])}
        if not all(is_text(part[name]) for part in parts for name in worded):
            parts = list(self._tables(self._records(), size, {*text, *worded}, quiet=True))
        columns = {name: np.concatenate([part[name] for part in parts]) for name in self.names}

        places = [part.place for part in parts]
        table = self._table(columns, lambda row: places[row // size](row % size))
        return self.checked(table, text)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        return self.at_least_one(self._tables(self._records(), rows, text))

    def _tables(
        self, records: Iterable[Record], rows: int, text: Collection[str], quiet: bool = False
    ) -> Iterator[Table]:
        data = self._data(records)
        while batch := list(islice(data, rows)):
            cells = list(zip(*(record.cells for record in batch), strict=False))
            columns = {
                name: self.typed(name, column, text)
                for name, column in zip(self.names, cells[self._first :], strict=False)
            }
            table = self._table(columns, self._places(np.array([record.line for record in batch])))
            yield table if quiet else self.checked(table, text)

    def _data(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that are rows of the table."""
        layout = self._layout
        blanks = range(0)
        for record in records:
            if layout.width == 1:
                # Here a blank line is a missing cell, unless only blank lines follow it.
                if record.is_blank:
                    blanks = range(blanks.start if blanks else record.line, record.line + 1)
                    continue
                yield from (Record(line, [""]) for line in blanks)
                blanks = range(0)
            if record.is_blank:
                if len(record.cells) > 1:
                    self.note(f"{self.name}: rows with nothing in any cell are left out.")
            elif layout.is_comment(record):
                self.note(f"{self.name}: lines that start with # are left out as comments.")
            elif not record.fits(layout.width):
                raise wrong_width(f"{self._at} {record.line}", record, layout.width)
            elif record.cells == layout.header and layout.looks_like_names(record):
                self.note(f"{self.name}: repeats of the header are left out.")
            else:
                yield record

    def _table(self, columns: dict[str, Column], place: Place) -> Table:
        return Table(columns, place, self.has_header, self.decimal)

    def _places(self, lines: Sequence[int] | Column) -> Place:
        at = self._at
        return lambda row: f"{at} {lines[row]}"

    def _starts_with_counter(self, head: list[Record]) -> bool:
        layout = self._layout
        if not layout.header or layout.width < 2 or layout.header[0] not in ROW_COUNTERS:
            return False
        rows = [r for r in head if r.line >= layout.first_line and not r.is_blank]
        cells = [row.cells[0].strip() for row in rows if not row.starts_with_hash]
        counts = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        if counts:
            self.note(f"{self.name}: the unnamed first column numbers the rows, and is left out.")
        return counts
