"""What a caller tells a reader, and what every reader offers in return."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from novikoff.errors import DataError, UsageError
from novikoff.files.cells import NotANumber, is_number, to_number, to_numbers, to_text
from novikoff.files.table import Column, SparseTable, Table, is_text

T = TypeVar("T")

FORMATS = ("csv", "libsvm", "parquet", "jsonl", "xlsx")
SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": SPACES}
BLOCK_BYTES = 2**24
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Reading:
    """Overrides of what a reader would find out. None leaves the matter to the reader."""

    format: str | None = None  # one of FORMATS
    delimiter: str | None = None  # one character, or a name in DELIMITERS
    header: bool | None = None
    skip: int | None = None  # lines above the table
    encoding: str | None = None
    decimal: str | None = None  # "." or ","
    sheet: str | int | None = None  # its name, else its number from 1
    index_base: int | None = None  # of a LIBSVM file: 0 or 1

    def __post_init__(self) -> None:
        for option, value, choices in [
            ("--format", self.format, FORMATS),
            ("--decimal", self.decimal, (".", ",")),
            ("--index-base", self.index_base, (0, 1)),
        ]:
            if value is not None and value not in choices:
                listed = " or ".join(map(repr, choices))
                raise UsageError(f"{option} must be {listed}, not {value!r}.")
        if self.skip is not None and self.skip < 0:
            raise UsageError(f"--skip counts lines, so it cannot be {self.skip}.")
        if self.delimiter is not None:
            delimiter = {**DELIMITERS, "\\t": "\t"}.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or delimiter in '"\r\n\0':
                raise UsageError(
                    f"--delimiter must be one character other than a quote, or one of "
                    f"{', '.join(DELIMITERS)}; not {self.delimiter!r}."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)  # refuses codecs such as base64
            except (LookupError, ValueError):
                raise UsageError(
                    f"--encoding {self.encoding!r} is unknown. Try utf-8, utf-16, cp1252 or gbk."
                ) from None


@dataclass(frozen=True)
class Expected:
    """The table that a model was trained on, so that a short or headerless file reads alike.

    Columns with no header get these names by position, with or without the label's. So do
    columns with a header, if the training table had none.
    """

    names: Sequence[str]  # every column in order, the label and ignored ones too
    label: str | None = None
    has_header: bool = True
    decimal: str | None = None  # settles cells such as 1,234 where the file itself does not


class Source(ABC):
    """An open file or frame. It can be read any number of times.

    A column is numbers if every cell in it is a number or missing, and otherwise text.
    Columns named in `text` are always text, as written: `+1` and `007` stay as they are.
    """

    name: str  # for messages
    names: list[str]  # of the columns; empty for LIBSVM
    found: str  # one line on what was detected
    notes: list[str]  # what the user should know; reading may add more
    has_header: bool = True
    decimal: str = "."
    sparse: bool = False  # whether the tables are SparseTables
    size: int = 0  # roughly, the bytes of all rows when unpacked; 0 for a frame
    row_bytes: int = 0
    na_column: str | None = None  # a caller may name one in which NA is a word, and no gap
    _strays: frozenset[str] = frozenset()  # the columns that `checked` has made a note on

    @abstractmethod
    def read(self, text: Collection[str] = ()) -> Table | SparseTable:
        """All rows at once."""

    @abstractmethod
    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table | SparseTable]:
        """All rows in order, at most `rows` at a time. Each block's columns are typed anew."""

    def map_blocks(self, job: Callable[[Any], T]) -> Iterator[T]:
        """`job` on each block in turn. A reader may run it on the thread that made the block."""
        return map(job, self.blocks(self.block_rows))

    @property
    def block_row_bytes(self) -> int:
        return max(64, self.row_bytes, 8 * len(self.names))

    @property
    def block_rows(self) -> int:
        """How many rows to read at a time, so that memory stays bounded."""
        return max(1, BLOCK_BYTES // self.block_row_bytes)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def no_rows(self) -> DataError:
        return DataError(f"{self.name} has no rows of data. Check the file, --skip and --header.")

    def at_least_one(self, blocks: Iterator[Table]) -> Iterator[Table]:
        if (first := next(blocks, None)) is None:
            raise self.no_rows()
        yield first
        del first
        yield from blocks

    def typed(self, name: str, cells: Sequence[str] | Column, text: Collection[str]) -> Column:
        """A column's cells as numbers, if that is all they hold, and otherwise as text."""
        column = to_text(cells, keep_na=name == self.na_column)
        if name not in text:
            with suppress(NotANumber):
                return to_numbers(column, self.decimal)
        return column

    def checked(self, table: Table, text: Collection[str]) -> Table:
        """The table, after notes on a row of totals and on stray words among numbers."""
        for name, column in table.columns.items():
            if not (is_text(column) and len(column)):
                continue
            if column[-1] and column[-1].casefold() in _TOTALS and column[-1] not in column[:-1]:
                self.note(f"{table.place(len(table) - 1)} looks like totals. If so, delete it.")
            if name in text or name in self._strays:
                continue
            sample = [cell for cell in column[:: len(column) // 200 + 1] if cell]
            if sum(is_number(cell, self.decimal) for cell in sample) > 0.8 * len(sample):
                self._strays |= {name}
                row, cell = next(
                    (row, cell)
                    for row, cell in enumerate(column)
                    if cell and to_number(cell, self.decimal) is None
                )
                other_mark = is_number(cell, "," if self.decimal == "." else ".")
                self.note(
                    f"{table.place(row)}: column {name!r} is mostly numbers, but has "
                    f"{cell[:40]!r}. Correct the cell{', or give --decimal' * other_mark}."
                )
        return table
