"""Other processors, threads, processes and installations give the same weights."""

import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from scipy import sparse

import novikoff
from novikoff import BatchPerceptron, DualPerceptron, Perceptron
from novikoff.atomic import atomic_write
from novikoff.cli.app import main
from tests.samples import noisy

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ROOT = Path(__file__).parents[1]
TEXTBOOK_FIT = """
import numpy as np
from novikoff.training import Options, new_learner
learner = new_learner(Options(order="cyclic"), 2, 2)
learner.fit(np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, 0]))
print(learner.hyperplanes()[1][0])
"""


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_any_processor(tmp_path):
    script = """
from novikoff import Perceptron
from tests.samples import labelled
for seed in range(60):
    X, y = labelled(seed, 2 + seed % 2 * 3, tenths=True, rows=100, columns=40)
    print(Perceptron(keep="averaged", max_iter=20).fit(X, y).coef_.tobytes().hex())
"""
    assert python(script, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path)) == python(script)


def weights(seed):
    return Perceptron(max_iter=3, multiclass="ovr").fit(*noisy(3000, 500, 9, seed)).coef_.tolist()


def test_threads_and_joblib():
    expected = list(map(weights, range(4)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(weights, range(4))) == expected
    assert joblib.Parallel(2)(map(joblib.delayed(weights), range(4))) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_after_a_fork():
    script = """
import multiprocessing
from tests.test_hosts import weights
before = weights(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(weights, [0]).get(120) == before)
"""
    assert python(script) == "True\n"


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_read_only_memory_maps(form, store, tmp_path):
    X, y = noisy(100, 5, 3)
    model = form(max_iter=2).fit(store(X), y)
    joblib.dump((model, store(X), y, np.ones(100)), tmp_path / "all")
    mapped, *arguments, weights = joblib.load(tmp_path / "all", mmap_mode="r")
    assert (mapped.predict(arguments[0]) == model.predict(X)).all()
    mapped.partial_fit(*arguments, sample_weight=weights)
    assert (mapped.coef_ == model.partial_fit(X, y).coef_).all()


@pytest.mark.parametrize("store", [np.float64, np.float32, np.uint8, sparse.csr_array])
def test_fit_does_not_copy_the_rows(store):
    X, y = noisy(20_000, 400)
    X, model = store(abs(X)), Perceptron(max_iter=2)
    model.fit(X[:99], y[:99])  # compiling takes memory too
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size / 4


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, with nothing compiled."""
    source, ignored = Path(novikoff.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "novikoff", ignore=ignored)


def test_an_upgrade_does_not_run_old_machine_code(installed):
    environment = {"PYTHONPATH": str(installed.parent), "NUMBA_CACHE_DIR": ""}
    assert python(TEXTBOOK_FIT, **environment) == "-3.0\n"
    assert list(installed.glob("engine/__pycache__/loop.*.nbc"))
    rules = installed / "engine" / "rules" / "rule.py"  # compiled into a function of another file
    rules.write_text(rules.read_text().replace("if label == rule.", "if label != rule."))
    assert python(TEXTBOOK_FIT, **environment) == "3.0\n"


def test_nowhere_to_keep_machine_code(installed):
    # A file in place of each folder stops even root from writing.
    (blocked := installed / "engine" / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python(TEXTBOOK_FIT, PYTHONPATH=str(installed.parent), **nowhere) == "-3.0\n"


@pytest.mark.parametrize("model", ["Perceptron(", "DualPerceptron(", "Perceptron(keep='pocket', "])
def test_ctrl_c_ends_an_endless_fit(model):
    script = f"""
from novikoff import *
from tests.samples import noisy
model = {model}max_iter=10**15, verbose=1)
try:
    model.fit(*noisy(2000, 20))
except KeyboardInterrupt:
    print("interrupted", hasattr(model, "classes_"))
"""
    command = [sys.executable, "-uc", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith("interrupted False\n")


def test_other_packages_named_tuples_are_left_alone():
    script = f"""{TEXTBOOK_FIT}
import collections, numba
Shelf = collections.namedtuple("Shelf", "holds add_row")
print(numba.njit(lambda shelf: shelf.holds + shelf.add_row)(Shelf(1, 2)))
"""
    assert python(script) == "-3.0\n3\n"


def test_without_the_compiler_the_cause_is_named():
    script = """
import novikoff
try:
    from novikoff import Perceptron
except novikoff.UsageError as error:
    print(error)
"""
    assert "Unset NUMBA_DISABLE_JIT" in python(script, NUMBA_DISABLE_JIT="1")


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (path := tmp_path / "greek.csv").write_text("β,y\n3,1\n1,-1\n", encoding="utf-8")
    command = [sys.executable, "-m", "novikoff", "trace", path, "--format", "markdown"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}  # as Windows gives a pipe
    assert "β".encode() in subprocess.check_output(command, env=environment)


def test_click_does_not_expand_patterns_on_windows(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    Path("q[1].csv").write_text("x,y\n0,a\n1,b\n")
    Path("q1.csv").write_text("x,y\n0,a\n0,b\n")
    monkeypatch.setattr("click.core.os", SimpleNamespace(name="nt", environ=os.environ))
    monkeypatch.setattr(sys, "argv", ["novikoff", "certify", "q[1].csv"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out.startswith("Separable")


def test_a_device_with_no_file_name_can_be_written(monkeypatch):
    monkeypatch.setattr(Path, "resolve", lambda path: Path("/"))  # as NUL has none on Windows
    with atomic_write(os.devnull) as device:
        assert device.write(b"gone") == 4


def test_a_small_table_is_learned_without_scipys_linear_algebra(examples):
    command = [sys.executable, "-X", "importtime", "-m", "novikoff", "train", examples / "wine.csv"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " numba.core" in imported
    assert " scipy.linalg._basic" not in imported


def test_importing_and_help_load_nothing_heavy():
    script = """
import sys, novikoff.cli.app
print(*{"numpy", "numba", "scipy", "sklearn", "duckdb"} & sys.modules.keys())
"""
    assert python(script) == "\n"
