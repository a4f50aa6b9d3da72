import numpy as np
import pytest
from scipy import sparse

from novikoff import DataError, Perceptron
from novikoff.training import scoring
from tests import reference


def in_halves(X):
    X = sparse.csc_array(X / 2)
    return sparse.csc_array((X.data.repeat(2), X.indices.repeat(2), 2 * X.indptr), X.shape)


LAYOUTS = {
    "by column": np.asfortranarray,
    "float32 by column": lambda X: np.asfortranarray(X, np.float32),
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "float16": lambda X: X.astype(np.float16),
    "other byte order": lambda X: X.astype(">f8"),
    "sparse": sparse.csr_array,
    "sparse by column": sparse.csc_array,
    "float32 sparse by column": lambda X: sparse.csc_matrix(X, dtype=np.float32),
    "sparse by column, each entry in two halves": in_halves,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("classes", [2, 3, 21])
@pytest.mark.parametrize("thread_work", [10**5, 10**12])
def test_every_layout_gives_the_classes_of_plain_arithmetic(
    layout, classes, thread_work, monkeypatch
):
    monkeypatch.setattr(scoring, "THREAD_WORK", thread_work)
    monkeypatch.setattr(scoring, "_CONVERTED_AT_ONCE", 1000)
    rng = np.random.default_rng(0)
    X, y = rng.integers(-3, 4, (2500, 9)) / 4, np.arange(2500) % classes
    model = Perceptron(keep="averaged", max_iter=1, max_updates=6, eta0=0.1, n_jobs=2).fit(X, y)
    planes = list(zip(model.coef_, model.intercept_, strict=True))
    scores = np.array([[reference.dot(w, x) + b for w, b in planes] for x in X])
    expected = scores[:, 0] > 0 if classes == 2 else scores.argmax(axis=1)
    store = LAYOUTS[layout]
    assert (model.predict(store(X)) == expected).all()
    np.testing.assert_allclose(model.decision_function(store(X)), scores.squeeze(), atol=1e-12)
    X[[2100, 2400], 4] = np.inf
    with pytest.raises(DataError, match=r"2100\b.* infinity in column 4"):
        model.predict(store(X))
