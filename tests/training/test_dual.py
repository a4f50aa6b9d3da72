import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import cross_val_score

from novikoff import DataError, DualPerceptron, Perceptron
from novikoff.training import kernels
from tests import reference
from tests.samples import TEXTBOOK, XOR, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
caches = st.sampled_from([200, 0.0005])  # the whole Gram matrix; blocks of five rows


def test_textbook():
    model = DualPerceptron(order="cyclic").fit(*TEXTBOOK)
    assert (model.alpha_.tolist(), model.intercept_, model.n_updates_) == ([2, 0, 5], -3, 7)
    assert model.support_.tolist() == [0, 2]
    assert model.support_vectors_.tolist() == [[3, 3], [1, 1]]


def test_xor():
    model = DualPerceptron(kernel="poly", degree=2, gamma=1, order="cyclic").fit(*XOR)
    assert (model.alpha_.tolist(), model.intercept_, model.n_updates_) == ([8, 6, 6, 5], -1, 25)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("order", ["cyclic", "shuffle", "first", "random", [1, 0, 1, 1, 0, 0, 1]])
@given(
    seeds,
    storages,
    caches,
    st.sampled_from([2, 4]),
    st.sampled_from(["last", "averaged", "pocket", "voted"]),
    st.sampled_from(["joint", "ovr"]),
)
def test_the_linear_kernel_is_the_primal_form(order, seed, store, cache, k, keep, multiclass):
    X, y = labelled(seed, k, rows=20, columns=6)
    weights = np.r_[1, np.random.default_rng(seed).integers(0, 3, len(y) - 1)]
    options = {"order": order, "keep": keep, "multiclass": multiclass, "max_iter": 3, "margin": 1}
    primal = Perceptron(**options).fit(X, y, weights)
    dual = DualPerceptron(cache_size=cache, **options).fit(store(X), y, weights)
    assert dual.mistakes_ == primal.mistakes_
    assert (dual.coef_ == primal.coef_).all()
    assert (dual.decision_function(X) == primal.decision_function(X)).all()


@given(seeds, storages, caches)
def test_equals_the_reference(seed, store, cache):
    X, y = labelled(seed, columns=4)
    K = (X @ X.T + 2) ** 3
    alpha, b = reference.dual(K, y, reference.cyclic(len(y), 4))
    options = {"order": "cyclic", "keep": "last", "max_iter": 4, "cache_size": cache}
    for kernel, rows in [("poly", X), ("precomputed", K), (lambda A, B: cubed(A @ B.T), X)]:
        model = DualPerceptron(kernel=kernel, gamma=1, coef0=2, **options).fit(store(rows), y)
        assert (model.alpha_ == alpha).all()
        assert (model.decision_function(store(rows)) == K @ (alpha * y) + b).all()


@pytest.mark.parametrize("n", [24, 31, 32, 33, 40, 63, 64, 65, 257, 513, 600])
@pytest.mark.parametrize("cache", [200, 0.03])  # the whole Gram matrix; blocks of 44 rows
@pytest.mark.parametrize("listed", [0, 50])
@pytest.mark.parametrize("margin", [0, 3])
def test_scanning_many_scores_at_once_misses_no_mistake(n, cache, listed, margin):
    rng = np.random.default_rng(n)
    X = rng.integers(-3, 4, (n, 3)).astype(float)
    y = np.where(X @ [2, -1, 1] > 0, 1, -1)  # long stretches with no mistake, and many ties
    y[-1] *= -1
    lightest = 0 if listed else 1  # rows of weight 0 are left out, which rules out a scan
    weights, first = rng.integers(lightest, 3, n), rng.integers(n, size=listed).tolist()
    run = reference.primal(X, y, first + reference.cyclic(n, 6), margin=margin, weights=weights)
    options = {"order": first or "cyclic", "margin": margin, "cache_size": cache}

    model = DualPerceptron(keep="averaged", max_iter=3, warm_start=True, **options)
    model.fit(X, y, weights).fit(X, y, weights)
    assert model.n_updates_ == len(run.rows)
    assert_allclose(plane(model), np.hstack(reference.averaged(run.history)), atol=1e-12)

    cap = len(run.rows) * 2 // 3
    model = DualPerceptron(keep="last", max_iter=6, max_updates=cap, record=True, **options)
    assert [step.row for step in model.fit(X, y, weights).trace_.steps] == run.rows[:cap]
    assert plane(model) == np.hstack(run.updated[cap - 1]).tolist()


