"""`partial_fit` and `warm_start`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone

from novikoff import BatchPerceptron, DataError, DualPerceptron, Perceptron, UsageError, load, save
from tests.samples import TEXTBOOK, labelled, noisy, plane

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("rows", [[slice(3)], [slice(0, 1), slice(1, 2), slice(2, 3)]])
def test_twenty_calls_are_twenty_passes(rows):
    (X, y), model = TEXTBOOK, Perceptron(keep="averaged")
    for part in rows * 20:
        model.partial_fit(X[part], y[part])
    assert plane(model) == [73 / 60, 73 / 60, -149 / 60]


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@pytest.mark.parametrize("arrival", ["abcd", "dcba", "cadb"])
def test_the_model_grows_with_new_classes(form, multiclass, arrival):
    places = dict(zip("abcd", np.eye(4), strict=True))
    model = form(multiclass=multiclass, keep="last")
    for count in range(1, 5):
        seen = list(arrival[:count])
        X = np.array([places[label] for label in seen])
        for _ in range(30):
            model.partial_fit(X, seen)
        assert model.classes_.tolist() == sorted(seen)
        assert model.predict(X).tolist() == seen


@pytest.mark.parametrize("keep", ["last", "averaged", "voted"])
def test_growing_keeps_what_was_learned(keep):
    X, y = noisy(200, 4)
    model = Perceptron(keep=keep, multiclass="ovr").partial_fit(X, 2 * y)
    before = model.decision_function(X)
    model.partial_fit(X[:1], [1], sample_weight=[0])
    assert_allclose(model.decision_function(X)[:, 2], before, atol=0.1)
    assert_allclose(model.decision_function(X)[:, 0], -before, atol=0.1)


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 0, 0], [2, 0, 0]], ["a", "c"], "'c' is not among the classes"),
        ([[-9, 0, 0], [0, np.nan, 0]], ["b", "a"], "Row 1 has NaN in column 1"),
        ([[-1e308, 0, 0], [-1e308, 0, 0]], ["b", "b"], "overflow"),
        ([[1, 0]], ["a"], "features"),
        ([[1, 0, 0]], [1], "mix text and numbers"),
    ],
)
def test_a_refused_call_changes_nothing(form, store, X, y, message):
    model = form().partial_fit(np.eye(3)[:2], ["b", "a"], classes=["a", "b"])
    before = model.snapshot()
    before = pickle.loads(pickle.dumps(before))
    with pytest.raises(ValueError, match=message):
        model.partial_fit(store(np.array(X, float)), y)
    np.testing.assert_equal(model.snapshot(), before)


@pytest.mark.parametrize("classes", [2, 4])
def test_single_rows_among_other_calls(classes):
    X, y = noisy(90, 5, classes)
    whole, parts = (Perceptron().partial_fit(X[:n], y[:n], range(classes)) for n in (90, 1))
    for i in range(1, 90):
        if i % 7 == 0:
            with pytest.raises(DataError, match="NaN"):
                parts.partial_fit((sparse.csr_array if i % 2 else np.array)(X[[i]] * np.nan), [0])
        parts.partial_fit(sparse.csr_array(X[[i]]) if i % 5 == 0 else X[[i]], y[[i]])
        parts.predict(X[[i]])
    assert (parts.decision_function(X) == whole.decision_function(X)).all()


@pytest.mark.parametrize("model", [Perceptron(), Perceptron(keep="voted"), DualPerceptron()])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, ">f8", np.int64])
def test_one_row_is_predicted_as_among_many(model, classes, dtype):
    X, y = noisy(60, 11, classes)
    X, y = np.asfortranarray(abs(10 * X), dtype), np.array(list("abcd"))[y]
    fitted = clone(model).partial_fit(X, y)
    for model in (fitted, pickle.loads(pickle.dumps(fitted))):
        model.predict(X[:1])[0] = "z"  # an answer is the caller's own
        singly = np.concatenate([model.predict(X[i : i + 1]) for i in range(60)])
        np.testing.assert_array_equal(singly, model.predict(X), strict=True)
    with pytest.raises(DataError, match="NaN in column 0"):
        model.predict(np.full((1, 11), np.nan))
    with pytest.raises(ValueError, match="10 features"):
        model.predict(X[:1, 1:])


def test_single_rows_follow_a_change_of_parameters():
    model, row = Perceptron(keep="last", fit_intercept=False), np.ones((1, 1))
    model.partial_fit(row, [1], [0, 1]).partial_fit(row, [0])
    model.eta0 = 4.0
    assert model.partial_fit(row, [1]).coef_.tolist() == [[4]]
    model.set_params(class_weight={0: 3})
    assert model.partial_fit(row, [0]).partial_fit(-row, [1]).coef_.tolist() == [[-8]]
    assert model.mistakes_ == [1, 1, 1, 1, 0]
    with pytest.raises(DataError, match="not among the classes"):
        model.partial_fit(row, [2])
    with pytest.raises(DataError, match="has no label"):
        model.set_params(class_weight=None).partial_fit(row, [1]).partial_fit(row, [pd.NA])
    model.classes_ = np.array(["no", "yes"])
    assert model.predict(row).tolist() == ["no"]


def test_a_refused_call_adds_no_class():
    model = Perceptron().partial_fit([[1.0]], ["a"])
    with pytest.raises(DataError):
        model.partial_fit([[np.inf]], ["b"])
    assert model.classes_.tolist() == ["a"]


def test_earlier_weights_are_not_changed_by_later_training():
    model = Perceptron(keep="last").partial_fit(*TEXTBOOK)
    first = model.coef_
    model.partial_fit(*TEXTBOOK)
    assert (first.tolist(), model.coef_.tolist()) == ([[2, 2]], [[1, 1]])


def test_what_needs_all_rows_is_refused():
    for model in (Perceptron(keep="pocket"), Perceptron(class_weight="balanced")):
        with pytest.raises(UsageError, match="needs all rows at once"):
            model.partial_fit(*TEXTBOOK)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("form", "keep"),
    [(form, keep) for form in (Perceptron, DualPerceptron) for keep in ("auto", "pocket", "voted")]
    + [(BatchPerceptron, "averaged"), (BatchPerceptron, "pocket")],
)
def test_save_load_and_go_on_is_the_unbroken_run(form, keep, classes, tmp_path):
    X, y = labelled(5, classes, rows=80, columns=4)
    unbroken = form(keep=keep, max_iter=7).fit(X, y)
    save(form(keep=keep, max_iter=3).fit(X, y), tmp_path / "half.nvk")
    resumed = load(tmp_path / "half.nvk").set_params(warm_start=True, max_iter=4).fit(X, y)
    assert resumed.mistakes_ == unbroken.mistakes_
    assert (resumed.decision_function(X) == unbroken.decision_function(X)).all()


def test_changed_parameters_take_effect_or_are_refused():
    model = Perceptron(keep="last").partial_fit([[1.0]], [1], classes=[0, 1])
    assert plane(model.set_params(eta0=5).partial_fit([[1.0]], [0])) == [-4, -4]
    with pytest.raises(UsageError, match="keep cannot change"):
        model.set_params(keep="averaged").partial_fit([[1.0]], [0])


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
@pytest.mark.parametrize("keep", ["auto", "averaged"])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_call_that_corrects_nothing_leaves_a_converged_model_alone(form, keep, rows):
    X, y = TEXTBOOK
    model = form(keep=keep).fit(X, y)
    before = plane(model)
    assert plane(model.partial_fit(X[:rows], y[:rows])) == before
    assert model.converged_
    assert not model.partial_fit(X[:rows], -y[:rows]).converged_


def test_endless_single_rows_do_not_swell_the_model(tmp_path):
    (X, y), model, path = noisy(20_000, 4), Perceptron(), tmp_path / "model.nvk"
    for i in range(len(y)):
        model.partial_fit(X[i : i + 1], y[i : i + 1], [0, 1] if i == 0 else None)
    save(model, path)
    assert path.stat().st_size < 20_000
    assert load(path).n_iter_ == 20_000
    assert 1000 <= len(load(path).mistakes_) <= 2000
