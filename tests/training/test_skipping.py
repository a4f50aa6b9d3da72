import numpy as np
import pytest
from scipy import sparse

from novikoff import Perceptron
from novikoff.training.forms import skipping
from novikoff.training.forms.skipping import NearRows
from tests.samples import plane


@pytest.mark.parametrize("order", ["cyclic", "shuffle"])
@pytest.mark.parametrize(
    "options", [{}, {"margin": 0.3, "eta0": 0.7}, {"fit_intercept": False, "class_weight": {1: 2}}]
)
def test_skipping_rows_changes_no_bit(order, options, monkeypatch):
    attempts, passes = [], NearRows.passes
    monkeypatch.setattr(NearRows, "passes", lambda *given: note(attempts, passes(*given)))
    for seed in range(3):
        # A list that is too short makes the weights stray past it.
        monkeypatch.setattr(skipping, "_LARGEST_SHARE", 4.0 ** -(seed + 1))
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(20_000, 6)).round(1)  # one decimal, for near-ties
        y = (X @ rng.normal(size=6) > 0).astype(int)
        # Sparse rows are never skipped.
        quick, plain = (
            Perceptron(order=order, keep="averaged", max_iter=500, **options).fit(rows, y)
            for rows in (X, sparse.csr_array(X))
        )
        assert quick.mistakes_ == plain.mistakes_
        assert quick.coef_.tolist() == plain.coef_.tolist()
        assert quick.intercept_ == plain.intercept_
    assert sum(map(len, attempts)) > 200
    assert [] in attempts, "no pass had to be undone"


@pytest.mark.parametrize(("dtype", "offset"), [(np.uint8, 0), (np.float32, 0), (np.float32, 30)])
@pytest.mark.parametrize("ignored", [0, 0.6])
def test_stored_types_zero_rows_and_weights_of_zero(dtype, offset, ignored):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 40, (12_000, 4)) * (rng.random((12_000, 1)) > 0.1)
    weights = (rng.random(len(X)) >= ignored) * 0.3
    y = (X @ [3, -2, 1, -1.7] > 10) ^ (weights == 0)  # the ignored rows are all wrong
    quick, plain = (
        Perceptron(order="cyclic", keep="averaged", max_iter=300).fit(rows, y, weights)
        for rows in ((X + offset).astype(dtype), sparse.csr_array(X + offset))
    )
    assert quick.mistakes_ == plain.mistakes_
    assert plane(quick) == plane(plain)


def note(attempts, made):
    attempts.append(made)
    return made
