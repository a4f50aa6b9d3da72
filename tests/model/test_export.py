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
    "settings", [{}, {"ignore": "colour"}, {"ignore": "2,3"}, {"form": "dual"}], ids=str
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


def test_a_libsvm_model_takes_dense_rows(tmp_path):
    (path := tmp_path / "rows").write_text("1 1:2 3:5\n-1 2:1\n")
    model = novikoff.train(path)
    model.export(tmp_path / "model.onnx")
    _, scores = run(tmp_path / "model.onnx", pd.DataFrame({"1": [2, 0], "2": [0, 1], "3": [5, 0]}))
    np.testing.assert_allclose(scores[:, 0], model.scores(path))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("xor.csv", {"kernel": "rbf"}, "linear"),
        ("xor.csv", {"keep": "voted"}, "linear"),
        ("reviews.csv", {}, "'review'"),
    ],
)
def test_other_models_are_refused(examples, tmp_path, name, settings, message):
    with pytest.raises(ModelError, match=message):
        novikoff.train(examples / name, **settings).export(tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("classes", "settings"), [(2, {"recall": 0.95}), (2, {"positive": 0, "cost": (5, 1)}), (3, {})]
)
def test_thresholds_probabilities_words_and_codes(tmp_path, classes, settings):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=600)
    age = np.where(random.random(600) < 0.05, 999, random.normal(40 + 3 * y, 5).round())
    level = np.where(random.random(600) < 0.1 * (1 + y), np.nan, random.normal(y).round(2))
    words = np.where(np.isnan(level), "ND", "")
    frame = pd.DataFrame(
        {"age": age, "level": np.where(words == "ND", words, level.astype(str)), "y": y}
    )
    model = novikoff.train(frame, **settings)
    assert {"age=999", "level=ND"} <= set(model.weights().features)
    model.export(path := tmp_path / "model.onnx")
    feeds = {"numbers": np.column_stack([age, level]), "categories": words.astype(object)[:, None]}
    labels, chances = onnxruntime.InferenceSession(path).run(["label", "probabilities"], feeds)
    assert labels.tolist() == model.predict(frame).astype(str).tolist()
    np.testing.assert_allclose(chances, model.predict_proba(frame), rtol=1e-9)
