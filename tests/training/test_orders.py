from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from novikoff import DualPerceptron, Perceptron, UsageError, trace
from novikoff.training import Options
from novikoff.training.orders import RowOrder
from tests import reference
from tests.samples import TEXTBOOK, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
forms = pytest.mark.parametrize("form", [Perceptron, DualPerceptron])


@forms
def test_textbook(form):
    X, y = TEXTBOOK
    assert plane(form(order="first").fit(X, y)) == [1, 1, -3]
    listed = form(order=[0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2]).fit(X, y)
    assert (plane(listed), listed.n_updates_) == ([2, 1, -5], 11)
    acb = [0, 2, 1]
    assert plane(form(order="first").fit(X[acb], y[acb])) == [1, 1, -3]
    assert plane(form(order="cyclic").fit(X[acb], y[acb])) == [3, 1, -5]


@given(seeds, storages, st.integers(1, 40))
def test_first(seed, store, updates):
    X, y = labelled(seed, tenths=True)
    w, b = reference.first_mistake(X, y, updates)
    model = Perceptron(order="first", keep="last", max_iter=40, max_updates=updates)
    assert plane(model.fit(store(X), y)) == [*w, b]


@pytest.mark.parametrize("correct_rows", [2, 1000])
def test_random_draws_evenly_from_the_mistakes(correct_rows):
    X, y = np.ones((correct_rows + 4, 1)), np.r_[np.ones(correct_rows), -np.ones(4)]
    runs = (
        trace(X, y, order="random", coef_init=[1], max_updates=1, random_state=seed)
        for seed in range(400)
    )
    counts = Counter(run.last.row for run in runs)
    assert sorted(counts) == list(range(correct_rows, correct_rows + 4))
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_every_permutation_is_as_likely():
    counts = Counter(tuple(RowOrder(Options(), 4).of_pass(number)) for number in range(6000))
    assert {tuple(sorted(order)) for order in counts} == {(0, 1, 2, 3)}
    assert len(counts) == 24
    assert chisquare(list(counts.values())).pvalue > 0.001


@forms
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@pytest.mark.parametrize("cap", [1, 2, 7, 100])
def test_the_cap_on_updates_is_exact(form, multiclass, cap):
    model = form(max_updates=cap, multiclass=multiclass).fit(*noisy(200, 3, 5))
    assert (model.n_updates_, sum(model.mistakes_)) == (cap, cap)
    assert model.stop_reason_ == "max_updates"


@pytest.mark.parametrize("order", [[3], [-1], [0.5], "sorted", 5])
def test_a_wrong_order_is_refused(order):
    with pytest.raises(UsageError, match="order"):
        Perceptron(order=order).fit(*TEXTBOOK)
