import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

import novikoff

PROGRAM = [sys.executable, "-m", "novikoff"]
COMMANDS = ["train", "predict", "evaluate", "inspect", "export", "trace", "certify", "vc", "plot"]


@pytest.fixture(scope="module")
def model(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "fruit.nvk"
    novikoff.train(examples / "fruit.csv").save(path)
    return path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def labelled(path, labels):
    """A file whose rows are easily told apart."""
    with path.open("w", newline="") as file:
        rows = [(f"kind{i}", label) for i, label in enumerate(labels)]
        csv.writer(file).writerows([("kind", "label"), *rows * 3])
    return path


def test_train_textbook_prints_updates_and_weights(cli, examples):
    status, out, _ = cli("train", examples / "textbook.csv", "--textbook")
    assert status == 0
    assert "7 updates in 6 passes, converged" in out
    assert out.split()[-6:] == ["x1", "1", "x2", "1", "(intercept)", "-3"]


def test_train_reports_as_json_and_notes_go_to_standard_error(cli, examples, tmp_path):
    test, saved = examples / "fruit-test.csv", tmp_path / "model.nvk"
    _, out, err = cli(
        "train", examples / "fruit.csv", "--test", test, "--cv", 3, "-o", saved, "--json"
    )
    result = json.loads(out)
    assert (result["rows"], result["features"], result["passes"]) == (60, 6, 50)
    assert result["classes"] == ["apple", "lemon", "orange"]
    assert min(result["train_accuracy"], result["cv_accuracy"]) > 0.8
    evaluated = json.loads(cli("evaluate", saved, test, "--json").out)
    assert (evaluated["rows"], evaluated["accuracy"]) == (20, result["test_accuracy"])
    assert "Note: Set aside 'id'" in err


def test_the_printed_settings_repeat_the_run(cli, examples):
    first = json.loads(cli("train", examples / "fruit.csv", "--kernel", "poly", "--json").out)
    options = [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in first["settings"].items()
    ]
    assert (
        json.loads(cli("train", examples / "fruit.csv", "--textbook", *options, "--json").out)[
            "updates"
        ]
        == first["updates"]
    )


def test_the_textbook_kernel_run_on_xor(cli, examples):
    kernel = ["--kernel", "poly", "--degree", 2, "--gamma", 1]
    assert "25 updates" in cli("train", examples / "xor.csv", "--textbook", *kernel).out


def test_train_says_why_it_stopped(cli, examples):
    assert "no hyperplane separates" in cli("train", examples / "xor.csv", "--textbook").out
    assert (
        "Mistakes remained" in cli("train", examples / "xor.csv", "--textbook", "--passes", 3).err
    )


def test_a_bad_test_file_does_not_cost_the_model(cli, examples, tmp_path):
    saved = tmp_path / "model.nvk"
    outcome = cli("train", examples / "fruit.csv", "--test", examples / "xor.csv", "-o", saved)
    assert outcome.status == 1
    assert len(novikoff.load(saved).classes) == 3


def test_predict_writes_a_row_for_each_row(cli, model, examples, tmp_path):
    data, output = examples / "fruit-test.csv", tmp_path / "out.csv"
    assert cli("predict", model, data, "--scores", "--copy", "id", "-o", output).out == ""
    rows, loaded = rows_of(output.read_text()), novikoff.load(model)
    assert [row["id"] for row in rows] == [str(i) for i in range(61, 81)]
    assert [row["prediction"] for row in rows] == loaded.predict(data).tolist()
    assert [float(row["score_lemon"]) for row in rows] == loaded.scores(data)[:, 1].tolist()


def test_labels_come_back_as_spelled_but_never_as_formulas(cli, tmp_path):
    labels = ["-1", "+1", "2.50", "a,b", "=1+1", "@SUM(A1)", "-2+3"]
    data = labelled(tmp_path / "data.csv", labels)
    cli("train", data, "--header", "-o", tmp_path / "model.nvk")
    rows = rows_of(cli("predict", tmp_path / "model.nvk", data).out)
    assert [row["prediction"] for row in rows[:7]] == [
        *labels[:4],
        *(f"'{text}" for text in labels[4:]),
    ]


def test_users_text_is_neither_markup_nor_an_escape(cli, tmp_path):
    data, saved = labelled(tmp_path / "data.csv", ["[/red]", "\x1b[2Jx"]), tmp_path / "model.nvk"
    for arguments in [
        ("train", data, "--header", "-o", saved),
        ("inspect", saved),
        ("evaluate", saved, data),
    ]:
        status, out, err = cli(*arguments)
        assert status == 0
        assert "[/red]" in out and "\\x1b[2Jx" in out
        assert "\x1b" not in out + err


def test_an_output_never_replaces_an_input(cli, model, tmp_path):
    data = labelled(tmp_path / "data.csv", "ab")
    (link := tmp_path / "link.csv").symlink_to(data)
    before = data.read_bytes(), model.read_bytes()
    for arguments in [
        ("train", data, "-o", link),
        ("train", "other.csv", "--test", data, "-o", data),
        ("predict", model, data, "-o", data),
        ("predict", model, data, "-o", model),
        ("export", model, "-o", model),
    ]:
        status, _, err = cli(*arguments)
        assert status == 2 and "also an input" in err
    with data.open() as redirected:
        assert (
            subprocess.run([*PROGRAM, "train", "-", "-o", data], stdin=redirected).returncode == 2
        )
    assert (data.read_bytes(), model.read_bytes()) == before


def test_a_failed_prediction_leaves_the_earlier_output(cli, model, tmp_path):
    (data := tmp_path / "data.csv").write_text("weight_g,width_cm,colour\n1,2,red\nheavy,2,red\n")
    (output := tmp_path / "out.csv").write_text("earlier")
    status, _, err = cli("predict", model, data, "-o", output)
    assert status == 1 and "line 3" in err
    assert output.read_text() == "earlier"


def test_inspect_gives_weights_by_name(cli, examples, tmp_path):
    cli("train", examples / "textbook.csv", "--textbook", "-o", tmp_path / "model.nvk")
    result = json.loads(cli("inspect", tmp_path / "model.nvk", "--json").out)
    assert (result["weights"], result["intercept"]) == ({"x1": 1, "x2": 1}, -3)


def test_inspect_shows_the_strongest_words(cli, examples, tmp_path):
    cli("train", examples / "reviews.csv", "-o", tmp_path / "model.nvk")
    *_, bad, good = cli("inspect", tmp_path / "model.nvk").out.splitlines()
    assert "broke" in bad and "great" in good and "great" not in bad


def test_inspect_copes_with_a_kernel(cli, examples, tmp_path):
    cli("train", examples / "xor.csv", "--kernel", "rbf", "-o", tmp_path / "model.nvk")
    assert "keeps 4 training rows" in cli("inspect", tmp_path / "model.nvk").out
    assert json.loads(cli("inspect", tmp_path / "model.nvk", "--json").out)["weights"] is None


def test_export_writes_what_python_does(cli, model, tmp_path):
    assert cli("export", model, "-o", tmp_path / "a.onnx").status == 0
    novikoff.load(model).export(tmp_path / "b.onnx")
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["train", "absent.csv"], 1, "absent.csv"),
        (["train", "xor.csv", "--test", "absent.csv"], 1, "absent.csv"),
        (["train", "xor.csv", "-t", "z"], 2, "no column 'z'"),
        (["train", "xor.csv", "-o", "absent/model.nvk"], 2, "no folder"),
        (["train", "xor.csv", "--rate", "0"], 2, "--rate"),
        (["predict", "xor.csv", "xor.csv"], 1, "xor.csv"),
        (["train", "."], 1, "it is a folder"),
        (["trace", "xor.csv", "--start", "nan,1,1"], 2, "--start takes finite numbers"),
    ],
)
def test_mistakes_get_a_message(cli, examples, monkeypatch, arguments, status, message):
    monkeypatch.chdir(examples)
    outcome = cli(*arguments)
    assert outcome.status == status and message in outcome.err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    assert f"Example: novikoff {command}" in cli(command, "--help").out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "novikoff", "train", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported and not imported & {"numpy", "numba", "duckdb", "sklearn"}


