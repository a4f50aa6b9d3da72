"""Kernel values, a tile at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np

from novikoff.engine.kernels import raise_to_degree
from novikoff.errors import DataError
from novikoff.threads import in_parallel, thread_count
from novikoff.training.matrix import Matrix, dense, is_sparse
from novikoff.training.options import Options
from novikoff.training.products import products, skips_zeros

_TILE_SIDE = 1024  # long enough for matrix products to run at full speed
_TILE_VALUES = 2**22  # of the rows themselves, once they are float64
_LONGEST_PRODUCT = 10**10  # multiplications
_BUILT_IN = ("linear", "poly", "rbf")
_FEW_PLANES = 32  # for which separate dot products are about as quick as a matrix product
_SHARE_ROWS = 256  # of a tile, for one thread
_DENSE_ENOUGH = 0.03  # from this share of non-zeros, a dense product is the faster


@dataclass(frozen=True)
class Kernel:
    name: str | Callable[..., Any] = "linear"
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0
    capacity: int = _TILE_SIDE**2  # kernel values that may be held at once
    n_jobs: int | None = None

    @classmethod
    def of(cls, options: Options, gamma: float) -> Self:
        capacity = max(1, int(min(options.cache_size * 2**20 / 8, 2**62)))
        return cls(options.kernel, options.degree, gamma, options.coef0, capacity, options.n_jobs)

    def side(self, X: Matrix) -> int:
        """How many of X's rows to take at a time. Two tiles may be alive at once."""
        width = X.shape[1] if not is_sparse(X) or _dense_enough(X) else 1
        return max(1, min(_TILE_SIDE, math.isqrt(self.capacity // 2), _TILE_VALUES // width))

    def table(self, A: Matrix, B: Matrix, ids: np.ndarray) -> np.ndarray:
        """K(a, b) for each row of A and of B. `ids` are B's numbers among the training rows."""
        with np.errstate(over="ignore", invalid="ignore"):  # the scores are checked
            if self.name == "precomputed":
                return np.ascontiguousarray(dense(A[:, ids]))
            if callable(self.name):
                return _checked(self.name(A.astype(np.float64), B.astype(np.float64)), A, B)
            if self.name == "rbf":
                return self._rbf(*_operands(A, B))
            table = products(*_operands(A, B), self.n_jobs)
            if self.name == "poly":
                raise_to_degree(table, self.gamma, self.coef0, self.degree, np.empty(len(ids)))
            return table

    def gram(self, X: Matrix, ids: np.ndarray) -> np.ndarray:
        """K for every two rows. Ctrl-C cannot stop a product, so a long one goes in tiles."""
        n, side = len(ids), self.side(X)
        values = X.nnz if is_sparse(X) and not _dense_enough(X) else math.prod(X.shape)
        if n * values <= _LONGEST_PRODUCT or self.name == "precomputed":
            return self.table(X, X, ids)
        table, parts = np.empty((n, n)), [slice(at, at + side) for at in range(0, n, side)]
        for rows, columns in combinations_with_replacement(parts, 2):
            tile = self.table(X[rows], X[columns], ids[columns])
            table[columns, rows], table[rows, columns] = tile.T, tile
        return table

    def scores(self, A: Matrix, B: Matrix, ids: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """`coef @ K(B, A)`: a line for each plane, and a column for each row of A."""
        scores, side = np.zeros((len(coef), A.shape[0])), self.side(A)
        if not (len(ids) and A.shape[0]):
            return scores
        # Few rows on one side leave room for more on the other.
        height = side * max(1, side // max(1, len(ids), A.shape[1]))
        # After a product, OpenBLAS's threads spin and would take the cores from ours. So where
        # zeros are skipped, it is not called. The shares do not depend on the number of threads.
        ours = self.name in _BUILT_IN and len(coef) <= _FEW_PLANES and skips_zeros(A[:height], B)
        shares = max(1, min(height, A.shape[0]) // _SHARE_ROWS) if ours else 1
        height = -(-min(height, A.shape[0]) // shares)
        kernel = replace(self, n_jobs=1) if shares > 1 else self

        @np.errstate(over="ignore", invalid="ignore")
        def fill(top: int) -> None:
            rows = A[top : top + height].astype(np.float64, copy=False)
            for left in range(0, len(ids), side):
                part = slice(left, left + side)
                table, weights = kernel.table(rows, B[part], ids[part]), coef[:, part]
                more = np.vecdot(table[:, None], weights).T if ours else weights @ table.T
                scores[:, top : top + height] += more

        in_parallel(fill, range(0, A.shape[0], height), min(shares, thread_count(self.n_jobs)))
        return scores

    def _rbf(self, A: Matrix, B: Matrix) -> np.ndarray:
        squares = _squares(B)
        if self.gamma * squares.max() > 1e4:
            # Far from the origin, |a|^2 + |b|^2 - 2 a.b would cancel to noise.
            A, B = _recentred(A, B)
            squares = _squares(B)
        table = products(A, B, self.n_jobs)
        table *= 2.0
        table -= squares
        table -= _squares(A)[:, None]
        np.clip(table, -700 / self.gamma, 0.0, out=table)  # subnormal results are very slow
        table *= self.gamma
        return np.exp(table, out=table)


def gamma_for(options: Options, X: Matrix) -> float:
    """The option `gamma` as a number, worked out as scikit-learn's SVC does."""
    if not isinstance(options.gamma, str):
        return options.gamma
    if options.gamma == "auto" or options.kernel not in ("poly", "rbf"):
        return 1 / X.shape[1]
    size = math.prod(X.shape)
    values = X.data[: X.nnz] if is_sparse(X) else X.reshape(-1)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.sum(dtype=np.float64) / size
        pieces = np.array_split(values, len(values) // 2**16 + 1)
        spread = sum(np.square(piece - mean).sum() for piece in pieces)
        gamma = size / (X.shape[1] * (spread + (size - len(values)) * mean**2) or size)
    if not 0 < gamma < math.inf:
        raise DataError("The variance of X overflows. Scale the columns, or give gamma.")
    return float(gamma)


def _dense_enough(X: Matrix) -> bool:
    return bool(X.nnz >= _DENSE_ENOUGH * math.prod(X.shape))


def _operands(A: Matrix, B: Matrix) -> tuple[Matrix, Matrix]:
    def ready(X: Matrix) -> Matrix:
        return X.astype(np.float64) if is_sparse(X) and not _dense_enough(X) else dense(X)

    first = ready(A)
    return first, first if A is B else ready(B)  # NumPy halves the work for A @ A.T


def _squares(X: Matrix) -> np.ndarray:
    return np.ravel(X.multiply(X).sum(axis=1)) if is_sparse(X) else np.einsum("ij,ij->i", X, X)


def _recentred(A: Matrix, B: Matrix) -> tuple[Matrix, Matrix]:
    """Both moved so that B's first row is the origin. Sparse rows gain only that row's columns."""
    origin = B[:1]
    return tuple(
        X - type(X)(origin)[np.zeros(X.shape[0], int)] if is_sparse(X) else X - dense(origin)
        for X in (A, B)
    )


def _checked(table: Any, A: Matrix, B: Matrix) -> np.ndarray:
    table = np.array(table.toarray() if hasattr(table, "toarray") else table, np.float64, order="C")
    if table.shape != (A.shape[0], B.shape[0]):
        raise DataError(
            f"kernel(A, B) must return a value for each row of A and each row of B: shape "
            f"{(A.shape[0], B.shape[0])}, not {table.shape}."
        )
    return table
