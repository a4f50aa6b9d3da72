"""The default settings on public data, beside scikit-learn 1.9.1.

The peer is logistic regression on standardised columns, or TF-IDF with LinearSVC for text:
its mean over 5 stratified folds, or its accuracy on the test file.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split

import novikoff
from benchmarks.wrong_labels import TABLES
from novikoff.features.examples import read_examples

PEERS = [
    ("tables/sonar.all-data", None, None, 73.1),
    ("tables/iris.data", None, None, 96.0),
    ("tables/banknote_authentication.csv", None, None, 98.2),
    ("tables/spambase.data", None, None, 92.4),
    ("tables/letter-recognition.data", "Letter", None, 77.3),
    ("tables/adult.data", None, None, 85.2),
    ("tables/titanic.csv", "Survived", None, 78.9),
    ("text/SMSSpamCollection", 1, None, 98.6),
    ("text/waimai_10k.csv", "label", None, 89.7),
    ("libsvm/a9a", None, "libsvm/a9a.t", 85.0),
    ("libsvm/agaricus.txt.train", None, "libsvm/agaricus.txt.test", 100.0),
]


@cache
def measure(folder, name, target, test):
    model = novikoff.train(folder / name, target, cv=None if test else 5)
    accuracy = model.evaluate(folder / test).accuracy if test else model.report.cv_accuracy
    return 100 * accuracy, model.report.rows


@pytest.mark.parametrize(("name", "target", "test", "peer"), PEERS)
def test_close_to_the_peer(real_data, name, target, test, peer):
    accuracy, rows = measure(real_data, name, target, test)
    assert accuracy >= peer - (2 if rows < 1000 else 1)


def test_no_worse_than_the_peers_on_average(real_data):
    assert np.mean([measure(real_data, *case)[0] - peer for *case, peer in PEERS]) >= 0


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("tables/penguins.csv", "species"),
        ("tables/adult.test", None),
        ("libsvm/w8a", None),
        ("libsvm/heart_scale", None),
        ("libsvm/svmlight_classification.txt", None),
    ],
)
def test_other_files_beat_the_commonest_class(real_data, name, target):
    result = novikoff.train(real_data / name, target).evaluate(real_data / name)
    assert result.accuracy > result.support.max() / result.rows


def test_the_textbook_run_on_course_data(real_data):
    model = novikoff.train(real_data / "ntu/hw1_15_train.dat", textbook=True)
    _, coef, intercept = model.weights()
    assert (model.learner.updates, model.learner.passes, intercept.tolist()) == (45, 3, [-3])
    np.testing.assert_allclose(coef, [[3.0841436, -1.583081, 2.391305, 4.5287635]])


def test_the_textbook_run_on_sonar(real_data):
    model = novikoff.train(real_data / "tables/sonar.all-data", textbook=True, max_iter=300_000)
    assert (model.learner.updates, model.learner.stop_reason) == (2_729_231, "converged")


@cache
def beside_logistic_regression(folder, name):
    """Our evaluation on a quarter of the rows, then their classes and the peer's probabilities."""
    examples = read_examples(folder / "tables" / name, TABLES[name])
    frame, y = pd.DataFrame(examples.table.columns).assign(y=examples.y), examples.y
    learned, tested = train_test_split(frame.index, stratify=y, random_state=0)
    model = novikoff.train(frame.loc[learned], "y", recall=0.8 if y.max() == 1 else None)
    peer, features = LogisticRegression(max_iter=300), model.recipe.apply  # standardised
    peer.fit(features(examples.table.take(learned)), y[learned])
    chances = peer.predict_proba(features(examples.table.take(tested)))
    return model.evaluate(frame.loc[tested]), y[tested], chances


def test_log_loss_is_near_that_of_logistic_regression(real_data):
    results = [beside_logistic_regression(real_data, name) for name in TABLES]
    ours, peers = zip(
        *((ours.log_loss, log_loss(y, peer)) for ours, y, peer in results), strict=True
    )
    assert np.mean(ours) < 1.05 * np.mean(peers)


@pytest.mark.parametrize("name", ["credit_default.csv.gz", "mammography.csv"])
def test_a_rare_class_is_ranked_well_and_its_threshold_holds(real_data, name):
    ours, y, peer = beside_logistic_regression(real_data, name)
    assert ours.auc > roc_auc_score(y, peer[:, 1]) - 0.01
    assert abs(ours.recall[1] - 0.8) < 2.5 * np.sqrt(0.8 * 0.2 / y.sum())  # standard errors
