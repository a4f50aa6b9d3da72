"""Measurements stay measurements, different things stay apart, and only data is learned from."""

import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import novikoff
from novikoff import DataError
from novikoff.features import categories
from novikoff.features.choices import Columns
from novikoff.features.examples import read_examples
from novikoff.files.sources import open_source

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(400, 2000, 200).round(1)
Y = np.where(X > 1200, "b", "a")


def with_odd(cells, *odd):
    return [odd[i // 10 % len(odd)] if i % 10 == 0 else cell for i, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("cells", "features"),
    [
        (with_odd([f"{x} kg" for x in X], "-"), ["w", "w=-"]),
        ([f"{x:.0f} sq ft" for x in X], ["w"]),
        ([f"USD {x:.0f}" for x in X], ["w"]),
        ([f"'{x}'" for x in X], ["w"]),
        (with_odd(X, "<300", "ND"), ["w", "w=<300", "w=ND"]),
        (with_odd(X, 99999), ["w", "w=99999"]),
        (with_odd(X, -9999, 99998, 99999), ["w", "w=-9999", "w=99998", "w=99999"]),
        ([f"{x // 100:02.0f}:{x % 100 * 0.59:02.0f}" for x in X], ["w (seconds)"]),
        (pd.to_timedelta(X, "h"), ["w (seconds)"]),
        (pd.to_datetime(X, unit="D").strftime("%Y-%m-%d %H:%M:%S +0100"), ["w (days)"]),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_measurement_is_numbers_and_its_odd_cells_are_indicators(cells, features, stream, write):
    path = write(pd.DataFrame({"w": cells, "y": Y}).to_csv(index=False))
    model = novikoff.train(path, stream=stream)
    assert model.weights().features == features
    assert model.report.train_accuracy > 0.93


def test_odd_cells_set_their_own_indicator_and_leave_the_mean_alone(write):
    path = write(
        "w,y\n" + "".join(f"{cell},{y}\n" for cell, y in zip(with_odd(X, "ND"), Y, strict=True))
    )
    found, odd = read_examples(path).X, np.arange(200) % 10 == 0
    np.testing.assert_allclose(found, np.column_stack([np.where(odd, X[~odd].mean(), X), odd]))


def test_several_units_stop_training():
    cells = [f"{x} kg" if i % 3 else f"{x} lb" for i, x in enumerate(X)]
    with pytest.raises(DataError, match="several units"):
        novikoff.train(pd.DataFrame({"w": cells, "y": Y}))


def test_durations_are_seconds_from_every_source(tmp_path):
    lengths = [datetime.timedelta(hours=hours) for hours in (1, 30.5, -2, 30.5)]
    frame = pd.DataFrame({"d": lengths, "y": list("abab")})
    frame.to_parquet(tmp_path / "pandas")
    frame.to_csv(tmp_path / "csv", index=False)
    sources = [frame, pl.from_pandas(frame), tmp_path / "pandas", tmp_path / "csv"]
    for source in sources:
        found = read_examples(source, columns=Columns(numeric="d"))
        assert found.X.ravel().tolist() == [3600, 109_800, -7200, 109_800]
    assert read_examples(frame).features == ["d (seconds)"]


def test_a_workbook_keeps_its_durations(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["d", "y"],
        *([datetime.timedelta(minutes=round(x)), y] for x, y in zip(X, Y.tolist(), strict=True)),
    ]:
        book.active.append(row)
    book.save(tmp_path / "book")
    assert read_examples(tmp_path / "book").X.ravel().tolist() == (60 * X.round()).tolist()


@pytest.mark.parametrize("labels", [["a", "A", "b", "B"], ["1", "01", "001", "2"]])
def test_labels_that_may_differ_are_asked_about(labels, write):
    path = write("x,y\n" + "".join(f"{i % 4}.5,{labels[i % 4]}\n" for i in range(40)))
    with pytest.raises(DataError, match=r"the same but for case or zeros.*--categorical"):
        novikoff.train(path)
    model = novikoff.train(path, categorical="x,y")
    assert model.predict(path).tolist() == labels * 10
    assert model.evaluate(path).accuracy == 1


def test_yes_in_any_case_is_one_class_with_a_note():
    model = novikoff.train(pd.DataFrame({"x": X, "y": ["Yes", "yes", "no", "No"] * 50}))
    assert len(model.classes) == 2
    assert "are one class: 'Yes', 'yes'" in model.report.notes[0]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["AA", "aa", "Aa", "bb"], {}),
        (["250.1", "250.10", "38.9", "038.9"], {"categorical": "c"}),
        (["NA", "", "APAC", "EU"], {}),
        (["3", "3-", "4-", "4"], {}),
    ],
)
def test_categories_that_differ_stay_apart(cells, options, write):
    path = write("c,y\n" + "".join(f"{cells[i % 4]},{i % 2}\n" for i in range(40)))
    assert novikoff.train(path, cv=3, **options).report.cv_accuracy == 1


