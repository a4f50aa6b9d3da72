"""The formats beside delimited text: each gives the same table, or is refused by name."""

import bz2
import io
import json
import lzma
import pickle
import sqlite3
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

import novikoff
from novikoff import DataError
from novikoff.files.sources import open_source

COLUMNS = {"len": [0.5, 2.25, 1.25], "wid": [0, 3, 4], "kind": ["a", "b c", "a"]}
FRAME = pd.DataFrame(COLUMNS)
CSV = FRAME.to_csv(index=False)
ARFF_HEAD = """% Made up, for tests
@RELATION stones
@attribute len numeric
@ATTRIBUTE 'wid' REAL
@attribute kind {a, 'b c'}

@data
"""


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def written(save, *arguments, **arrays):
    save(file := io.BytesIO(), *arguments, **arrays)
    return file.getvalue()


SAVED = {
    "arff": ARFF_HEAD + "0.5,0,a\n% between, rows\n2.25, 3, 'b c' % after\n1.25,4,a\n",
    "sparse arff": ARFF_HEAD + '{0 0.5}\n{0 2.25,1 3,2 "b c"}\n{0 1.25, 1 4}\n',
    "orange": "len\twid\tkind\nc\tcontinuous\td\n\t\tclass\n0.5\t0\ta\n2.25\t3\tb c\n1.25\t4\ta\n",
    "json array": json.dumps(FRAME.to_dict("records"), indent=1),
    "json under a key": json.dumps({"count": 3, "rows": FRAME.to_dict("records")}),
    "json lists": json.dumps(COLUMNS, indent=1),
    **{f"json {o}": FRAME.to_json(orient=o) for o in ("records", "columns", "index", "split")},
    "zip": zipped(**{"rows.csv": CSV, "__MACOSX/._rows.csv": "x"}),
    "bz2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "npy records": written(np.save, FRAME.to_records(False, column_dtypes={"kind": "U3"})),
    "R's subset": '"len","wid","kind"\n"3",0.5,0,"a"\n"4",2.25,3,"b c"\n"9",1.25,4,"a"\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_every_format_gives_the_same_columns(form, saved, columns_of):
    assert columns_of(saved(SAVED[form])) == COLUMNS


X, Y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])


@pytest.mark.parametrize(
    "content",
    [
        written(np.save, np.column_stack([X, Y])),
        written(np.savez_compressed, y=Y, X=X),
        written(np.savez, x_train=X, y_train=Y, x_test=X[:2], y_test=Y[:2]),
        written(scipy.io.savemat, {"X": X, "y": Y[:, None]}),
        written(scipy.io.savemat, {"X": scipy.sparse.csc_matrix(X), "y": Y}),
        bz2.compress(b"1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n"),
    ],
    ids=["npy", "npz", "npz with test rows", "mat", "sparse mat", "packed LIBSVM"],
)
def test_arrays_give_the_textbook_weights(content, saved):
    model = novikoff.train(path := saved(content), textbook=True)
    assert (model.weights().coef.tolist(), model.predict(path).tolist()) == ([[1, 1]], [1, 1, -1])


def test_fasttext_trains_and_predicts_bare_lines(saved):
    model = novikoff.train(saved("__label__good so, so fine\nbad box __label__bad\n" * 3))
    assert model.predict(saved("fine\nbad box\n")).tolist() == ["good", "bad"]


def test_declared_kinds_and_roles_are_kept(saved):
    arff = "@relation r\n@attribute n {1,2}\n@attribute y {a,b}\n@data\n1,a\n2,b\n"
    orange = "y\tname\tn\nd\tstring\td\nclass\tmeta\t\na\tp\t1\nb\tq\t2\n"
    for text in (arff, orange):
        model = novikoff.train(saved(text))
        assert (model.weights().features, model.classes.tolist()) == (["n=1", "n=2"], ["a", "b"])


