"""Delimited text. A compiled loop reads what is large and regular, and Python the rest."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from mmap import mmap

import numpy as np

from novikoff.errors import DataError
from novikoff.files.cells import is_word
from novikoff.files.columns import as_text, plain_mark
from novikoff.files.formats.grid import CellGrid
from novikoff.files.formats.records import WHOLE_LINE, Dialect, Record
from novikoff.files.formats.sniffing import find_dialect, head_of
from novikoff.files.names import check_width
from novikoff.files.opening import File, line_too_long
from novikoff.files.pieces import batches, mapped
from novikoff.files.reading import DELIMITERS, Expected, Reading
from novikoff.files.table import Column, Table, is_text
from novikoff.limits import MAX_LINE_BYTES

SMALL_BYTES = 2**18  # Python reads a smaller file before the compiled loop has loaded
_BATCH_BYTES = 2**24
_FEWEST_SWALLOWED = 6  # lines that show a stray quote, where no column of numbers helps


class Delimited(CellGrid):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        self._file, skip = file, reading.skip or 0
        lines = head_of(islice(file.lines(), skip, None))
        self._dialect = find_dialect(lines, reading.delimiter, expected)
        delimiter = self._dialect.delimiter
        head = list(self._dialect.records(lines, skip + 1))
        check_width(file.name, max((len(record.cells) for record in head), default=0))
        super().__init__(file.name, f"{file.name}, line", head, reading, expected)
        if delimiter != WHOLE_LINE:
            self.reading = replace(reading, delimiter=delimiter)
        rows = [record for record in head if record.line >= self._layout.first_line]
        self._sample = [record.cells for record in rows if record.fits(self._layout.width)][-20:]

        words = {mark: f"{word}-separated" for word, mark in DELIMITERS.items()}
        kind = {**words, WHOLE_LINE: "one column of"}.get(delimiter, f"{delimiter!r}-separated")
        self.found = ", ".join([f"{kind} text", *file.traits, self._header_found])

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        path, line = self._file.path, self._layout.first_line
        above = "".join(islice(self._file.lines(), line - 1)).encode()
        start = len(BOM_UTF8) * self._file.head().startswith(BOM_UTF8) + len(above)
        large = path.stat().st_size >= SMALL_BYTES and self._layout.width > 1
        if large and rows is None and (found := self._regular(mapped(path), start, line, text)):
            yield found[0]
            return
        size = min(_BATCH_BYTES, (rows or _BATCH_BYTES) * max(1, self.row_bytes) * 7 // 8)
        rest = self._file.closing(batches(path, start, size, self._dialect.quoted))
        for batch in rest:
            if large and (found := self._regular(batch, 0, line, text)):
                yield found[0]
                line = found[1]
            else:
                stretch = _Stretch(self.name, batch, rest, line, to_the_end=not large)
                yield from self._tables_of(self._checked_records(stretch), rows, text)
                line = stretch.end

    def _checked_records(self, stretch: "_Stretch") -> Iterator[Record]:
        for record in stretch.records(self._dialect):
            if record.spanned:
                self._check_quotes(record.line, record.spanned)
            yield record

    def _check_quotes(self, line: int, spanned: Sequence[str]) -> None:
        """Refuse a cell in quotes whose lines are rows of the table."""
        layout = self._layout
        if layout.width < 2 or len(spanned) < (2 if layout.numeric else _FEWEST_SWALLOWED):
            return
        alone = Dialect(self._dialect.delimiter, quoted=False).records(spanned)
        rows = [r for r in alone if r.fits(layout.width) and not layout.words_among_numbers(r)]
        if len(rows) >= 0.8 * len(spanned) and (layout.numeric or self._share_categories(rows)):
            raise DataError(
                f"{self._at} {line} opens a quote that only line {line + len(spanned) - 1} closes, "
                "so the rows between would be one cell. Remove the stray quote, or double it and "
                "put its cell in quotes."
            )

    def _share_categories(self, rows: list[Record]) -> bool:
        """Lines of prose may have as many commas as a row, but not a label that recurs."""
        for i, usual in enumerate(zip(*self._sample, strict=False)):
            if i < self._layout.width and 2 * len(set(usual)) <= len(usual):
                cells = {row.cells[i] for row in rows} - set(usual)
                if 2 * len(cells) > len(rows):
                    return False
        return True

    def _regular(
        self, lines: bytes | mmap, start: int, line: int, text: Collection[str]
    ) -> tuple[Table, int] | None:
        """The table and the number of the next line, unless some line needs a closer look."""
        from novikoff.files.formats.regular import read_regular

        found = read_regular(lines, start, self._dialect, self._marks(text), self.reading.decimal)
        if not found or self._hides_remarks([typed.column for typed in found.columns]):
            return None
        if len(long := np.flatnonzero(found.spans > 1).tolist()):
            if self._dialect.delimiter == "\t":  # there, such lines are more often rows
                return None
            split = lines[start:].split(b"\n")
            for first in long:
                spanned = split[first : first + found.spans[first]]
                self._check_quotes(line + first, [part.decode() + "\n" for part in spanned])
        table = self._table_at(found.columns[self._first :], line + np.flatnonzero(found.spans))
        return table, line + len(found.spans)

    def _marks(self, text: Collection[str]) -> list[str]:
        """The decimal mark that each column is likely to have, or "" for text."""
        names = [""] * self._first + self.names
        columns = list(zip(*self._sample, strict=False)) or [()] * len(names)
        marks = [
            None if name in text else plain_mark(as_text(cells))
            for name, cells in zip(names, columns, strict=False)
        ]
        usual = "," if "," in marks else "."
        return ["" if mark is None else mark or usual for mark in marks]

    def _hides_remarks(self, columns: list[Column]) -> bool:
        """Whether a comment or a repeat of the header may have passed for a row."""
        layout, first = self._layout, columns[0]
        worded = any(is_text(columns[i]) for i in layout.numeric)
        if worded and is_text(first) and any(cell.startswith("#") for cell in first):
            return True
        words = [(i, name) for i, name in enumerate(layout.header or ()) if is_word(name)]
        if not (words and all(is_text(columns[i]) for i, _ in words)):
            return False
        repeats = np.arange(len(first))
        for i, name in words:
            if i or len(words) == 1:  # a byte order mark may stand before the first
                repeats = repeats[columns[i][repeats] == name]
        return len(repeats) > 0


class _Stretch:
    """The lines of a batch, and of as many more as its last record runs into."""

    def __init__(
        self, name: str, batch: bytes, rest: Iterator[bytes], line: int, to_the_end: bool
    ) -> None:
        self._name, self._batch, self._rest, self._to_the_end = name, batch, rest, to_the_end
        self.end = line  # the number of the line after those taken so far

    def records(self, dialect: Dialect) -> Iterator[Record]:
        for record in dialect.records(self._lines(), self.end):
            yield record
            if record.line + (len(record.spanned) or 1) == self.end and not self._to_the_end:
                return

    def _lines(self) -> Iterator[str]:
        batch = self._batch
        while lines := batch.splitlines(keepends=True):
            first, self.end = self.end, self.end + len(lines)
            for number, line in enumerate(lines, first):
                if len(line) > MAX_LINE_BYTES:
                    raise line_too_long(self._name, number)
                yield line.decode()
            batch = next(self._rest, b"")
