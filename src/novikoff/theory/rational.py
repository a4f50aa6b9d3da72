"""The active-set method's linear algebra with no rounding, for data that defeats float64."""

import math
import sys

import numpy as np
from flint import fmpq, fmpq_mat

from novikoff.theory.active_set import SHORTFALL
from novikoff.theory.budget import Budget
from novikoff.theory.checks import ROUNDING

# A hyperplane must clear each value by three roundings: its own, its weight's and the intercept's.
BLUR = fmpq(*(3 * ROUNDING).as_integer_ratio())
LARGEST = int(sys.float_info.max)


class RationalBasis:
    """Each vector stands for a box: every value but the constant may be off by BLUR of itself.

    So a solution still separates once it is rounded, and a conflict shows a gap too thin to count.
    """

    one = fmpq(1)

    def __init__(self, vectors: np.ndarray, budget: Budget) -> None:
        budget.spend(3_000 * vectors.size)
        self.budget, self.width = budget, vectors.shape[1]
        exact = [[fmpq(*value.as_integer_ratio()) for value in row] for row in vectors.tolist()]
        self.vectors = np.array(exact, dtype=object)
        self.blurs = abs(self.vectors) * np.array(BLUR)
        self.blurs[:, -1] = fmpq(0)
        self.tables = fmpq_mat(exact), fmpq_mat(self.blurs.tolist())
        self.bits = 110 + int(np.ptp(np.frexp(vectors)[1]))
        self.active: list[np.ndarray] = []

    def _matrix(self) -> fmpq_mat:
        size = len(self.active)
        words = 1 + size * self.bits / 32  # of one number in a solution
        self.budget.spend(words * (10 * size**2 * words**0.5 + 600 * sum(self.vectors.shape)))
        return fmpq_mat(size, self.width, [value for row in self.active for value in row])

    def start(self, active: list[int]) -> bool:
        self.active = list(self.vectors[active])
        return self._matrix().rank() == len(active)

    def _mix_with_scores(self, matrix: fmpq_mat, scores: fmpq_mat) -> tuple[np.ndarray, np.ndarray]:
        weights = (matrix * matrix.transpose()).solve(scores)
        return _array(weights), _array(matrix.transpose() * weights)

    def solve(self) -> tuple[np.ndarray, np.ndarray]:
        return self._mix_with_scores(self._matrix(), _column(np.ones(len(self.active), object)))

    def worst(self, normal: np.ndarray) -> tuple[int, np.ndarray]:
        values, blurs = self.tables
        index = int(_array(values * _column(normal) - blurs * _column(abs(normal))).argmin())
        towards = np.array([(value > 0) - (value < 0) for value in normal], dtype=object)
        return index, self.vectors[index] - self.blurs[index] * towards

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        self.last, matrix = vector, self._matrix()
        shares, along = self._mix_with_scores(matrix, matrix * _column(vector))
        rest = vector - along
        return shares, rest if rest.any() else None

    def add(self) -> None:
        self.active.append(self.last)

    def drop(self, position: int) -> None:
        del self.active[position]

    def confirms(self, weights: np.ndarray, normal: np.ndarray) -> bool:
        score = self.worst(normal)[1] @ normal
        return score > 0 and float(score) >= 1 - SHORTFALL

    def as_floats(self, numbers: np.ndarray) -> np.ndarray:
        return np.array([int(x.p) / int(x.q) if abs(x) <= LARGEST else math.nan for x in numbers])


def _column(numbers: np.ndarray) -> fmpq_mat:
    return fmpq_mat(len(numbers), 1, numbers.tolist())


def _array(column: fmpq_mat) -> np.ndarray:
    return np.array(column.entries(), dtype=object)
