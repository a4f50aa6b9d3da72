import csv
import json

import numpy as np
import pytest


@pytest.fixture
def table(tmp_path):
    """Row 2 has no label, and a blank line follows it. Row 12 is wrong, and row 61 repeats it."""
    rng = np.random.default_rng(0)
    rows = [
        [
            f"{rng.normal(6 * (i % 2)):.3f}",
            f"{rng.normal(6 * (i % 2)):.3f}",
            "=A1",
            "-1" if i % 2 else "+1",
        ]
        for i in range(60)
    ]
    rows.append(rows[11].copy())
    rows[1][-1], rows[11][-1] = "", "+1"
    lines = ["p,label,remark,y", *map(",".join, rows)]
    lines.insert(3, "")
    path = tmp_path / "data.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def test_the_report_names_rows_and_lines(cli, table):
    status, out, err = cli("audit", table, "-t", "y")
    assert status == 0 and "no label" in err
    lines = out.splitlines()
    assert lines[0].startswith("1 of 60 labels is suspect")
    assert lines[2].split()[:6] == ["12", f"{table},", "line", "14", "+1", "-1"]
    assert "12, 61" in out and "98.33%" in out and "simply easy" in out


def test_json(cli, table):
    result = json.loads(cli("audit", table, "-t", "y", "--json").out)
    (suspect,) = result["suspects"]
    assert (suspect["row"], suspect["label"], suspect["likelier"]) == (12, "+1", "-1")
    assert suspect["probability"] > 0.8
    assert (result["conflicts"], result["leaks"]) == ([[12, 61]], [])
    none = json.loads(cli("audit", table, "-t", "y", "--json", "--top", 0).out)
    assert (none["suspects"], none["n_suspects"]) == ([], 1)


def test_the_file_of_suspects_holds_their_cells_as_text(cli, table, tmp_path):
    status, _, err = cli("audit", table, "-t", "y", "-o", tmp_path / "suspects.csv")
    assert status == 0 and "formulas" in err
    (row,) = csv.DictReader((tmp_path / "suspects.csv").read_text().splitlines())
    assert (row["row"], row["label"], row["likelier"], row["remark"]) == ("12", "+1", "-1", "'=A1")
    assert float(row["label (data)"]) == float(table.read_text().splitlines()[13].split(",")[1])


def test_the_screen_shows_twenty_suspects_and_the_file_all(cli, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    path, output = tmp_path / "noisy.csv", tmp_path / "suspects.csv"
    np.savetxt(path, np.column_stack([X, X[:, 0] > rng.normal(size=400)]), "%g", ",")
    out = cli("audit", path, "-o", output).out
    assert out.count("noisy.csv, line") == 20
    assert len(output.read_text().splitlines()) - 1 == int(out.split()[0]) > 50
    assert cli("audit", path, "--top", 30).out.count("noisy.csv, line") == 30


def test_the_data_is_never_written_over(cli, table):
    before = table.read_text()
    status, _, err = cli("audit", table, "-o", table)
    assert status == 2 and "also an input" in err and table.read_text() == before
