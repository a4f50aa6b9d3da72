import numpy as np
import pytest
from scipy import sparse

from novikoff.training.kernels import Kernel
from novikoff.training.products import products, skips_zeros


def mostly_zeros(n, d, seed):
    rng = np.random.default_rng(seed)
    return rng.integers(-9, 10, (n, d)) * (rng.random((n, d)) < rng.random((n, 1)) / 3) * 1.0


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize(("n", "m", "d"), [(128, 16, 64), (391, 77, 101), (1100, 33, 70)])
def test_skipping_zeros_changes_no_product(n, m, d, n_jobs):
    A, B = mostly_zeros(n, d, 0), np.asfortranarray(mostly_zeros(m, d, 1))
    A[5], A[6] = 0, 1
    assert skips_zeros(A, B)
    np.testing.assert_array_equal(products(A, B, n_jobs), A @ B.T)
    np.testing.assert_array_equal(products(A, A, n_jobs), A @ A.T)


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 5])
@pytest.mark.parametrize("planes", [1, 40])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_scores_on_threads(store, planes, degree):
    A, B = np.sign(mostly_zeros(700, 80, 0)), np.sign(mostly_zeros(310, 80, 1))
    coef = mostly_zeros(planes, 310, 2)
    kernel = Kernel("poly", degree, 2.0, 1.0, capacity=2 * 600**2, n_jobs=2)
    scores = kernel.scores(store(A), store(B), np.arange(310), coef)
    np.testing.assert_array_equal(scores, coef @ (2 * B @ A.T + 1) ** degree)


def test_threads_change_no_digit():
    A, B, coef = mostly_zeros(1300, 90, 0) / 7, mostly_zeros(200, 90, 1) / 7, np.ones((2, 200))
    kernels = (Kernel("rbf", gamma=0.1, n_jobs=n_jobs) for n_jobs in (1, 3))
    np.testing.assert_array_equal(*(k.scores(A, B, np.arange(200), coef) for k in kernels))
