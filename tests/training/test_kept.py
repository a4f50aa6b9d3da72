import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from novikoff import DualPerceptron, Perceptron, save
from tests import reference
from tests.samples import TEXTBOOK, XOR, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
forms = st.sampled_from([Perceptron, DualPerceptron])


def test_the_pocket_is_not_the_live_weights():
    X, y = TEXTBOOK
    models = [Perceptron(keep=keep, order="cyclic", max_iter=3) for keep in ("pocket", "last")]
    assert [(model.fit(X, y).predict(X) != y).sum() for model in models] == [1, 2]


@given(seeds, storages, forms)
def test_pocket(seed, store, form):
    X, y = labelled(seed, columns=5)
    w, b = reference.pocket(X, y, reference.primal(X, y, reference.cyclic(len(y), 3)).updated)
    assert plane(form(keep="pocket", order="cyclic", max_iter=3).fit(store(X), y)) == [*w, b]


@given(seeds, storages, forms)
def test_joint_pocket(seed, store, form):
    X, y = labelled(seed, 4, columns=5)

    def mistakes(weights):
        scores = X @ weights[0].T + weights[1]
        return ((scores >= scores[np.arange(len(y)), y, None]).sum(axis=1) > 1).sum()

    updated = reference.joint(X, y, 4, reference.cyclic(len(y), 3)).updated
    best, _ = min([(np.zeros((4, X.shape[1])), np.zeros(4)), *updated], key=mistakes)
    assert (form(keep="pocket", order="cyclic", max_iter=3).fit(store(X), y).coef_ == best).all()


@given(seeds, storages, forms)
def test_voted(seed, store, form):
    X, y = labelled(seed)
    history = reference.primal(X, y, reference.cyclic(len(y), 4)).history
    model = form(keep="voted", order="cyclic", max_iter=4).fit(store(X), y)
    assert_allclose(model.decision_function(store(X + 1)), reference.voted(history, X + 1))


@given(seeds, forms)
def test_voted_with_many_classes(seed, form):
    X, y = labelled(seed, 4)
    visits, options = reference.cyclic(len(y), 3), {"keep": "voted", "order": "cyclic"}
    shares = reference.voted_jointly(reference.joint(X, y, 4, visits).history, X)
    assert_allclose(form(max_iter=3, **options).fit(X, y).decision_function(X), shares)
    runs = [reference.primal(X, np.where(y == c, 1, -1), visits) for c in range(4)]
    shares = np.transpose([reference.voted(run.history, X) for run in runs])
    model = form(max_iter=3, multiclass="ovr", **options).fit(X, y)
    assert_allclose(model.decision_function(X), shares)


@pytest.mark.parametrize("options", [{"margin": 20}, {"rule": "passive-aggressive"}])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_pocket_counts_wrong_predictions_whatever_the_margin(options, classes):
    X, y = noisy(60, 3, classes)
    model = Perceptron(order="cyclic", keep="last", max_iter=2, **options)
    caps = range(1, model.fit(X, y).n_updates_ + 1)
    best = max(model.set_params(max_updates=cap).fit(X, y).score(X, y) for cap in caps)
    assert model.set_params(keep="pocket").fit(X, y).score(X, y) == best


def test_the_starting_weights_vote_too():
    model = Perceptron(keep="voted", order="cyclic", max_iter=1)
    model.fit(*TEXTBOOK, coef_init=[1, 1], intercept_init=0)
    assert model.decision_function([[1, 1]]) == pytest.approx(1 / 3)


def test_voted_stores_no_weight_vector_per_update(tmp_path):
    X, y = noisy(300, 50)
    model = Perceptron(keep="voted", max_iter=300).fit(X, y)
    save(model, tmp_path / "voted.nvk")
    assert (tmp_path / "voted.nvk").stat().st_size < model.n_updates_ * X[0].nbytes / 5


def test_auto_keeps_the_last_weights_only_after_converging():
    X, y = TEXTBOOK
    assert plane(Perceptron(order="cyclic", max_iter=20).fit(X, y)) == [1, 1, -3]
    assert plane(Perceptron(order="cyclic", max_iter=3).fit(X, y)) == [5 / 3, 5 / 3, -1 / 3]


@pytest.mark.parametrize("keep", ["averaged", "pocket", "voted"])
@pytest.mark.filterwarnings("error")
def test_weights_made_for_noise_give_no_warning(keep):
    assert not Perceptron(keep=keep, max_iter=5).fit(*XOR).converged_


def test_ntu_pocket(real_data):
    train, test = (np.loadtxt(real_data / f"ntu/hw1_18_{part}.dat") for part in ("train", "test"))
    models = (
        Perceptron(keep="pocket", order="random", max_updates=50, random_state=seed)
        for seed in range(200)
    )
    fitted = (model.fit(train[:, :-1], train[:, -1]) for model in models)
    errors = [np.mean(model.predict(test[:, :-1]) != test[:, -1]) for model in fitted]
    assert np.mean(errors) == pytest.approx(0.133, abs=0.006)


@given(
    seeds, st.sampled_from(["cyclic", "shuffle", "first", "random"]), st.booleans(), st.booleans()
)
def test_sifting_leaves_the_pocket_as_it_is(seed, order, weighted, tenths):
    X, y = labelled(seed, tenths=tenths, rows=60, columns=5)
    weights = 1 + np.arange(len(y)) % 4 / 3 if weighted else None
    model = Perceptron(keep="pocket", order=order, max_iter=3, margin=seed % 2 / 10)
    expected = plane(model.fit(X, y, weights))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("novikoff.training.forms.primal.FEWEST_VALUES", 0)
        patch.setattr("novikoff.training.keep.sieve._MOST_AT_ONCE", 7)
        patch.setattr("novikoff.training.keep.sieve._BLOCK_ROWS", 11)
        assert plane(model.fit(X, y, weights)) == expected
