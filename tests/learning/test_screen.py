import numpy as np
import pytest
from scipy import sparse

from novikoff import Perceptron
from novikoff.learning import screen
from novikoff.learning.screen import Screen


@pytest.mark.parametrize("order", ["cyclic", "shuffle"])
@pytest.mark.parametrize(
    "options", [{}, {"margin": 0.3, "eta0": 0.7}, {"fit_intercept": False, "class_weight": {1: 2}}]
)
def test_skipping_rows_changes_no_bit(order, options, monkeypatch):
    attempts, passes = [], Screen.passes
    monkeypatch.setattr(Screen, "passes", lambda *given: note(attempts, passes(*given)))
    for seed in range(3):
        # A list that is too short makes the weights stray past it.
        monkeypatch.setattr(screen, "_LARGEST_SHARE", 4.0 ** -(seed + 1))
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(20_000, 6)).round(1)  # one decimal, for near-ties
        y = (X @ rng.normal(size=6) > 0).astype(int)
        # Sparse rows are never skipped.
        skipping, plain = (
            Perceptron(order=order, keep="averaged", max_iter=500, **options).fit(rows, y)
            for rows in (X, sparse.csr_array(X))
        )
        assert skipping.mistakes_ == plain.mistakes_
        assert skipping.coef_.tolist() == plain.coef_.tolist()
        assert skipping.intercept_ == plain.intercept_
    assert sum(map(len, attempts)) > 200
    assert [] in attempts, "no pass had to be undone"


def note(attempts, made):
    attempts.append(made)
    return made
