from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from novikoff.theory.exact import exact_products

any_float = st.floats(allow_nan=False, allow_infinity=False)


def assert_exact(matrix, vector, store):
    sums, sizes, unit = exact_products(store(matrix), vector)
    terms = [
        [Fraction(a) * Fraction(b) for a, b in zip(row, vector, strict=True)] for row in matrix
    ]
    assert list(sums * unit) == [sum(row) for row in terms]
    assert list(sizes * unit) == [sum(map(abs, row)) for row in terms]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@given(arrays(float, (4, 5), elements=any_float | st.floats(-2, 2)))
def test_floats_of_any_size(store, table):
    assert_exact(table[1:], table[0], store)


@pytest.mark.parametrize("width", [1, 2047, 2048, 8191])
def test_long_sums_of_the_fullest_digits(width):
    full = np.full(width, np.nextafter(1, 0))
    assert_exact(np.array([full, -full]), full, np.asarray)
