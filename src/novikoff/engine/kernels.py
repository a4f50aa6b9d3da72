"""The steps towards kernel values that NumPy is slow at."""

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled
from novikoff.engine.simd.sparse_vectors import PANEL, mix_lines


@compiled
def raise_to_degree(table: ndarray, gamma: float, coef0: float, degree: int, base: ndarray) -> None:
    """table = (gamma * table + coef0) ** degree, in place. `base` is room for one line."""
    top_bit = 1
    while top_bit <= degree // 2:
        top_bit *= 2
    for i in range(len(table)):
        for j in range(len(base)):
            table[i, j] = base[j] = gamma * table[i, j] + coef0 if degree else 1.0
        bit = top_bit // 2
        while bit:  # by repeated squaring
            for j in range(len(base)):
                table[i, j] *= table[i, j] * (base[j] if degree & bit else 1.0)
            bit //= 2


@compiled
def products_skipping_zeros(
    A: ndarray,
    B: ndarray,
    table: ndarray,
    panel: ndarray,
    values: ndarray,
    columns: ndarray,
    ends: ndarray,
) -> None:
    """table = A @ B.T, for an A of mostly zeros and a B of PANEL rows or more.

    `panel` is room for that many of B's rows, turned over. The rest is room for A's values
    and their columns, with one to spare in each row, and for where each row's end.
    """
    count = np.uint64(0)
    for i in range(len(A)):
        for j in range(A.shape[1]):
            values[count], columns[count] = A[i, j], j  # kept only if not zero
            count += np.uint64(A[i, j] != 0)
        values[count], columns[count] = 0.0, 0
        ends[i] = count = count + (count & np.uint64(1))  # made even with a zero
    for first in range(0, len(B), PANEL):
        left = min(first, len(B) - PANEL)  # the last panel overlaps the one before
        some = B[left:]
        for j in range(A.shape[1]):
            for row in range(PANEL):
                panel[j, row] = some[row, j]
        for i in range(len(A)):
            mix_lines(table[i, left:], values, columns, panel, ends[i - 1] if i else 0, ends[i])
