"""Rows of text cells as tables: what delimited files and worksheets have in common."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from novikoff.files.columns import Typed, as_text, typed
from novikoff.files.formats.layout import Layout, find_layout, wrong_width
from novikoff.files.formats.records import Record
from novikoff.files.names import ROW_COUNTERS, column_names
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import TableSource
from novikoff.files.table import Column, Table

_BATCH_CELLS = 2**18  # held as Python strings at once


class CellGrid(TableSource):
    def __init__(
        self, name: str, at: str, head: list[Record], reading: Reading, expected: Expected | None
    ) -> None:
        """`at` starts a place in a message, as "iris.csv, line" does."""
        super().__init__(name, reading)
        if all(record.is_blank for record in head):
            raise self.no_rows()
        self._at = at
        self._layout = layout = self._find_layout(head, expected)
        self.has_header = layout.header is not None
        self._first = int(self._starts_with_counter(head, expected))  # the first column kept
        given = layout.header and layout.header[self._first :]
        self.names = column_names(self, layout.width - self._first, given, expected)
        if layout.short_header and not (self._first or expected) and 0 not in layout.numeric:
            cells = self._first_cells(head)
            if 2 * len(set(cells)) <= len(cells):  # R's row names would all differ
                self.label = self.names[0]

    def _find_layout(self, head: list[Record], expected: Expected | None) -> Layout:
        layout = find_layout(self._at, head, self.reading, expected)
        above = [r for r in head if r.line < layout.first_line and not r.is_blank]
        if skipped := len(above) - (layout.header is not None):
            first = (r.line for r in head if r.line >= layout.first_line and not r.is_blank)
            self.note(
                f"{self._at} {next(first, layout.first_line)} is the first row of data. Left out "
                f"above it as titles, comments or units: {skipped}. --skip says where the table "
                "starts."
            )
        return layout

    @property
    def _header_found(self) -> str:
        return "with a header" if self.has_header else "no header"

    def _tables_of(
        self, records: Iterable[Record], rows: int | None, text: Collection[str]
    ) -> Iterator[Table]:
        data = self._rows(records)
        while batch := list(islice(data, rows or max(1, _BATCH_CELLS // self._layout.width))):
            cells = list(zip(*(record.cells for record in batch), strict=False))[self._first :]
            columns = [
                Typed(as_text(column)) if name in text else typed(column, self.reading.decimal)
                for name, column in zip(self.names, cells, strict=False)
            ]
            yield self._table_at(columns, [record.line for record in batch])

    def _table_at(self, columns: list[Typed], lines: Sequence[int] | Column) -> Table:
        at = self._at
        named = dict(zip(self.names, columns, strict=True))
        return self._table(named, lambda row: f"{at} {lines[row]}")

    def _rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that are rows of the table."""
        layout = self._layout
        last_name, blanks = layout.header and layout.header[-1], range(0)
        for record in records:
            if layout.width == 1:
                # Here a blank line is a missing cell, unless only blank lines follow it.
                if record.is_blank:
                    blanks = range(blanks.start if blanks else record.line, record.line + 1)
                    continue
                yield from (Record(line, [""]) for line in blanks)
                blanks = range(0)
            if record.is_blank:
                if len(record.cells) >= layout.width:  # as a row of missing cells is written
                    yield record
            elif layout.is_comment(record):
                self.note(f"{self.name}: lines that start with # are left out as comments.")
            elif layout.ends_table(record):
                self.note(f"{self._at} {record.line} only closes the table, and is left out.")
            elif not record.fits(layout.width):
                raise wrong_width(f"{self._at} {record.line}", record, layout.width)
            elif record.cells[layout.width - 1].strip() == last_name and layout.is_header(record):
                self.note(f"{self.name}: repeats of the header are left out.")
            else:
                yield record

    def _first_cells(self, head: list[Record]) -> list[str]:
        rows = [r for r in head if r.line >= self._layout.first_line and not r.is_blank]
        return [row.cells[0].strip() for row in rows if not row.starts_with_hash]

    def _starts_with_counter(self, head: list[Record], expected: Expected | None) -> bool:
        layout = self._layout
        if not layout.header or layout.width < 2 or layout.header[0] not in ROW_COUNTERS:
            return False
        if expected and expected.has_header:  # as in training, whatever these rows hold
            return (layout.header[0] or "column1") not in expected.names
        cells = self._first_cells(head)
        counts = all(map(str.isdecimal, cells)) and 2 * len(set(cells)) > len(cells)
        if counts:
            self.note(f"{self.name}: the unnamed first column numbers the rows, and is left out.")
        return counts
