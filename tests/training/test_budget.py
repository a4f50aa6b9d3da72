import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

from novikoff import DataError, DualPerceptron, UsageError, load, save
from novikoff.training import Options, kernels
from tests import reference
from tests.samples import noisy, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
RBF = {"kernel": "rbf", "gamma": 0.3, "order": "cyclic", "margin": 0.25}


def rings(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    return X, ((X**2).sum(axis=1) > 3.4) ^ (rng.random(n) < 0.05)


@given(seeds, storages, st.integers(1, 30), st.sampled_from([200, 0.0005]))
def test_equals_the_reference(seed, store, budget, cache):
    X, y = rings(60, seed)
    K, visits = rbf_kernel(X, gamma=0.3), reference.cyclic(60, 3)
    history = reference.on_a_budget(K, 2 * y - 1, visits, budget, margin=0.25)
    for keep, (coef, b) in (("last", history[-1]), ("averaged", reference.averaged(history))):
        model = DualPerceptron(budget=budget, keep=keep, max_iter=3, cache_size=cache, **RBF)
        assert_allclose(model.fit(store(X), y).decision_function(X), K @ coef + b, atol=1e-6)
        assert_allclose(model.dual_coef_[0], coef[model.support_], atol=1e-5)
        assert len(model.support_) <= budget


@pytest.mark.parametrize("options", [{}, {"multiclass": "ovr"}, {"rule": "passive-aggressive"}])
def test_a_budget_that_is_not_reached_changes_nothing(options):
    X, y = noisy(700, 3, 3)
    free = DualPerceptron(max_iter=3, **RBF, **options).fit(X, y)
    bound = DualPerceptron(max_iter=3, budget=len(free.support_), **RBF, **options).fit(X, y)
    assert bound.mistakes_ == free.mistakes_
    assert_allclose(bound.decision_function(X), free.decision_function(X), atol=1e-5)


def test_chunks_and_a_saved_run_give_the_same_model(tmp_path):
    X, y = noisy(900, 3, 3)
    whole, model = (DualPerceptron(budget=40, max_iter=1, **RBF) for _ in range(2))
    for rows in np.split(np.arange(900), [5, 6, 300, 301]):
        save(model.partial_fit(X[rows], y[rows], [0, 1, 2]), tmp_path / "model")
        model = load(tmp_path / "model")
    before = model.decision_function(X)
    assert_allclose(before, whole.fit(X, y).decision_function(X), atol=1e-6)
    with pytest.raises(DataError, match="Row 1 "):
        model.partial_fit(np.array([[1, 2, 3], [0, np.inf, 0]]), [0, 0])
    assert (model.decision_function(X) == before).all()


def test_kernel_values_grow_in_proportion_to_the_rows(monkeypatch):
    counts, table = [], kernels.Kernel.table

    def counted(kernel, A, B, ids):
        counts[-1] += A.shape[0] * B.shape[0]
        return table(kernel, A, B, ids)

    monkeypatch.setattr(kernels.Kernel, "table", counted)
    for n in (3000, 30_000):
        counts.append(0)
        model = DualPerceptron(kernel="rbf", budget=100, max_iter=2, margin=2).fit(*rings(n))
    assert counts[1] < 10 * counts[0]
    assert model.score(*rings(2000, 1)) > 0.92


def test_a_kernel_on_a_budget_runs_on_a_stream(cli, tmp_path):
    np.savetxt(path := tmp_path / "rings.csv", np.column_stack(rings(3000)), "%.4g", ",")
    result = cli("train", path, "--kernel", "rbf", "--budget", 50, "--stream", "-o", tmp_path / "m")
    assert result.status == 0, result.err
    model = load(tmp_path / "m")
    assert len(model.learner.support.ids) == 50
    assert model.evaluate(path).accuracy > 0.9


@pytest.mark.parametrize(
    "other", [{"form": "primal"}, {"kernel": "precomputed"}, {"keep": "voted"}, {"order": [0]}]
)
def test_what_a_budget_does_not_go_with(other):
    with pytest.raises(UsageError, match="A budget"):
        Options(**{"form": "dual", "budget": 5, **other})
