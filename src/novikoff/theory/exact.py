"""Sums of products of floats, with no rounding."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import sparse

from novikoff.theory.rows import Matrix


class Products(NamedTuple):
    """`matrix @ vector` and `|matrix| @ |vector|`, as Python integers that count units."""

    sums: np.ndarray
    sizes: np.ndarray
    unit: Fraction


def as_integers(values: np.ndarray) -> np.ndarray:
    """Python integers with the same ratios as the values."""
    fractions, powers = np.frexp(values)
    digits = (fractions * 2.0**53).astype(np.int64).astype(object)
    return digits << (powers - powers.min(initial=0)).astype(object)


def exact_products(matrix: Matrix, vector: np.ndarray) -> Products:
    """Both are cut into whole numbers so short that float64 sums their products exactly.

    The idea is that of Ozaki, Ogita, Oishi and Rump (2012). The values must be finite.
    """
    bits = (53 - len(vector).bit_length()) // 2
    pieces, powers = zip(*_slices(vector, bits), strict=True)
    factors, shifts = np.column_stack(pieces), np.array(powers, object) - min(powers)
    totals, last = np.zeros((2, matrix.shape[0]), object), None
    for piece, power in _slices(matrix.data if sparse.issparse(matrix) else matrix, bits):
        if sparse.issparse(matrix):
            piece = sparse.csr_array((piece, matrix.indices, matrix.indptr), matrix.shape)
        whole = np.array([piece @ factors, abs(piece) @ abs(factors)], np.int64).astype(object)
        totals = (totals << (0 if last is None else last - power)) + (whole << shifts).sum(axis=2)
        last = power
    return Products(totals[0], totals[1], Fraction(2) ** (power + min(powers)))


def _slices(values: np.ndarray, bits: int) -> Iterator[tuple[np.ndarray, int]]:
    """Whole numbers below 2**bits, with the values' signs, and the powers of two that they count.

    Together they make up the values. The powers fall, and there is at least one.
    """
    largest = np.abs(values).max(initial=0)
    while True:
        power = math.frexp(largest)[1] - bits
        with np.errstate(under="ignore"):
            piece = np.trunc(np.ldexp(values, -power))
            values = values - np.ldexp(piece, power)
        yield piece, power
        if not (largest := np.abs(values).max(initial=0)):
            return
        if not math.isfinite(largest):
            raise OverflowError("only finite numbers have exact products")
