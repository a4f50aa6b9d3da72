"""Rows in blocks, wherever they are kept: in memory, in a cache or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.files.table import NO_CLUES, Clues, SparseTable, Table, is_text

Job = Callable[[Any], Any]  # is given one block, perhaps in another process
Adder = Callable[[Any, NDArray[np.float64]], None]
SAMPLE_BYTES = 2**24
_TELLING_CELLS = 3  # two values and a gap show that a column is not constant


class Blocks(ABC):
    names: list[str]  # of the columns to learn from
    sizes: list[int]  # the rows in each block
    row_bytes: int = 8  # roughly

    @abstractmethod
    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        """The result of each job on its own block, which has at least these columns."""

    def __len__(self) -> int:
        return sum(self.sizes)

    def map(self, job: Job, columns: Sequence[str] = ()) -> Iterator[Any]:
        return self.run([job] * len(self.sizes), columns)

    def summed(self, add: Adder, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """An array of zeros, after `add` has put each block's share in it."""
        return reduce(np.add, self.map(partial(_share, add, shape)))

    def pick(self, rows: NDArray[np.integer], columns: Sequence[str] = ()) -> Any:
        """These rows, given in rising order, as one table."""
        starts = np.cumsum([0, *self.sizes])
        shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        jobs = [methodcaller("take", share - at) for share, at in zip(shares, starts, strict=False)]
        return joined(list(self.run(jobs, columns)))

    def sample(self) -> Any:
        """Rows from all over the data. A column is constant here only if it is so everywhere."""
        return self._sample

    @cached_property
    def _sample(self) -> Any:
        count = min(len(self), max(1000, SAMPLE_BYTES // self.row_bytes), 2**17)
        rows = np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))
        table = self.pick(rows, self.names)
        flat = [name for name in self.names if len(_first_rows(table[name], gaps=False)) < 2]
        if not flat or count == len(self):
            return table
        firsts: dict[str, dict[Any, int]] = {name: {} for name in flat}
        starts = np.cumsum([0, *self.sizes]).tolist()
        for start, found in zip(starts, self.map(partial(_firsts, flat), flat), strict=False):
            for name, cells in firsts.items():
                for cell, row in found[name].items():
                    if len(cells) < _TELLING_CELLS:
                        cells.setdefault(cell, start + row)
        telling = [row for cells in firsts.values() for row in cells.values()]
        return self.pick(np.union1d(rows, telling), self.names)


class Whole(Blocks):
    """One table in memory, which is its own sample."""

    def __init__(self, table: Table | SparseTable) -> None:
        self._table, self.sizes = table, [len(table)]
        self.names = table.names if isinstance(table, Table) else []

    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        return (job(self._table) for job in jobs)

    def sample(self) -> Any:
        return self._table


def as_blocks(rows: Blocks | Table | SparseTable) -> Blocks:
    return rows if isinstance(rows, Blocks) else Whole(rows)


def joined(parts: Sequence[Any]) -> Any:
    """Tables one below the other. Each column must be of one type in all."""
    first, places = parts[0], [part.place for part in parts]
    if len(parts) == 1:
        return first
    starts = np.cumsum([0, *map(len, parts)])

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, "right")) - 1
        return places[part](int(row - starts[part]))

    if isinstance(first, Table):
        columns = {name: np.concatenate([part[name] for part in parts]) for name in first.names}
        clues: dict[str, Clues] = {}
        for part in parts:
            clues |= {name: clues.get(name, NO_CLUES).merged(c) for name, c in part.clues.items()}
        return replace(first, columns=columns, place=place, clues=clues)
    from scipy.sparse import csr_matrix, vstack

    width = max(part.X.shape[1] for part in parts)
    widened = [
        csr_matrix((X.data, X.indices, X.indptr), (X.shape[0], width))
        for X in (part.X for part in parts)
    ]
    labels = np.concatenate([part.labels for part in parts])
    base = min(part.index_base for part in parts)
    return SparseTable(vstack(widened, "csr"), labels, base, place)


def _share(add: Adder, shape: tuple[int, ...], block: Any) -> NDArray[np.float64]:
    add(block, total := np.zeros(shape))
    return total


def _firsts(names: list[str], table: Table) -> dict[str, dict[Any, int]]:
    return {name: _first_rows(table[name], gaps=True) for name in names}


def _first_rows(column: NDArray[Any], gaps: bool) -> dict[Any, int]:
    """Where a column's first few different cells are. A missing one is None."""
    missing = column == "" if is_text(column) else np.isnan(column)
    found: dict[Any, int] = {None: int(missing.argmax())} if gaps and missing.any() else {}
    unseen = ~missing
    while len(found) < _TELLING_CELLS and unseen.any():
        row = int(unseen.argmax())
        found[column[row]] = row
        unseen &= column != column[row]
    return found
