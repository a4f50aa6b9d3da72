"""The shortest v with z.v >= 1 for each of a few vectors z, or the reason that there is none.

1 / |v| is their best margin. The method is Goldfarb and Idnani's: v is always the answer for the
active vectors alone, and a mix of them with positive weights. The vector that falls shortest joins
them, and pushes out any whose weight reaches 0. If it is a mix of them with no positive share,
then it and they sum to zero with positive weights, and no v can have all of them on one side.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.linalg import qr_delete
from scipy.linalg.lapack import dtrtrs

from novikoff.theory.budget import Budget

SHORTFALL = 1e-9  # a score this close to 1 has reached it
STEPS_PER_VECTOR = 8  # rounding can make the method cycle


class Basis(Protocol):
    """The linear algebra of the active vectors, in some kind of number."""

    one: Any

    def __init__(self, vectors: np.ndarray, budget: Budget) -> None: ...

    def start(self, active: list[int]) -> bool:
        """Make these vectors the active ones, if they are independent."""

    def solve(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights of the active vectors and their mix v, for which each z.v is 1."""

    def worst(self, normal: np.ndarray) -> tuple[int, np.ndarray]:
        """The index of the vector with the lowest score, and that vector."""

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Each active vector's share in this one, and what is left at right angles to them."""

    def add(self) -> None:
        """Activate the vector that was split last."""

    def drop(self, position: int) -> None: ...

    def confirms(self, weights: np.ndarray, normal: np.ndarray) -> bool:
        """Whether rounding has left this solution the best one."""

    def as_floats(self, numbers: np.ndarray) -> np.ndarray: ...


class Solution(NamedTuple):
    active: list[int]
    weights: np.ndarray  # only their ratios matter
    normal: np.ndarray | None  # None if the active vectors conflict
    best: bool


def shortest_normal(basis: Basis, start: int, count: int) -> Solution:
    """Solve for `count` vectors, guessing that the first `start` will be active."""
    active = list(range(start))
    if not basis.start(active):
        basis.start(active := [])
    weights, normal = basis.solve()
    while (weights < 0).any():
        for position in np.flatnonzero(weights < 0)[::-1]:
            basis.drop(position)
            del active[position]
        weights, normal = basis.solve()

    for _ in range(STEPS_PER_VECTOR * count):
        index, vector = basis.worst(normal)
        if not float(max(-1, min(1, vector @ normal))) < 1 - SHORTFALL:
            break
        weight: Any = 0
        while True:
            shares, rest = basis.split(vector)
            (shrinking,) = (shares > 0).nonzero()
            if rest is None and not len(shrinking):
                conflict = np.append(-shares, basis.one)
                return Solution([*active, index], _ratios(basis, conflict), None, False)
            room = weights[shrinking] / shares[shrinking]
            step = None if rest is None else (1 - vector @ normal) / (rest @ rest)
            blocked = len(room) > 0 and (step is None or room.min() < step)
            step = room.min() if blocked else step
            weights, weight = weights - shares * step, weight + step
            if rest is not None:
                normal = normal + rest * step
            if not blocked:
                break
            position = shrinking[room.argmin()]
            basis.drop(position)
            del active[position]
            weights = np.concatenate([weights[:position], weights[position + 1 :]])
        basis.add()
        active.append(index)
        weights = np.concatenate([weights, [weight]])
    weights, normal = basis.solve()
    best = basis.confirms(weights, normal)
    return Solution(active, _ratios(basis, weights), basis.as_floats(normal), best)


def _ratios(basis: Basis, weights: np.ndarray) -> np.ndarray:
    return basis.as_floats(weights / weights.sum()).clip(min=0)


class FloatBasis:
    """The active vectors as the columns of Q R, which is updated as they come and go."""

    one = 1.0

    def __init__(self, vectors: np.ndarray, budget: Budget) -> None:
        self.vectors, self.budget = vectors, budget
        most, width = min(vectors.shape), vectors.shape[1]
        self.q = np.zeros((width, most), order="F")
        self.r = np.zeros((most, most), order="F")
        self.size = 0

    def start(self, active: list[int]) -> bool:
        size = self.size = len(active)
        if size > len(self.r):
            return False
        self.budget.spend(size * size * len(self.q) / 4)
        self.q[:, :size], self.r[:size, :size] = np.linalg.qr(self.vectors[active].T)
        lengths = np.linalg.norm(self.vectors[active], axis=1)
        return bool((np.abs(self.r.diagonal()[:size]) > 1e-14 * lengths).all())

    def _divide(self, vector: np.ndarray, transposed: bool = False) -> np.ndarray:
        return dtrtrs(self.r[:, : self.size], vector, trans=transposed)[0] if self.size else vector

    def solve(self) -> tuple[np.ndarray, np.ndarray]:
        coordinates = self._divide(np.ones(self.size), transposed=True)
        return self._divide(coordinates), self.q[:, : self.size] @ coordinates

    def worst(self, normal: np.ndarray) -> tuple[int, np.ndarray]:
        index = int((self.vectors @ normal).argmin())
        return index, self.vectors[index]

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        q = self.q[:, : self.size]
        self.budget.spend(self.vectors.size / 4 + 2 * q.size)
        along = vector @ q
        rest = vector - q @ along
        again = rest @ q  # a second sweep takes off what rounding left of the first
        self.along, self.rest = along + again, rest - q @ again
        shares = self._divide(self.along)
        if self.size < len(self.r) and self.rest @ self.rest > 1e-27 * (vector @ vector):
            return shares, self.rest
        shares[np.abs(shares) < 1e-12 * np.abs(shares).max(initial=0)] = 0  # noise, not a share
        return shares, None

    def add(self) -> None:
        size, length = self.size, np.sqrt(self.rest @ self.rest)
        self.q[:, size] = self.rest / length
        self.r[:size, size], self.r[size, size] = self.along, length
        self.size += 1

    def drop(self, position: int) -> None:
        size, self.size = self.size, self.size - 1
        if position < self.size:
            q, r = self.q[:, :size], self.r[:size, :size]
            q, r = qr_delete(q, r, position, which="col", overwrite_qr=True, check_finite=False)
            self.q[:, : self.size] = q[:, : self.size]
            self.r[: self.size, : self.size] = r[: self.size]

    def confirms(self, weights: np.ndarray, normal: np.ndarray) -> bool:
        # No margin exceeds the length of a mean of the vectors: compare the two.
        weights = weights.clip(min=0)
        r = self.r[: self.size, : self.size]
        ceiling = np.linalg.norm(np.triu(r) @ weights) / weights.sum()
        margin = (self.vectors @ normal).min() / np.linalg.norm(normal)
        return bool(0 < ceiling * (1 - 1e-6) < margin)

    def as_floats(self, numbers: np.ndarray) -> np.ndarray:
        return numbers
