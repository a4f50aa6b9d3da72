import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.errors import UsageError
from novikoff.theory import cover_count, sample_size, vc_bound


@given(st.integers(1, 60), st.integers(1, 30), st.booleans())
def test_covers_count(n, d, fit_intercept):
    expected = 2 * sum(math.comb(n - 1, k) for k in range(d + fit_intercept))
    assert cover_count(n, d, fit_intercept) == expected


def test_half_of_all_labellings_are_possible_at_capacity():
    assert cover_count(2002, 1000) == 2**2001


@given(st.integers(1, 10_000), st.integers(1, 40), st.floats(0.001, 0.5))
def test_the_bound_is_the_formula(n, vc, delta):
    growth = min((2 * n) ** vc + 1, 2 ** (2 * n))
    assert vc_bound(n, vc, delta) == pytest.approx(math.sqrt(8 / n * math.log(4 * growth / delta)))


def test_nothing_overflows():
    assert vc_bound(10**400, 10**390) == pytest.approx(math.sqrt(8e-10 * 400.30103 * math.log(10)))
    assert vc_bound(1e6, 1e5, 5e-324) == pytest.approx(3.33, abs=0.01)
    assert sample_size(3, 1e-200) > 10**400


@pytest.mark.parametrize("vc", [1, 3, 100, 10**6])
def test_the_sample_size_is_the_least_that_meets_the_bound(vc):
    n = sample_size(vc, 0.05, 0.01)
    assert vc_bound(n, vc, 0.01) <= 0.05 < vc_bound(n - 1, vc, 0.01)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (vc_bound, (0, 3), "samples"),
        (vc_bound, (10.5, 3), "samples"),
        (vc_bound, (10, math.inf), "vc_dimension"),
        (vc_bound, (10, 3, 1), "delta"),
        (sample_size, (3, math.nan), "epsilon"),
        (cover_count, ("4", 2), "points"),
        (cover_count, (10**9, 10**8), "too long"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(UsageError, match=message):
        function(*arguments)
