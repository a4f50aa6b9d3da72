"""A pandas, Polars or Arrow table, with the types that it declares."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from novikoff.files.columns import Typed, typed_values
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
            if series.name in ROW_COUNTERS and series.dtype.is_integer():
                self.note(f"{self.name}: column {series.name!r} numbers the rows, and is left out.")
            else:
                self._series.append(series)
                header.append(str(series.name).strip())
        if not header:
            raise self.no_rows()
        self.names = column_names(self, len(header), header, expected)
        for name, series in zip(self.names, self._series, strict=True):
            kind = series.dtype
            if kind in (nw.Categorical, nw.Enum, nw.Duration):
                self.declared[name] = NUMERIC if kind == nw.Duration else CATEGORICAL
            if not kind.is_numeric() and isinstance(_first_value(series), str):
                self.strings.add(name)

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        total = len(self._series[0])
        for start in range(0, total, rows or max(1, total)):
            numbers = range(total)[start : start + (rows or total)]
            part = (s if len(numbers) == total else s[start : numbers.stop] for s in self._series)
            read = partial(_typed, decimal=self.reading.decimal)
            columns = {
                name: read(s, name in text) for name, s in zip(self.names, part, strict=True)
            }
            yield self._table(columns, RowNumbers(self.name, numbers))


def _columns_of(frame: Any) -> list[nw.Series[Any]]:
    if nw.dependencies.is_pandas_like_dataframe(frame):  # whose names may repeat
        columns = [column for _, column in frame.items()]
        return [nw.from_native(column, series_only=True) for column in columns]
    return list(nw.from_native(frame, eager_only=True).iter_columns())


def _typed(series: nw.Series[Any], keep_text: bool, decimal: str | None) -> Typed:
    kind = series.dtype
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
