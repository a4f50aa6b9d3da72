"""A pandas, Polars or Arrow table, with the types that it declares."""

from collections.abc import Collection, Iterator
from typing import Any

import narwhals as nw
import numpy as np

from novikoff.files.columns import Typed, as_text, typed, typed_values
from novikoff.files.names import ROW_COUNTERS, column_names
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import CATEGORICAL, NUMERIC, TableSource
from novikoff.files.table import RowNumbers, Table


class DataFrame(TableSource):
    def __init__(self, frame: Any, reading: Reading, expected: Expected | None) -> None:
        super().__init__("the table", reading)
        self.found = f"{type(frame).__module__.partition('.')[0]} {type(frame).__name__}"
        self._series, header = [], []
        for series in _columns_of(frame):
            if series.name in ROW_COUNTERS and _wrapped(series).dtype.is_integer():
                self.note(f"{self.name}: column {series.name!r} numbers the rows, and is left out.")
            else:
                self._series.append(series)
                header.append(str(series.name).strip())
        if not header:
            raise self.no_rows()
        self.names = column_names(self, len(header), header, expected)
        for name, series in zip(self.names, self._series, strict=True):
            if not isinstance(series, nw.Series):
                if series.dtype.kind == "O":
                    self.strings.add(name)
                continue
            kind = series.dtype
            if kind in (nw.Categorical, nw.Enum, nw.Duration):
                self.declared[name] = NUMERIC if kind == nw.Duration else CATEGORICAL
            if not kind.is_numeric() and isinstance(_first_value(series), str):
                self.strings.add(name)

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        total = len(self._series[0])
        for start in range(0, total, rows or max(1, total)):
            numbers = range(total)[start : start + (rows or total)]
            columns = {}
            for name, series in zip(self.names, self._series, strict=True):
                is_native = not isinstance(series, nw.Series)
                if len(numbers) < total:
                    series = (series.iloc if is_native else series)[start : numbers.stop]
                read = _typed_pandas if is_native else _typed
                columns[name] = read(series, name in text, self.reading.decimal)
            yield self._table(columns, RowNumbers(self.name, numbers))


def _columns_of(frame: Any) -> list[Any]:
    """Wrapping a column of pandas takes longer than reading a thousand of its cells.

    So its everyday kinds, NumPy's numbers and strings, stay as they are.
    """
    if not nw.dependencies.is_pandas_like_dataframe(frame):
        return list(nw.from_native(frame, eager_only=True).iter_columns())
    columns = [column for _, column in frame.items()]  # whose names may repeat
    return [column if _is_everyday(column) else _wrapped(column) for column in columns]


def _is_everyday(column: Any) -> bool:
    if not isinstance(kind := column.dtype, np.dtype):
        return kind.name in ("str", "string")
    return kind.kind in "fiu" or (kind.kind == "O" and set(map(type, column.values)) == {str})


def _wrapped(series: Any) -> nw.Series[Any]:
    return nw.from_native(series, series_only=True)


def _typed_pandas(column: Any, keep_text: bool, decimal: str | None) -> Typed:
    if column.dtype.kind == "O":
        cells = column.array.to_numpy(object, na_value="")
        return Typed(as_text(cells)) if keep_text else typed(cells, decimal)
    if keep_text:
        return _typed(_wrapped(column), keep_text, decimal)
    return Typed(np.array(column.values, np.float64))


def _typed(series: nw.Series[Any], keep_text: bool, decimal: str | None) -> Typed:
    kind = series.dtype
    if kind == nw.Int128:  # which NumPy lacks
        return typed_values(_values(series), keep_text, decimal)
    if kind.is_float() or (kind.is_integer() and not keep_text):
        values = series.to_numpy()
        if values.dtype != object and not keep_text:
            return Typed(np.array(values, np.float64))
        if values.dtype == np.float32:  # a code such as 1.1 is spelled by its own few digits
            return typed_values([float(str(value)) for value in values], keep_text, decimal)
    return typed_values(_values(series), keep_text, decimal)


def _values(series: nw.Series[Any]) -> list[Any]:
    """With None for every kind of gap."""
    values = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()).tolist():
        values[row] = None
    return values


def _first_value(series: nw.Series[Any]) -> Any:
    first = series[0] if len(series) else None
    return first if isinstance(first, str) else next(iter(series.drop_nulls().head(1)), None)