def test_a_header_one_cell_short_leaves_the_label_unnamed(saved):
    model = novikoff.train(saved("LEN,WID\n\n" + "stone,1.2,0.4\nshell,3.0,0.5\n" * 2))
    assert (model.weights().features, len(model.classes)) == (["LEN", "WID"], 2)


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE t(a)")
    return connection.serialize()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 |f len:6.2 wid:1.6\n-1 |f len:1.2 wid:3\n" * 2, "Vowpal Wabbit"),
        ("".join(f"1 0:{n} 1:2 2:3\n" for n in range(1, 5)), "precomputed kernel"),
        ("__label__a __label__b both\n__label__a one\n", "line 1 has 2 labels.*fastText"),
        ("Rome\tB-LOC\nfell\tO\n\nIt\tO\nrose\tO\n\n", "train-tagger"),
        ("<!DOCTYPE html><p>Not found", "web page"),
        (pickle.dumps(COLUMNS), "pickle"),
        (database(), "SQLite"),
        (written(FRAME.to_feather), "Feather"),
        (zipped(a=CSV, b=CSV), "archive of 2 files"),
        (written(np.save, np.array([{}], object)), "without Python objects"),
        (written(np.savez, a=X, b=X), r"a \(3, 2\), b \(3, 2\)"),
        ("[[1, 2], [3]]", "JSON, but not a table"),
        (ARFF_HEAD + "1,2\n", "line 8 has 2 values for 3"),
        (ARFF_HEAD + "{7 1}\n", "line 8 is not of the form"),
        (ARFF_HEAD + "1,2,a,{5}\n", "line 8 ends in a weight"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_what_is_not_read_is_refused_by_name(content, message, saved, columns_of):
    with pytest.raises(DataError, match=message):
        columns_of(saved(content))


@pytest.mark.parametrize("text", ["1 | 2 | a\n3 | 4 | b\n" * 3, "1|red car|a\n2|old van|b\n" * 3])
def test_pipes_between_cells_are_not_vowpal_wabbit(text, saved, columns_of):
    assert len(columns_of(saved(text))) == 3


def test_labels_in_a_second_file_are_named(saved):
    with pytest.raises(DataError, match="If one holds the labels of the other, join them"):
        novikoff.train([saved("1.5,2\n3.5,4\n", "X"), saved("0\n1\n", "y")])


@pytest.mark.parametrize("stream", [False, True])
def test_a_parquet_folder_with_an_empty_part_and_partitions(tmp_path, stream):
    FRAME.to_parquet(tmp_path, partition_cols=["kind"])
    FRAME[:0].drop(columns="kind").to_parquet(tmp_path / "kind=a" / "0.parquet")
    (tmp_path / "_SUCCESS").touch()
    model = novikoff.train(tmp_path, stream=stream)
    assert (model.report.rows, model.classes.tolist()) == (3, ["a", "b c"])
    assert model.weights().features == ["len", "wid"]


@pytest.mark.parametrize("index", ["obs", "__null_dask_index__"])
def test_a_saved_index_is_no_column(index, tmp_path, columns_of):
    FRAME.set_axis(pd.Index([9, 2, 5], name=index)).to_parquet(tmp_path / "rows")
    assert columns_of(tmp_path / "rows") == COLUMNS


def test_awkward_frames_and_paths(saved, columns_of, monkeypatch):
    assert columns_of(pl.DataFrame({"a": [None], "b": [1]})) == {"a": [None], "b": [1]}
    assert columns_of(pl.DataFrame({"a": pl.Series([7], dtype=pl.Int128)})) == {"a": [7]}
    assert columns_of(pd.DataFrame({"column_names": [1, 2]})) == {"column_names": [1, 2]}
    assert columns_of(pd.DataFrame([[1, 2]], columns=["a", "a"])) == {"a": [1], "a_2": [2]}
    assert columns_of(FRAME.to_dict("records")) == COLUMNS
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(saved(CSV, "x.csv").parent))
    assert columns_of("~/x.csv") == COLUMNS


def test_a_json_line_of_40_megabytes(saved):
    with open_source(saved(json.dumps({"t": "a" * 40_000_000}) + '\n{"t": "b"}\n')) as source:
        assert list(map(len, source.read()["t"])) == [40_000_000, 1]


def workbook(rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    return written(book.save)


ROWS = [list(COLUMNS), *FRAME.to_numpy().tolist()]


def test_merged_cells_are_filled_but_a_merged_title_is_a_title(saved, columns_of):
    def merge(book):
        book.active.merge_cells("A1:B1")
        book.active.merge_cells("A3:A4")

    rows = [["Survey"], ["site", "x"], ["north", 1], [None, 2], ["south", 3]]
    assert columns_of(saved(workbook(rows, merge)))["site"] == ["north", "north", "south"]


def test_formulas_without_values_are_named(saved, columns_of):
    with pytest.raises(DataError, match=r"formulas that were never calculated.*B2"):
        columns_of(saved(workbook([["x", "twice"], [1, "=A2*2"], [2, "=A3*2"]])))


def test_a_stray_cell_is_named_before_it_fills_the_memory(saved, columns_of):
    with pytest.raises(DataError, match="as far as XFD5000"):
        columns_of(saved(workbook(ROWS, lambda book: book.active.cell(5000, 16384, " "))))


def test_the_sheet_with_most_filled_cells_is_read(saved, columns_of):
    def add_notes(book):
        notes = book.create_sheet("Notes", 0)
        notes["A1"], notes["Z100"] = "first", "last"

    assert columns_of(saved(workbook(ROWS, add_notes))) == COLUMNS


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs the list of open files")
@pytest.mark.parametrize("bad", ["1,2\n", "1,2,a\n" * 50_000 + "1,2\n"], ids=["small", "large"])
def test_a_copy_is_closed_before_it_is_removed_as_windows_demands(bad, saved, monkeypatch):
    still_open, cleanup = [], tempfile.TemporaryDirectory.cleanup

    def check(folder):
        files = (str(link.resolve()) for link in list(Path("/proc/self/fd").iterdir()))
        still_open.append([name for name in files if name.startswith(folder.name)])
        cleanup(folder)

    monkeypatch.setattr(tempfile.TemporaryDirectory, "cleanup", check)
    with pytest.raises(DataError, match="has 2 cells"):
        novikoff.train(saved(bz2.compress((CSV + bad + "1,2,a\n").encode())))
    assert still_open == [[]]


@pytest.mark.parametrize(
    ("name", "rows", "classes", "accuracy"),
    [
        ("credit-g.arff", 1000, 2, 0.74),
        ("diabetes.arff", 768, 2, 0.76),
        ("vote.arff", 435, 2, 0.94),
        ("zoo.tab", 101, 7, 0.92),
        ("segmentation.data", 210, 7, 0.86),
        ("watermelon3.0.csv", 17, 2, 0.4),
    ],
)
def test_public_files_train_with_no_options(name, rows, classes, accuracy, real_data):
    model = novikoff.train(real_data / "formats" / name, cv=5)
    assert (model.report.rows, len(model.classes)) == (rows, classes)
    assert model.report.cv_accuracy > accuracy
