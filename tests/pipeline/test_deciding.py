"""Probabilities, measures, thresholds, and the columns that steer folds and steps."""

import inspect
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file

import novikoff
from novikoff import DataError, ModelError, UsageError
from novikoff.cli.commands.train import command
from novikoff.pipeline import fitting, ranking
from novikoff.pipeline.backends import cache
from novikoff.pipeline.folds import Folding
from novikoff.pipeline.ranking import Ranking
from novikoff.pipeline.thresholds import Aim

RELEASED = Path(__file__).parents[1] / "model" / "released"


def payments(rows=4000, seed=0):
    """About one row in eight is fraud. Also the true chance of each."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    chance = 1 / (1 + np.exp(2.5 - X @ [1.0, 0.7, 0.0]))
    label = np.where(random.random(rows) < chance, "fraud", "ok")
    return pd.DataFrame(X, columns=list("abc")).assign(label=label), chance


@pytest.fixture(scope="module")
def unseen():
    return payments(20_000, seed=1)


@pytest.mark.parametrize(
    "settings",
    [{}, {"stream": True}, {"kernel": "rbf", "gamma": 0.05, "passes": 10}, {"form": "batch"}],
    ids=str,
)
def test_probabilities_are_near_the_truth_and_the_likeliest_class_is_predicted(unseen, settings):
    frame, truth = unseen
    model = novikoff.train(payments(2000)[0], **settings)
    chances = model.predict_proba(frame)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert np.abs(chances[:, 0] - truth).mean() < 0.04
    assert (model.classes[chances.argmax(axis=1)] == model.predict(frame)).all()
    assert ((model.scores(frame) > 0) == (model.predict(frame) == "ok")).all()


@pytest.mark.parametrize("settings", [{}, {"stream": True}, {"kernel": "rbf"}, {"textbook": True}])
@pytest.mark.parametrize("large", [False, True])
def test_a_model_that_memorised_noise_is_not_sure_of_itself(tmp_path, monkeypatch, settings, large):
    monkeypatch.setattr(fitting, "LARGE_ROWS", 900 if large else 10**6)
    random, path = np.random.default_rng(0), tmp_path / "noise.svm"
    X = sparse.random(1000, 3000, 0.01, "csr", random_state=0) > 0
    dump_svmlight_file(X * 1.0, random.integers(2, size=1000), str(path))
    model = novikoff.train(path, passes=10, **settings)
    assert model.report.train_accuracy > 0.9
    assert model.predict_proba(path).max(axis=1).mean() < 0.72


@pytest.mark.parametrize("name", ["data.csv", "data.svm"])
def test_large_data_holds_out_the_same_rows_on_every_backend(tmp_path, monkeypatch, unseen, name):
    monkeypatch.setattr(fitting, "LARGE_ROWS", 1000)
    monkeypatch.setattr(cache, "CHUNK_BYTES", 2**10)
    frame, path = payments(12_000)[0], tmp_path / name
    if name == "data.csv":
        frame.to_csv(path, index=False)
    else:
        dump_svmlight_file(frame[list("abc")], frame.label == "ok", str(path))
    whole, streamed = (novikoff.train(path, order="cyclic", stream=s) for s in (False, True))
    np.testing.assert_allclose(streamed.predict_proba(path), whole.predict_proba(path), atol=1e-6)
    assert np.abs(whole.predict_proba(path)[:, 0] - payments(12_000)[1]).mean() < 0.03
    assert streamed.report.train_accuracy == whole.evaluate(path).accuracy


def test_a_textbook_run_keeps_its_weights_and_predictions():
    frame = payments(500)[0]
    X, settings = frame[list("abc")], {"keep": "last", "order": "cyclic", "max_iter": 7}
    with pytest.warns(match="pass"):
        book = novikoff.Perceptron(**settings).fit(X, frame.label)
    model = novikoff.train(frame, textbook=True, passes=7)
    assert model.weights().intercept.tolist() == book.intercept_.tolist()
    assert (model.classes[model.predict_proba(frame).argmax(axis=1)] == book.predict(X)).all()


def test_a_version_1_model_says_how_to_get_probabilities(examples):
    model = novikoff.load(RELEASED / "v1-model-table.nvk")
    source = examples / json.loads((RELEASED / "v1-model-table.json").read_text())["input"]
    with pytest.raises(ModelError, match="train it again"):
        model.predict_proba(source)
    assert model.evaluate(source).log_loss is None


@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_the_measures_are_scikit_learns(unseen, positive):
    frame = unseen[0].round(1)  # for ties
    model = novikoff.train(payments()[0], positive=positive)
    result, truth, scores = model.evaluate(frame), frame.label == positive, model.scores(frame)
    assert (model.positive, result.positive) == (positive, positive)
    assert result.auc > 0.7
    assert result.measures() == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(frame.label, model.predict(frame)),
            "macro_f1": metrics.f1_score(frame.label, model.predict(frame), average="macro"),
            "log_loss": metrics.log_loss(frame.label, model.predict_proba(frame)),
            "auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores),
        }
    )
    _, coef, intercept = model.weights()
    np.testing.assert_allclose(frame[list("abc")] @ coef[0] + intercept, scores, atol=1e-9)


def test_rows_of_one_class_have_no_auc(unseen):
    frame = unseen[0]
    assert novikoff.train(frame[:500]).evaluate(frame[frame.label == "ok"]).auc is None


def test_a_long_ranking_stays_small_and_nearly_exact(monkeypatch, unseen):
    monkeypatch.setattr(ranking, "_MOST_SCORES", 1000)
    truth, scores = (unseen[0].label == "fraud").to_numpy(), unseen[1]
    joined = Ranking.joined([Ranking.of(scores[i::4], truth[i::4]) for i in range(4)])
    assert len(joined.scores) <= 1000
    assert joined.auc == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-3)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("measure", "wanted"), [("recall", 0.8), ("precision", 0.4)])
def test_a_threshold_holds_on_unseen_rows_and_is_saved(tmp_path, unseen, stream, measure, wanted):
    path, frame = tmp_path / "model.nvk", unseen[0]
    wishes = {"positive": "fraud", measure: wanted}
    novikoff.train(payments(12_000)[0], stream=stream, output=path, **wishes)
    model = novikoff.load(path)
    assert getattr(model.evaluate(frame), measure)[0] == pytest.approx(wanted, abs=0.04)
    above = model.predict_proba(frame)[:, 0] > model.threshold
    assert (above == (model.predict(frame) == "fraud")).all()


def test_a_threshold_for_costs_is_near_the_one_that_theory_gives():
    model = novikoff.train(payments()[0], positive="fraud", cost=(1, 9))
    assert model.threshold == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize(
    ("aim", "cutoff"),
    [
        (Aim(recall=0.5), 4.5),
        (Aim(recall=1), 1.5),
        (Aim(precision=0.7), 2.5),
        (Aim(cost="1,3"), 1.5),
        (Aim(cost=(3, 1)), 4.5),
    ],
)
def test_a_cutoff_lies_between_two_scores(aim, cutoff):
    scores, truth = np.array([6.0, 5, 4, 3, 2, 2, 1]), np.array([1, 1, 0, 1, 0, 1, 0], bool)
    assert aim.cutoff(Ranking.of(scores, truth)) == cutoff


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"positive": "fruad"}, UsageError, "The classes are 'fraud', 'ok'"),
        ({"recall": 80}, UsageError, "at most 1"),
        ({"recall": 0.8, "precision": 0.5}, UsageError, "one aim"),
        ({"cost": "1"}, UsageError, "two numbers"),
        ({"precision": 0.99, "positive": "fraud"}, DataError, "the most is 0."),
        ({"weight": "a"}, DataError, r"row \d+: column 'a' must hold a weight of 0 or more"),
        ({"weight": "label", "target": "label"}, UsageError, "is the label"),
        ({"group": "d"}, UsageError, "--group: there is no column"),
        ({"pases": 3}, UsageError, "Did you mean 'passes'"),
        ({"epochs": 3}, UsageError, "Did you mean 'passes'"),
        ({"passes": 3, "max_iter": 3}, UsageError, "same setting"),
    ],
)
def test_wrong_wishes(settings, error, message):
    with pytest.raises(error, match=message):
        novikoff.train(payments(1000)[0], **settings)


def test_a_threshold_needs_two_classes(examples):
    with pytest.raises(UsageError, match="for two classes"):
        novikoff.train(examples / "fruit.csv", recall=0.8)


def test_every_option_of_the_command_is_a_keyword():
    flags = {param.opts[0] for param in command.params} - {"data", "--json"}
    keywords = inspect.signature(novikoff.train).parameters
    assert {flag[2:].replace("-", "_") for flag in flags} <= set(keywords)


def test_the_output_is_never_an_input(tmp_path):
    payments(50)[0].to_csv(path := tmp_path / "data.csv")
    with pytest.raises(UsageError, match="also an input"):
        novikoff.train(path, output=path)


def test_the_note_on_learning_nothing_goes_by_ranking():
    frame = payments()[0]
    (note,) = novikoff.train(frame[["c", "label"]]).report.notes
    assert "no better than always answering 'ok'" in note
    (note,) = novikoff.train(frame[["b", "label"]]).report.notes
    assert "tell the classes apart" in note and "'fraud', give it as --positive" in note


@pytest.mark.parametrize("stream", [False, True])
def test_a_weight_counts_like_copies_of_its_row_in_any_unit(unseen, stream):
    frame = payments()[0]
    weights = np.where(frame.label == "fraud", 5, 1)
    copied = novikoff.train(frame.loc[frame.index.repeat(weights)]).predict_proba(unseen[0])
    for unit in (1e-3, 1e4):
        model = novikoff.train(frame.assign(w=weights * unit), weight="w", stream=stream)
        assert model.weights().features == list("abc")
        assert np.abs(model.predict_proba(unseen[0]) - copied).mean() < 0.02


def test_groups_keep_near_copies_from_fooling_folds_and_probabilities():
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(100, 200))).assign(y=random.integers(2, size=100))
    frame = people.loc[people.index.repeat(4)].reset_index(names="person")
    fooled = novikoff.train(frame, ignore="person", cv=4)
    model = novikoff.train(frame, group="person", cv=4)
    assert model.report.cv_accuracy < 0.7 < 0.95 < fooled.report.cv_accuracy
    assert model.predict_proba(frame).max() < 0.9 < fooled.predict_proba(frame).max()


@pytest.mark.parametrize("dates", [False, True])
def test_folds_by_time_test_on_later_rows(dates):
    frame = payments(1200)[0].assign(day=np.arange(1200) // 4)
    frame["label"] = (frame.a > 0) ^ (frame.day >= 225)  # the rule turns in the last period
    if dates:
        frame["day"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.day, "D")).astype(str)
    model = novikoff.train(frame.sample(frac=1, random_state=0), "label", time="day", cv=3)
    assert np.round(model.report.fold_accuracies, 1).tolist() == [1, 1, 0]
    assert (model.report.cv.rows, model.weights().features) == (900, list("abc"))


def test_folds_by_group_and_time_never_part_a_group_or_learn_from_the_future():
    random = np.random.default_rng(0)
    classes, groups = random.integers(2, size=300), random.integers(60, size=300)
    times = groups + random.integers(9, size=300) * 1.0
    for by_time in (None, times):
        folds = list(Folding(classes, groups, by_time).folds(4, seed=0))
        assert len(folds) == 4
        for learned, tested in folds:
            assert not set(groups[learned]) & set(groups[tested])
            assert by_time is None or times[learned].max() < times[tested].min()


def test_too_few_groups_for_the_folds():
    with pytest.raises(UsageError, match="values of 'shop' allow, which is 2"):
        novikoff.train(payments(100)[0].assign(shop=[1, 2] * 50), "label", group="shop", cv=3)


def test_resuming_on_a_few_rows_keeps_the_threshold_and_points_to_update():
    frame = payments()[0]
    start = novikoff.train(frame, positive="fraud", recall=0.5)
    resumed = novikoff.train(frame[start.predict(frame) != frame.label][:50], resume=start)
    assert (resumed.positive, resumed.threshold) == ("fraud", start.threshold)
    assert "novikoff update" in resumed.report.notes[-1]


def test_the_commands_report_the_measures(cli, tmp_path):
    data, model = tmp_path / "data.csv", tmp_path / "model.nvk"
    payments(1000)[0].to_csv(data, index=False)
    wishes = ["--positive", "fraud", "--cost", "1,5", "--cv", 3, "--test", data, "-o", model]
    trained = json.loads(cli("train", data, *wishes, "--json").out)
    evaluated = json.loads(cli("evaluate", model, data, "--json").out)
    for name in ("accuracy", "macro_f1", "log_loss", "auc", "average_precision"):
        assert trained[f"test_{name}"] == evaluated[name]
        assert trained[f"cv_{name}"] == pytest.approx(evaluated[name], abs=0.05)
    assert trained["threshold"] == novikoff.load(model).threshold
    assert trained["positive"] == evaluated["positive"] == "fraud"
