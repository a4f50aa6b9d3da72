import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import novikoff
from novikoff import ModelError


def run(path, frame):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    columns = session.get_modelmeta().custom_metadata_map
    feeds = {}
    if "numbers" in columns:
        feeds["numbers"] = frame[json.loads(columns["numbers"])].to_numpy(float)
    if "categories" in columns:
        feeds["categories"] = frame[json.loads(columns["categories"])].fillna("").to_numpy(object)
    return session.run(["label", "scores"], feeds)


@pytest.mark.parametrize("classes", [["apple", "lemon"], ["apple", "lemon", "orange"]])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ignore": "colour"},
        {"ignore": "2,3"},
        {"form": "dual"},
        {"curves": True},
        {"ignore": "2,3", "kernel": "rbf"},
        {"ignore": "colour", "kernel": "rbf", "scale": False, "gamma": 0.01},
    ],
    ids=str,
)
def test_onnxruntime_agrees(examples, tmp_path, classes, settings):
    frame = pd.read_csv(examples / "fruit.csv").query("fruit in @classes").copy()
    frame["weight_g"] += 1.7e9  # float32 would lose these
    frame.iloc[0, 3] = None
    model = novikoff.train(frame, **settings)
    model.export(tmp_path / "model.onnx")
    frame.iloc[1:4, 3] = ["YELLOW", "purple", "NA"]
    labels, scores = run(tmp_path / "model.onnx", frame)
    assert labels.tolist() == model.predict(frame).tolist()
    np.testing.assert_allclose(scores.squeeze(), model.scores(frame), atol=1e-10)


def test_the_graph_keeps_to_the_limits(examples, tmp_path):
    frame = pd.read_csv(examples / "fruit.csv")
    frame.loc[:2, "weight_g"] = [999999, -999999, np.nan]
    model = novikoff.train(frame)
    model.export(tmp_path / "model.onnx")
    frame.loc[3, "width_cm"] = 1e6
    assert list(model.recipe.numbers.limits) == ["weight_g"]
    np.testing.assert_allclose(run(tmp_path / "model.onnx", frame)[1], model.scores(frame))


def test_a_score_of_zero_is_the_first_class(examples, tmp_path):
    novikoff.train(examples / "textbook.csv", textbook=True).export(tmp_path / "model.onnx")
    labels, scores = run(tmp_path / "model.onnx", pd.DataFrame({"x1": [1], "x2": [2]}))
    assert (labels.tolist(), scores.tolist()) == (["-1"], [[0]])


@pytest.mark.parametrize("settings", [{}, {"kernel": "rbf"}, {"kernel": "poly"}], ids=str)
@pytest.mark.parametrize("scale", [True, False])
def test_a_libsvm_model_takes_dense_rows(tmp_path, settings, scale):
    (path := tmp_path / "rows").write_text("1 1:2 3:5\n-1 2:1\n")
    model = novikoff.train(path, scale=scale, **settings)
    model.export(tmp_path / "model.onnx")
    _, scores = run(tmp_path / "model.onnx", pd.DataFrame({"1": [2, 0], "2": [0, 1], "3": [5, 0]}))
    np.testing.assert_allclose(scores[:, 0], model.scores(path))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("xor.csv", {"keep": "voted"}, "--keep voted"),
        ("xor.csv", {"kernel": "rbf", "keep": "voted"}, "--keep voted"),
        ("reviews.csv", {"kernel": "rbf"}, "'review'"),
        ("reviews.csv", {}, "'review'"),
    ],
)
def test_other_models_are_refused(examples, tmp_path, name, settings, message):
    with pytest.raises(ModelError, match=message):
        novikoff.train(examples / name, **settings).export(tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_dates_and_too_many_support_rows_are_refused(examples, tmp_path, monkeypatch):
    days = pd.DataFrame({"day": [f"2024-03-{10 + n % 9}" for n in range(40)], "y": ["a", "b"] * 20})
    with pytest.raises(ModelError, match="dates or times in 'day'"):
        novikoff.train(days, curves=True).export(tmp_path / "model.onnx")
    monkeypatch.setattr("novikoff.saving.onnx._MOST_NUMBERS", 7)
    with pytest.raises(ModelError, match=r"4 rows of 2 features.*--budget"):
        novikoff.train(examples / "xor.csv", kernel="rbf").export(tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def patients(classes, seed):
    """A table with every kind of cell that a graph knows, and the same as the graph's inputs."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=600)
    age = np.where(random.random(600) < 0.05, 999, random.normal(40 + 3 * y, 5).round())
    level = np.where(random.random(600) < 0.1 * (1 + y), np.nan, random.normal(y).round(2))
    dose = np.where(random.random(600) < 0.1, np.nan, random.normal(0, 1 + y + seed))
    words = np.where(np.isnan(level), "ND", "")
    gene = random.choice(["AA", "Aa", "aa", "", *["new"] * seed], 600)
    written = np.where(words == "ND", words, level.astype(str))
    frame = pd.DataFrame({"level": written, "age": age, "dose": dose, "gene": gene, "y": y})
    categories = np.column_stack([words, gene]).astype(object)
    return frame, {"numbers": np.column_stack([level, age, dose]), "categories": categories}


@pytest.mark.parametrize(
    ("classes", "decision"), [(2, {"recall": 0.95}), (2, {"positive": 0, "cost": (5, 1)}), (3, {})]
)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"curves": True},
        {"curves": True, "form": "dual"},
        {"kernel": "rbf"},
        {"kernel": "rbf", "curves": True, "budget": 40},
        {"kernel": "poly", "degree": 3, "coef0": 0},
        {"kernel": "poly", "degree": 2, "curves": True, "budget": 40},
    ],
    ids=str,
)
def test_thresholds_probabilities_words_and_codes(tmp_path, classes, decision, settings):
    model = novikoff.train(patients(classes, 0)[0], passes=3, **decision, **settings)
    assert {"age=999", "level=ND", 'gene="Aa"'} <= set(model.recipe.feature_names())
    model.export(path := tmp_path / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    frame, feeds = patients(classes, 1)
    labels, scores, chances = onnxruntime.InferenceSession(path).run(None, feeds)
    assert labels.tolist() == model.predict(frame).astype(str).tolist()
    np.testing.assert_allclose(scores.squeeze(), model.scores(frame), rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(chances, model.predict_proba(frame), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("settings", [{}, {"kernel": "rbf"}], ids=str)
def test_a_shared_scale(examples, tmp_path, settings):
    frame = pd.read_csv(examples / "wine.csv")
    model = novikoff.train(frame, scaling="shared", **settings)
    model.export(tmp_path / "model.onnx")
    np.testing.assert_allclose(run(tmp_path / "model.onnx", frame)[1], model.scores(frame))
