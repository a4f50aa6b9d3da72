"""The commands on several files, streams and checkpoints."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from novikoff.pipeline.backends import cache
from novikoff.pipeline.model import Model
from novikoff.saving import checkpoints


def test_several_files_are_one_table(cli, examples, tmp_path):
    files, model = [examples / "fruit.csv", examples / "fruit-test.csv"], tmp_path / "m.nvk"
    assert json.loads(cli("train", *files, "--stream", "-o", model, "--json").out)["rows"] == 80
    assert json.loads(cli("evaluate", model, examples / "fruit*.csv", "--json").out)["rows"] == 80
    assert len(cli("predict", model, *files).out.splitlines()) == 81


def test_no_match_of_a_pattern_is_overwritten(cli, examples, tmp_path):
    part, text = tmp_path / "part.csv", (examples / "fruit.csv").read_text()
    part.write_text(text)
    assert cli("train", tmp_path / "*.csv", "-o", part).status == 2
    assert part.read_text() == text


def test_a_model_can_be_resumed_onto_itself(cli, examples, tmp_path):
    data, model = examples / "fruit.csv", tmp_path / "m.nvk"
    cli("train", data, "--passes", 3, "-o", model)
    result = cli("train", data, "--resume", model, "-o", model, "--passes", 2, "--json")
    assert json.loads(result.out)["passes"] == 5
    assert json.loads(cli("inspect", model, "--json").out)["passes"] == 5


def test_a_checkpoint_outlives_a_broken_run_until_that_is_finished(
    cli, examples, tmp_path, monkeypatch
):
    monkeypatch.setattr(cache, "CHUNK_BYTES", 200)
    monkeypatch.setattr(cache, "BLOCK_CHUNKS", 4)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    command = ["train", examples / "fruit.csv", "--stream", "--passes", 2, "-o"]
    unbroken, model, point = (tmp_path / name for name in ("u.nvk", "m.nvk", "m.nvk.checkpoint"))
    cli(*command, unbroken)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Model, "save", interrupt)
        assert cli(*command, model).status
    refused = cli(*command, model)
    assert refused.status == 2 and f"--resume {point}" in refused.err
    assert cli(*command, model, "--resume", point).status == 0
    assert model.read_bytes() == unbroken.read_bytes()
    assert sorted(tmp_path.iterdir()) == [model, unbroken]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_temporary_files(tmp_path, number):
    command = [sys.executable, "-m", "novikoff", "train", "-", "--stream"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as process:
        process.stdin.write(b"1 1:1\n-1 1:1\n")
        process.stdin.flush()
        # It is signalled as it waits for more: amid its imports, Python can lose a signal.
        while not list(tmp_path.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert not list(tmp_path.iterdir())


def test_a_blank_line_in_one_column_is_a_row_to_predict(cli, tmp_path):
    (tmp_path / "train.csv").write_text("x,y\n1,a\n2,a\n8,b\n9,b\n")
    (tmp_path / "new.csv").write_text("x\n1\n\n\n9\n\n")
    cli("train", tmp_path / "train.csv", "-o", tmp_path / "m.nvk")
    rows = cli("predict", tmp_path / "m.nvk", tmp_path / "new.csv").out.split()
    assert (len(rows), rows[1], rows[4]) == (5, "a", "b")


def test_a_cluster_without_dask_gives_the_install_command(cli, examples, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("train", examples / "fruit.csv", "--cluster", "local")
    assert result.status == 2 and 'pip install ".[dask]"' in result.err


KILLED_AT_A_CHECKPOINT = """
import os, signal
from novikoff.cli.app import run
from novikoff.pipeline.backends import cache
from novikoff.saving import checkpoints

def write_and_die(*arguments, write=checkpoints.write_snapshot):
    write(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

cache.CHUNK_BYTES, cache.BLOCK_CHUNKS = 200, 4
checkpoints.SECONDS_BETWEEN, checkpoints.write_snapshot = 0, write_and_die
run()
"""


def test_a_stream_that_was_killed_outright_ends_as_an_unbroken_one(
    cli, examples, tmp_path, monkeypatch
):
    monkeypatch.setattr(cache, "CHUNK_BYTES", 200)
    monkeypatch.setattr(cache, "BLOCK_CHUNKS", 4)
    train, model = ["train", examples / "fruit.csv", "--stream", "-o"], tmp_path / "m.nvk"
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_CHECKPOINT, *train, model])
    assert killed.returncode == -signal.SIGKILL and not model.exists()
    assert cli(*train, model, "--resume", f"{model}.checkpoint").status == 0
    assert cli(*train, tmp_path / "unbroken.nvk").status == 0
    assert model.read_bytes() == (tmp_path / "unbroken.nvk").read_bytes()
