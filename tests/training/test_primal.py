import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Perceptron as Peer

from novikoff import DualPerceptron, Perceptron
from novikoff.training import Options
from novikoff.training.orders import RowOrder
from tests import reference
from tests.samples import TEXTBOOK, labelled, noisy, plane, seeds, storages, wide_indices

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def cyclic(passes, **options):
    return Perceptron(**{"order": "cyclic", "max_iter": passes, "keep": "last", **options})


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, wide_indices, np.uint8])
def test_textbook(store):
    model = Perceptron(order="cyclic").fit(store(TEXTBOOK[0]), TEXTBOOK[1])
    assert plane(model) == [1, 1, -3]
    assert (model.n_updates_, model.n_iter_, model.mistakes_) == (7, 6, [2, 1, 1, 2, 1, 0])
    assert model.converged_


@pytest.mark.parametrize(
    ("passes", "expected"), [(3, [5 / 3, 5 / 3, -1 / 3]), (20, [73 / 60, 73 / 60, -149 / 60])]
)
def test_textbook_averaged(passes, expected):
    assert plane(cyclic(passes, keep="averaged").fit(*TEXTBOOK)) == expected


@given(seeds, storages, st.sampled_from([0.0, 0.1, 1.0]), st.booleans(), st.booleans())
def test_equals_plain_arithmetic_bit_for_bit(seed, store, margin, weighted, intercept):
    X, y = labelled(seed, tenths=True, columns=40)
    weights = np.r_[1, np.random.default_rng(seed).integers(0, 4, len(y) - 1) / 3]
    weights = weights if weighted else None
    run = reference.primal(X, y, reference.cyclic(len(y), 8), 0.7, margin, weights, intercept)
    model = cyclic(8, eta0=0.7, margin=margin, fit_intercept=intercept)
    model.fit(store(X), y, weights)
    assert plane(model) == [*run.w, run.b]
    assert model.n_updates_ == len(run.rows)


def peer_fuses_multiply_adds():
    """As its wheels for Apple silicon should. The product 3 * 0.1 is then not rounded."""
    peer = Peer(shuffle=False, tol=None, max_iter=1, eta0=0.1, fit_intercept=False)
    peer.fit([[3.0], [0.0]], [1, 0], coef_init=[[-3 * 0.1]])
    return peer.coef_.item() != 0


def test_equals_scikit_learn_bit_for_bit_on_whole_numbers():
    for seed in range(50):
        X, y = labelled(seed, rows=200, columns=40)
        peer = Peer(shuffle=False, tol=None, max_iter=20).fit(X, y)
        assert plane(cyclic(20).fit(X, y)) == plane(peer)


def test_equals_scikit_learn_bit_for_bit_on_one_decimal_data():
    if peer_fuses_multiply_adds():
        pytest.skip("this build of scikit-learn does not round as plain arithmetic does")
    for seed in range(300):
        X, y = labelled(seed, tenths=True, rows=200, columns=40)
        peer = Peer(shuffle=False, tol=None, max_iter=20).fit(X, y)
        assert plane(cyclic(20).fit(X, y)) == plane(peer)
        assert plane(cyclic(20).fit(sparse.csr_array(X), y)) == plane(peer)


@pytest.mark.parametrize("scale", [1e-160, 1e-8, 1e8, 1e140])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_near_ties_at_any_scale(scale, store):
    for seed in range(20):
        X, y = labelled(seed, tenths=True)
        run = reference.primal(X * scale, y, reference.cyclic(len(y), 8), bias=0.0)
        assert plane(cyclic(8, fit_intercept=False).fit(store(X * scale), y)) == [*run.w, 0]


@given(seeds, storages, st.integers(3, 11), st.sampled_from([0.0, 0.2]))
def test_joint_rule(seed, store, k, margin):
    X, y = labelled(seed, k, tenths=True)
    run = reference.joint(X, y, k, reference.cyclic(len(y), 6), margin)
    model = cyclic(6, margin=margin).fit(store(X), y)
    assert (model.coef_ == run.w).all()
    assert (model.intercept_ == run.b).all()
    assert model.n_updates_ == len(run.rows)
    scores = [[reference.dot(w, x) + b for w, b in zip(run.w, run.b, strict=True)] for x in X]
    assert (model.predict(store(X)) == np.argmax(scores, axis=1)).all()


