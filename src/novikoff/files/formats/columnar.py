"""Sources whose columns have names already: Parquet, JSON Lines and frames in memory."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from novikoff.errors import DataError
from novikoff.files.formats.duck import as_number, as_text, connect, exact_path, identifier
from novikoff.files.names import ROW_COUNTERS, check_width, column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading, Source
from novikoff.files.table import Place, Table, is_text

_NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)")


class _Columnar(Source):
    """Numbers are taken as they are. Every other type is read as its text would be."""

    _remedy: str

    def __init__(
        self,
        relation: str,
        options: dict[str, Any],
        reading: Reading,
        expected: Expected | None,
        given: Sequence[str] | None = None,
    ) -> None:
        """`given` are the columns' true names, where DuckDB would change some."""
        self.notes, self.decimal = [], reading.decimal or "."
        with self._database() as database:
            described = database.execute(f"DESCRIBE FROM {relation}", options).fetchall()
        self._kinds, header = {}, []
        for i, (column, kind, *_) in enumerate(described):
            name = given[i] if given else column
            if name in ROW_COUNTERS and kind.endswith(("INT", "INTEGER")) and len(described) > 1:
                self.note(f"{self.name}: column {name!r} numbers the rows, and is left out.")
            else:
                self._kinds[column] = kind
                header.append(name.strip())
        self.names = column_names(self, len(header), header, expected)

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with connect() as database:
                yield database
        except duckdb.Error as error:
            raise self._unreadable(str(error).partition("\n")[0]) from None

    def _unreadable(self, reason: str) -> DataError:
        return DataError(f"Cannot read {self.name}. {reason.rstrip('. ')}. {self._remedy}")

    def _select(
        self, relation: str, options: dict[str, Any], text: Collection[str], place: Place
    ) -> Table:
        cells = []
        for name, (column, kind) in zip(self.names, self._kinds.items(), strict=True):
            cell = identifier(column)
            if kind.startswith("DECIMAL"):  # its text rounds correctly, which its cast may not
                cell = f"CAST({cell} AS VARCHAR)"
            if _NUMBER_TYPE.fullmatch(kind) and name not in text:
                cells.append(as_number(cell))
            elif kind in ("FLOAT", "DOUBLE"):  # pandas stores 1 as 1.0 if its column has a gap
                cells.append(rf"regexp_replace({as_text(cell)}, '\.0$', '')")
            else:
                cells.append(as_text(cell))
        listed = ", ".join(f"{cell} AS v{i}" for i, cell in enumerate(cells))
        with self._database() as database:
            arrays = database.execute(f"SELECT {listed} FROM {relation}", options).fetchnumpy()
        columns = {
            name: self.typed(name, array, text) if is_text(array) else array
            for name, array in zip(self.names, map(np.asarray, arrays.values()), strict=True)
        }
        return self.checked(Table(columns, place, decimal=self.decimal), text)

    def _whole(self, table: Table) -> Table:
        if not len(table):
            raise self.no_rows()
        return table

    def _rows_from(self, start: int) -> Place:
        name = self.name
        return lambda row: f"{name}, row {start + row + 1}"


class Parquet(_Columnar):
    _remedy = "Write the file again, or give --format if it is not Parquet."
    _RELATION = "read_parquet($path, hive_partitioning = false)"
    _SIZES = f"""SELECT (SELECT count(*) FROM {_RELATION}), sum(total_uncompressed_size)
        FROM parquet_metadata($path)"""

    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        self.name, self.found = file.name, ", ".join(["Parquet", *file.traits])
        self._options = {"path": exact_path(file.path)}
        super().__init__(self._RELATION, self._options, reading, expected)
        with self._database() as database:
            [(self._rows, unpacked)] = database.execute(self._SIZES, self._options).fetchall()
        self.size = max(unpacked or 1, 8 * self._rows * len(self.names))
        self.row_bytes = self.size // max(1, self._rows)

    def read(self, text: Collection[str] = ()) -> Table:
        return self._whole(self._select(self._RELATION, self._options, text, self._rows_from(0)))

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        if not self._rows:
            raise self.no_rows()
        # With this filter, DuckDB opens only the row groups that it needs.
        some = f"{self._RELATION} WHERE file_row_number >= $start AND file_row_number < $stop"
        if "file_row_number" in map(str.lower, self._kinds):  # the user's column hides DuckDB's
            some = f"{self._RELATION} LIMIT $stop - $start OFFSET $start"
        for start in range(0, self._rows, rows):
            options = {**self._options, "start": start, "stop": start + rows}
            yield self._select(some, options, text, self._rows_from(start))


