"""Rows that are Python's objects: a list of dicts, or what a JSON file holds."""

import json
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from novikoff.errors import DataError
from novikoff.files.cells import is_word
from novikoff.files.columns import text_of, typed_values
from novikoff.files.names import ROW_COUNTERS, column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import TableSource
from novikoff.files.table import Table

Numbered = tuple[int, Mapping[Any, Any]]
_BATCH_CELLS = 2**18


class _Objects(TableSource):
    """An absent key is a missing cell."""

    _unit = "row"

    def __init__(self, name: str, reading: Reading, expected: Expected | None) -> None:
        super().__init__(name, reading)
        kinds: dict[Any, type] = {}  # of each key's first value, or of any that is no text
        for _, row in self._rows():
            for key, value in row.items():
                if kinds.get(key, type(None)) is type(None) or (value and kinds[key] is str):
                    kinds[key] = type(value)
        self._keys = [key for key in kinds if key not in ROW_COUNTERS or kinds[key] is not int]
        if not self._keys:
            raise self.no_rows()
        header = [str(key).strip() for key in self._keys]
        self.names = column_names(self, len(header), header, expected)
        self.strings = {n for n, k in zip(self.names, self._keys, strict=True) if kinds[k] is str}

    @abstractmethod
    def _rows(self) -> Iterator[Numbered]: ...

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        rest = self._rows()
        while batch := list(islice(rest, rows or max(1, _BATCH_CELLS // len(self.names)))):
            yield self._table_of(batch, text)

    def _table_of(self, batch: list[Numbered], text: Collection[str]) -> Table:
        columns = {
            name: typed_values(
                [row.get(key) for _, row in batch], name in text, self.reading.decimal
            )
            for name, key in zip(self.names, self._keys, strict=True)
        }
        at, numbers = f"{self.name}, {self._unit}", [number for number, _ in batch]
        return self._table(columns, lambda row: f"{at} {numbers[row]}")


class Dicts(_Objects):
    def __init__(
        self,
        rows: Sequence[Mapping[Any, Any]],
        reading: Reading,
        expected: Expected | None,
        name: str = "the list",
        found: str = "a list of dicts",
    ) -> None:
        self._dicts, self.found = rows, found
        super().__init__(name, reading, expected)

    def _rows(self) -> Iterator[Numbered]:
        return enumerate(self._dicts, 1)


class JsonLines(_Objects):
    _unit = "line"

    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        self._file, self.found = file, ", ".join(["JSON Lines", *file.traits])
        super().__init__(file.name, reading, expected)

    def _rows(self) -> Iterator[Numbered]:
        for number, line in enumerate(self._file.lines(), 1):
            if line.strip():
                try:
                    row = _DECODER.decode(line)
                except (ValueError, RecursionError) as error:
                    row = error
                if not isinstance(row, dict):
                    reason = f" ({row})" if isinstance(row, _KeyTwice) else ""
                    raise DataError(
                        f"{self.name}, line {number} is not valid JSON Lines{reason}. Each line "
                        "must hold one JSON object."
                    )
                yield number, row


def read_json(file: File, reading: Reading, expected: Expected | None) -> TableSource:
    """One JSON value that holds all rows, in any of the layouts that pandas writes."""
    try:
        value = _DECODER.decode(file.path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{file.name} is not valid JSON ({error}). Correct that place.") from None
    rows = _rows_of(value)
    if rows is None:
        raise DataError(
            f"{file.name} is JSON, but not a table. Save a list with one object for each row."
        )
    return Dicts(rows, reading, expected, file.name, ", ".join(["JSON", *file.traits]))


def _rows_of(value: Any) -> list[Any] | None:
    if isinstance(value, list):
        if _all(value, list) and len(set(map(len, value))) == 1:
            if _is_header(value[0], value[1:]):
                return [dict(zip(value[0], row, strict=True)) for row in value[1:]]
            return [{f"column{j}": cell for j, cell in enumerate(row, 1)} for row in value]
        return value if _all(value, dict) else None
    if not isinstance(value, dict):
        return None
    if isinstance(names := value.get("columns"), list) and _all(value.get("data"), list):
        fits = all(len(row) == len(names) for row in value["data"])
        return [dict(zip(map(str, names), r, strict=True)) for r in value["data"]] if fits else None
    tables = [part for part in value.values() if _all(part, dict)]
    if len(tables) == 1:  # as in {"count": 2, "data": [...]}
        return tables[0]
    parts = list(value.values())
    if _all(parts, list) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    if not _all(parts, dict):
        return [value]  # one row
    index = list(dict.fromkeys(key for part in parts for key in part))
    numbered = _are_digits(value) and not _are_digits(index)
    if numbered or (not _are_digits(index) and all(map(_has_words_and_numbers, parts))):
        return parts  # the outer keys name the rows
    return [{name: column.get(row) for name, column in value.items()} for row in index]


def _is_header(first: list[Any], rows: list[list[Any]]) -> bool:
    """Different words, of which one stands above nothing but numbers."""
    if not (rows and _all(first, str) and len(set(first)) == len(first)):
        return False
    return any(
        is_word(name) and not any(is_word(text_of(row[j])) for row in rows)
        for j, name in enumerate(first)
    )


def _has_words_and_numbers(part: dict[str, Any]) -> bool:
    kinds = set(map(type, part.values()))
    return str in kinds and not kinds.isdisjoint([int, float])


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _are_digits(keys: Iterable[str]) -> bool:
    return all(map(str.isdecimal, keys))


class _KeyTwice(ValueError):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise _KeyTwice("an object has a key twice")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