def cubed(products):
    return ((products.toarray() if sparse.issparse(products) else products) + 2) ** 3


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
@pytest.mark.parametrize("density", [0.01, 1])
def test_kernels_mean_what_they_do_in_scikit_learn(kernel, density):
    X = sparse.random_array((1500, 300), density=density, format="csr", rng=0)
    y, gamma = np.arange(1500) % 3, 1 / (300 * X.toarray().var())
    K = pairwise_kernels(X, metric=kernel, gamma=gamma)
    expected = DualPerceptron(kernel="precomputed", max_iter=2).fit(K, y).decision_function(K)
    for rows in (X, X.toarray()):
        model = DualPerceptron(kernel=kernel, max_iter=2).fit(rows, y)
        for new in (X, X.toarray()):
            assert_allclose(model.decision_function(new), expected, atol=1e-6)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_rbf_far_from_the_origin(store):
    X, y = XOR
    near, far = (DualPerceptron(kernel="rbf").fit(store(rows), y) for rows in (X, X + 1.7e9))
    assert_allclose(far.decision_function(store(X + 1.7e9)), near.decision_function(X))


@pytest.mark.parametrize("keep", ["last", "averaged", "voted"])
def test_partial_fit_in_chunks_is_one_pass(keep):
    X, y = labelled(3, 3, rows=200)
    options = {"kernel": "poly", "gamma": 1, "keep": keep}
    whole = DualPerceptron(order="cyclic", max_iter=1, **options).fit(X, y)
    chunked = DualPerceptron(**options)
    for number, rows in enumerate(np.array_split(np.arange(len(y)), 7)):
        chunk = sparse.csr_array(X[rows]) if number % 2 else X[rows]
        chunked.partial_fit(chunk, y[rows], classes=[0, 1, 2])
    assert (chunked.alpha_ == whole.alpha_).all()
    assert_allclose(chunked.decision_function(X), whole.decision_function(X))


@pytest.mark.parametrize("options", [{"max_iter": 2}, {"keep": "pocket", "max_updates": 300}])
def test_memory_stays_near_the_cache_size(options):
    X, y = noisy(6000, 4)  # the Gram matrix would take 288 MB
    model = DualPerceptron(kernel="rbf", cache_size=2, **options)
    model.fit(X[:9], y[:9]).predict(X[:9])  # compiling takes memory too
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_long_gram_matrix_goes_in_tiles(store, monkeypatch):
    monkeypatch.setattr(kernels, "_LONGEST_PRODUCT", 100)
    monkeypatch.setattr(kernels, "_TILE_SIDE", 7)
    X, sizes = np.arange(60.0).reshape(20, 3), []

    def products(A, B):
        sizes.extend([A.shape[0], B.shape[0]])
        return A @ B.T

    assert (kernels.Kernel(products).gram(store(X), np.arange(20)) == X @ X.T).all()
    assert max(sizes) == 7


def test_a_precomputed_kernel_can_be_cross_validated():
    X, y = noisy(200, 3)
    scores = cross_val_score(DualPerceptron(kernel="precomputed", max_iter=5), X @ X.T, y)
    assert scores.tolist() == cross_val_score(DualPerceptron(max_iter=5), X, y).tolist()


@pytest.mark.parametrize(
    ("kernel", "message"), [("precomputed", "square"), (lambda A, B: A, "must return")]
)
def test_a_kernel_of_the_wrong_shape(kernel, message):
    with pytest.raises(DataError, match=message):
        DualPerceptron(kernel=kernel).fit(*TEXTBOOK)
