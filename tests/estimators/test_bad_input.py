import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from novikoff import (
    BatchPerceptron,
    DataError,
    DualPerceptron,
    Perceptron,
    UsageError,
    certify,
    trace,
)
from tests.samples import TEXTBOOK, noisy, wide_indices

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
MODELS = [
    Perceptron(),
    Perceptron(max_updates=1),
    Perceptron(order="first", keep="pocket"),
    Perceptron(multiclass="ovr", keep="voted"),
    BatchPerceptron(),
    DualPerceptron(kernel="poly", gamma=1),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_values_that_are_not_finite(model, store, classes, value, name):
    X, y = noisy(40, 11, classes)
    scores = model.set_params(max_iter=2).fit(X, y).decision_function(X)
    bad = X.copy()
    bad[37, 9] = value
    for call in (lambda: model.fit(store(bad), y), lambda: model.predict(store(bad))):
        with pytest.raises(DataError, match=f"Row 37 has {name} in column 9"):
            call()
    assert (model.decision_function(X) == scores).all()


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
def test_overflow(form):
    X, y = TEXTBOOK
    with pytest.raises(DataError, match=r"Row \d has a score that overflows"):
        form().fit(X * 1e200, y)
    with pytest.raises(DataError, match="overflow"):
        form(eta0=1e308, max_updates=1).fit(X, y, sample_weight=9)


@pytest.mark.parametrize(("value", "rate", "weight"), [(1e308, 9, 1), (9, 1e308, 1), (9, 1, 1e308)])
def test_overflow_in_one_of_many_columns(value, rate, weight):
    X = sparse.csr_array(([-value], [700], [0, 1]), (1, 1000))
    model = Perceptron(eta0=rate, keep="last")
    with pytest.raises(DataError, match="weights overflow"):
        model.partial_fit(X, [1], classes=[0, 1], sample_weight=[weight])


@pytest.mark.parametrize("store", [sparse.csr_array, wide_indices, sparse.csc_array])
@pytest.mark.parametrize(
    ("part", "at", "value"), [("indices", 3, -1), ("indices", 5, 3), ("indptr", 1, 10**6)]
)
def test_a_damaged_sparse_matrix(store, part, at, value):
    X, y = store(TEXTBOOK[0]), TEXTBOOK[1]
    model = Perceptron().fit(X, y)
    getattr(X, part)[at] = value
    for call in (lambda: Perceptron().fit(X, y), lambda: model.predict(X)):
        with pytest.raises(ValueError, match=r"ind"):
            call()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, np.nan, 0], "Row 1 has no label"),
        (np.array(["a", "b", None], object), "Row 2 has no label"),
        (np.array(["a", 1, 1], object), "mix text and numbers"),
        (["a", np.nan, "b"], "Row 1 has no label"),
        (("a", 1, 1), "mix text and numbers"),
        (np.array([1, np.float32("nan"), 0], object), "Row 1 has no label"),
        (np.array(["2020", "2021", "NaT"], "M8[ns]"), "Row 2 has no label"),
        (np.ma.masked_equal([1, 9, 0], 9), "Row 1 has no label"),
        (pd.Series([True, None, False], dtype="boolean"), "Row 1 has no label"),
        ([0.5, 1, 2], "measurement"),
        ([1, 1, 1], "only one class"),
        ([1, 0], "inconsistent"),
    ],
)
def test_labels(y, message):
    model = Perceptron()
    with pytest.raises(DataError, match=message):
        model.fit(TEXTBOOK[0], y)
    assert vars(model) == vars(Perceptron())


@pytest.mark.parametrize(
    "wrong",
    [
        {"keep": "best"},
        {"eta0": 0},
        {"margin": np.nan},
        {"max_iter": 0},
        {"max_iter": 1.5},
        {"n_jobs": 0},
        {"order": np.array(1)},
        {"order": [True, False, True]},
        {"fit_intercept": "yes"},
        {"class_weight": "even"},
        {"kernel": "sigmoid"},
        {"gamma": -1},
    ],
    ids=str,
)
def test_parameters(wrong):
    with pytest.raises(UsageError, match=f"{next(iter(wrong))} must be"):
        DualPerceptron(**wrong).fit(*TEXTBOOK)


def test_weights_and_starts():
    with pytest.raises(DataError, match="Row 2 has the weight -1"):
        Perceptron().fit(*TEXTBOOK, sample_weight=[1, 1, -1])
    with pytest.raises(UsageError, match="coef_init"):
        Perceptron().fit(*TEXTBOOK, coef_init=[1, 2, 3])


@pytest.mark.parametrize("call", [Perceptron().fit, Perceptron().partial_fit, trace, certify])
def test_a_gap_is_never_read_as_a_value(call):
    X, y = TEXTBOOK
    with pytest.raises(DataError, match=r"(?i)Row 1 \w+ NaN in column 0"):
        call(np.ma.masked_equal(X, 4), y)
    for labels in (["a", np.nan, "a"], np.ma.masked_equal([1, 0, 1], 0)):
        with pytest.raises(DataError, match="Row 1 has no label"):
            call(X, labels)


def test_masked_weights_and_starts_that_are_not_finite():
    with pytest.raises(DataError, match="Row 1 has the weight nan"):
        Perceptron().fit(*TEXTBOOK, sample_weight=np.ma.masked_equal([1, 9, 1], 9))
    with pytest.raises(UsageError, match="coef_init holds NaN"):
        Perceptron().fit(*TEXTBOOK, coef_init=[1, np.nan])


def test_classes_of_later_calls():
    model = Perceptron().partial_fit(*TEXTBOOK)
    with pytest.raises(DataError, match="mix numbers and dates"):
        model.partial_fit(TEXTBOOK[0], np.array(["2020"] * 3, "M8[D]"))
    with pytest.raises(DataError, match="classes is empty"):
        model.partial_fit(*TEXTBOOK, classes=[])
    assert model.partial_fit(*TEXTBOOK, classes={5, 1, -1}).classes_.tolist() == [-1, 1, 5]


@pytest.mark.parametrize(
    ("weights", "message"), [({1: 2}, "names 1, which is not among"), ({"1": "2"}, "finite")]
)
def test_wrong_class_weights(weights, message):
    with pytest.raises(UsageError, match=message):
        Perceptron(class_weight=weights).fit(TEXTBOOK[0], ["1", "1", "0"])


def test_too_many_classes_or_weights():
    with pytest.raises(DataError, match="past the limits"):
        Perceptron().fit(np.ones((20_000, 1)), np.arange(20_000))
    with pytest.raises(DataError, match="past the limits"):
        Perceptron().fit(sparse.csr_array((2, 2**40)), [0, 1])
