import numpy as np
import pytest
from scipy import sparse

from novikoff.errors import DataError
from novikoff.theory import distance, gram, loss

X, y = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
storages = pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])


@storages
@pytest.mark.parametrize("margin", [0, 1])
def test_loss_sums_over_the_mistakes(store, margin):
    rng = np.random.default_rng(0)
    rows, labels, w = rng.normal(size=(50, 3)), rng.choice([-1, 1], 50), rng.normal(size=3)
    scores = [label * (w @ row + 0.5) for row, label in zip(rows, labels, strict=True)]
    expected = -sum(score for score in scores if score <= margin)
    assert loss(store(rows), labels, [w], [0.5], margin=margin) == pytest.approx(expected)


def test_a_loss_of_zero_does_not_mean_separated():
    assert loss(X, y, [1, 1], -3) == loss(X, y, [0, 0], 0) == 0


@storages
@pytest.mark.parametrize("scale", [1, 1e-300, 1e300])
def test_distance_ignores_the_scale_of_the_weights(store, scale):
    coef, intercept = np.array([3, 4]) * scale, -12 * scale
    assert distance(store(X), coef, intercept, signed=True) == pytest.approx([1.8, 2.4, -1])
    assert distance(X[2], coef, intercept) == pytest.approx(1)


@storages
def test_gram(store):
    assert gram(store(X)).tolist() == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert gram(store(np.uint8([[200, 200]]))).tolist() == [[80_000]]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (distance, (X, [0, 0], 1), "no hyperplane"),
        (distance, (X, [1, 2, 3]), "needs 2 weights"),
        (loss, (X, y, [1, np.nan]), "finite"),
        (gram, (np.zeros((30_000, 1)),), "too large"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(DataError, match=message):
        function(*arguments)