@given(seeds, storages, st.integers(3, 11), st.sampled_from(["last", "averaged", "pocket"]))
def test_one_against_the_rest_is_a_run_for_each_class(seed, store, k, keep):
    X, y = labelled(seed, k, tenths=True)
    model = Perceptron(multiclass="ovr", keep=keep, max_iter=4).fit(store(X), y)
    for c in range(k):
        alone = Perceptron(keep=keep, max_iter=4).fit(X, y == c)
        assert [*model.coef_[c], model.intercept_[c]] == plane(alone)


@given(seeds, storages)
def test_shuffled_and_averaged(seed, store):
    X, y = labelled(seed)
    order = RowOrder(Options(random_state=seed), len(y))
    visits = np.concatenate([order.of_pass(number) for number in range(5)])
    w, b = reference.averaged(reference.primal(X, y, visits).history)
    model = Perceptron(keep="averaged", max_iter=5, random_state=seed).fit(store(X), y)
    assert plane(model) == [*w, b]


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int64, bool])
def test_storage_does_not_change_the_weights(dtype, classes):
    X, y = noisy(300, 13, classes)
    X = np.maximum(X * 40, 0).astype(dtype)
    expected = Perceptron().fit(X.astype(float), y)
    for stored in (X, np.asfortranarray(X), sparse.csc_array(X)):
        model = Perceptron().fit(stored, y)
        assert (model.coef_ == expected.coef_).all()
        assert (model.predict(stored) == expected.predict(X.astype(float))).all()


def test_unsorted_and_repeated_sparse_entries_are_read_but_not_changed():
    X = sparse.csr_array(([3.0, 3, 3, 1, 3, 1, 1], [1, 0, 0, 0, 1, 0, 1], [0, 2, 5, 7]))
    assert plane(cyclic(9).fit(X, TEXTBOOK[1])) == [1, 1, -3]
    assert X.indices.tolist() == [1, 0, 0, 0, 1, 0, 1]


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "joint"), (13, "joint"), (13, "ovr")])
def test_threads_slices_and_chunks_do_not_change_the_weights(classes, multiclass):
    X, y = noisy(30_000 if classes > 2 else 600_000, 300 if classes > 2 else 10, classes)
    options = {"keep": "averaged", "multiclass": multiclass}
    whole = cyclic(2, n_jobs=3, **options).fit(X, y)
    chunked = Perceptron(n_jobs=1, **options)
    for rows in np.array_split(np.arange(len(y)), 70) * 2:
        chunked.partial_fit(X[rows], y[rows], classes=range(classes))
    assert (whole.coef_ == chunked.coef_).all()
    assert (whole.predict(X) == chunked.predict(X)).all()
    one, three = (Perceptron(max_iter=3, n_jobs=n, **options).fit(X, y) for n in (1, 3))
    assert (one.coef_ == three.coef_).all()
    assert one.mistakes_ == three.mistakes_


def test_start_and_rate():
    model = cyclic(1, eta0=0.5).fit(*TEXTBOOK, coef_init=[1, 0], intercept_init=0)
    assert plane(model) == [0.5, -0.5, -0.5]


def test_a_class_weight_is_a_sample_weight():
    by_class = cyclic(1, max_updates=1, class_weight={1: 2}).fit(*TEXTBOOK)
    by_row = cyclic(1, max_updates=1).fit(*TEXTBOOK, sample_weight=[2, 2, 1])
    assert plane(by_class) == plane(by_row) == [6, 6, 2]
    balanced = cyclic(9, class_weight="balanced").fit(*TEXTBOOK)
    assert plane(balanced) == plane(cyclic(9).fit(*TEXTBOOK, sample_weight=[0.75, 0.75, 1.5]))


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize("order", ["cyclic", "shuffle", "first", "random"])
@pytest.mark.parametrize("keep", ["averaged", "voted", "pocket"])
@pytest.mark.parametrize("passes", [7, None])
def test_rows_of_weight_zero_are_as_good_as_absent(form, order, keep, passes):
    X, y = noisy(60, 3)
    X, used = X.round(), np.arange(60) % 3 > 0
    weighted, without = (form(order=order, keep=keep, max_iter=passes) for _ in range(2))
    weighted.fit(X, y, used), without.fit(X[used], y[used])
    assert (plane(weighted), weighted.mistakes_) == (plane(without), without.mistakes_)
    assert (weighted.decision_function(X) == without.decision_function(X)).all()


def test_ntu_homework(real_data):
    data = np.loadtxt(real_data / "ntu/hw1_15_train.dat")
    model = Perceptron(order="cyclic", record=True).fit(data[:, :-1], data[:, -1])
    assert (model.n_updates_, model.n_iter_, model.trace_.last.row) == (45, 3, 135)
    assert plane(model) == pytest.approx([3.0841436, -1.583081, 2.391305, 4.5287635, -3])
