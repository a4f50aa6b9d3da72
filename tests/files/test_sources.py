"""Encodings, packing, the other formats, and the public data sets."""

import csv
import gzip
import io
import signal
import subprocess
import sys
import tempfile
import threading
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from novikoff import DataError, UsageError
from novikoff.files.cells import MISSING
from novikoff.files.formats.parquet import connect
from novikoff.files.sources import open_source

COLUMNS = {"x": [0.1, None, -3], 'the "kind"': ["a", "b", None], "n": [1, 2, 3]}
CSV = 'x,"the ""kind""",n\n0.1,a,1\n,b,2\n-3,,3\n'


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "送餐很快，味道也不错"),  # noqa: RUF001
        ("utf-16", "送餐很快"),
        ("utf-16-le", "Zürich"),
        ("gbk", "送餐很快，味道也不错，下次还会再来"),  # noqa: RUF001
        ("cp1252", "crème brûlée à la française"),
        ("cp1251", "Доставка была очень быстрой"),
    ],
)
def test_encodings_are_found_even_below_a_long_ascii_head(encoding, words, saved, columns_of):
    path = saved(("n,text\n" + f"1,{'a' * 999}\n" * 300 + f"2,{words}\n").encode(encoding))
    assert columns_of(path)["text"][-1] == words


def test_a_wrong_encoding_names_the_line(saved, columns_of):
    path = saved("n,city\n1,Bern\n2,Zürich\n".encode("cp1252"))
    with pytest.raises(DataError, match=r"line 3.*--encoding"):
        columns_of(path, encoding="utf-8")
    assert columns_of(path, encoding="cp1252")["city"] == ["Bern", "Zürich"]


def test_packed_standard_input_leaves_no_files_behind(monkeypatch, tmp_path, columns_of):
    def pipe(text):
        packed = io.BytesIO(gzip.compress(text.encode("utf-16")))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(packed))
        return "-"

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert columns_of(pipe(CSV)) == COLUMNS
    with open_source(pipe(CSV)) as source:
        assert source.found == "comma-separated text, gzip, UTF-16, with a header"
        assert list(tmp_path.iterdir())
    with pytest.raises(DataError, match="standard input, line 5"):
        columns_of(pipe(CSV + "1,2\n"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "damaged gzip"),
        (b"\xfd7zXZ\0abc", "damaged xz"),
        (b"\x28\xb5\x2f\xfd", "Zstandard.*Unpack it"),
        (b"\x7fELF\2\1" + bytes(100), "is not text"),
        (b"PAR1\x15 cut short", "not Parquet"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b'{"a": 1}\n\n{"a": \n', "line 3 is not valid JSON Lines"),
        (b'// made today\n{"a": 1}\n', "line 1 is not valid JSON Lines"),
        (b'{"a": 1, "a": 2}\n', "a key twice"),
        (b'[{"a": 1},\n{"a": }]', "not valid JSON.*line 2"),
    ],
)
def test_damaged_files(content, message, saved, columns_of):
    with pytest.raises(DataError, match=message):
        columns_of(saved(content))


def test_what_is_no_file(tmp_path, columns_of):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(DataError, match="Cannot read"):
            columns_of(path)
    with pytest.raises(UsageError, match="not ndarray"):
        columns_of(np.eye(2))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames(make, columns_of):
    frame = make({**COLUMNS, "x": [0.1, None, -3.0]})
    assert columns_of(frame) == COLUMNS
    assert columns_of(frame, text=["x"])["x"] == ["0.1", None, "-3"]


def test_polars_needs_no_pyarrow(monkeypatch, columns_of):
    monkeypatch.setattr(pl.DataFrame, "to_arrow", None)
    assert columns_of(pl.DataFrame({"n": [1, 2, 3]})) == {"n": [1, 2, 3]}


def test_pandas_types_and_names(columns_of):
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "a": pd.Categorical(["x", "y"]),
            "A": [True, False],
            "day": pd.to_datetime(["2024-01-05", None]),
            "spelled": ["1.5", "?"],
            "mixed": [1, "one"],
            "month": pd.period_range("2024-01", periods=2, freq="M"),
        },
        index=[7, 3],
    )
    assert columns_of(frame) == {
        "0": [1, None],
        "a": ["x", "y"],
        "A": ["true", "false"],
        "day": ["2024-01-05 00:00:00", None],
        "spelled": [1.5, None],
        "mixed": ["1", "one"],
        "month": ["2024-01", "2024-02"],
    }
    late = pd.DataFrame({"n": [1] * 30_000 + [1.6]}, dtype=object)
    assert columns_of(late)["n"][-1] == 1.6
    with pytest.raises(DataError, match="no rows"):
        columns_of(frame[:0])


def test_parquet(saved, columns_of):
    pq.write_table(pa.table({"other": [1]}), saved("", "run/d1"))
    extra = {"price": [Decimal("0.30")] * 3, "__index_level_0__": [5, 3, 9]}
    pq.write_table(pa.table(COLUMNS | extra), path := saved("", "run/d[1]"), row_group_size=2)
    assert columns_of(path) == COLUMNS | {"price": [0.3] * 3}


