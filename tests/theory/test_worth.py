"""Cover's count and the bounds on the fewest errors."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from novikoff.pipeline.audit.certifying import certify
from novikoff.theory import cover_count
from novikoff.theory.duplicates import contradictions, equal_rows
from novikoff.theory.worth import cover_share


def fewest_errors(X, y, fit_intercept):
    """By brute force: the fewest rows without which a linear program finds a hyperplane."""
    Z = np.where(y, 1, -1)[:, None] * np.column_stack([X, np.full(len(y), fit_intercept)])
    for count in range(len(y)):
        for removed in combinations(range(len(y)), count):
            rest = np.delete(Z, removed, axis=0)
            if linprog(
                np.zeros(Z.shape[1]), -rest, -np.ones(len(rest)), bounds=(None, None)
            ).success:
                return count
    return len(y)


def flipped(rows, columns, flips):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    X[:, 0] += np.sign(X[:, 0]) / 2
    y, wrong = X[:, 0] > 0, rng.choice(rows, flips, replace=False)
    y[wrong] ^= True
    return X, y, wrong


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.booleans(), st.booleans())
def test_the_bounds_enclose_the_minimum_found_by_brute_force(seed, fit_intercept, on_a_grid):
    rng = np.random.default_rng(seed)
    shape = rng.integers(4, 10), rng.integers(1, 3)
    X = rng.integers(-1, 2, shape) if on_a_grid else rng.normal(size=shape)
    y = rng.permutation(len(X)) % 2 == 0
    verdict = certify(X, y, fit_intercept, bounds=True, effort=0.1)
    assume(not verdict.separable)
    errors = verdict.errors
    assert 1 <= errors.lower <= fewest_errors(X, y, fit_intercept) <= errors.upper
    assert verdict.verify(X, y)
    scores = np.where(y, 1, -1) * (X @ errors.coef + errors.intercept)
    assert (np.delete(scores, errors.remove) > 0).all()


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array, lambda X: X * [1e9, 1e-9, 1] + 5])
def test_flipped_labels_are_counted_and_listed(stored):
    X, y, wrong = flipped(500, 3, 10)
    verdict = certify(stored(X), y, bounds=True)
    assert (verdict.errors.lower, verdict.errors.upper) == (10, 10)
    assert set(verdict.errors.remove) == set(wrong)
    assert "exactly 10." in str(verdict)
    assert verdict.verify(stored(X), y)


def test_equal_rows_among_wide_ones_cost_their_smaller_side():
    X = sparse.kron(sparse.eye_array(60), [[1.0] * 20], format="csr")[[*range(60), 0, 0, 0, 0, 7]]
    y = np.array([*(np.arange(60) % 2), 1, 1, 0, 1, 0])
    verdict = certify(X, y, bounds=True)
    assert sorted(verdict.errors.remove) in ([0, 7, 62], [0, 62, 64])
    assert verdict.errors.lower == 3 and verdict.verify(X, y)


def test_more_effort_brings_the_bounds_closer():
    X, y, _ = flipped(3000, 5, 60)
    quick, longer = (certify(X, y, bounds=True, effort=effort).errors for effort in (0.01, 0.2))
    assert quick.verify(X, y) and longer.verify(X, y)
    assert quick.lower < longer.lower <= longer.upper <= min(60, quick.upper)


def test_tampered_bounds_fail():
    X, y, _ = flipped(100, 2, 3)
    verdict = certify(X, y, bounds=True)
    real = verdict.errors
    for change in [
        {"remove": real.remove[1:]},
        {"coef": -real.coef},
        {"coef": real.coef[:1]},
        {"conflicts": real.conflicts * 2, "weights": real.weights * 2},
        {"conflicts": [conflict - 100 for conflict in real.conflicts]},
        {"weights": [np.roll(weights, 1) for weights in real.weights]},
        {"weights": real.weights[1:]},
    ]:
        assert not replace(verdict, errors=replace(real, **change)).verify(X, y), change


def test_arrays_get_bounds_only_on_request():
    assert certify(*flipped(100, 2, 3)[:2]).errors is None


@pytest.mark.parametrize(("points", "dimension"), [*product((2, 5, 40, 900), (1, 19, 440))])
def test_the_share_is_covers_count_over_all_labellings(points, dimension):
    expected = cover_count(points, dimension) / 2**points
    assert cover_share(points, dimension + 1) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("columns", "copies", "words"),
    [(60, 1, "almost any labelling"), (19, 1, "up to 50% of all"), (3, 1, None), (3, 20, None)],
)
def test_a_separable_answer_says_when_it_is_worth_little(columns, copies, words):
    X, y, _ = flipped(40, columns, 0)
    verdict = certify(np.tile(X, copies), y)
    assert verdict.chance == pytest.approx(cover_count(40, columns) / 2**40, abs=1e-9)
    assert words in str(verdict) if words else "Cover" not in str(verdict)


def test_many_words_of_a_few_rows_are_no_reason_for_caution():
    X, y, _ = flipped(600, 2, 0)
    long_texts = sparse.kron(sparse.eye_array(600, 5), [[1.0] * 400])
    assert certify(sparse.hstack([X, long_texts]), y).chance == 0


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_equal_rows(stored):
    X = np.array([[1e17, 0], [1e17, 1], [1e17, -0.0], [0, 0], [1e17, 1], [0, 0]])
    groups = equal_rows(stored(X))
    assert groups.tolist() == [0, 1, 0, 2, 1, 2]
    found = contradictions(groups, np.array([0, 1, 1, 2, 1, 0]))
    assert [rows.tolist() for rows in found] == [[0, 2], [3, 5]]
