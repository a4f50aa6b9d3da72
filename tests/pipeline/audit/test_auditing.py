import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris, make_blobs, make_circles

from benchmarks.wrong_labels import TABLES, shares_found
from novikoff import UsageError, train
from novikoff.features.labelled import read_labelled
from novikoff.pipeline.audit.auditing import audit
from novikoff.pipeline.audit.leaks import find_giveaways


def frame_of(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def with_flips(y, count):
    rng, classes = np.random.default_rng(0), y.max() + 1
    wrong, y = rng.choice(len(y), count, replace=False), y.copy()
    y[wrong] = (y[wrong] + rng.integers(1, classes, count)) % classes
    return y, wrong


def hard(rows=600, share=0.3):
    """Six columns that tell a little of the label."""
    rng = np.random.default_rng(0)
    y = rng.random(rows) < share
    return frame_of(rng.normal(size=(rows, 6)) + 0.5 * y[:, None], y.astype(int))


def leaks_of(source, target=None):
    data = read_labelled(source, target, None, None)
    found = find_giveaways(data.dataset.learn_recipe(scaled=True), data.table, data.classes)
    return [leak.column for leak in found.leaks]


@pytest.mark.parametrize(
    "data",
    [
        make_blobs(300, centers=[[0, 0], [9, 0]], random_state=0),
        make_blobs(300, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0),
        make_circles(300, noise=0.05, factor=0.4, random_state=0),
    ],
    ids=["two classes", "four classes", "curved"],
)
def test_flipped_labels_come_first_with_their_true_class(data):
    X, truth = data
    y, wrong = with_flips(truth, 10)
    found = audit(frame_of(X, y))
    assert {each.row for each in found.suspects[:10]} == set(wrong)
    assert 10 <= found.n_suspects == len(found.suspects) <= 12
    for each in found.suspects[:10]:
        assert (each.label, each.likelier) == (y[each.row], truth[each.row])
        assert each.probability > 0.6 and each.probability + each.label_probability <= 1 + 1e-12
    doubts = [each.label_probability for each in found.suspects]
    assert doubts == sorted(doubts)
    assert audit(pl.DataFrame(frame_of(X, y).to_dict("list")), "y", top=3).suspects[2].row == (
        found.suspects[2].row
    )


def test_a_row_is_judged_without_its_own_label():
    """Each text has words of its own, with which a model that had seen it would excuse it."""
    truth = np.arange(200) % 2
    y, wrong = with_flips(truth, 6)
    texts = [
        f"a {['dull', 'fine'][k]} film by{i} with{i} and{i} in{i}" for i, k in enumerate(truth)
    ]
    assert {each.row for each in audit(pd.DataFrame({"text": texts, "y": y})).suspects} == set(
        wrong
    )


def test_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    chance = 1 / (1 + np.exp(-2 * X[:, 0]))
    found = audit(frame_of(X, (rng.random(1500) < chance).astype(int)))
    truths = [abs(1 - each.likelier - chance[each.row]) for each in found.suspects]
    assert np.abs(np.subtract(truths, [each.probability for each in found.suspects])).mean() < 0.04
    assert "overlap" in str(found) and not found.easy


@pytest.mark.parametrize("rows", [2, 4, 300])
def test_labels_that_cannot_be_predicted_are_not_accused(rows):
    found = audit(frame_of(np.random.default_rng(0).normal(size=(rows, 3)), np.arange(rows) % 2))
    assert found.suspects == [] and "cannot be judged" in str(found)


def test_equal_rows_and_their_ceiling():
    frame = pd.DataFrame(
        [
            (1.5, "red", "a"),
            (1.5, "red", None),
            (1.5, "red", "b"),
            (np.nan, "red", "c"),  # is filled with 1.5, the mean
            (0.5, "blue", "a"),
            (0.5, "blue", "b"),
            (0.5, "blue", "b"),
            (0.5, "blue", "c"),
            (3.5, "blue", "a"),
            (3.5, "blue", "a"),
        ],
        columns=["size", "colour", "y"],
    ).assign(entered=np.arange(10) / 3)
    found = audit(frame, "y", ignore="entered")
    assert found.conflicts == [[4, 5, 6, 7], [0, 2]]
    assert found.ceiling == pytest.approx(6 / 9)
    assert "6 rows, in 2 groups" in str(found) and "66.67%" in str(found)
    assert audit(frame, "y").conflicts == []


PLANTS = {
    "renamed": lambda y, rng: np.where(y, "closed", "open"),
    "mostly right": lambda y, rng: y ^ (rng.random(len(y)) < 0.03),
    "blurred": lambda y, rng: y + rng.normal(0, 0.2, len(y)),
    "in the middle": lambda y, rng: (
        rng.normal(0, 0.1, len(y)) + (1 - y) * rng.choice([-1, 1], len(y))
    ),
    "filled in later": lambda y, rng: np.where(y, rng.random(len(y)), np.nan),
    "many codes": lambda y, rng: [f"c{2 * rng.integers(15) + k}" for k in y],
    "a date": lambda y, rng: [
        f"{2020 + k}-0{rng.integers(1, 9)}-{rng.integers(10, 28)}" for k in y
    ],
    "a word": lambda y, rng: [
        f"case {i} was {'not ' * k}seen by desk {i % 7}" for i, k in enumerate(y)
    ],
}


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize(("rows", "share"), [(400, 0.4), (6000, 0.02)])
def test_a_planted_leak_is_named(plant, rows, share):
    frame = hard(rows, share)
    assert leaks_of(frame) == []
    frame["late"] = PLANTS[plant](frame.y.to_numpy(), np.random.default_rng(1))
    assert leaks_of(frame, "y") == ["late"]


def test_two_leaks_do_not_excuse_each_other():
    frame, rng = hard(), np.random.default_rng(1)
    frame = frame.assign(one=frame.y + rng.normal(0, 0.2, 600), two=rng.random(600) * frame.y)
    found = audit(frame, "y")
    assert sorted(found.leaks) == ["one", "two"] and not found.easy
    assert "each give the label away" in str(found)


def test_a_leak_in_a_libsvm_file(tmp_path):
    frame = hard()
    lines = [
        f"{y} 1:{a} 2:{b} 4:{c}" + " 900000:1" * y for a, b, c, *_, y in frame.itertuples(False)
    ]
    (path := tmp_path / "rows.svm").write_text("\n".join(lines))
    assert audit(path).leaks == ["900000"]


def test_iris_is_simply_easy_and_a_copy_of_its_label_is_still_a_leak():
    frame = frame_of(*load_iris(return_X_y=True))
    found = audit(frame)
    assert found.leaks == [] and found.easy and "simply easy" in str(found)
    assert leaks_of(frame[:100]) == []
    assert leaks_of(frame[:100].assign(code=frame.y[:100] * 7), "y") == ["code"]
    assert leaks_of(frame.assign(code=frame.y * 7), "y") == ["code"]


def test_train_warns_of_a_leak(caplog):
    frame = hard()
    with caplog.at_level(logging.WARNING, "novikoff"):
        train(frame)
        assert "gives the label away" not in caplog.text
        train(frame.assign(refund=frame.y * 2.5), "y")
    assert "'refund' alone gives the label away" in caplog.text


@pytest.mark.parametrize("settings", [{"top": -1}, {"top": 1.5}, {"seed": None}, {"kernel": "rbf"}])
def test_bad_settings(settings):
    with pytest.raises(UsageError, match=next(iter(settings))):
        audit(hard(), **settings)


@pytest.mark.parametrize("name", ["credit_default.csv.gz", "adult.data", "spambase.data"])
def test_real_tables_have_no_leak(real_data, name):
    assert leaks_of(real_data / "tables" / name) == []


def test_on_real_tables_more_flips_are_found_than_by_logistic_regression(real_data):
    """On up to 600 rows of each. `python -m benchmarks.wrong_labels` takes them whole."""
    ours, theirs, _ = np.mean([shares_found(real_data, name, 0, 600) for name in TABLES], axis=0)
    assert ours >= theirs


def test_a_class_of_one_row_among_many():
    X, y = make_blobs(4000, centers=[[0, 0], [9, 0]], random_state=0)
    found = audit(frame_of(X, np.where(np.arange(4000) == 7, "<b>", np.array(["a", "b"])[y])))
    assert [(each.row, each.label) for each in found.suspects] == [(7, "<b>")]
    assert "&lt;b&gt;" in found._repr_html_() and "<b>" not in found._repr_html_()


def test_a_leak_among_rare_features(tmp_path):
    lines = [f"{row % 2} {row % 150 + 1}:1" + f" 200:{row}" * (row % 2) for row in range(200)]
    (path := tmp_path / "rows.svm").write_text("\n".join(lines))
    assert leaks_of(path) == ["200"]
