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


def test_many_classes_are_traced_together_or_one_against_the_rest(traced, examples):
    wine = examples / "wine.csv"
    together = traced("--passes", 1, file=wine)
    assert together["classes"] == ["A", "B", "C"] and together["steps"][0]["moved"] == [0, 1]
    assert traced("--passes", 1, "--multiclass", "ovr", file=wine)["steps"][0]["moved"] == [0]
    assert traced("--passes", 1, "--positive", "B", file=wine)["classes"] == ["the rest", "B"]


def test_decimals_are_exact_unless_floats_are_asked_for(traced, tmp_path):
    (file := tmp_path / "and.csv").write_text("x1,x2,y\n0,0,-1\n0,1,-1\n1,0,-1\n1,1,1\n")
    exact = traced("--rate", 0.1, file=file)
    assert (exact["updates"], exact["equation"]) == (18, "0.3 x1 + 0.2 x2 - 0.4 = 0")
    assert "--float" in exact["float_note"]
    assert traced("--rate", 0.1, "--float", file=file)["updates"] == 8
    assert traced("--zero", "negative", file=file)["equation"] == "2 x1 + x2 - 2 = 0"


def test_the_command_says_which_class_is_positive(cli, examples, tmp_path):
    (file := tmp_path / "signs.csv").write_text("x,y\n3,正类\n1,负类\n", "utf-8")
    for command in (["trace"], ["plot", "-o", tmp_path / "run.html"]):
        said = cli(*command, file).err
        assert "负类 is +1" in said and "--positive '正类'" in said
    swapped = cli("trace", file, "--positive", "正类")
    assert "Note" not in swapped.err and "Class 正类 is +1" in swapped.out
    assert "Note" not in cli("trace", examples / "textbook.csv").err


def test_repeats_with_a_test_file(cli, traced, examples):
    file = examples / "fruit.csv"
    options = "--test", examples / "fruit-test.csv", "--keep", "pocket", "--positive", "lemon"
    found = traced("--repeat", 3, "--seed", 5, "--passes", 3, *options, file=file)
    last = traced("--order", "shuffle", "--seed", 7, "--passes", 3, *options, file=file)
    assert (found["updates"][2], found["test_errors"][2]) == (last["updates"], last["test_error"])
    assert found["mean_updates"] == pytest.approx(sum(found["updates"]) / 3)
    assert "###" in cli("trace", examples / "textbook.csv", "--repeat", 50).out


def test_random_rows_can_be_saved_and_repeated(cli, traced, tmp_path):
    def run(*options):
        return json.loads(cli("trace", "--random", "12,3,0.05", "--json", *options).out)

    drawn = run("--seed", 4, "--save-rows", tmp_path / "rows.csv")
    assert drawn["separable"] and drawn["mistake_bound"] and 0 <= drawn["test_error"] < 0.5
    assert traced(file=tmp_path / "rows.csv")["steps"] == drawn["steps"]
    assert run("--repeat", 5)["updates"][4] == drawn["updates"]
    assert cli("plot", "--random", 8, "-o", tmp_path / "run.html").status == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "Name a file"),
        (["textbook.csv", "--random", "5"], "not both"),
        (["--random", "5.5"], "--random takes"),
        (["--random", "1"], "2 or more rows"),
        (["--random", "1e9"], "at most"),
        (["--random", "5,2,-1"], "margin"),
        (["--random", "5", "--test", "xor.csv"], "--test goes with"),
        (["textbook.csv", "--keep", "pocket"], "Add --test"),
        (["textbook.csv", "--save-rows", "absent/rows.csv"], "with --random"),
        (["textbook.csv", "--repeat", "5", "--order", "cyclic"], "same run"),
        (["textbook.csv", "--zero", "negative", "--margin", "1"], "plain rule"),
    ],
)
def test_experiments_that_make_no_sense(cli, examples, monkeypatch, options, words):
    monkeypatch.chdir(examples)
    outcome = cli("trace", *options)
    assert (outcome.status, outcome.out) == (2, "") and words in outcome.err
