"""A set of hyperplanes, held as the compiled loops want them."""

from typing import Any, Self

import numpy as np

from novikoff.engine.simd.vectors import CACHE_LINE, PADDING
from novikoff.engine.storage.rows import Weights
from novikoff.errors import DataError, UsageError
from novikoff.training.matrix import Matrix, is_sparse, padded, read_only, scratch
from novikoff.training.snapshot import Snapshot


def aligned_zeros(lines: int, width: int) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to load."""
    room = np.zeros(lines * width + PADDING)
    start = -room.__array_interface__["data"][0] % CACHE_LINE // room.itemsize
    return room[start : start + lines * width].reshape(lines, width)


def aligned(table: np.ndarray) -> np.ndarray:
    """A copy in which each line starts a cache line, and is padded with zeros."""
    copy = aligned_zeros(len(table), padded(table.shape[1]))
    copy[:, : table.shape[1]] = table
    return copy


def require_finite_weights(coef: np.ndarray, b: np.ndarray) -> None:
    """A last update can overflow with no later score to show it."""
    if not (np.isfinite(coef).all() and np.isfinite(b).all()):
        raise DataError("The weights overflow. Scale the columns, or lower the rate.")


class Planes:
    """Weights `coef[plane, feature]` and intercepts `b[plane]`, all zero at first."""

    def __init__(self, count: int, features: int, by_feature: bool = False) -> None:
        self.features, self.by_feature = features, by_feature and count > 1
        shape = (features, count) if self.by_feature else (count, padded(features))
        self.w, self.b = aligned_zeros(*shape), scratch((count,))

    @classmethod
    def of(cls, coef: np.ndarray, b: np.ndarray, by_feature: bool = False) -> Self:
        planes = cls(len(b), coef.shape[1], by_feature)
        planes.coef[:], planes.b[:] = coef, b
        return planes

    @property
    def coef(self) -> np.ndarray:
        return self.w.T if self.by_feature else self.w[:, : self.features]

    def of_columns(self, columns: np.ndarray | None) -> np.ndarray:
        """A copy of these columns' weights, or else of all, laid out as `w` is."""
        return self.w.copy() if columns is None else self.w.take(columns, int(not self.by_feature))

    def put_columns(self, columns: np.ndarray | None, weights: np.ndarray) -> None:
        where = slice(None) if columns is None else columns
        self.w[where if self.by_feature else (slice(None), where)] = weights

    def copy(self) -> Self:
        return self.of(self.coef, self.b, self.by_feature)

    def arranged_for(self, X: Matrix) -> Self:
        """These planes, or a copy if X's storage wants the other layout."""
        by_feature = is_sparse(X) and len(self.b) > 1
        if by_feature == self.by_feature:
            return self
        if not self.w.any() and not self.b.any():  # as at the start; turning a table over is slow
            return type(self)(len(self.b), self.features, by_feature)
        return self.of(self.coef, self.b, by_feature)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies are aligned and writable, also when they come from a memory map."""
        return self.of, (self.coef, self.b, self.by_feature)

    def weights(self, sparse: bool = False) -> Weights:
        return Weights(self.w.reshape(-1, 1) if sparse and len(self.b) == 1 else self.w, self.b)

    def regrouped(self, sources: np.ndarray, signs: np.ndarray) -> Self:
        """Plane p of the result is `signs[p]` times plane `sources[p]`."""
        coef = signs[:, None] * self.coef[sources] + 0.0  # adding 0 clears negative zeros
        return self.of(coef, signs * self.b[sources] + 0.0, self.by_feature)

    def widened(self, places: np.ndarray, features: int) -> Self:
        """Column j becomes column `places[j]` of so many. The others are zero."""
        wide = type(self)(len(self.b), features, self.by_feature)
        wide.coef[:, places], wide.b[:] = self.coef, self.b
        return wide

    def assign(self, coef: Any, intercept: Any) -> None:
        """Take a user's starting weights. None leaves that part as it is."""
        for name, given, values in (("coef", coef, self.coef), ("intercept", intercept, self.b)):
            if given is None:
                continue
            given, shape = np.asarray(given, np.float64), values.shape
            if given.shape not in (shape, shape[shape[0] == 1 :]):
                raise UsageError(f"{name}_init must have shape {shape}, not {given.shape}.")
            if not np.isfinite(given).all():
                raise UsageError(f"{name}_init holds NaN or infinity. Give finite numbers.")
            values[:] = given + 0.0  # with no negative zeros, which sparse rows would treat apart

    def frozen(self) -> tuple[np.ndarray, np.ndarray]:
        """Copies of the weights and intercepts that later training will not change."""
        return read_only(self.coef.copy()), read_only(self.b.copy())

    def snapshot(self) -> Snapshot:
        return Snapshot({}, {"coef": self.coef, "intercept": self.b})

    @classmethod
    def restore(cls, snapshot: Snapshot, count: int, features: int) -> Self:
        coef = snapshot.array("coef", np.float64, count, features)
        return cls.of(coef, snapshot.array("intercept", np.float64, count))
