"""Rows with many columns, as text gives: peeling for the verdict, then conjugate gradients."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from novikoff.theory import Undecided, certify
from novikoff.theory.budget import Budget
from novikoff.theory.peeling import peel
from novikoff.theory.rows import Rows


def documents(seed, rows=120, own_words=0.9):
    """Common words of either sign, and for most rows many words that no other row has."""
    rng = np.random.default_rng(seed)
    common = rng.integers(-1, 3, (rows, 12)) * (rng.random((rows, 12)) < 0.3)
    rare = rng.random((rows, 60)) < 0.015
    own = sparse.kron(sparse.diags_array(1.0 * (rng.random(rows) < own_words)), [[0.1] * 40])
    return sparse.hstack([common, rare, own], "csr").astype(float), np.arange(rows) % 3 == 0


def narrowed(X):
    """The same lengths and angles in few columns, which the active-set method takes."""
    return np.linalg.qr(X.toarray().T, mode="r").T


def plain_core(Z):
    kept = set(range(len(Z)))
    while True:
        left = Z[sorted(kept)]
        one_sided = (left >= 0).all(axis=0) | (left <= 0).all(axis=0)
        if not (gone := {i for i in kept if Z[i, one_sided].any()}):
            return sorted(kept)
        kept -= gone


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.sampled_from([0.35, 0.6, 1.0]), st.booleans())
def test_verdicts_match_a_linear_program(seed, own_words, fit_intercept):
    X, y = documents(seed, own_words=own_words)
    signs = np.where(y, 1.0, -1.0)
    Z = signs[:, None] * np.column_stack([X.toarray(), np.full(len(y), fit_intercept)])
    assert peel(Rows(X, signs, True), Budget(np.inf)).kept.tolist() == plain_core(Z[:, :-1])
    Z = sparse.csr_array(Z)
    expected = linprog(np.zeros(Z.shape[1]), -Z, -np.ones(len(y)), bounds=(None, None)).success
    certificate = certify(X, y, fit_intercept, best_margin=False)
    assert certificate.separable == expected
    assert certificate.verify(X, y)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("price", [0, 500])
def test_margin_and_gap_match_the_active_set_method(price, fit_intercept):
    X, y = documents(0, own_words=1)
    X = sparse.hstack([X, price * np.random.default_rng(0).random((len(y), 1))], "csr")
    wide, narrow = certify(X, y, fit_intercept), certify(narrowed(X), y, fit_intercept)
    assert wide.optimal and wide.verify(X, y)
    assert (wide.margin, wide.gap) == pytest.approx((narrow.margin, narrow.gap), rel=2e-6)
    scores = np.where(y, 1, -1) * (X @ wide.gap_coef + wide.gap_intercept)
    assert scores.min() == pytest.approx(1)


def test_the_verdict_comes_before_the_best_margin():
    X, y = documents(0, rows=1500, own_words=1)
    first, short, best = certify(X, y, best_margin=False), certify(X, y, effort=0.02), certify(X, y)
    assert [found.optimal for found in (first, short, best)] == [False, False, True]
    assert all(found.verify(X, y) for found in (first, short, best))
    assert 0 < first.margin <= short.margin < best.margin


def test_large_rows_that_cannot_be_peeled():
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 1400), density=0.02, rng=rng, format="csr")
    y = X @ rng.normal(size=1400) > 0
    certificate = certify(X, y)
    assert certificate.optimal and certificate.verify(X, y)


def test_the_quick_look_that_fit_takes_at_large_text_seeks_only_equal_rows():
    X, y = documents(0, rows=1500, own_words=1)
    with pytest.raises(Undecided):
        certify(X, y, effort=0.01)
    twice = sparse.vstack([X, X[[4]]])
    assert certify(twice, np.append(y, not y[4]), effort=0.01).rows.tolist() == [4, 1500]