def test_parquet_with_awkward_names(saved, columns_of):
    columns = {"file_row_number": [7, 8, 9]}
    pq.write_table(pa.table(columns), path := saved("", "back\\slash*"))
    assert columns_of(path) == columns


def test_json_keys_are_taken_as_they_are(saved, columns_of):
    path = saved('{"a": 1, "A": true, "a/b": {"c": 2}}\n')
    assert columns_of(path) == {"a": [1], "A": ["true"], "a/b": ['{"c":2}']}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines(encoding, saved, columns_of):
    text = '{"x": 0.1, "n": 1}\n\n{"n": 2, "x": null}\n{"x": -3, "n": "3", "late": "yes"}\n'
    path = saved(text.encode(encoding))
    assert columns_of(path) == {"x": COLUMNS["x"], "n": [1, 2, 3], "late": [None, None, "yes"]}
    with open_source(path) as source:
        assert source.read().place(1) == f"{path}, line 3"


def workbook(**sheets):
    """The least that makes an xlsx file."""

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    packed, listed, links = io.BytesIO(), "", ""
    with zipfile.ZipFile(packed, "w") as archive:
        for name, rows in sheets.items():
            listed += f'<sheet name="{name}" r:id="{name}"/>'
            links += (
                f'<Relationship Id="{name}" Type="{kind}/worksheet" '
                f'Target="worksheets/{name}.xml"/>'
            )
            data = "".join(
                f"<row>{''.join(cell(f'{chr(c)}{r}', v) for c, v in enumerate(row, 66))}</row>"
                for r, row in enumerate(rows, 2)
            )
            xml = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            archive.writestr(f"xl/worksheets/{name}.xml", xml)
        book = f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", book)
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        root = f'<Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
    return packed.getvalue()


def test_workbook(saved, columns_of, monkeypatch):
    table = [["Survey"], [], list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
    path = saved(workbook(About=[["year"], [2024]], Data=table))
    assert columns_of(path) == COLUMNS
    assert columns_of(path, text=["n"])["n"] == ["1", "2", "3"]
    assert columns_of(path, sheet="About") == columns_of(path, sheet=1) == {"year": [2024]}
    with open_source(path) as source:
        assert source.read().place(0) == f"{path}, sheet 'Data', row 5"
        assert "--sheet picks another: 'About'" in source.notes[0]
    with pytest.raises(UsageError, match="--sheet can be 'About', 'Data'"):
        columns_of(path, sheet="Other")
    monkeypatch.setattr("novikoff.files.formats.xlsx.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="unpacks to more than the limit"):
        columns_of(path)


def test_duckdb_fetches_no_extensions():
    with connect() as database:
        query = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
        assert database.execute(query).fetchall() == [("false",), ("false",)]


def test_ctrl_c_in_a_query_is_a_keyboard_interrupt():
    with pytest.raises(KeyboardInterrupt), connect() as database:
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        database.execute("SELECT sum(hash(range)) FROM range(2_000_000_000)").fetchall()


def test_a_small_csv_loads_nothing_heavy(saved):
    script = f"""
import sys
from novikoff.files.sources import open_source
with open_source({str(saved(CSV + "1,é,2"))!r}) as source:
    source.read()
print({{"chardet", "duckdb", "numba", "pandas", "scipy", "sklearn"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("name", "rows", "options"),
    [
        ("ntu/hw1_15_train.dat", 400, {"sep": r"\s+"}),
        ("tables/adult.data", 32_561, {}),
        ("tables/adult.test", 16_281, {"skiprows": 1}),
        ("tables/banknote_authentication.csv", 1_372, {}),
        ("tables/iris.data", 150, {}),
        ("tables/letter-recognition.data", 20_000, {"header": 0}),
        ("tables/penguins.csv", 344, {"header": 0}),
        ("tables/sonar.all-data", 208, {}),
        ("tables/spambase.data", 4_601, {}),
        ("tables/titanic.csv", 891, {"header": 0}),
        ("text/SMSSpamCollection", 5_574, {"sep": "\t", "quoting": csv.QUOTE_NONE}),
        ("text/waimai_10k.csv", 11_987, {"header": 0}),
    ],
)
def test_public_files_need_no_options(name, rows, options, real_data):
    careful = {"header": None, "skipinitialspace": True}
    frame = pd.read_csv(real_data / name, na_values="?", **careful | options)
    with open_source(real_data / name) as source:
        table = source.read()
    assert (len(table), source.has_header) == (rows, "header" in options)
    for ours, (_, theirs) in zip(table.columns.values(), frame.items(), strict=True):
        if theirs.dtype.kind in "if":
            np.testing.assert_array_equal(ours, theirs)
        else:
            cells = [None if cell in MISSING else cell for cell in ours]
            assert cells == [v.strip() if isinstance(v, str) else None for v in theirs]
