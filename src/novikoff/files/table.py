"""Rows as a source gives them, before any recipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from novikoff.files.reading import Reading

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Numbers are float64, with NaN for a missing cell; they may be infinite.
# Text is an object array of str as typed, but for surrounding spaces; "" is an empty cell.
Column = NDArray[Any]
# Names row i of a block for a message, as in "iris.csv, line 7".
Place = Callable[[int], str]
Rows = slice | Sequence[int] | NDArray[Any]  # a slice, row numbers or a mask


@dataclass(frozen=True, eq=False)
class RowNumbers:
    """A `Place` that can be stored or sent, since it needs no open file."""

    name: str
    numbers: Sequence[int] | NDArray[Any]  # from 0

    def __call__(self, row: int) -> str:
        return f"{self.name}, row {self.numbers[row] + 1}"


def is_text(column: Column) -> bool:
    return column.dtype == object


class _Sliceable(ABC):
    place: Place

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Rows) -> Self: ...

    def split(self, rows: int) -> Iterator[Self]:
        """Blocks of at most that many rows."""
        for start in range(0, len(self), rows):
            yield self if len(self) <= rows else self.take(slice(start, start + rows))

    def _places_of(self, rows: Rows) -> Place:
        if isinstance(self.place, RowNumbers):
            return RowNumbers(self.place.name, np.asarray(self.place.numbers)[rows])
        place, count = self.place, len(self)  # not the block itself, whose memory may be freed
        numbers = cache(lambda: np.arange(count)[rows])
        return lambda row: place(int(numbers()[row]))


class Clues(NamedTuple):
    """What a column's cells show of a convention, such as the decimal mark or a date's order."""

    against: dict[str, str]  # for each convention, the place of the first cell that rules it out
    doubt: tuple[str, str] | None = None  # the place and text of the first with two readings

    def merged(self, later: "Clues") -> "Clues":
        return Clues(later.against | self.against, self.doubt or later.doubt)


NO_CLUES = Clues({})


@dataclass(frozen=True, eq=False)
class Table(_Sliceable):
    """A block of rows. With no header, the columns are named `column1`, `column2` and so on."""

    columns: dict[str, Column]
    place: Place
    reading: Reading = field(default_factory=Reading)  # the user's, with the delimiter in use
    clues: dict[str, Clues] = field(default_factory=dict)  # for numbers that were read from text
    derived: dict[Any, Any] = field(default_factory=dict, init=False)  # what is dear to work out

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def take(self, rows: Rows) -> "Table":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, place=self._places_of(rows))


@dataclass(frozen=True, eq=False)
class SparseTable(_Sliceable):
    """A block of LIBSVM rows. Index j of the file is column j of `X`, whatever the base."""

    X: "csr_matrix"  # float64, with sorted indices; as wide as the block's largest index needs
    labels: NDArray[np.float64]
    index_base: int  # as the user gave it; else 0 if an index 0 has been seen so far, else 1
    place: Place

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Rows) -> "SparseTable":
        return replace(self, X=self.X[rows], labels=self.labels[rows], place=self._places_of(rows))
