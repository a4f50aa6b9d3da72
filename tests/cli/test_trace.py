import json

import pytest


@pytest.fixture
def traced(cli, examples):
    def run(*options, file=examples / "textbook.csv"):
        return json.loads(cli("trace", file, "--format", "json", *options).out)

    return run


def test_the_table(cli, examples):
    lines = cli("trace", examples / "textbook.csv").out.splitlines()
    assert lines[2].split() == ["update", "row", "score", "w", "b", "mistakes", "loss"]
    assert lines[7].split() == ["5", "1", "-2", "(3,", "3)", "-1", "1", "5"]
    assert lines[-1] == "Hyperplane: x1 + x2 - 3 = 0"


@pytest.mark.parametrize(
    ("options", "updates", "equation"),
    [
        (["--order", "first"], 7, "x1 + x2 - 3 = 0"),
        (["--order", "1,3,3,3,2,3,3,3,1,3,3"], 11, "2 x1 + x2 - 5 = 0"),
        (["--form", "dual"], 7, "x1 + x2 - 3 = 0"),
        (["--form", "batch"], 12, "3 x1 + x2 - 7 = 0"),
        (["--positive", "-1"], 7, "-x1 - x2 + 3 = 0"),
        (["--start", "1,1,-2", "--rate", "0.5"], 1, "0.5 x1 + 0.5 x2 - 2.5 = 0"),
    ],
)
def test_textbook_runs(traced, options, updates, equation):
    result = traced(*options)
    assert (result["updates"], result["equation"]) == (updates, equation)


def test_rows_in_another_order(traced, tmp_path):
    (file := tmp_path / "acb.csv").write_text("x1,x2,y\n3,3,1\n1,1,-1\n4,3,1\n")
    assert traced("--order", "first", file=file)["equation"] == "x1 + x2 - 3 = 0"
    assert traced(file=file)["equation"] == "3 x1 + x2 - 5 = 0"


def test_xor(traced, examples):
    assert traced(file=examples / "xor.csv")["stop_reason"] == "not_separable"
    last = traced("--kernel", "poly", "--degree", 2, "--gamma", 1, file=examples / "xor.csv")
    assert (last["steps"][-1]["alpha"], last["updates"]) == ([8, 6, 6, 5], 25)


@pytest.mark.parametrize(
    "options", [["--order", "0,1"], ["--order", "1;2"], ["--start", "1"], ["--rate", "0"]]
)
def test_bad_usage(cli, examples, options):
    outcome = cli("trace", examples / "textbook.csv", *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert "Error: " in outcome.err


def test_many_classes_need_a_choice(cli, examples):
    outcome = cli("trace", examples / "fruit.csv")
    assert (outcome.status, "--positive" in outcome.err) == (2, True)
