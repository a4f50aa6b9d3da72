import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model

import novikoff
from novikoff import DualPerceptron, ModelError, Perceptron, UsageError
from novikoff.cli.learning_options import RULE
from novikoff.engine.jit import with_compiled_methods
from novikoff.engine.rules import RULES
from novikoff.engine.rules.perceptron import OneVsRest
from novikoff.engine.rules.rule import LearningRule, find_wrong
from novikoff.training import Options
from tests import reference
from tests.samples import TEXTBOOK, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
PA = "passive-aggressive"


def aggressive(passes, form=Perceptron, **options):
    return form(**{"rule": PA, "order": "cyclic", "max_iter": passes, "keep": "last", **options})


@given(seeds, storages, st.sampled_from([0.0, 0.3]), st.sampled_from([0.2, 9.0]), st.booleans())
def test_passive_aggressive_is_plain_arithmetic_bit_for_bit(seed, store, margin, most, intercept):
    X, y = labelled(seed, tenths=True, columns=40)
    weights, visits = 1 + np.arange(len(y)) % 3 / 3, reference.cyclic(len(y), 6)
    run = reference.passive_aggressive(X, y, visits, most, margin or 1.0, weights, intercept)
    model = aggressive(6, eta0=most, margin=margin, fit_intercept=intercept)
    assert plane(model.fit(store(X), y, weights)) == [*run.w, run.b]
    assert model.n_updates_ == len(run.rows)
    model.set_params(keep="averaged").fit(store(X), y, weights)
    assert_allclose(plane(model), np.hstack(reference.averaged(run.history)), atol=1e-9)


@given(seeds, storages, st.integers(3, 9))
def test_passive_aggressive_with_many_classes(seed, store, k):
    X, y = labelled(seed, k, tenths=True)
    W, b = reference.passive_aggressive_jointly(X, y, k, reference.cyclic(len(y), 4), 0.4)
    model = aggressive(4, eta0=0.4).fit(store(X), y)
    assert (model.coef_.tolist(), model.intercept_.tolist()) == (W.tolist(), b.tolist())
    model = aggressive(4, multiclass="ovr").fit(store(X), y)
    for c in range(k):
        assert [*model.coef_[c], model.intercept_[c]] == plane(aggressive(4).fit(X, y == c))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_passive_aggressive_agrees_with_scikit_learn():
    X, y = noisy(300, 8)
    common = {"max_iter": 3, "tol": None, "shuffle": False, "fit_intercept": False}
    if hasattr(linear_model, "PassiveAggressiveClassifier"):
        peer = linear_model.PassiveAggressiveClassifier(C=0.1, **common)
    else:
        peer = linear_model.SGDClassifier(penalty=None, learning_rate="pa1", eta0=0.1, **common)
    peer.fit(X, y)
    assert_allclose(aggressive(3, eta0=0.1, fit_intercept=False).fit(X, y).coef_, peer.coef_)


def test_passive_aggressive_has_one_answer():
    X, y = noisy(400, 13)
    X = (X * 7).astype(np.float32)
    whole, chunked = aggressive(1, keep="averaged").fit(X, y), aggressive(1, keep="averaged")
    for rows in np.split(np.arange(400), [1, 2, 3, 50, 51, 200]):
        part = X[rows].astype(float)
        chunked.partial_fit(sparse.csr_array(part) if rows[0] == 51 else part, y[rows], [0, 1])
    assert plane(whole) == plane(chunked)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("cache", [200, 0.001])
@pytest.mark.parametrize("keep", ["averaged", "voted"])
def test_passive_aggressive_in_the_dual_form(classes, cache, keep):
    X, y = noisy(80, 5, classes)
    primal = aggressive(3, keep=keep).fit(X, y)
    dual = aggressive(3, DualPerceptron, keep=keep, cache_size=cache).fit(X, y)
    assert dual.mistakes_ == primal.mistakes_
    assert_allclose(dual.decision_function(X), primal.decision_function(X), atol=1e-9)


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_a_trace_shows_the_steps_that_were_taken(form):
    X, y = TEXTBOOK
    run = novikoff.trace(X, y, form, rule=PA, max_iter=5)
    expected = reference.passive_aggressive(X, y, reference.cyclic(3, 5))
    assert [step.row for step in run.steps] == expected.rows
    for step, (w, b) in zip(run.steps, expected.updated, strict=True):
        assert_allclose([*step.coef, step.intercept], [*w, b])
    assert run.bound is None


def test_passive_aggressive_converges_at_the_margin():
    X, y = TEXTBOOK
    model = Perceptron(rule=PA).fit(X, y)
    assert model.converged_
    assert min(y * model.decision_function(X)) == pytest.approx(1)


def test_long_runs_skip_rows_under_any_rule():
    X = np.random.default_rng(0).normal(size=(12_000, 3))
    y = X @ [1, 2, -1] > 0
    dense, plain = (aggressive(200, eta0=50).fit(rows, y) for rows in (X, sparse.csr_array(X)))
    assert (plane(dense), dense.mistakes_) == (plane(plain), plain.mistakes_)


def test_the_command_line_and_a_stream(cli, examples, tmp_path):
    path, models = examples / "wine.csv", []
    for where in ("--stream", "--no-stream"):
        result = cli("train", path, "--rule", PA, "--order", "cyclic", where, "-o", tmp_path / "m")
        assert result.status == 0, result.err
        models.append(novikoff.load(tmp_path / "m").learner)
    assert {learner.options.rule for learner in models} == {PA}
    assert_allclose(*(learner.hyperplanes()[0] for learner in models))
    assert tuple(RULE.type.choices) == tuple(RULES)


def test_what_is_refused():
    with pytest.raises(UsageError, match="no batch form"):
        Options(form="batch", rule=PA)
    with pytest.raises(UsageError, match="rule must be one of 'perceptron'"):
        Perceptron(rule="winnow").fit(*TEXTBOOK)


@with_compiled_methods(OneVsRest)
class Halved(NamedTuple):
    margin: float
    first_class: int

    def step_size(self, rate, mistake):
        return rate / 2


def test_a_rule_from_outside_leaves_no_code_on_disk(tmp_path):
    from novikoff.engine.loop import run_passes

    model = Perceptron(rule=LearningRule(Halved), order="cyclic")
    assert plane(model.fit(*TEXTBOOK)) == [0.5, 0.5, -1.5]
    assert "Halved" not in str(run_passes.signatures)
    with pytest.raises(ModelError, match="no code"):
        novikoff.save(model, tmp_path / "model.nvk")
    with pytest.raises(UsageError, match="no joint form"):
        model.fit(*noisy(20, 2, 3))


def test_python_can_call_a_rule():
    rule, wrong = OneVsRest(0.0, 1), [9]
    assert rule.find_wrong([-2.0], 1, wrong) == find_wrong(rule, [-2.0], 1, wrong) == (1, 2.0)
    assert rule.find_wrong([], 1, wrong) == (0, math.inf)
