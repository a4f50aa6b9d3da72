import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import novikoff
from novikoff import DataError, ModelError
from tests.pipeline.test_deciding import payments

RELEASED = Path(__file__).parents[1] / "model" / "released"


def messages(classes, rows, seed=0):
    """Each class draws two of a message's words from its own."""
    random = np.random.default_rng(seed)
    labels = random.choice(classes, rows)
    texts = [
        " ".join(
            [*(f"{label}{j}" for j in random.integers(12, size=2)), *(f"w{j}" for j in common)]
        )
        for label, common in zip(labels, random.integers(2000, size=(rows, 6)), strict=True)
    ]
    return pd.DataFrame({"text": texts, "label": labels})


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        ("ab", {}),
        ("ab", {"positive": "a", "cost": (1, 3)}),
        ("abc", {}),
        ("abc", {"multiclass": "ovr", "form": "dual"}),
        ("abc", {"penalty": "l1", "alpha": 1e-6, "early_stopping": True}),
        ("abc", {"kernel": "rbf", "gamma": 1, "passes": 5}),
    ],
    ids=str,
)
def test_corrections_stick_and_the_rest_stays(tmp_path, classes, settings):
    old, test = novikoff.train(messages([*classes], 600), **settings), messages([*classes], 500, 1)
    before = old.scores(test)
    corrections = messages([*classes], 6, seed=2).assign(text=lambda rows: rows.text + " zebra")
    corrections["label"] = np.where(corrections.label == "a", "b", "a")
    old.update(corrections).save(tmp_path / "new.nvk")
    new = novikoff.load(tmp_path / "new.nvk")
    assert new.evaluate(corrections).accuracy == 1
    assert new.evaluate(test).accuracy > old.evaluate(test).accuracy - 0.01
    assert (new.threshold, new.positive) == (old.threshold, old.positive)
    assert (old.scores(test) == before).all()


@pytest.mark.parametrize("classes", ["bd", "bde"])
def test_a_new_class_reaches_beyond_its_own_rows(classes):
    old = novikoff.train(messages([*classes], 600))
    new, test = old.update(messages(["c"], 25)), messages([*classes, "c"], 500, seed=1)
    assert new.classes.tolist() == sorted([*classes, "c"])
    assert new.report.notes == ["Added 1 class: 'c'."]
    assert new.evaluate(test).recall.min() > 0.9
    assert new.evaluate(test).log_loss < 0.3


def test_a_new_category_is_learned_at_no_cost_to_the_others():
    frame = payments()[0].assign(shop=["north", "south"] * 2000)
    old = novikoff.train(frame, "label")
    new = old.update(frame[:20].assign(shop="east", label="fraud"))
    assert new.evaluate(frame[20:].assign(shop="east", label="fraud")).accuracy > 0.9
    assert np.abs(new.predict_proba(frame) - old.predict_proba(frame)).mean() < 0.01


def test_rows_that_would_wreck_the_model_are_reported_instead():
    frame, test = payments()[0], payments(seed=1)[0]
    old = novikoff.train(frame)
    new = old.update(frame[old.predict(frame) != frame.label][:50])
    assert new.evaluate(test).accuracy > old.evaluate(test).accuracy - 0.01
    assert "still wrong on" in new.report.notes[0] and new.report.train_accuracy < 1


def test_rows_that_are_well_known_change_nothing():
    frame = payments()[0]
    old = novikoff.train(frame)
    new = old.update(frame[(old.predict_proba(frame)[:, 1] > 0.9) & (frame.label == "ok")])
    assert (new.scores(frame) == old.scores(frame)).all()


@pytest.mark.parametrize("textbook", [False, True])
def test_a_model_too_small_to_be_sure_of_anything_is_not_erased(textbook):
    texts = ["a fine day", "a foul day", "a sweet tune", "a sour tune"]
    frame = pd.DataFrame({"text": texts, "label": ["good", "bad"] * 2})
    row = {"text": "a dull tune for a rainy day", "label": "bad"}
    new = novikoff.train(frame, text="text", textbook=textbook).update([row])
    assert new.evaluate([*frame.to_dict("records"), row]).accuracy == 1


def test_a_libsvm_model_learns_new_indices(examples, tmp_path):
    (path := tmp_path / "more.svm").write_text("-1 1:4 2:4 7:1\n")
    new = novikoff.train(examples / "textbook.svm").update(path)
    assert new.predict(path).tolist() == [-1]
    assert new.evaluate(examples / "textbook.svm").accuracy == 1


def test_a_version_1_model_takes_corrections():
    old = novikoff.load(RELEASED / "v1-model-text.nvk")
    row = {"review": "a great letdown", old.layout.label: "bad"}
    assert (old.predict_one(row), old.update([row]).predict_one(row)) == ("good", "bad")


def test_what_cannot_be_learned(examples):
    frame = pd.read_csv(examples / "fruit.csv")
    model = novikoff.train(frame)
    with pytest.raises(DataError, match="looks like a slip for 'apple'"):
        model.update(frame.assign(fruit="apple."))
    with pytest.raises(DataError, match="60 new labels in 60 rows"):
        model.update(frame, "id")
    with pytest.raises(DataError, match="no rows with a label"):
        model.update(frame.assign(fruit=None))
    with pytest.raises(ModelError, match="voted"):
        novikoff.train(frame, keep="voted").update(frame)


def test_the_command_may_replace_its_model_but_not_its_data(cli, examples, tmp_path):
    model, data = tmp_path / "model.nvk", tmp_path / "limes.csv"
    novikoff.train(examples / "fruit.csv", output=model)
    data.write_text("weight_g,width_cm,colour,fruit\n60,4.5,lime,lime\n70,4.8,lime,lime\n")
    assert cli("update", model, data, "-o", data).status == 2
    result = json.loads(cli("update", model, data, "-o", model, "--json").out)
    assert (result["train_accuracy"], result["new_features"]) == (1, 1)
    assert cli("predict", model, data).out.split() == ["prediction", "lime", "lime"]
    assert cli("inspect", model).status == cli("train", data, "--resume", model).status == 0


def test_banking77(real_data, tmp_path):
    path, test = tmp_path / "model.nvk", pd.read_csv(real_data / "text/banking77-test.csv")
    old = novikoff.train(real_data / "text/banking77-train.csv", output=path)
    wrong = test[old.predict(test) != test.category].sample(50, random_state=0)
    new, others = old.update(wrong), test.drop(wrong.index)
    assert new.evaluate(wrong).accuracy >= 48 / 50
    assert new.evaluate(others).accuracy > old.evaluate(others).accuracy - 0.01
    assert path.stat().st_size < 10**7


@pytest.mark.parametrize("curves", [False, True])
@pytest.mark.parametrize("late", ["b", "d"])
def test_a_new_class_on_numbers_leaves_its_neighbours_their_ground(late, curves):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 3)), columns=list("xyz"))
    frame["label"] = np.array(list("abcd"))[np.digitize(frame.x, [-0.7, 0, 0.7])]
    old = novikoff.train(frame[frame.label != late], curves=curves)
    assert old.update(frame[frame.label == late][:25]).evaluate(frame).recall.min() > 0.7
