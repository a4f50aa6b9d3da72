"""Delimited text. What is plain is parsed at once, what is regular by DuckDB, the rest by line."""

import sys
from array import array
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from mmap import mmap
from pathlib import Path

import numpy as np

from novikoff.errors import DataError
from novikoff.files.cells import MISSING, is_plain_number
from novikoff.files.formats.grid import Grid
from novikoff.files.formats.records import WHOLE_LINE, Record
from novikoff.files.formats.sniffing import find_decimal, find_dialect, head_of
from novikoff.files.names import check_width
from novikoff.files.opening import File
from novikoff.files.pieces import batches, mapped
from novikoff.files.reading import DELIMITERS, SPACES, Expected, Reading
from novikoff.files.table import Column, Place, Table, is_text

SMALL_BYTES = 2**18  # Python reads a smaller file before DuckDB has started
_BATCH_BYTES = 2**24


class Delimited(Grid):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        self.name, self.notes, self._file = file.name, [], file
        skip = reading.skip or 0
        lines = head_of(islice(file.lines(), skip, None))
        self._dialect = find_dialect(lines, reading.delimiter, expected)
        delimiter = self._dialect.delimiter
        head = list(self._dialect.records(lines, skip + 1))
        check_width(self.name, max((len(record.cells) for record in head), default=0))
        self.decimal = reading.decimal or find_decimal(self.name, head, delimiter, expected)
        super().__init__(f"{self.name}, line", head, reading, expected)
        rows = [record for record in head if record.line >= self._layout.first_line]
        self._sample = [record.cells for record in rows if record.fits(self._layout.width)][-20:]

        words = {mark: f"{word}-separated" for word, mark in DELIMITERS.items()}
        kind = {**words, WHOLE_LINE: "one column of"}.get(delimiter, f"{delimiter!r}-separated")
        commas = ["decimal commas"] if self.decimal == "," else []
        self.found = ", ".join([f"{kind} text", *file.traits, *commas, self._header_found])

    def _lines(self) -> Iterator[str]:
        return islice(self._file.lines(), self._layout.first_line - 1, None)

    def _records(self) -> Iterator[Record]:
        return self._dialect.records(self._lines(), self._layout.first_line)

    def read(self, text: Collection[str] = ()) -> Table:
        skip = self._layout.first_line - 1
        # DuckDB skips records, not lines. The two differ only where a quote is left open.
        if self._suits_duckdb() and not _leave_quotes_open(list(islice(self._file.lines(), skip))):
            plain = self._read_plain(mapped(self._file.path), self._data_start(), text)
            columns = self._named(plain or self._query(self._file.path, skip, text), text)
            if columns is not None:
                place = self._plain_places(0) if plain else self._late_places(0)
                return self.checked(self._table(columns, place), text)
        return super().read(text)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        if not self._suits_duckdb():
            return super().blocks(rows, text)
        return self.at_least_one(self._pieces(rows, text))

    def _pieces(self, rows: int, text: Collection[str]) -> Iterator[Table]:
        """Plain lines go straight from the file, and from the first other on they are decoded."""
        done, size = 0, min(_BATCH_BYTES, rows * self.row_bytes * 7 // 8)  # seldom one to split
        for batch in batches(self._file.path, self._data_start(), size):
            if not (columns := self._named(self._read_plain(batch, 0, text), text)):
                break
            table = self.checked(self._table(columns, self._plain_places(done)), text)
            done += len(table)
            yield from table.split(rows)
        else:
            return
        rest, line = islice(self._lines(), done, None), self._layout.first_line + done
        while lines := list(islice(rest, rows)):
            if self._dialect.quoted and _leave_quotes_open(lines):  # a row may span two pieces
                yield from self._tables(self._dialect.records(chain(lines, rest), line), rows, text)
                return
            piece = self._file.piece(lines)
            plain = self._read_plain(mapped(piece), 0, text)
            columns = self._named(plain or self._query(piece, 0, text), text)
            if columns is None:
                tables = list(self._tables(self._dialect.records(lines, line), rows, text))
            else:
                tables = [self.checked(self._table(columns, self._late_places(done)), text)]
            line, done = line + len(lines), done + sum(map(len, tables))
            yield from tables

    def _suits_duckdb(self) -> bool:
        delimiter, path = self._dialect.delimiter, self._file.path
        if path.stat().st_size < SMALL_BYTES or self._layout.width < 2:
            return False
        if delimiter == SPACES:  # it knows only single spaces
            return not self._file.holds(b"\t")
        # Between tabs, it would join the rows from one bare quote to the next.
        return not (delimiter == "\t" and self._dialect.quoted and self._file.holds(b'"'))

    def _data_start(self) -> int:
        """In bytes."""
        above = "".join(islice(self._file.lines(), self._layout.first_line - 1)).encode()
        return len(BOM_UTF8) * self._file.head().startswith(BOM_UTF8) + len(above)

    def _numeric(self, text: Collection[str]) -> set[int]:
        """The columns that a parser may take for numbers."""
        return {
            i
            for i in self._layout.numeric
            if i >= self._first and self.names[i - self._first] not in text
            if all(self._is_plain(cells[i].strip()) for cells in self._sample)
        }

    def _named(
        self, columns: list[Column] | None, text: Collection[str]
    ) -> dict[str, Column] | None:
        """What a parser gave, or None if some row needs a closer look."""
        if columns is None or not len(columns[0]) or self._may_hide_remarks(columns):
            return None
        return {
            name: self.typed(name, column, text) if is_text(column) else column
            for name, column in zip(self.names, columns[self._first :], strict=True)
        }

    def _is_plain(self, cell: str) -> bool:
        return cell in MISSING or is_plain_number(cell, self.decimal)

    def _read_plain(
        self, lines: bytes | mmap, start: int, text: Collection[str]
    ) -> list[Column] | None:
        from novikoff.files.formats.plain import read_plain

        if self.decimal != ".":
            return None
        numeric = {*range(self._first), *self._numeric(text)}  # with a column that counts the rows
        return read_plain(lines, start, self._dialect, self._layout.width, numeric)

    def _query(self, path: Path, skip: int, text: Collection[str]) -> list[Column] | None:
        import duckdb

        from novikoff.files.formats.duck import as_number, as_text, connect, exact_path

        # Nothing is left to detection, which rounds numbers and skips rows without a word.
        source = """read_csv($path, columns = $columns, delim = $delimiter, skip = $skip,
            quote = $quote, escape = $quote, decimal_separator = $decimal, header = false,
            auto_detect = false, strict_mode = true, compression = 'none',
            hive_partitioning = false)"""
        options = {
            "path": exact_path(path),
            "delimiter": self._dialect.delimiter,
            "skip": skip,
            "quote": '"' if self._dialect.quoted else "",
            "decimal": self.decimal,
        }
        # Missing cells are not given as `nullstr`: a row too long by an NA would then pass.
        spellings = ", ".join(f"'{spelling}'" for spelling in sorted(MISSING))
        pointed = "{0}" if self.decimal == "." else "translate({0}, ',.', '.x')"
        with_gaps = f"CASE WHEN trim({{0}}) IN ({spellings}) THEN NULL ELSE {pointed} END"
        every, numeric = range(self._layout.width), self._numeric(text)
        with connect() as database:
            for kind, number in (("DOUBLE", "{0}"), ("VARCHAR", with_gaps)):
                kinds = {f"c{i}": kind if i in numeric else "VARCHAR" for i in every}
                cells = ", ".join(
                    f"{as_number(number.format(name)) if i in numeric else as_text(name)} AS v{i}"
                    for i, name in enumerate(kinds)
                )
                try:
                    query = f"SELECT {cells} FROM {source}"
                    result = database.execute(query, {**options, "columns": kinds})
                    return list(map(np.asarray, result.fetchnumpy().values()))
                except duckdb.ConversionException:
                    continue
                except (duckdb.InvalidInputException, duckdb.BinderException):
                    break
        return None

    def _may_hide_remarks(self, columns: list[Column]) -> bool:
        """Whether DuckDB may have taken a comment, a header or empty space for data."""
        if self._dialect.delimiter == SPACES and any(_are_empty(c).any() for c in columns):
            return True
        header = self._layout.header
        for i in self._layout.numeric:
            if is_text(columns[i]) and any(
                cell.startswith("#") or (cell and header and cell == header[i])
                for cell in map(str.strip, set(columns[i]))
            ):
                return True
        first, *others = sorted(columns, key=is_text)  # numbers are quicker to test
        empty = np.flatnonzero(_are_empty(first))
        for column in others:
            empty = empty[_are_empty(column[empty])]
        return len(empty) > 0

    def _plain_places(self, rows_above: int) -> Place:
        """Each plain row is one line."""
        return self._places(range(self._layout.first_line + rows_above, sys.maxsize))

    def _late_places(self, rows_above: int) -> Place:
        """DuckDB gives no line numbers, so a message reads the file again to find one."""

        lines = array("q")

        def place(row: int) -> str:
            row += rows_above
            if row >= len(lines):  # with room to spare, since a certificate names many rows
                del lines[:]
                # A temporary copy is gone once the source is closed, and a later row may be bad.
                with suppress(OSError, DataError):
                    records = islice(self._data(self._records()), 2 * row + 1)
                    lines.extend(record.line for record in records)
            return f"{self._at} {lines[row]}" if row < len(lines) else f"{self.name}, row {row + 1}"

        return place


def _leave_quotes_open(lines: list[str]) -> bool:
    return any(line.count('"') % 2 for line in lines if '"' in line)


def _are_empty(column: Column) -> Column:
    if is_text(column):
        return np.fromiter((not cell.strip() for cell in column), bool, len(column))
    return np.isnan(column)