class JsonLines(_Columnar):
    _remedy = "Each line must hold one JSON object."
    _OBJECTS = """read_ndjson_objects($path, compression = 'uncompressed',
        hive_partitioning = false)"""
    _KEYS = f"""SELECT json_type(json), json_keys(json)
        FROM (SELECT json, row_number() OVER () AS n FROM {_OBJECTS})
        GROUP BY ALL ORDER BY min(n)"""

    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        if file.head().startswith(BOM_UTF8):  # which DuckDB refuses
            file.decode("utf-8-sig")
        self.name, self.found = file.name, ", ".join(["JSON Lines", *file.traits])
        self._file, path = file, {"path": exact_path(file.path)}
        with self._database() as database:
            shapes = database.execute(self._KEYS, path).fetchall()
        keys = list(dict.fromkeys(key for _, keys in shapes for key in keys))
        if not keys or any(kind != "OBJECT" or len(set(k)) < len(k) for kind, k in shapes):
            raise self._unreadable("An object has a key twice" if keys else "It has no keys")
        # Values are read as text, so that none is rounded to the type of those above it.
        self._pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]
        cells = ", ".join(f"cells[{i}] AS c{i}" for i in range(1, len(keys) + 1))
        self._relation = f"""(SELECT {cells} FROM
            (SELECT json_extract_string(json, $pointers) AS cells FROM {self._OBJECTS}))"""
        check_width(self.name, len(keys))
        options = {**path, "pointers": self._pointers}
        super().__init__(self._relation, options, reading, expected, keys)

    def read(self, text: Collection[str] = ()) -> Table:
        return self._whole(self._read(self._file.path, 0, text))

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        rest, done = filter(str.strip, self._file.lines()), 0
        while lines := list(islice(rest, rows)):
            yield self._read(self._file.piece(lines), done, text)
            done += len(lines)

    def _read(self, path: Path, rows_above: int, text: Collection[str]) -> Table:
        def place(row: int) -> str:
            try:
                number, _ = next(islice(self._filled_lines(), rows_above + row, None))
            except (OSError, StopIteration):  # a temporary copy is gone once the source is closed
                return self._rows_from(rows_above)(row)
            return f"{self.name}, line {number}"

        options = {"path": exact_path(path), "pointers": self._pointers}
        return self._select(self._relation, options, text, place)

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(self._file.lines(), 1) if line.strip())

    def _unreadable(self, reason: str) -> DataError:
        """DuckDB's line numbers leave out blank lines, so find the place anew."""
        for number, line in self._filled_lines():
            try:
                if isinstance(json.loads(line), dict):
                    continue
            except (ValueError, RecursionError):
                pass
            return DataError(f"{self.name}, line {number} is not valid JSON Lines. {self._remedy}")
        return super()._unreadable(reason)


class Frame(_Columnar):
    """A pandas, Polars or Arrow table. None of those libraries is imported here."""

    _remedy = "Give columns of numbers, text or dates."

    def __init__(self, frame: Any, reading: Reading, expected: Expected | None) -> None:
        library = type(frame).__module__.partition(".")[0]
        self.name, self.found = "the table", f"{library} {type(frame).__name__}"
        self._frame = _for_duckdb(frame, library)
        given = [str(name) for name in getattr(frame, "column_names", None) or frame.columns]
        if not given:
            raise self.no_rows()
        super().__init__("frame", {}, reading, expected, given)

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with super()._database() as database:
            yield database.register("frame", self._frame)

    def read(self, text: Collection[str] = ()) -> Table:
        return self._whole(self._select("frame", {}, text, self._rows_from(0)))

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        return self.read(text).split(rows)


def _for_duckdb(frame: Any, library: str) -> Any:
    if library == "polars":  # given the frame itself, DuckDB would need pyarrow
        return _ArrowStream(frame)
    if library == "pandas":
        unknown = ("Sparse", "period", "interval", "category")  # a category may be an interval
        kinds = frame.dtypes.items()
        return frame.astype({name: object for name, kind in kinds if str(kind).startswith(unknown)})
    return frame


class _ArrowStream:
    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._frame.__arrow_c_stream__(requested_schema)
