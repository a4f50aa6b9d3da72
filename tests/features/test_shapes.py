"""One small table, as other programs and people write it."""

import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import novikoff
from novikoff import DataError
from novikoff.features.dates import days, seconds
from novikoff.features.examples import read_examples
from novikoff.features.stored import unpack_layout
from novikoff.files.cells import quantity
from novikoff.files.formats import delimited
from novikoff.files.sources import open_source

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(1, 99, 60).round(1)
TABLE = pd.DataFrame({"x": X, "z": X[::-1], "y": np.where(X > 50, "hi", "lo")})
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, ROWS = CSV.split("\n", 1)


def features(source):
    return novikoff.train(source).weights().features


@pytest.mark.parametrize(
    ("text", "usual"),
    [
        *[
            (text, "2024-03-01")
            for text in ["Mar 2024", "Mar-24", "03/2024", "2024/03", "2024年3月"]
        ],
        ("05MAR2024:14:30:00", "2024-03-05 14:30"),
        ("2024. 03. 05.", "2024-03-05"),
        ("20240305T143000Z", "2024-03-05 14:30"),
        ("March 5, 2024 at 2 PM", "2024-03-05 14:00"),
        ("25.03.2024 14.30", "2024-03-25 14:30"),
        ("2024-03-05 14:30:00,500 EST", "2024-03-05 14:30:00.5"),
        ("2024-03-05 14:30 GMT+8", "2024-03-05 06:30"),
        ("2024-03-05T14:30+01:00[Europe/Paris]", "2024-03-05 13:30"),
    ],
)
def test_dates(text, usual):
    expected = (pd.Timestamp(usual) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert days(text)["dmy"] == pytest.approx(expected, abs=1e-8, rel=0)


def test_durations_in_words_but_not_metres():
    assert [seconds(text)["h:m"] for text in ("1d 2h 500ms", "1 hr 5 min")] == [93_600.5, 3900]
    assert features(TABLE.assign(x=[f"{x} m" for x in X])) == ["x", "z"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("\N{EN DASH}1.5", -1.5),
        ("Rs.250", 250),
        ("$.5", 0.5),
        ("$ (4.5)", -4.5),
        ('="7"', 7),
        ("1.5D+02", 150),
        ("-1.250", -1.25),
        ("1,250", 1250),
    ],
)
def test_numbers(text, value):
    assert quantity(text).values["."] == value


def test_ranges_are_categories():
    assert "x=[0, 1)" in features(TABLE.assign(x=[f"[{i % 15}, {i % 15 + 1})" for i in range(60)]))


def test_a_letter_before_a_number_is_a_code():
    assert "x=C10.1" in features(TABLE.assign(x=[f"C{10.1 + i % 15:.1f}" for i in range(60)]))


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("odd", [["ND"], ["ND", "<0.1"]])
def test_a_first_row_with_odd_cells_is_no_header(index, odd, write):
    table = TABLE.astype(object)
    table.iloc[0, : len(odd)] = odd
    path = write(table.to_csv(index=index))
    model = novikoff.train(path)
    assert model.weights().features[:3] == ["x", "z", "x=ND"]
    assert len(model.predict(path)) == 60
    assert novikoff.train(write(f"ND,1,hi\n{ROWS}")).report.rows == 61


@pytest.mark.parametrize(
    "text",
    [
        f"{CSV}\n(60 rows affected)\n",
        f"{CSV}\x1a",
        f"{HEADER}\nHow old?,How tall?,Outcome\nQ1,Q2,Q3\n{ROWS}",
        json.dumps([list(TABLE), *TABLE.to_numpy().tolist()]),
        TABLE.rename(index="row{}".format).to_json(orient="index"),
    ],
    ids=["count", "DOS", "survey", "lists", "named rows"],
)
def test_the_same_rows(text, write):
    np.testing.assert_array_equal(read_examples(write(text)).X, TABLE[["x", "z"]])


