"""The recipe for LIBSVM rows, whose features have indices in place of names."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import DTypeLike, NDArray

from novikoff.engine.scaling import add_sizes, divide_columns, standardise
from novikoff.errors import DataError, UsageError
from novikoff.features.base import (
    Floats,
    Matrix,
    Note,
    Recipe,
    are_finite,
    are_rising,
    no_note,
    require,
)
from novikoff.features.design import EACH, PLAIN, Design
from novikoff.features.moments import Moments
from novikoff.files.blocks import Blocks, as_blocks
from novikoff.files.table import SparseTable
from novikoff.limits import MAX_FEATURE_INDEX
from novikoff.training.matrix import compressed

_DENSE_SHARE = 0.2  # of cells filled, from which measurements are standardised like a table's
_CELLS_AT_ONCE, _FEWEST_ROWS = 2**19, 64  # that are made dense to find their moments
_MANY_ROWS, _RAREST = 200_000, 300  # features that occur less often are scaled alike


class Extent(NamedTuple):
    """What is cheap to note about LIBSVM rows while they are read."""

    values: int = 0
    width: int = 0
    index_base: int = 1
    low: float = np.inf
    high: float = -np.inf

    @classmethod
    def of(cls, table: SparseTable) -> "Extent":
        X, base = table.X, table.index_base
        return cls(X.nnz, X.shape[1], base, X.data.min(initial=np.inf), X.data.max(initial=-np.inf))

    def merged(self, other: "Extent") -> "Extent":
        return Extent(
            self.values + other.values,
            max(self.width, other.width),
            min(self.index_base, other.index_base),
            min(self.low, other.low),
            max(self.high, other.high),
        )


@dataclass(frozen=True, eq=False)
class IndexedRecipe(Recipe):
    index_base: int
    indices: NDArray[np.int32]  # the file's index of each feature
    # Either may be one value for all, since there can be millions of features.
    centre: Floats  # 0 unless the rows are dense
    scale: Floats

    def __post_init__(self) -> None:
        require(self.index_base in (0, 1), "indices")
        require(are_rising(self.indices, MAX_FEATURE_INDEX + 1) and self.width, "indices")
        for values in (self.centre, self.scale):
            require(are_finite(values, self.width) or are_finite(values, 1), "scales")
        require((self.scale > 0).all(), "scales")

    @classmethod
    def learn(
        cls,
        rows: SparseTable | Blocks,
        scaled: bool = True,
        extent: Extent | None = None,
        design: Design = PLAIN,
    ) -> "IndexedRecipe":
        if design.curves:
            raise UsageError(
                "--curves needs a table. Save the LIBSVM rows as CSV, or leave it out."
            )
        blocks = as_blocks(rows)
        values, width, base, low, high = extent or reduce(Extent.merged, blocks.map(Extent.of))
        if not values:
            raise DataError("The rows have labels but no features. Add index:value pairs.")
        if width > max(values, 2**16):  # a few huge indices must not make a huge model
            used = reduce(np.union1d, blocks.map(lambda table: np.unique(table.X.indices)))
            indices = used.astype(np.int32)
        else:
            indices = np.arange(base, width, dtype=np.int32)
        centre, scale = np.zeros(1), np.ones(1)
        if scaled and design.scaling != EACH and design.shared_range(*_ranges(blocks, indices)):
            scale = np.array([max(-low, high)])
        elif scaled and low < high and values >= _DENSE_SHARE * len(blocks) * len(indices):
            _, centre, scale, _ = reduce(Moments.merged, blocks.map(partial(_moments, indices)))
        elif scaled:
            scale = _sparse_scale(blocks, indices, max(-low, high))
        return cls(base, indices, centre, np.where(scale > 0, scale, 1.0))

    @property
    def width(self) -> int:
        return len(self.indices)

    def feature_names(self) -> list[str]:
        return list(map(str, self.indices.tolist()))

    def apply(
        self, table: SparseTable, dtype: DTypeLike = np.float64, note: Note = no_note
    ) -> Matrix:
        X, (centre, scale) = _select(table, self.indices), self.scaling()
        if X.nnz < table.X.nnz:
            note("Some rows have features unseen in training. They count for nothing.")
        if self._is_centred:
            dense = np.empty(X.shape, dtype)
            standardise(*compressed(X), centre, scale, dense)
            return dense
        if self.is_scaled:
            quotients = np.empty(X.nnz)
            divide_columns(*compressed(X)[:2], scale, quotients)
            X.data = quotients
        return X

    @cached_property
    def _is_centred(self) -> bool:
        return bool(self.centre.any())

    def scaling(self) -> tuple[Floats, Floats]:
        return np.broadcast_to(self.centre, self.width), np.broadcast_to(self.scale, self.width)

    def summary(self) -> str:
        return f"LIBSVM indices {self.indices[0]} to {self.indices[-1]}"


def _select(table: SparseTable, indices: NDArray[np.int32]) -> Matrix:
    """The columns with these indices. The values are shared with the table where all are kept."""
    X, first, last = table.X, int(indices[0]), int(indices[-1])
    shape = (len(table), len(indices))
    if last - first + 1 > len(indices):
        places = np.searchsorted(indices, X.indices).clip(max=len(indices) - 1)
        kept = indices[places] == X.indices
    else:
        places = X.indices - first if first else X.indices
        if first <= table.index_base and X.shape[1] <= last + 1:
            return scipy.sparse.csr_matrix((X.data, places, X.indptr), shape)
        kept = (places >= 0) & (places < len(indices))
    ends = np.concatenate([[0], np.cumsum(kept)])[X.indptr]
    return scipy.sparse.csr_matrix((X.data[kept], places[kept], ends), shape)


def _ranges(blocks: Blocks, indices: NDArray[np.int32]) -> tuple[Floats, Floats]:
    X = _select(blocks.sample(), indices).tocsc()
    return X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()


def _moments(indices: NDArray[np.int32], table: SparseTable) -> Moments:
    rows = max(_FEWEST_ROWS, _CELLS_AT_ONCE // len(indices))
    parts = (_select(part, indices).toarray() for part in table.split(rows))
    return reduce(Moments.merged, map(Moments.of_rows, parts))


def _sparse_scale(blocks: Blocks, indices: NDArray[np.int32], largest: float) -> Floats:
    """Unlike centring, dividing by these keeps the zeros."""
    by_size = not 0.1 <= largest <= 1  # indicators and normalised counts have the size they should
    by_count = len(blocks) >= _MANY_ROWS and _differ_in_frequency(blocks.sample())
    if not (by_size or by_count):
        return np.ones(1)
    factor = 1.0 if largest < 1e250 else 2.0**-64  # so that no sum overflows
    counts, sums = blocks.summed(partial(_add_sizes, indices, factor), (len(indices), 2)).T
    scale = sums / np.maximum(1, counts) / factor if by_size else np.ones(1)
    # In the few passes that many rows get, a rare feature learns too little. This makes a
    # feature's steps fall with the square root of its count, as AdaGrad's do.
    return scale * (1 + counts / _RAREST) ** 0.25 if by_count else scale


def _differ_in_frequency(sample: SparseTable) -> bool:
    counts = np.bincount(sample.X.indices[: 2**20])
    return bool(counts.any() and counts.max() > 100 * np.median(counts[counts > 0]))


def _add_sizes(
    indices: NDArray[np.int32], factor: float, table: SparseTable, totals: Floats
) -> None:
    add_sizes(*compressed(_select(table, indices))[:2], factor, totals)
