import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import novikoff
from novikoff import DataError, UsageError
from novikoff.features.examples import read_examples
from novikoff.features.table import TableRecipe
from novikoff.pipeline.folds import stratified_folds


def test_the_default_fits_the_textbook_example(examples):
    assert novikoff.train(examples / "textbook.csv").report.train_accuracy == 1


@pytest.mark.parametrize("inputs", [2, 3])
@pytest.mark.parametrize("gate", [all, any, lambda bits: not all(bits)], ids=["and", "or", "nand"])
def test_the_default_fits_logic_gates(gate, inputs):
    rows = [(*bits, int(gate(bits))) for bits in itertools.product([0, 1], repeat=inputs)]
    frame = pd.DataFrame(rows, columns=[*"abc"[:inputs], "out"])
    for seed in range(5):
        assert novikoff.train(frame, random_state=seed).predict(frame).tolist() == list(frame.out)


@pytest.mark.parametrize(
    ("form", "updates", "coef", "intercept"),
    [("primal", 7, [1, 1], -3), ("dual", 7, [1, 1], -3), ("batch", 12, [3, 1], -7)],
)
def test_textbook_runs(examples, form, updates, coef, intercept):
    model = novikoff.train(examples / "textbook.csv", textbook=True, form=form)
    weights = model.weights()
    assert model.learner.updates == updates
    assert (weights.coef.tolist(), weights.intercept.tolist()) == ([coef], [intercept])


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
def test_a_kernel_fits_xor(examples, kernel):
    assert novikoff.train(examples / "xor.csv", kernel=kernel).report.train_accuracy == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"form": "batch"},
        {"form": "dual"},
        {"kernel": "rbf"},
        {"keep": "voted"},
        {"keep": "pocket"},
        {"order": "random"},
        {"multiclass": "ovr"},
        {"class_weight": "balanced"},
    ],
    ids=str,
)
def test_every_variant_predicts_well_and_survives_saving(examples, tmp_path, settings):
    model, test = novikoff.train(examples / "fruit.csv", **settings), examples / "fruit-test.csv"
    assert model.evaluate(test).accuracy >= 0.85
    model.save(tmp_path / "model.nvk")
    assert (novikoff.load(tmp_path / "model.nvk").scores(test) == model.scores(test)).all()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_frames_give_the_model_of_the_file(examples, convert):
    path = examples / "fruit.csv"
    frame = convert(pd.read_csv(path))
    assert (novikoff.train(frame).scores(frame) == novikoff.train(path).scores(path)).all()


def test_weights_are_in_the_units_of_the_data(examples):
    frame = pd.read_csv(examples / "fruit.csv").dropna()
    model = novikoff.train(frame)
    features, coef, intercept = model.weights()
    X = pd.get_dummies(frame, prefix_sep="=")[features].to_numpy(float)
    np.testing.assert_allclose(X @ coef.T + intercept, model.scores(frame), atol=1e-9)


def test_the_rate_only_scales_the_default_model(examples):
    path = examples / "fruit.csv"
    slow, fast = novikoff.train(path), novikoff.train(path, eta0=10)
    np.testing.assert_allclose(10 * slow.scores(path), fast.scores(path), atol=1e-8)


def test_balanced_weights_find_a_rare_class():
    random = np.random.default_rng(0)
    y = np.arange(1000) < 50
    frame = pd.DataFrame({"x": random.normal(size=1000) + y, "y": y})
    recalls = [
        novikoff.train(frame, class_weight=w).evaluate(frame).recall[1] for w in (None, "balanced")
    ]
    assert recalls[0] < 0.2 < 0.6 < recalls[1]


def test_each_fold_learns_its_recipe_from_its_training_rows(examples, monkeypatch):
    seen, learn = [], TableRecipe.learn

    def spy(blocks, *arguments):
        seen.append(set(blocks.sample()["id"]))
        return learn(blocks, *arguments)

    monkeypatch.setattr(TableRecipe, "learn", spy)
    novikoff.train(examples / "fruit.csv", cv=3)
    everything, *folds = seen
    held_out = [row for fold in folds for row in everything - fold]
    assert sorted(held_out) == list(range(1, 61))