def test_predict_reads_standard_input_and_ends_quietly_on_a_closed_pipe(model, examples):
    reader, writer = os.pipe()
    os.close(reader)
    data = (examples / "fruit.csv").read_bytes()
    ended = subprocess.run(
        [*PROGRAM, "predict", model, "-"], input=data, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert ended.stderr.startswith(b"Read ") and ended.stderr.count(b"\n") == 1


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&-"])
def test_a_closed_standard_stream_is_no_fault(model, examples, closing):
    command = [*PROGRAM, "predict", model, examples / "fruit.csv"]
    ended = subprocess.run(["sh", "-c", f'"$@" {closing}', "sh", *command], capture_output=True)
    assert ended.returncode == 0 and b"Read " not in ended.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_device_is_named(cli, model, examples):
    data = examples / "fruit.csv"
    for command in (["train", data], ["predict", model, data], ["export", model]):
        status, _, err = cli(*command, "-o", "/dev/full")
        assert status == 1 and err.endswith("Error: /dev/full: No space left on device.\n")


def test_a_copied_column_cannot_pass_for_the_prediction(cli, model, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("weight_g,width_cm,colour,prediction\n120,6.2,yellow,apple\n")
    status, out, err = cli("predict", model, data, "--copy", "prediction")
    assert (status, out) == (2, "") and "its own column 'prediction'" in err


@pytest.mark.parametrize(("command", "stage"), [("certify", b"Certifying"), ("plot", b"Drawing")])
def test_a_terminal_shows_the_slow_stage(examples, tmp_path, command, stage):
    screen, terminal = pty.openpty()
    output = ["-o", tmp_path / "run.html"] if command == "plot" else []
    arguments = [*PROGRAM, command, examples / "textbook.csv", *output]
    with subprocess.Popen(arguments, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's text
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert stage in shown


def test_a_terminal_shows_progress_and_ctrl_c_ends_quietly(examples):
    screen, terminal = pty.openpty()
    endless = [*PROGRAM, "train", examples / "fruit.csv", "--textbook", "--passes", str(10**12)]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(endless, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"Training" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert b"Traceback" not in os.read(screen, 2**16)
    os.close(screen)


def test_the_demo_data(cli, examples, tmp_path):
    subprocess.run([sys.executable, examples / "export_digits.py", tmp_path], check=True)
    train, test = tmp_path / "digits-train.csv", tmp_path / "digits-test.csv"
    assert json.loads(cli("train", train, "--test", test, "--json").out)["test_accuracy"] > 0.95
