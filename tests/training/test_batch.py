import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from novikoff import BatchPerceptron, DataError, UsageError
from tests import reference
from tests.samples import TEXTBOOK, XOR, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_textbook():
    model = BatchPerceptron().fit(*TEXTBOOK)
    assert (plane(model), model.n_updates_, model.converged_) == ([3, 1, -7], 12, True)


@given(seeds, storages)
def test_equals_the_reference(seed, store):
    X, y = labelled(seed, columns=8)
    history = reference.batch(X, y, 9)
    kept = {
        "last": history[-1],
        "averaged": reference.averaged(history),
        "pocket": reference.pocket(X, y, history),
    }
    for keep, (w, b) in kept.items():
        assert plane(BatchPerceptron(keep=keep, max_iter=9).fit(store(X), y)) == [*w, b]


@given(seeds, st.sampled_from([0.0, 0.1]), st.sampled_from([np.float64, np.float32]))
def test_sifting_changes_no_decision_near_a_tie(seed, margin, dtype):
    X, y = labelled(seed, tenths=True, rows=900, columns=30)
    start = np.random.default_rng(seed).integers(-3, 4, (1, X.shape[1])) / 10
    sifted, visited = (
        BatchPerceptron(keep="last", max_iter=9, margin=margin).fit(rows, y, coef_init=start)
        for rows in (X.astype(dtype), sparse.csr_array(X.astype(dtype)))
    )
    assert (sifted.mistakes_, plane(sifted)) == (visited.mistakes_, plane(visited))
    scores = np.array([reference.dot(start[0], x) for x in X.astype(dtype).astype(float)])
    assert sifted.mistakes_[0] == np.count_nonzero(y * scores <= margin)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_sifting_hides_no_bad_value(value):
    X, y = noisy(100, 3)
    X[37, 1] = value
    with pytest.raises(DataError, match="37"):
        BatchPerceptron(max_iter=50).fit(X, y, coef_init=np.ones((1, 3)))


@given(seeds, storages)
def test_a_joint_step_sums_the_corrections(seed, store):
    X, y = labelled(seed, 5)
    rows, W = np.c_[X, np.ones(len(X))], np.zeros((5, X.shape[1] + 1))
    for _ in range(4):
        scores, true = rows @ W.T, np.eye(5)[y]
        rivals = np.where(true, -np.inf, scores)
        wrong = scores[true > 0] <= rivals.max(axis=1)
        W += (true - np.eye(5)[rivals.argmax(axis=1)])[wrong].T @ rows[wrong]
    model = BatchPerceptron(keep="last", max_iter=4).fit(store(X), y)
    assert_allclose(np.c_[model.coef_, model.intercept_], W)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 5])
def test_large_steps_are_shared_among_threads(store, classes, monkeypatch):
    X, y = noisy(50_000, 30, classes)

    def fitted(X, n_jobs):
        model = BatchPerceptron(keep="averaged", max_iter=4, n_jobs=n_jobs).fit(store(X), y)
        return model.coef_.tolist(), model.intercept_.tolist(), model.mistakes_

    assert fitted(X, 1) == fitted(X, 3)
    shared = fitted(X.round(), 2)
    X[[30_000, 49_000], 3] = np.nan
    with pytest.raises(DataError, match="30000"):
        fitted(X, 2)
    monkeypatch.setattr("novikoff.training.forms.batch._SHARED_WORK", 10**18)
    assert shared == fitted(noisy(50_000, 30, classes)[0].round(), 2)


def test_a_zero_gradient_is_not_convergence():
    with pytest.warns(ConvergenceWarning):
        model = BatchPerceptron().fit(*XOR)
    assert (plane(model), model.stop_reason_) == ([0, 0, 0], "not_separable")


def test_there_is_no_vote():
    with pytest.raises(UsageError, match="keep"):
        BatchPerceptron(keep="voted").fit(*TEXTBOOK)