def test_cross_validation_is_not_fooled_by_memorising():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 300))).assign(y=random.integers(2, size=200))
    report = novikoff.train(frame, cv=5).report
    assert report.cv_accuracy < 0.62 < 0.95 < report.train_accuracy


def test_folds_are_stratified():
    classes = np.repeat([0, 1], [10, 40])
    counts = pd.crosstab(classes, stratified_folds(classes, 5, seed=0))
    assert counts.to_numpy().tolist() == [[2] * 5, [8] * 5]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pases": 3}, "no setting 'pases'"),
        ({"cv": 1}, "at least 2"),
        ({"cv": 4}, "more folds than"),
        ({"gamma": 1}, "Add --kernel"),
        ({"kernel": "rbf", "form": "primal"}, "dual"),
        ({"kernel": "precomputed"}, "--kernel must be"),
        ({"target": "y", "ignore": "y"}, "is the label"),
    ],
)
def test_wrong_settings(examples, settings, message):
    with pytest.raises(UsageError, match=message):
        novikoff.train(examples / "textbook.csv", **settings)


def test_overflow_names_the_line(tmp_path):
    (path := tmp_path / "huge.csv").write_text("x,y\n1e200,a\n-1e200,b\n")
    with pytest.raises(DataError, match=r"huge.csv, line 3"):
        novikoff.train(path, textbook=True)


def test_progress_reaches_the_end_of_every_stage(examples):
    last = {}
    novikoff.train(
        examples / "fruit.csv", cv=2, progress=lambda stage, *done: last.update({stage: done})
    )
    assert list(last) == ["Training", "Fold 1 of 2", "Fold 2 of 2"]
    assert all(done == planned for done, planned in last.values())


def test_a_numeric_file_needs_neither_scikit_learn_nor_pandas(examples):
    # Numba loads scipy.linalg, which in older versions of SciPy brings scipy.sparse along.
    script = (
        "import sys, scipy.linalg;"
        "heavy = {'sklearn', 'pandas', 'scipy.sparse'} - set(sys.modules);"
        "import novikoff; novikoff.train(sys.argv[1], cv=2);"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script, examples / "xor.csv"], check=True)


def test_examples_are_unscaled_and_know_their_lines(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,c,y\n10,p,no\n20,p,\n30,q,yes\n40,q,yes\n")
    examples = read_examples(path)
    assert examples.X.toarray().tolist() == [[10, 1, 0], [30, 0, 1], [40, 0, 1]]
    assert (examples.features, examples.classes) == (["x", "c=p", "c=q"], ["no", "yes"])
    assert (examples.y.tolist(), examples.rows.tolist()) == ([0, 1, 1], [0, 2, 3])
    assert examples.place(1).endswith("line 4")
    assert examples.cells(1) == {"x": "30", "c": "q"}


@pytest.mark.parametrize(("cell", "odd"), [("2024-01-{:02}", "0000-00-00"), ("{} g", "2 kg")])
def test_a_cell_that_training_accepts_does_not_stop_a_fold(cell, odd):
    cells = [odd, *(cell.format(1 + i % 28) for i in range(99))]
    frame = pd.DataFrame({"a": cells, "x": [0.5, 1.5] * 50, "label": ["no", "yes"] * 50})
    assert novikoff.train(frame, cv=3).report.cv_accuracy > 0.9


@pytest.mark.parametrize("stream", [False, True])
def test_a_model_that_learned_nothing_gets_a_note(stream):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 100, "label": ["fraud"] * 10 + ["ok"] * 190})
    (note,) = novikoff.train(frame, stream=stream).report.notes
    assert "no better than always answering 'ok'" in note
    frame.loc[:9, "x"] = 9
    assert not novikoff.train(frame, stream=stream).report.notes


def test_no_option_lifts_the_limit_on_classes():
    frame = pd.DataFrame({"x": 0.5, "label": [f"c{i}" for i in range(10_001)]})
    with pytest.raises(DataError, match="The limit is 10,000 classes"):
        novikoff.train(frame, categorical="label")
