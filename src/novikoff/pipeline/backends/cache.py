"""Parsed rows on disk.

The files have no names and only their owner can read them. The system frees them when the
process ends, however it ends.
"""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.errors import DataError
from novikoff.files.blocks import Blocks, Job
from novikoff.files.table import Column, Table, is_text
from novikoff.pipeline.backends.packing import Packed, PackedArray, packed

CHUNK_BYTES = 2**18  # neighbouring rows that stay together when blocks are dealt
BLOCK_CHUNKS = 64
_WORTH_PACKING = 2**12  # cells of a column

Chunks = NDArray[np.intp]


class TableCache(Blocks):
    """Tables as they were read, stored so that one column can be read without the others."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._file, self.sizes = _scratch_file(cleanup), []
        self._starts: list[NDArray[np.int64]] = []  # of each block's frame, then of its columns
        self._places: dict[str, int] = {}

    def append(self, table: Table) -> None:
        if not len(table):
            return
        self._places = {name: i for i, name in enumerate(table.names, 1)}
        starts = []
        with _needing_room():
            for part in (replace(table, columns={}), *map(_compact, table.columns.values())):
                starts.append(self._file.tell())
                pickle.dump(part, self._file, pickle.HIGHEST_PROTOCOL)
        self._starts.append(np.array(starts))
        self.sizes.append(len(table))

    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        for job, starts in zip(jobs, self._starts, strict=True):
            read = {name: _restored(self._load(starts[self._places[name]])) for name in columns}
            yield job(replace(self._load(starts[0]), columns=read))

    def _load(self, start: Any) -> Any:
        self._file.seek(start)
        return pickle.load(self._file)


class PackedRows(NamedTuple):
    """Rows that are ready for a `RowCache`. Any thread can make them."""

    arrays: list[Packed]  # labels and values, and for sparse rows their lengths and indices
    width: int
    row_cuts: NDArray[np.intp]  # where each chunk ends
    value_cuts: NDArray[np.int64]

    @classmethod
    def of(cls, X: Any, labels: NDArray[Any]) -> "PackedRows":
        rows, width = np.arange(len(labels) + 1), X.shape[1]
        if isinstance(X, np.ndarray):
            ends, arrays = rows * width, [packed(X.ravel())]
        else:
            ends, indices = X.indptr.astype(np.int64), X.indices.astype(np.int32, copy=False)
            arrays = [packed(X.data), packed(np.diff(ends)), packed(indices, width - 1)]
        size = ends * sum(array.dtype.itemsize for array in arrays[::2]) + 12 * rows
        cuts = np.unique(np.searchsorted(size, [*range(1, size[-1], CHUNK_BYTES), size[-1]][1:]))
        return cls([packed(labels), *arrays], width, cuts, ends[cuts])


class RowCache:
    """Rows of numbers, dense or sparse, each with a label. Any chunks can be read as one matrix."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._arrays = [PackedArray(_scratch_file(cleanup)) for _ in range(4)]
        self._weights = PackedArray(_scratch_file(cleanup))
        self._sparse = self._weighted = False
        self.row_edges, self._value_edges = [0], [0]  # of the chunks
        self.width = 0

    def __len__(self) -> int:
        return self.row_edges[-1]

    @property
    def chunks(self) -> int:
        return len(self.row_edges) - 1

    def append(self, rows: PackedRows, weights: NDArray[np.float64] | None = None) -> None:
        if not len(rows.row_cuts):
            return
        self._sparse, self.width = len(rows.arrays) > 2, max(self.width, rows.width)
        with _needing_room():
            for stored, array in zip(self._arrays, rows.arrays, strict=False):
                stored.append(array)
            if weights is not None:
                self._weights.append(packed(weights))
                self._weighted = True
        self.row_edges += (rows.row_cuts + self.row_edges[-1]).tolist()
        self._value_edges += (rows.value_cuts + self._value_edges[-1]).tolist()

    def blocks(self, seed: int | None = None) -> list[Chunks]:
        """The chunks of each block: in order, or with a seed, one from each stretch of the rows.

        So every block of a sorted file is a fair sample of the whole.
        """
        count, chunks = -(-self.chunks // BLOCK_CHUNKS), np.arange(self.chunks)
        if seed is None:
            return np.array_split(chunks, count) if count else []
        draws = np.random.default_rng(seed).random(self.chunks)
        dealt = np.lexsort((draws, chunks // count))
        return [dealt[block::count] for block in range(count)]

    def take(self, chunks: Chunks, narrow: bool = False) -> tuple[Any, NDArray[Any]]:
        """With `narrow`, sparse values come as uint8 if that holds all in the cache."""
        by_row, by_value = _spans(chunks, self.row_edges), _spans(chunks, self._value_edges)
        labels, values, lengths, indices = self._arrays
        shape = (sum(stop - start for start, stop in by_row), self.width)
        if not self._sparse:
            return values.gather(by_value).reshape(shape), labels.gather(by_row)
        ends = np.concatenate([[0], np.cumsum(lengths.gather(by_row))])
        parts = values.gather(by_value, narrow), indices.gather(by_value), ends
        return scipy.sparse.csr_matrix(parts, shape), labels.gather(by_row)

    def weights(self, chunks: Chunks) -> NDArray[np.float64] | None:
        return self._weights.gather(_spans(chunks, self.row_edges)) if self._weighted else None

    def row_numbers(self, chunks: Chunks) -> NDArray[np.intp]:
        """The numbers, among all rows, of those that `take` gives."""
        return np.concatenate([np.arange(*span) for span in _spans(chunks, self.row_edges)])


def _compact(column: Column) -> Column | Packed:
    return column if is_text(column) or len(column) < _WORTH_PACKING else packed(column)


def _restored(stored: Column | Packed) -> Column:
    return stored.restored() if isinstance(stored, Packed) else stored


def _spans(chunks: Chunks, edges: list[int]) -> list[tuple[int, int]]:
    """Where each run of neighbouring chunks starts and stops."""
    firsts, stops = np.diff(chunks, prepend=-2) != 1, np.diff(chunks, append=-1) != 1
    return [(edges[a], edges[b + 1]) for a, b in zip(chunks[firsts], chunks[stops], strict=True)]


def _scratch_file(cleanup: ExitStack) -> IO[bytes]:
    return cleanup.enter_context(tempfile.TemporaryFile(prefix="novikoff-"))


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot write the cache in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error
