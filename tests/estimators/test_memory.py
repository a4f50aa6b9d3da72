"""A fit lets go of its rows at once, or a loop of fits would pile up copies of them."""

import gc
import weakref

import pytest

from novikoff import BatchPerceptron, DualPerceptron, Perceptron
from tests.samples import noisy


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        Perceptron(),
        Perceptron(order="cyclic", max_iter=3, keep="last"),
        Perceptron(max_iter=3, keep="pocket"),
        Perceptron(max_iter=3, keep="voted"),
        BatchPerceptron(max_iter=3),
        DualPerceptron(max_iter=3, kernel="rbf"),
    ],
    ids=repr,
)
def test_the_rows_are_freed_without_the_garbage_collector(model, request):
    X, y = noisy(10_000, 5)  # enough for a long run to skip rows
    model.fit(X, y)  # compiling leaves cycles of its own
    X = X.copy()
    rows = weakref.ref(X)
    gc.disable()
    request.addfinalizer(gc.enable)
    model.fit(X, y)
    del X
    assert rows() is None
