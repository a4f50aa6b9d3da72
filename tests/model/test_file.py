import copy
import errno
import json
import os
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from scipy import sparse
from sklearn.exceptions import NotFittedError

import novikoff
from novikoff import BatchPerceptron, DualPerceptron, ModelError, Perceptron, load, save
from novikoff.saving import container
from novikoff.saving.container import read_snapshot, write_snapshot
from novikoff.training import Snapshot
from tests.samples import TEXTBOOK, XOR, noisy

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
RELEASED = sorted((Path(__file__).parent / "released").glob("*.nvk"))
FUZZ_ROUNDS = int(os.environ.get("NOVIKOFF_FUZZ_ROUNDS", "150"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.nvk"


@pytest.mark.parametrize(
    "model",
    [
        Perceptron(),
        Perceptron(keep="pocket", max_iter=2, order=np.arange(3), class_weight={0: 2}),
        Perceptron(keep="voted", max_iter=2, random_state=np.random.RandomState(0)),
        BatchPerceptron(max_iter=np.int64(9), multiclass="ovr"),
        DualPerceptron(max_iter=3),
        DualPerceptron(kernel="rbf", keep="voted", max_iter=3),
        DualPerceptron(kernel="poly", keep="pocket", max_iter=3),
    ],
)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_loaded_estimator_is_the_saved_one(model, store, classes, path):
    X, y = noisy(200, 3, classes)
    save(model.fit(store(X), y), path)
    loaded = load(path)
    assert type(loaded) is type(model)
    assert (loaded.decision_function(X) == model.decision_function(X)).all()
    assert (loaded.mistakes_, loaded.stop_reason_) == (model.mistakes_, model.stop_reason_)
    assert loaded.class_weight == model.class_weight
    save(loaded, again := path.with_name("again.nvk"))
    assert again.read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    "y", [["b", "b", "é"], [True, True, False], np.float32([2, 2, 1]), np.array([*"aab"], object)]
)
def test_classes_and_names_are_kept(y, path):
    frame = pd.DataFrame(TEXTBOOK[0], columns=["width", "高度"])
    save(Perceptron().fit(frame, y), path)
    predicted = load(path).predict(frame)
    assert (predicted.tolist(), predicted.dtype) == (list(y), np.asarray(y).dtype)
    assert load(path).feature_names_in_.tolist() == ["width", "高度"]


def test_the_proof_is_kept(path):
    save(Perceptron().fit(*XOR), path)
    assert load(path).certificate_.verify(*XOR)


def test_what_cannot_be_saved(path):
    with pytest.raises(ModelError, match="callable kernel"):
        save(DualPerceptron(kernel=lambda A, B: A @ B.T).fit(*TEXTBOOK), path)
    with pytest.raises(ModelError, match="not dict"):
        save({}, path)
    with pytest.raises(NotFittedError):
        save(Perceptron(), path)
    assert not list(path.parent.iterdir())


def test_a_cut_or_altered_file_is_refused(path):
    save(model := Perceptron().fit(*TEXTBOOK), path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at])
        with pytest.raises(ModelError, match=r"model\.nvk"):
            load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with suppress(ModelError):  # or else the change must have been harmless
            np.testing.assert_equal(load(path).snapshot(), model.snapshot())


def test_a_newer_format_asks_for_an_upgrade(path):
    safetensors.numpy.save_file({}, path, {"novikoff": json.dumps({"format_version": 3})})
    with pytest.raises(ModelError, match=r"format version 3.*Upgrade"):
        load(path)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_zeros_take_a_bit_each_and_every_value_comes_back(path, dtype):
    weights = np.zeros((7, 10_001), dtype)
    weights[:, ::100], weights[3, 5] = 1.5, -0.0
    write_snapshot("Model", Snapshot({}, {"w": weights.T}), path)
    assert path.stat().st_size < weights.nbytes / 20
    read = read_snapshot(path)[1].arrays["w"]
    assert (read.shape, read.tobytes()) == (weights.T.shape, weights.T.tobytes())


