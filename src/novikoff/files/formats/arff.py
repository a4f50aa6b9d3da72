"""Weka's ARFF. SciPy's reader knows neither text columns nor sparse rows."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from novikoff.errors import DataError
from novikoff.files.columns import Typed, as_text, typed
from novikoff.files.names import column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import CATEGORICAL, TableSource
from novikoff.files.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*|\w+)", re.IGNORECASE)
# Commas and spaces both part values, and % starts a comment.
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_BATCH_CELLS = 2**18


class Arff(TableSource):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        super().__init__(file.name, reading)
        self._file, self.found = file, ", ".join(["ARFF", *file.traits])
        header, kinds = [], []
        self._unset: list[str] = []  # what a sparse row means by leaving a value out
        for self._data_line, line in enumerate(map(str.strip, file.lines()), 1):
            if line.lower().startswith("@data"):
                break
            if not line.lower().startswith("@attribute"):
                continue
            parts = _ATTRIBUTE.match(line)
            if not parts or parts[2].lower() == "relational":
                raise self._fault(self._data_line, "is no number, category, text or date")
            header.append(_unquoted(parts[1]))
            kinds.append(kind := parts[2].lower())
            levels = _tokens(parts[2])[1:-1] if kind.startswith("{") else ["0"]
            self._unset.append("" if kind in ("string", "date") else _unquoted([*levels, ""][0]))
        if not header:
            raise DataError(
                f"{self.name} has no @attribute lines. If it is not ARFF, give --format."
            )
        self.names = column_names(self, len(header), header, expected)
        for name, kind in zip(self.names, kinds, strict=True):
            if kind.startswith("{"):
                self.declared[name] = CATEGORICAL
            elif kind == "string":
                self.strings.add(name)

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        lines = islice(enumerate(self._file.lines(), 1), self._data_line, None)
        data = ((number, found) for number, line in lines if (found := self._values(line)))
        while batch := list(islice(data, rows or max(1, _BATCH_CELLS // len(self.names)))):
            yield self._table_of(batch, {*text, *self.strings})

    def _values(self, line: str) -> list[str]:
        """People leave out the quotes around a value with spaces, and the ? in a gap."""
        tokens = _tokens(line)
        if tokens and len(tokens) != len(self.names) and not re.search("['\"{%]", line):
            cells = [cell.strip() or "?" for cell in line.split(",")]
            return cells if len(cells) == len(self.names) else tokens
        return tokens

    def _table_of(self, batch: list[tuple[int, list[str]]], text: Collection[str]) -> Table:
        cells = zip(*(self._row(*numbered) for numbered in batch), strict=True)
        columns = {
            name: Typed(as_text(column) if name in text else typed(column, ".").column)
            for name, column in zip(self.names, cells, strict=True)
        }
        at, lines = self.name, [number for number, _ in batch]
        return self._table(columns, lambda row: f"{at}, line {lines[row]}")

    def _row(self, number: int, tokens: list[str]) -> list[str]:
        if "{" in tokens[1:]:
            raise self._fault(number, "ends in a weight. Make the weights a column")
        if tokens[0] != "{":
            if len(tokens) != len(self.names):
                raise self._fault(number, f"has {len(tokens)} values for {len(self.names)} columns")
            return list(map(_unquoted, tokens))
        row, indices, values = self._unset.copy(), tokens[1:-1:2], tokens[2:-1:2]
        known = all(i.isdecimal() and len(i) < 9 and int(i) < len(row) for i in indices)
        if not (known and len(indices) == len(values) and tokens[-1] == "}"):
            raise self._fault(number, "is not of the form {index value, index value}")
        for index, value in zip(indices, values, strict=True):
            row[int(index)] = _unquoted(value)
        return row

    def _fault(self, line: int, fault: str) -> DataError:
        return DataError(f"{self.name}, line {line} {fault}. Correct the line, or remove it.")


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
