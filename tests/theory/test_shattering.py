from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from novikoff import theory
from novikoff.errors import DataError

seeds = st.integers(0, 2**32)


def cube(d):
    return np.array(list(product((0, 1), repeat=d)))


def possible(points, labels, fit_intercept=True):
    Z = np.array(labels)[:, None] * np.column_stack([points, [fit_intercept] * len(points)])
    return linprog(np.zeros(Z.shape[1]), -Z, -np.ones(len(Z)), bounds=(None, None)).success


@pytest.mark.parametrize(("d", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_labellings_of_cubes(d, count):
    assert theory.count_dichotomies(cube(d)) == count


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_counts_match_trying_every_labelling(seed, fit_intercept):
    rng = np.random.default_rng(seed)
    points = rng.integers(-1, 2, (rng.integers(1, 6), rng.integers(1, 4)))
    every = list(product((-1, 1), repeat=len(points)))
    expected = [possible(points, labels, fit_intercept) for labels in every]
    listed = theory.labellings(points, fit_intercept)
    assert [tuple(labels) for labels, _ in listed] == every
    assert [certificate.separable for _, certificate in listed] == expected
    assert all(certificate.verify(points, labels) for labels, certificate in listed)
    assert theory.count_dichotomies(points, fit_intercept) == sum(expected)
    assert theory.count_dichotomies(sparse.csr_array(points), fit_intercept) == sum(expected)
    assert theory.shatters(points, fit_intercept) == all(expected)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("n", "d"), [(7, 1), (8, 2), (7, 3), (30, 40)])
def test_points_in_general_position_reach_covers_count(n, d, fit_intercept):
    points = np.random.default_rng(0).normal(size=(n, d))
    assert theory.count_dichotomies(points, fit_intercept) == theory.cover_count(
        n, d, fit_intercept
    )


def test_shattering_ignores_scale_and_offset_but_not_rounding():
    triangle = np.array([[0, 0], [1, 0], [0, 1]])
    assert theory.shatters(triangle * [1e-200, 1e200])
    assert theory.shatters(triangle + 1.7e9)
    assert theory.shatters([[0, 0], [1, 1], [2, 2 + 1e-12]])
    on_a_line = [[0.1, 0.3], [0.3, 0.1], [0.2, 0.2]]
    assert not theory.shatters(on_a_line)
    assert theory.count_dichotomies(on_a_line) == 6
    assert not theory.shatters(np.zeros((100_000, 2)))


@given(seeds, st.integers(1, 8))
def test_d_plus_one_points_take_any_labelling(seed, d):
    rng = np.random.default_rng(seed)
    points, labels = rng.normal(size=(d + 1, d)) + 100, rng.choice([-1, 1], d + 1)
    coef, intercept = theory.separating_weights(points, labels)
    assert points @ coef + intercept == pytest.approx(labels)


@given(seeds, st.integers(1, 6), st.integers(2, 4), st.booleans())
def test_no_hyperplane_gives_radons_labelling(seed, d, extra, on_a_grid):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 2, (d + extra, d)) if on_a_grid else rng.normal(size=(d + extra, d))
    labels = theory.radon_partition(points)
    assert set(labels) == {-1, 1}
    assert not possible(points, labels)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.radon_partition, [np.eye(3)], "independent"),
        (theory.radon_partition, [np.zeros((600, 598))], "at most 500"),
        (theory.separating_weights, [cube(2), [1, 1, 1, -1]], "takes 3 points"),
        (theory.separating_weights, [[[0, 0], [1, 1], [2, 2]], [1, -1, 1]], "one hyperplane"),
        (theory.count_dichotomies, [cube(5)], "at most 20"),
        (theory.count_dichotomies, [np.eye(20, 17)], "cover_count"),
        (theory.labellings, [cube(4)], "at most 12"),
        (theory.shatters, [np.eye(600)], "at most 500"),
        (theory.shatters, [[[np.nan]]], "Row 0"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(DataError, match=message):
        function(*arguments)
