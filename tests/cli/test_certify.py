import json

import numpy as np
import pytest


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "data.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


THREE_CLASSES = "x,kind\n0,low\n1,low\n2,mid\n3,mid\n4,top\n5,top\n"


def test_separable(cli, examples):
    status, out, _ = cli("certify", examples / "textbook.csv")
    assert status == 0
    assert out.startswith("Separable")
    assert "0.471405" in out and "117" in out
    result = json.loads(cli("certify", examples / "textbook.csv", "--json").out)
    assert result["separable"] and result["rows"] is None
    assert result["mistake_bound"] == pytest.approx((result["radius"] / result["margin"]) ** 2)
    assert result["coef"] == pytest.approx({"x1": 0.5, "x2": 0.5})


def test_a_conflict_names_rows_and_lines(cli, table):
    path = table("x,y\n0,a\n7,\n\n1,a\n1,b\n2,b\n")
    status, out, err = cli("certify", path)
    assert status == 0
    assert out.startswith("Not separable")
    assert "line 5" in out and "line 6" in out and "no label" in err
    result = json.loads(cli("certify", path, "--json").out)
    assert (result["separable"], result["rows"], result["point"]) == (False, [3, 4], {"x": 1})


def test_a_gap_within_rounding_is_named(cli, table):
    out = cli("certify", table("p,q,y\n0.1,0.3,a\n0.3,0.1,a\n0.2,0.2,b\n")).out
    assert "counts as no gap" in out


def test_each_class_against_the_rest(cli, table):
    path = table(THREE_CLASSES)
    lines = cli("certify", path).out.splitlines()[1:4]
    assert ["not separable" in line for line in lines] == [False, True, False]
    result = json.loads(cli("certify", path, "--json").out)
    assert result["separable"] is False
    answers = {entry["positive"]: entry["separable"] for entry in result["classes"]}
    assert answers == {"low": True, "mid": False, "top": True}


def test_one_class_against_the_rest(cli, table):
    path = table(THREE_CLASSES)
    assert json.loads(cli("certify", path, "--positive", "low", "--json").out)["coef"]["x"] < 0
    status, _, err = cli("certify", path, "--positive", "none")
    assert status == 2
    assert "'low', 'mid', 'top'" in err


def test_without_an_intercept(cli, examples):
    out = cli("certify", examples / "textbook.csv", "--no-intercept").out
    assert out.startswith("Not separable")
    assert "origin" in out


@pytest.mark.parametrize("classes", [2, 3])
def test_undecided_is_an_error(cli, table, classes):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(200, 30)), np.arange(200) % classes])
    path = table("\n".join(",".join(f"{value:g}" for value in row) for row in rows))
    status, out, err = cli("certify", path, "--effort", 0.001)
    assert status == 1
    assert "higher effort" in err
    assert out.count("undecided") == (classes if classes > 2 else 0)


def test_json_has_null_for_a_bound_beyond_float64(cli, table):
    result = json.loads(cli("certify", table("x,y\n0,a\n1e-200,b\n"), "--json").out)
    assert result["separable"] and result["mistake_bound"] is None


def test_text_from_the_file_stays_text(cli, table):
    out = cli("certify", table("[red]x,y\n1,\x1b[2Ja\n1,b\n2,b\n")).out
    assert "[red]x" in out
    assert "\x1b" not in out


def test_libsvm(cli, tmp_path):
    path = tmp_path / "rows.svm"
    path.write_text("# a comment\n1 3:1 90000:2\n-1 5:1\n-1 3:1 90000:2\n")
    out = cli("certify", path).out
    assert "line 2" in out and "line 4" in out and "line 3" not in out


def test_sonar(cli, real_data):
    result = json.loads(cli("certify", real_data / "tables/sonar.all-data", "--json").out)
    assert result["margin"] == pytest.approx(0.00107931, rel=5e-6)


def test_bounds_on_the_fewest_errors(cli, table):
    path = table("x,y\n0,a\n9,\n1,b\n2,a\n3,a\n4,a\n5,b\n6,b\n7,a\n8,b\n9,b\n")
    out = cli("certify", path).out
    assert "exactly 2." in out and "without these 2 rows" in out
    errors = json.loads(cli("certify", path, "--json").out)["errors"]
    assert (errors["lower"], errors["upper"], sorted(errors["remove"])) == (2, 2, [3, 9])
    assert sorted(3 in rows for rows in errors["conflicts"]) == [False, True]
    assert "fewest errors" not in cli("certify", path, "--no-bounds").out
    assert cli("certify", table(THREE_CLASSES)).out.splitlines()[2].split()[-1] == "2"


@pytest.mark.parametrize("classes", [2, 3])
def test_more_features_than_rows_are_pointed_out(cli, table, classes):
    rows = np.column_stack([np.random.default_rng(0).random((12, 30)), np.arange(12) % classes])
    path = table("\n".join(",".join(f"{value:g}" for value in row) for row in rows))
    assert cli("certify", path).out.count("almost any labelling of these 12 rows") == 1