def test_declared_categories_and_text_labels(tmp_path):
    frame = pd.DataFrame({"c": pd.Categorical([1, 2, 3] * 4), "y": ["0", "1", "0"] * 4})
    frame.to_parquet(tmp_path / "parquet")
    for source in (frame, tmp_path / "parquet"):
        novikoff.train(source).save(tmp_path / "model")
        model = novikoff.load(tmp_path / "model")
        assert model.weights().features == ["c=1", "c=2", "c=3"]
        assert model.predict(frame.astype({"c": float})).tolist() == list(frame.y)


def test_single_quotes_are_no_part_of_a_cell(write):
    model = novikoff.train(write("'size','y'\n" + "'small','0'\n'big','1'\n" * 3))
    assert model.predict([{"size": "big"}, {"size": "'small'"}]).tolist() == [1, 0]


@pytest.mark.parametrize("command", ["train", "certify", "trace"])
@pytest.mark.parametrize(
    ("header", "first", "rows", "said"),
    [
        ("", str, 16, "Set aside 'column1'"),
        ("n,a,y\n", str, 24, "Set aside 'n'"),
        ("ID,a,y\n", lambda i: 1000 + 7 * (i * 4 // 5), 24, "Set aside 'ID'"),
        ("", str, 4, "counts the rows, and is used"),
    ],
)
def test_all_commands_judge_counters_alike(command, header, first, rows, said, write, cli):
    text = "".join(f"{first(i + 1)},{X[i]},{int(2 * i >= rows)}\n" for i in range(rows))
    assert said in cli(command, write(header + text)).err


ROWS = [f"c{i % 3},{x},{x / 2},{y}" for i, (x, y) in enumerate(zip(X, Y, strict=True))]


@pytest.mark.parametrize(
    "lines",
    [
        ["country,2010,2020,y", *ROWS],
        ["Gender,Smoker,y", *["M,Smoker,a", "F,Non-smoker,b"] * 100],
        ["size,y", *["big,a", "small,b"] * 50, "size,y", *["big,a", "small,b"] * 50],
        ["c,x,z,y", *ROWS, f",{X.sum():.1f},{X.sum() / 2:.1f},101"],
        ["x,y", *(f"{x},{int(y == 'b')}" for x, y in zip(X, Y, strict=True)), "5,inf"],
    ],
    ids=["years", "a name that recurs", "repeated header", "totals", "inf"],
)
@pytest.mark.parametrize("stream", [False, True])
def test_what_is_no_row_is_no_class(lines, stream, write):
    model = novikoff.train(write("\n".join(lines)), stream=stream)
    assert (model.report.rows, len(model.classes)) == (200, 2)


@pytest.mark.parametrize("stream", [False, True])
def test_a_class_only_at_the_edge_is_never_accepted_in_silence(stream, write):
    path = write("\n".join(["c,x,z,y", *ROWS, "mean,1200,600,-"]))
    with pytest.raises(DataError, match=r"20[12]: the class '-' occurs only in the first or"):
        novikoff.train(path, stream=stream)
    notes = novikoff.train(path, categorical="y", stream=stream).report.notes
    assert "only in the first or last rows" in notes[0]


def test_a_transposed_table_is_refused(write):
    with pytest.raises(DataError, match="Every label differs"):
        novikoff.train(write("0.8,0.5,0.4,0.16\n0.3,0.1,0.6,0.84\n0,1,0,1\n"))


def test_words_without_numbers_get_no_note_about_numbers():
    frame = pd.DataFrame({"phone": ["none", "none", "yes"] * 4, "y": [0, 0, 1] * 4})
    assert not novikoff.train(frame).report.notes


def test_cutting_the_categories_gets_a_note(monkeypatch):
    monkeypatch.setattr(categories, "MAX_CATEGORIES", 3)
    notes = novikoff.train(pd.DataFrame({"c": list("abcde") * 40, "y": Y})).report.notes
    assert "more than 3 categories" in notes[0]


def test_a_wide_table_with_na_cells_is_read_by_the_compiled_loop(write, monkeypatch):
    monkeypatch.delattr("novikoff.files.formats.grid.CellGrid._tables_of")
    cells = np.where(
        RANDOM.random((200, 1000)) < 0.01, "NA", RANDOM.integers(99, size=(200, 1000)).astype(str)
    )
    with open_source(write("\n".join(map(",".join, cells)))) as source:
        table = source.read()
    assert ((cells == "NA") == np.isnan(list(table.columns.values())).T).all()


def test_an_output_that_cannot_be_written_is_found_first(cli, examples, monkeypatch, tmp_path):
    def refuse(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    done = cli("train", examples / "fruit.csv", "-o", tmp_path / "model")
    assert (done.status, "Read" in done.err) == (2, False)
    assert "Permission denied. Choose another folder" in done.err


def test_inspect_shows_what_was_decided(cli, write, tmp_path):
    cells = with_odd([f"{x} kg".replace(".", ",") for x in X], "ND")
    path = write(pd.DataFrame({"w": cells, "y": Y}).to_csv(index=False))
    novikoff.train(path).save(model := tmp_path / "model")
    column = json.loads(cli("inspect", model, "--json").out)["columns"]["w"]
    assert (column["decimal"], column["unit"], column["words"]) == (",", "kg", ["ND"])
    assert "decimal ',', unit 'kg', words 'ND'" in cli("inspect", model).out
