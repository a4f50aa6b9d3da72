"""Arrays as NumPy and MATLAB save them: a table of numbers, or X and y side by side."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import numpy as np

from novikoff.errors import DataError
from novikoff.files.columns import Typed, typed_values
from novikoff.files.names import check_width, column_names
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import TableSource
from novikoff.files.table import RowNumbers, Table

_TEST_PART = re.compile("test|val", re.IGNORECASE)
_MOST_CELLS = 2**29  # that a sparse matrix is unpacked to


class SavedArrays(TableSource):
    def __init__(self, kind: str, file: File, reading: Reading, expected: Expected | None) -> None:
        super().__init__(file.name, reading)
        try:
            arrays = _load(file, kind)
        except MemoryError:
            raise
        except Exception as error:  # the libraries raise a dozen kinds for a damaged file
            raise DataError(
                f"Cannot read the arrays in {self.name} ({str(error).rstrip('.')}). Save arrays of "
                "numbers or text, without Python objects."
            ) from None
        (used, X), label = self._choose(arrays)
        fields = X.dtype.names
        self._columns = [X[name] for name in fields] if fields else list(X.reshape(len(X), -1).T)
        check_width(self.name, len(self._columns))
        header = list(fields or (f"column{j + 1}" for j in range(len(self._columns))))
        if label:
            self._columns.append(arrays[label].ravel())
            header.append(label)
        self.has_header = bool(fields or label)
        self.names = column_names(self, len(header), header if self.has_header else None, expected)
        self.label = self.names[-1] if label else None
        self.strings = {n for n, c in zip(self.names, self._columns, strict=True) if _is_text(c)}
        named = " and ".join(filter(None, [used, label]))
        self.found = ", ".join([f"{kind} array {named}".strip(), *file.traits])
        self.size = self.row_bytes = 1  # it is in memory already, so a stream would spare nothing

    def _choose(self, arrays: dict[str, Any]) -> tuple[tuple[str, Any], str | None]:
        """The rows, and the name of their labels, if those are an array of their own."""
        if training := {name: a for name, a in arrays.items() if not _TEST_PART.search(name)}:
            if len(training) < len(arrays):
                self.note(f"{self.name}: only {', '.join(training)} are read, not the test rows.")
            arrays = training
        vectors = {n: a for n, a in arrays.items() if a.size in a.shape and not a.dtype.names}
        tables = [(n, a) for n, a in arrays.items() if n not in vectors and a.ndim]
        if not tables and vectors:  # a single row, or a single column
            name = min(vectors, key=lambda name: name.casefold() != "x")
            tables = [(name, vectors.pop(name))]
        if len(tables) == 1 and len(tables[0][1]):
            labels = [name for name, a in vectors.items() if a.size == len(tables[0][1])]
            if len(labels) == 1 or not any(vector.size > 1 for vector in vectors.values()):
                return tables[0], next(iter(labels), None)
        listed = ", ".join(f"{name or 'an array'} {a.shape}" for name, a in arrays.items())
        raise DataError(
            f"{self.name} holds {listed or 'no arrays'}. Save just X, with a row for each example, "
            "and y, with a label for each row."
        )

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        total = len(self._columns[0])
        for start in range(0, total, rows or total):
            numbers = range(total)[start : start + (rows or total)]
            columns = {
                name: self._typed(column[start : numbers.stop], name in text)
                for name, column in zip(self.names, self._columns, strict=True)
            }
            yield self._table(columns, RowNumbers(self.name, numbers))

    def _typed(self, column: Any, keep_text: bool) -> Typed:
        if column.dtype.kind in "iuf" and not keep_text:
            return Typed(column.astype(np.float64))
        values = column.astype(str) if column.dtype.kind in "SM" else column
        return typed_values(values.tolist(), keep_text, self.reading.decimal)


read_numpy, read_matlab = partial(SavedArrays, "NumPy"), partial(SavedArrays, "MATLAB")


def _is_text(column: Any) -> bool:
    return column.dtype.kind in "SUT"


def _load(file: File, kind: str) -> dict[str, Any]:
    with file.path.open("rb") as saved:
        if kind == "NumPy":
            loaded = np.load(saved, allow_pickle=False)
            return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        from scipy.io import loadmat
        from scipy.io.matlab import MatReadError

        try:
            variables = loadmat(saved)
        except MatReadError as error:
            raise ValueError(error) from None
    return {name: _plain(value) for name, value in variables.items() if not name.startswith("__")}


def _plain(variable: Any) -> Any:
    """A MATLAB variable as an ordinary array."""
    if not isinstance(variable, np.ndarray):
        if variable.shape[0] * variable.shape[1] > _MOST_CELLS:
            raise ValueError("a sparse matrix is too large to unpack; write it as LIBSVM")
        return variable.toarray()
    if variable.dtype == object:  # a cell array, whose every cell is an array of one value
        return np.array([cell.item() for cell in variable.flat]).reshape(variable.shape)
    return variable
