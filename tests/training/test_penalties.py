import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Perceptron as Peer

from novikoff import DataError, DualPerceptron, Perceptron, UsageError, load, save
from novikoff.training import Options
from tests import reference
from tests.samples import TEXTBOOK, noisy, plane, seeds

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
L1_SHARES = {"l2": 0.0, "l1": 1.0, "elasticnet": 0.15}
penalties = pytest.mark.parametrize("penalty", L1_SHARES)


def with_gaps(seed, classes=2):
    X, y = noisy(40, 6, classes, seed)
    return X * (np.random.default_rng(seed).random(X.shape) < 0.6), y


@penalties
@given(seeds, st.sampled_from([1e-3, 0.05, 0.9, 3.0]))
def test_equals_the_reference(penalty, seed, alpha):
    X, y = with_gaps(seed)
    visits = reference.cyclic(len(y), 3)
    history = reference.penalised(X, 2 * y - 1, visits, 0.7, alpha, L1_SHARES[penalty], margin=0.1)
    options = {"order": "cyclic", "max_iter": 3, "eta0": 0.7, "alpha": alpha, "margin": 0.1}
    for keep, expected in (("last", history[-1]), ("averaged", reference.averaged(history))):
        model = Perceptron(penalty=penalty, keep=keep, **options)
        assert_allclose(dense := plane(model.fit(X, y)), np.hstack(expected), atol=1e-7)
        assert plane(model.fit(sparse.csr_array(X), y)) == dense


@penalties
@pytest.mark.parametrize("classes", [2, 4])
def test_equals_scikit_learn(penalty, classes):
    X, y = noisy(300, 9, classes)
    common = {"penalty": penalty, "alpha": 0.003, "max_iter": 4}
    ours = Perceptron(order="cyclic", keep="last", multiclass="ovr", **common).fit(X, y)
    assert_allclose(ours.coef_, Peer(shuffle=False, tol=None, **common).fit(X, y).coef_, atol=1e-9)


@penalties
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_run_can_be_broken_anywhere(penalty, store, tmp_path):
    X, y = with_gaps(1, classes=3)
    options = {"penalty": penalty, "alpha": 0.01, "order": "cyclic", "keep": "averaged"}
    whole, chunked = Perceptron(max_iter=4, **options).fit(X, y), Perceptron(**options)
    save(Perceptron(max_iter=2, warm_start=True, **options).fit(store(X), y), tmp_path / "half")
    assert (load(tmp_path / "half").fit(store(X), y).coef_ == whole.coef_).all()
    for rows in np.split(np.arange(40), [1, 2, 17]) * 4:
        chunked.partial_fit(store(X[rows]), y[rows], [0, 1, 2])
    assert_allclose(chunked.coef_, whole.coef_, atol=1e-9)


@pytest.mark.filterwarnings("error")
def test_l1_drops_useless_columns_by_default():
    X, y = noisy(2000, 3)
    X = np.hstack([X, np.random.default_rng(1).normal(size=(2000, 60))])
    model = Perceptron(penalty="l1", alpha=0.01).fit(X, y)
    assert np.count_nonzero(model.coef_) < 30
    assert model.score(X, y) > 0.88


def test_a_clean_pass_does_not_end_the_shrinking():
    model = Perceptron(penalty="l2", order="cyclic", max_iter=50).fit(*TEXTBOOK)
    assert (model.n_iter_, model.mistakes_[-1]) == (50, 0)


def test_the_cap_and_bad_values():
    X, y = noisy(200, 3, 5)
    assert Perceptron(penalty="l2", multiclass="ovr", max_updates=7).fit(X, y).n_updates_ == 7
    X[17, 1] = np.nan
    with pytest.raises(DataError, match="Row 17 has NaN"):
        Perceptron(penalty="l1").fit(X, y)


@pytest.mark.parametrize(
    "other",
    [
        {"form": "dual"},
        {"form": "batch"},
        {"keep": "pocket"},
        {"keep": "voted"},
        {"order": "first"},
        {"record": True},
        {"rule": "passive-aggressive"},
    ],
)
def test_what_a_penalty_does_not_go_with(other):
    with pytest.raises(UsageError, match="A penalty does not go with"):
        Options(penalty="l2", **other)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_early_stopping_ends_once_the_held_rows_gain_nothing(form):
    X, y = noisy(600, 5, 3)
    models = [form(early_stopping=True, n_iter_no_change=n, max_iter=500) for n in (2, 6)]
    hasty, patient = (model.fit(X, y) for model in models)
    assert hasty.stop_reason_ == patient.stop_reason_ == "early_stopping"
    assert 3 <= hasty.n_iter_ <= patient.n_iter_ - 4 < 40
    assert hasty.score(X, y) > 0.88


def test_the_held_rows_are_a_share_of_each_class_and_are_not_learned():
    y = np.repeat([0, 1, 2], [80, 19, 1])
    model = Perceptron(early_stopping=True, validation_fraction=0.25, max_iter=1, margin=1e9)
    learned = model.fit(np.eye(100), y).coef_.any(axis=0)
    assert np.bincount(y[~learned], minlength=3).tolist() == [20, 5, 0]
    with pytest.raises(UsageError, match="early_stopping needs all rows"):
        model.partial_fit(np.eye(100)[:1], y[:1])


def test_the_command_line(cli, examples, tmp_path):
    train = ("train", examples / "wine.csv", "-o", tmp_path / "model")
    for where in ("--stream", "--no-stream"):
        assert cli(*train, "--penalty", "l1", "--alpha", "0.05", where).status == 0
        assert load(tmp_path / "model").learner.weights.coef.min() < 0
        assert (load(tmp_path / "model").learner.weights.coef == 0).any()
    assert cli(*train, "--early-stopping", "--n-iter-no-change", "2").status == 0
    assert load(tmp_path / "model").learner.stop_reason == "early_stopping"
    assert "without --penalty elasticnet" in cli(*train, "--penalty", "l1", "--l1-ratio", "1").err
    assert "without --early-stopping" in cli(*train, "--validation-fraction", "0.2").err
