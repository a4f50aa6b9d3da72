"""Parquet, through DuckDB, which is kept offline and told to take paths and names as they are."""

import glob
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import duckdb
import numpy as np

from novikoff.errors import DataError
from novikoff.files.columns import Typed, typed_values
from novikoff.files.formats.parquet_types import saved_types
from novikoff.files.names import ROW_COUNTERS, column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import CATEGORICAL, NUMERIC, TableSource
from novikoff.files.table import RowNumbers, Table, is_text
from novikoff.threads import thread_count

_NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)")
_ROWS = "read_parquet($path, hive_partitioning = false)"
_SIZES = f"""SELECT (SELECT count(*) FROM {_ROWS}), sum(total_uncompressed_size)
    FROM parquet_metadata($path)"""
_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Parquet(TableSource):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        super().__init__(file.name, reading)
        self.found = ", ".join(["Parquet", *file.traits])
        self.bare_durations = bool(expected and expected.bare_durations)
        self._path = {"path": glob.escape(str(file.path.resolve()))}  # else a pattern or a URL
        with self._database() as database:
            described = database.execute(f"DESCRIBE FROM {_ROWS}", self._path).fetchall()
            [(self._rows, unpacked)] = database.execute(_SIZES, self._path).fetchall()
            notes = database.execute(
                "SELECT key, value FROM parquet_kv_metadata($path)", self._path
            )
            index, self._saved_as = saved_types(dict(notes.fetchall()))
        self._kinds = {}
        for column, kind, *_ in described:
            counts = column in ROW_COUNTERS and kind.endswith(("INT", "INTEGER"))
            if (column in index or counts) and len(described) > 1:
                self.note(f"{self.name}: column {column!r} is a saved index, and is left out.")
            else:
                self._kinds[column] = kind
        self._partition = {
            key: value for key, value in _partition(file.name) if key not in self._kinds
        }
        header = [name.strip() for name in (*self._kinds, *self._partition)]
        self.names = column_names(self, len(header), header, expected)
        for name, (column, kind) in zip(self.names, self._kinds.items(), strict=False):
            if self._saved_as.get(column) == "categorical":
                self.declared[name] = CATEGORICAL
            elif self._ticks(column):
                self.declared[name] = NUMERIC
            if kind == "VARCHAR":
                self.strings.add(name)
        self.size = max(unpacked or 1, 8 * self._rows * len(self.names))
        self.row_bytes = self.size // max(1, self._rows)

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        # With this filter, DuckDB opens only the row groups that it needs.
        some = f"{_ROWS} WHERE file_row_number >= $start AND file_row_number < $stop"
        if "file_row_number" in map(str.lower, self._kinds):  # the user's column hides DuckDB's
            some = f"{_ROWS} LIMIT $stop - $start OFFSET $start"
        stored = zip(count(), self.names, self._kinds)
        cells = ", ".join(
            f"{self._cell(column, name in text)} AS v{i}" for i, name, column in stored
        )
        step = rows or max(1, self._rows)
        for start in range(0, self._rows, step):
            numbers = range(self._rows)[start : start + step]
            with self._database() as database:
                span = {"start": start, "stop": numbers.stop}
                found = database.execute(f"SELECT {cells} FROM {some}", self._path | span)
                arrays = list(map(np.asarray, found.fetchnumpy().values()))
            arrays += [np.full(len(numbers), value, object) for value in self._partition.values()]
            columns = {
                name: self._typed(array, column, name in text)
                for name, column, array in zip(
                    self.names, [*self._kinds, *self._partition], arrays, strict=True
                )
            }
            yield self._table(columns, RowNumbers(self.name, numbers))

    def _cell(self, column: str, keep_text: bool) -> str:
        """With no NULL, the result is a plain array and not a masked one."""
        cell, kind = '"' + column.replace('"', '""') + '"', self._kinds[column]
        if kind.startswith("DECIMAL"):  # its text rounds correctly, which its cast may not
            cell = f"CAST({cell} AS VARCHAR)"
        if _NUMBER_TYPE.fullmatch(kind) and (not keep_text or self._ticks(column)):
            return f"coalesce(CAST({cell} AS DOUBLE), 'nan'::DOUBLE)"
        text = f"coalesce(CAST({cell} AS VARCHAR), '')"
        # pandas stores 1 as 1.0 if its column has a gap.
        return rf"regexp_replace({text}, '\.0$', '')" if kind in ("FLOAT", "DOUBLE") else text

    def _typed(self, array: Any, column: str, keep_text: bool) -> Typed:
        if ticks := self._ticks(column):
            array = (array * (10**6 / ticks)).astype("timedelta64[us]").astype(object)
        if not is_text(array):
            return Typed(array)
        return typed_values(array, keep_text, self.reading.decimal)

    def _ticks(self, column: str) -> int | None:
        """In a second, for a duration. Parquet stores one as a bare whole number."""
        unit = re.fullmatch(r"timedelta64\[(\w+)]", self._saved_as.get(column, ""))
        is_read = self._kinds.get(column) == "BIGINT" and not self.bare_durations
        return _TICKS.get(unit[1]) if unit and is_read else None

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with connect() as database:
                yield database
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0].rstrip(". ")
            raise DataError(
                f"Cannot read {self.name}. {reason}. Write the file again, or give --format if it "
                "is not Parquet."
            ) from None


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",  # or it would spill into the working folder
        "threads": thread_count(),
    }
    with duckdb.connect(config=settings) as database:
        with suppress(duckdb.InvalidInputException):  # a notebook without widgets has no bar
            database.execute("SET enable_progress_bar = false")
        try:
            yield database
        except RuntimeError as error:  # which is how DuckDB reports Ctrl-C
            if str(error) != "Query interrupted":
                raise
            database.interrupt()  # or closing would wait for the query's threads to finish it
            raise KeyboardInterrupt from None


def _partition(path: str) -> list[tuple[str, str]]:
    """The columns that the folders just above a file name, as in year=2024/label=spam/."""
    folders = takewhile(lambda name: "=" in name[1:], reversed(Path(path).parent.parts))
    pairs = [unquote(name).replace("__HIVE_DEFAULT_PARTITION__", "") for name in folders]
    return [pair.partition("=")[::2] for pair in reversed(pairs)]
