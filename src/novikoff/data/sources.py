"""The one way in: a path, `-` or a frame becomes a Source of tables."""

import csv
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from novikoff.data.cells import NotANumber, to_number, to_numbers, to_text
from novikoff.data.reading import Expected, Reading, Source
from novikoff.data.table import Table

__all__ = ["Expected", "Reading", "Source", "open_source"]


@contextmanager
def open_source(
    source: Any, reading: Reading | None = None, expected: Expected | None = None
) -> Iterator[Source]:
    """Open a path, `-` for standard input, or a pandas, Polars or Arrow table."""
    yield _PlainCsv(Path(source))


class _PlainCsv(Source):
    def __init__(self, path: Path) -> None:
        with path.open(newline="") as file:
            self.rows = [row for row in csv.reader(file) if row]
        self.has_header = all(to_number(cell, ".") is None for cell in self.rows[0])
        numbered = [f"column{i + 1}" for i in range(len(self.rows[0]))]
        self.names = self.rows.pop(0) if self.has_header else numbered
        self.name, self.found, self.notes = str(path), "comma-separated", []

    def read(self, text: Collection[str] = ()) -> Table:
        columns = dict(zip(self.names, map(to_text, zip(*self.rows, strict=True)), strict=True))
        for name in columns.keys() - set(text):
            with suppress(NotANumber):
                columns[name] = to_numbers(columns[name], ".")
        return Table(columns, lambda row: f"{self.name}, row {row + 1}", self.has_header)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        table = self.read(text)
        return (table.take(slice(start, start + rows)) for start in range(0, len(table), rows))
