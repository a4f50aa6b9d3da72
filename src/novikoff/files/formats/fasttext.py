"""fastText's format: a text on each line, with its class as a word that starts with __label__."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from novikoff.errors import DataError
from novikoff.files.columns import Typed, as_text
from novikoff.files.names import column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import TEXT, TableSource
from novikoff.files.table import Table

LABEL = re.compile(r"(?<!\S)__label__(\S+)")


class FastText(TableSource):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        super().__init__(file.name, reading)
        self._file, self.found = file, ", ".join(["fastText", *file.traits])
        self.names = column_names(self, 2, ["text", "label"], expected)
        self.declared[self.names[0]], self.label = TEXT, self.names[1]

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        lines = ((n, line) for n, line in enumerate(self._file.lines(), 1) if line.strip())
        while batch := list(islice(lines, rows)):
            yield self._table_of(batch)

    def _table_of(self, batch: list[tuple[int, str]]) -> Table:
        at, lines = self.name, [number for number, _ in batch]
        columns = (Typed(as_text(c)) for c in zip(*(self._row(*r) for r in batch), strict=True))
        named = dict(zip(self.names, columns, strict=True))
        return self._table(named, lambda row: f"{at}, line {lines[row]}")

    def _row(self, number: int, line: str) -> tuple[str, str]:
        if len(labels := set(LABEL.findall(line))) > 1:
            raise DataError(
                f"{self.name}, line {number} has {len(labels)} labels, as in multi-label fastText, "
                "but a row has one class. Keep one label, or make a file and a model for each."
            )
        return LABEL.sub("", line), "".join(labels)
