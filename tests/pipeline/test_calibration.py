import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression

from novikoff.pipeline.calibration import (
    by_class,
    fit_temperature,
    fit_temperature_and_shift,
    probabilities,
)

SECOND = np.array([0.0, 1.0])


def drawn(logits, seed=0):
    """Classes with the chances that the logits give."""
    return (logits + np.random.default_rng(seed).gumbel(size=logits.shape)).argmax(axis=1)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_the_temperature_has_the_least_log_loss(scale):
    scores = np.random.default_rng(1).normal(size=(20_000, 4))
    classes = drawn(2 * scores)

    def loss(temperature):
        return -np.log(probabilities(scores, temperature)[np.arange(20_000), classes]).mean()

    best = minimize_scalar(loss, bounds=(0.1, 10)).x
    assert fit_temperature(scale * scores, classes) == pytest.approx(scale * best, rel=1e-2)


def test_two_classes_get_the_logistic_regression_of_their_score():
    score = np.random.default_rng(1).normal(size=(20_000, 1))
    classes, weights = drawn(by_class(2 * score - 3)), np.random.default_rng(2).random(20_000)
    temperature, shift = fit_temperature_and_shift(by_class(score), classes, weights, SECOND)
    wanted = LogisticRegression(C=1e9).fit(score, classes, weights).predict_proba(score)
    found = probabilities(by_class(score) + shift, temperature)
    np.testing.assert_allclose(found, wanted, atol=3e-3)


def test_no_shift_is_made_without_need():
    score = np.random.default_rng(1).normal(size=(500, 1))
    classes = drawn(by_class(score))
    assert not fit_temperature_and_shift(by_class(score), classes, None, SECOND)[1].any()


@pytest.mark.parametrize("scores", [[-1.0, 1.0], [1.0, -1.0], [0.0, 0.0], [-1e300, 1e300]])
def test_a_few_rows_give_neither_certainty_nor_a_reversed_order(scores):
    scores = by_class(np.array(scores)[:, None])
    temperature = fit_temperature(scores, np.array([0, 1]))
    assert 0 < temperature < np.inf
    assert probabilities(scores, temperature).max() < 0.9


def test_a_ruled_out_class_has_no_chance():
    scores = np.array([[0, 1, -np.inf], [2, 1, -np.inf], [0, -np.inf, 1]])
    chances = probabilities(scores, fit_temperature(scores, np.array([1, 0, 2])))
    assert ((chances > 0) == np.isfinite(scores)).all()