@pytest.mark.parametrize("small", [0, 2**18])
def test_joined_files_keep_their_byte_order_marks(small, write, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", small)
    assert novikoff.train(write(f"\ufeff{CSV}" * 2)).report.rows == 120


@pytest.mark.parametrize("small", [0, 2**18])
def test_a_backslash_may_stand_before_a_quote(small, write, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", small)
    rows = '"say \\"hi\\", ok",a\n"5\\" tall",b\n"C:\\",b\n'
    assert features(write("c,y\n" + rows * 4)) == ['c=5" tall', "c=C:\\", 'c=say "hi", ok']


def test_prose_with_a_comma_on_each_line_is_one_cell(write):
    poems = ["\n".join(f"line {j}, of poem {i}{j}" for j in range(8)) for i in range(60)]
    assert (
        novikoff.train(write(TABLE.assign(z=poems)[["z", "y"]].to_csv(index=False))).report.rows
        == 60
    )


def test_a_table_may_have_labels_in_the_style_of_fasttext(write):
    path = write("y,x\n" + "".join(f"__label__{y},{x}\n" for x, _, y in TABLE.to_numpy()))
    assert list(novikoff.train(path, "y").classes) == ["__label__hi", "__label__lo"]


def test_arff_without_quotes_and_json_in_a_code_page(write, tmp_path):
    head = "@relation r\n@attribute c {'dark red'}\n@attribute y {a,b}\n@data\n"
    assert features(write(head + "dark red,a\n,b\n" * 3)) == ["c=(missing)", "c=dark red"]
    text = TABLE.replace("hi", "café").to_json(orient="records", force_ascii=False, indent=1)
    (tmp_path / "t.json").write_text(text, "cp1252")
    assert list(novikoff.train(tmp_path / "t.json").classes) == ["café", "lo"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("INSERT INTO t VALUES (1,'a');\n" * 4, "an SQL dump"),
        ('[1, "a"]\n' * 4, "a list on each line"),
        (f"{CSV}50,50,Average\n", "a heading or a footer"),
        ("x,y\n" + "1,0\n2,1\n" * 20 + "1.5,0.5\n", "a heading or a footer"),
        ("x,y\n" + "1,Na\n2,K\n3,NA\n" * 9, "the same but for case"),
        (TABLE.assign(x=[[x, 1] for x in X]).to_json(orient="records"), "several numbers"),
    ],
    ids=["SQL", "lists", "average", "mean label", "sodium", "vectors"],
)
def test_refusals(text, message, write):
    with pytest.raises(DataError, match=message):
        novikoff.train(write(text))


@pytest.mark.parametrize(
    ("name", "numbers", "is_used"),
    [
        ("n", RANDOM.permutation(60), False),
        ("n", np.arange(60) + 1001, False),
        ("Patient No", np.arange(60) * 7, False),
        ("customerid", np.arange(60) * 7, False),
        ("year", np.arange(60) + 1950, True),
        ("Reynolds number", np.arange(60) * 70, True),
    ],
)
def test_counters_and_identifiers(name, numbers, is_used):
    assert (name in features(TABLE.assign(**{name: numbers})[["x", name, "y"]])) == is_used


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize("arrow", [False, True])
def test_parquet_keeps_the_types_of_polars(unit, arrow, tmp_path):
    waits = pl.Series([datetime.timedelta(minutes=x) for x in X], dtype=pl.Duration(unit))
    codes = pl.Series(["1", "2", "3"] * 20, dtype=pl.Categorical)
    frame = pl.DataFrame({"wait": waits, "code": codes, "y": list(TABLE.y)})
    frame.write_parquet(path := tmp_path / "t.parquet", use_pyarrow=arrow)
    assert features(path) == ["wait (seconds)", "code=1", "code=2", "code=3"]
    np.testing.assert_allclose((model := novikoff.train(frame)).scores(path), model.scores(frame))


def test_a_layout_of_format_version_1_reads_durations_as_they_are_stored(tmp_path):
    waits = pd.DataFrame({"wait": np.array([1500], "timedelta64[ms]"), "y": "a"})
    waits.to_parquet(path := tmp_path / "t.parquet")
    layout = unpack_layout({"names": ["wait", "y"], "label": "y", "has_header": True})
    with open_source([path, path], None, layout) as source:
        assert source.read()["wait"].tolist() == [1500, 1500]


def test_many_columns_with_odd_cells_share_a_note():
    columns = {f"c{j}": ["-", *map(str, X[1:])] for j in range(9)}
    notes = novikoff.train(pd.DataFrame(columns | {"y": TABLE.y})).report.notes
    assert sum("has words" in note for note in notes) == 5
    assert any("4 more columns" in note for note in notes)