@pytest.mark.parametrize("shape", [[10**6, 10**6], [-8, -1], [], [8.0], "8", [3]])
def test_a_forged_shape_is_refused(path, monkeypatch, shape):
    stored = {"w": np.ones(2), "w/used": np.uint8([129])}
    monkeypatch.setattr(container, "without_zeros", lambda _: (stored, {"w": shape}))
    write_snapshot("Model", Snapshot({}, {}), path)
    with pytest.raises(ModelError, match="not a valid model file"):
        read_snapshot(path)


def test_a_pickle_is_not_run(path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (path.with_name("ran"),)

    path.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ModelError, match="not a novikoff model"):
        load(path)
    assert not path.with_name("ran").exists()


def test_a_full_disk_leaves_the_earlier_file(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*model\.nvk"):
        save(Perceptron().fit(*TEXTBOOK), path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"earlier"]


def test_a_kill_leaves_the_earlier_file(path):
    path.write_bytes(b"earlier")
    script = (
        "import os, sys, novikoff; model = novikoff.load(sys.argv[1]);"
        "os.fsync = lambda _: os._exit(9); novikoff.save(model, sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", script, RELEASED[0], path]).returncode == 9
    assert path.read_bytes() == b"earlier"


def scores_of(model, source, examples):
    if isinstance(model, novikoff.Model):
        return model.scores(examples / source)
    return model.decision_function(np.array(source))


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_released_files_still_open(released, examples):
    expected = json.loads(released.with_suffix(".json").read_text())
    scores = scores_of(load(released), expected["input"], examples)
    np.testing.assert_allclose(scores[:3], expected["scores"], rtol=1e-12)


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_released_files_give_the_same_answers_in_the_present_format(released, path, examples):
    source = json.loads(released.with_suffix(".json").read_text())["input"]
    save(model := load(released), path)
    with safetensors.safe_open(path, "numpy") as file:
        assert json.loads(file.metadata()["novikoff"])["format_version"] == 2
    assert (scores_of(load(path), source, examples) == scores_of(model, source, examples)).all()


@pytest.mark.parametrize(
    "forged",
    [
        {"temperature": 0.0},
        {"temperature": None},
        {"positive": 2},
        {"cutoff": float("nan")},
        {"aim": {"recall": 7}},
        {"aim": []},
        {"rows": -1},
    ],
    ids=str,
)
def test_a_forged_threshold_is_refused(path, examples, forged):
    snapshot = novikoff.train(examples / "reviews.csv", recall=0.9).snapshot()
    snapshot.meta["decider"] |= forged
    write_snapshot("Model", snapshot, path)
    with pytest.raises(ModelError, match="not a valid model file"):
        load(path)


def mutated(value, rng):
    """The value with one thing in it changed."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = copy.copy(value)
        value[key] = mutated(value[key], rng)
        if rng.random() < 0.03:
            del value[key]
        return value
    if not isinstance(value, np.ndarray):
        odd = [None, -1, 0, 1, 3, 2**31, 10**30, 1e308, float("nan"), "", "dual", [], [7], {}, True]
        return rng.choice(odd)
    changed = value.copy()
    if changed.size:
        changed.flat[rng.randrange(changed.size)] = np.int64(rng.choice([-1, 0, 2**40])).astype(
            changed.dtype
        )
    return rng.choice(
        [changed, changed, value[1:], value.ravel(), value.T, value.astype(np.int8), value[None]]
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_a_forged_file_with_a_true_checksum_does_no_harm(released, path, examples):
    kind, (meta, arrays) = read_snapshot(released)
    source, refused = json.loads(released.with_suffix(".json").read_text())["input"], 0
    for seed in range(FUZZ_ROUNDS):
        rng = random.Random(seed)
        forged = (mutated(meta, rng), arrays) if seed % 3 else (meta, mutated(arrays, rng))
        if not isinstance(forged[1], dict) or not all(
            isinstance(array, np.ndarray) for array in forged[1].values()
        ):
            continue
        write_snapshot(kind, Snapshot(*forged), path)
        try:
            model = load(path)
        except ModelError:
            refused += 1
            continue
        with suppress(novikoff.NovikoffError):
            assert len(scores_of(model, source, examples))
    assert refused > FUZZ_ROUNDS / 3
