"""The training rows that a model has to keep."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.training.matrix import Matrix, dense, is_sparse, prepared, stacked
from novikoff.training.planes import Planes
from novikoff.training.snapshot import Snapshot


@dataclass(frozen=True)
class Support:
    """Rows that were corrected. They are numbered in the order seen, across calls."""

    ids: np.ndarray  # rising
    rows: Matrix  # with no columns if the kernel is precomputed
    seen: int

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls(np.empty(0, np.int64), np.empty((0, width)), 0)

    def came_from(self, X: Matrix) -> bool:
        """Whether X can stand for the rows seen so far."""
        if X.shape[0] != self.seen:
            return False
        differs = self._stored(X, self.ids) != self.rows
        return not differs.sum()

    def including(self, X: Matrix, first_id: int, ids: np.ndarray) -> Self:
        """With these ids added. X's rows are numbered from `first_id`."""
        new = np.setdiff1d(ids, self.ids)
        rows = self._stored(X, new - first_id)
        if len(self.ids):
            rows = stacked([self.rows, rows])
        ids = np.concatenate([self.ids, new])
        if first_id < self.seen:
            rising = np.argsort(ids)
            ids, rows = ids[rising], rows[rising]
        return type(self)(ids, rows, first_id + X.shape[0])

    def combined(self, planes: Planes) -> Planes:
        """w = the sum of alpha y x, from planes with a column for each of these rows."""
        return Planes.of((self.rows.T @ planes.coef.T).T, planes.b)

    def widened(self, places: np.ndarray, features: int) -> Self:
        """As `Planes.widened`."""
        old, shape = self.rows, (len(self.ids), features)
        if is_sparse(old):
            rows = prepared(type(old)((old.data, places[old.indices], old.indptr), shape))
        else:
            rows = np.zeros(shape)
            rows[:, places] = old
        return replace(self, rows=rows)

    def _stored(self, X: Matrix, positions: np.ndarray) -> Matrix:
        if self.rows.shape[1] == 0:
            return np.empty((len(positions), 0))
        rows = X[positions].astype(np.float64)
        if not len(self.ids) or is_sparse(self.rows) == is_sparse(rows):
            return rows
        return type(self.rows)(rows) if is_sparse(self.rows) else dense(rows)

    def snapshot(self) -> Snapshot:
        rows, arrays = self.rows, {"ids": self.ids}
        if is_sparse(rows):
            arrays["values"] = rows.data
            arrays["indices"] = rows.indices.astype(np.int64)
            arrays["indptr"] = rows.indptr.astype(np.int64)
        else:
            arrays["rows"] = rows
        return Snapshot({"seen": self.seen}, arrays)

    @classmethod
    def restore(cls, snapshot: Snapshot, width: int) -> Self:
        seen = snapshot.count("seen")
        ids = snapshot.indices("ids", seen)
        if (np.diff(ids) <= 0).any():
            raise ValueError("the support rows are out of order.")
        if "rows" in snapshot.arrays:
            return cls(ids, snapshot.array("rows", np.float64, len(ids), width), seen)
        from scipy.sparse import csr_array

        values = snapshot.array("values", np.float64, None)
        indices = snapshot.indices("indices", width, len(values))
        indptr = snapshot.indices("indptr", len(values) + 1, len(ids) + 1)
        return cls(ids, prepared(csr_array((values, indices, indptr), (len(ids), width))), seen)
