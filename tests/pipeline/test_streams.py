"""Streams, with blocks so small that a test file has dozens."""

import gzip
import io
import os
import stat
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import novikoff
from novikoff import DataError, UsageError
from novikoff.features import words
from novikoff.files.formats import libsvm
from novikoff.pipeline.backends import cache, choice
from novikoff.saving import checkpoints

ROWS = 3000


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(cache, "CHUNK_BYTES", 2**9)
    monkeypatch.setattr(cache, "BLOCK_CHUNKS", 32)
    monkeypatch.setattr("novikoff.files.source.BLOCK_BYTES", 2**14)
    monkeypatch.setattr(libsvm, "BATCH_BYTES", 2**13)
    monkeypatch.setattr("novikoff.files.blocks.SAMPLE_BYTES", 0)
    monkeypatch.setattr(words, "_SAMPLE_CHARACTERS", 20_000)


def measurements(classes=2, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(ROWS, 5)).round(3)
    scores = X @ np.random.default_rng(9).normal(size=(5, classes))
    frame = pd.DataFrame(X * [1, 10, 100, 1, 1] + 3, columns=list("abcde"))
    return frame.assign(label=(scores + random.normal(size=scores.shape) / 2).argmax(axis=1))


def awkward():
    """A class, a category, a second value and a word among numbers all come late."""
    frame, random = measurements(), np.random.default_rng(1)
    frame.loc[::7, "a"] = np.nan
    frame.insert(0, "colour", random.choice(["red", "Red", "blue", None], ROWS))
    frame.insert(
        1, "remark", [" ".join(map(str, random.integers(99, size=6))) + " x" for _ in frame.a]
    )
    frame.insert(2, "rare", "no")
    frame.insert(3, "code", random.choice(["1e1", "2", "$3"], ROWS))
    frame.loc[ROWS - 400 :, "code"] = random.choice(list("uvwxyz"), 400)
    frame.loc[ROWS - 3, ["colour", "rare", "label"]] = ["green", "yes", 2]
    frame.loc[[5, 2500], "label"] = np.nan
    return frame


def write(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    elif path.suffix == ".svm":
        rows = frame.drop(columns="label").to_numpy()
        lines = [" ".join(f"{j}:{x}" for j, x in enumerate(row, 1) if x) for row in rows]
        path.write_text("".join(f"{y} {x}\n" for y, x in zip(frame.label, lines, strict=True)))
    else:
        frame.to_csv(path, index=False)
    return path


def saved(model, folder):
    model.save(folder / "saved.nvk")
    return (folder / "saved.nvk").read_bytes()


@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
@pytest.mark.parametrize(
    "options", [{}, {"keep": "averaged", "class_weight": "balanced"}, {"max_updates": 1500}]
)
def test_a_textbook_stream_gives_the_in_memory_model(tmp_path, name, options):
    path = write(awkward(), tmp_path / name)
    whole, streamed = (
        novikoff.train(path, textbook=True, max_iter=3, stream=stream, **options)
        for stream in (False, True)
    )
    assert {"rare=yes", "colour=green", "code=$3"} <= set(streamed.recipe.feature_names())
    assert saved(streamed, tmp_path) == saved(whole, tmp_path)
    assert streamed.report.rows == ROWS - 2
    assert streamed.report.train_accuracy == whole.report.train_accuracy


@pytest.mark.parametrize("last", ["3 0:2 9:1", "1 1:1 5000000:1"])
def test_libsvm_indices_and_classes_may_come_late(tmp_path, last):
    path = write(measurements(), tmp_path / "data.svm")
    path.write_text(path.read_text() + last + "\n")
    whole, streamed = (
        novikoff.train(path, textbook=True, max_iter=2, stream=stream) for stream in (False, True)
    )
    assert saved(streamed, tmp_path) == saved(whole, tmp_path)


@pytest.mark.parametrize(("filled", "largest"), [(0.1, 1), (0.1, 255), (0.1, 256), (0.6, 9)])
def test_a_libsvm_stream_is_scaled_as_in_memory(tmp_path, filled, largest):
    random = np.random.default_rng(0)
    X = random.integers(1, min(largest, 9) + 1, (ROWS, 30)) * (random.random((ROWS, 30)) < filled)
    X[-1] = largest
    frame = pd.DataFrame(X).assign(label=(X[:, :15].sum(axis=1) > X[:, 15:].sum(axis=1)) * 1)
    path = write(frame, tmp_path / "data.svm")
    whole, streamed = (
        novikoff.train(path, order="cyclic", margin=0.7, max_iter=2, stream=stream)
        for stream in (False, True)
    )
    np.testing.assert_allclose(streamed.recipe.scaling(), whole.recipe.scaling())
    np.testing.assert_allclose(streamed.learner.hyperplanes()[0], whole.learner.hyperplanes()[0])
    assert streamed.report.train_accuracy == whole.report.train_accuracy


def test_libsvm_parts_may_have_long_stretches_without_rows_or_values(tmp_path):
    first, second = write(measurements(), tmp_path / "1.svm"), tmp_path / "2.svm"
    second.write_text("1 0:1\n" + "# no row\n" * 3000 + "0\n" * 9000 + "1 300:0.5\n")
    whole, streamed = (
        novikoff.train([first, second], textbook=True, max_iter=2, stream=stream)
        for stream in (False, True)
    )
    assert saved(streamed, tmp_path) == saved(whole, tmp_path)
    second.write_text("1 1:1\n\n7 1:1\n")
    with pytest.raises(DataError, match=r"2.svm, line 3: the model does not know the label '7'"):
        novikoff.train([first, second], resume=whole, stream=True)


@pytest.mark.parametrize("options", [{}, {"keep": "averaged", "max_iter": 500}])
def test_a_stream_stops_on_a_clean_pass_as_memory_does(tmp_path, options):
    frame = measurements()
    frame = frame[abs(frame.a - frame.d) > 0.5]
    path = write(frame[["a", "d"]].assign(label=frame.a > frame.d), tmp_path / "data.csv")
    whole, streamed = (
        novikoff.train(path, textbook=True, stream=s, **options) for s in (False, True)
    )
    assert streamed.learner.stop_reason == "converged"
    assert saved(streamed, tmp_path) == saved(whole, tmp_path)


def test_the_batch_form_sums_its_gradient_over_the_blocks(tmp_path):
    path = write(measurements(3).round(), tmp_path / "data.csv")
    options = {"textbook": True, "form": "batch", "keep": "averaged", "max_iter": 7}
    whole, streamed = (novikoff.train(path, stream=s, **options) for s in (False, True))
    assert saved(streamed, tmp_path) == saved(whole, tmp_path)


@pytest.mark.parametrize("name", ["data.csv", "data.svm"])
@pytest.mark.parametrize("column", ["label", "c"])
def test_a_sorted_file_trains_as_well_as_a_shuffled_one(tmp_path, name, column):
    frame, test = measurements(4), write(measurements(4, seed=1), tmp_path / f"test-{name}")
    whole = novikoff.train(write(frame, tmp_path / name), max_iter=2)
    streamed = novikoff.train(
        write(frame.sort_values(column), tmp_path / name), max_iter=2, stream=True
    )
    assert streamed.evaluate(test).accuracy > whole.evaluate(test).accuracy - 0.01
    np.testing.assert_allclose(streamed.recipe.scaling(), whole.recipe.scaling(), rtol=1e-12)


def test_a_row_counter_is_set_aside_though_only_a_sample_is_seen(tmp_path):
    frame = measurements().sort_values("label")
    frame.insert(0, "n", range(ROWS))
    model = novikoff.train(write(frame, tmp_path / "data.csv"), stream=True, max_iter=1)
    assert list(model.recipe.set_aside) == ["n"]


@pytest.mark.parametrize("stream", [False, True])
def test_parts_gzip_and_standard_input_give_the_model_of_one_file(tmp_path, monkeypatch, stream):
    frame, options = awkward(), {"textbook": True, "max_iter": 2, "stream": stream}
    path = write(frame, tmp_path / "data.csv")
    wanted = saved(novikoff.train(path, **options), tmp_path)
    write(frame[:1000], tmp_path / "part-1.csv")
    write(frame[1000:2000].iloc[:, ::-1], tmp_path / "part-2.csv")
    (tmp_path / "part-3.csv.gz").write_bytes(
        gzip.compress(frame[2000:].to_csv(index=False).encode())
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    for source in (tmp_path / "part-*", sorted(tmp_path.glob("part-*")), "-"):
        model = novikoff.train(source, **options)
        assert saved(model, tmp_path) == wanted
    assert model.predict(tmp_path / "part-*").tolist() == model.predict(path).tolist()


def test_parts_must_have_the_same_columns(tmp_path):
    write(measurements(), tmp_path / "1.csv")
    write(measurements().rename(columns={"a": "z"}), tmp_path / "2.csv")
    with pytest.raises(DataError, match=r"2\.csv .* do not have the same columns"):
        novikoff.train(tmp_path / "*.csv")
    with pytest.raises(DataError, match="matches that pattern"):
        novikoff.train(tmp_path / "*.tsv")


@pytest.mark.parametrize(
    "option",
    [{"form": "dual"}, {"keep": "pocket"}, {"keep": "voted"}, {"order": "first"}, {"cv": 2}],
)
def test_large_data_is_streamed_unasked_and_refuses_what_needs_all_rows(
    examples, monkeypatch, option
):
    monkeypatch.setattr(choice, "STREAM_BYTES", 100)
    with pytest.raises(
        UsageError, match=r"needs all rows at once.*streamed by default.*--no-stream"
    ):
        novikoff.train(examples / "fruit.csv", **option)
    assert novikoff.train(examples / "fruit.csv", stream=False, **option).report.rows == 60


def test_faults_deep_in_a_stream_are_named(tmp_path):
    frame = measurements()
    with pytest.raises(DataError, match=r"measurements or free text.*likely: 'label'"):
        novikoff.train(write(frame, tmp_path / "data.csv"), "a", stream=True)
    frame.loc[2800, "b"] = np.inf
    with pytest.raises(DataError, match=r"row 2801: the number in column 'b' is infinite"):
        novikoff.train(write(frame, tmp_path / "data.csv"), stream=True)
    frame.loc[2800, "b"] = 1e308
    with pytest.raises(DataError, match=r"data.svm, row 2801: this row has a score that overflows"):
        novikoff.train(write(frame, tmp_path / "data.svm"), stream=True, textbook=True, max_iter=2)


class Killed(BaseException):
    pass


def kill_at(passes):
    def progress(stage, done, planned):
        if done >= passes:
            raise Killed

    return progress


@pytest.mark.parametrize("name", ["data.csv", "data.svm"])
@pytest.mark.parametrize(("options", "at"), [({}, 0.3), ({}, 2), ({}, 3), ({"form": "batch"}, 2)])
def test_a_killed_run_resumes_to_the_model_of_an_unbroken_one(
    tmp_path, monkeypatch, name, options, at
):
    path, point = write(measurements(3), tmp_path / name), tmp_path / "checkpoint"
    options = {"stream": True, "max_iter": 3, **options}
    wanted = saved(novikoff.train(path, **options), tmp_path)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    with pytest.raises(Killed):
        novikoff.train(path, checkpoint=point, progress=kill_at(at), **options)
    assert saved(novikoff.train(path, resume=point), tmp_path) == wanted
    assert saved(novikoff.train(path, resume=point, **options), tmp_path) == wanted
    with pytest.raises(UsageError, match="must end as it began"):
        novikoff.train(path, resume=point, max_iter=9)
    with pytest.raises(DataError, match="not of a run on"):
        novikoff.train(write(measurements(3, seed=1), path), resume=point)


@pytest.mark.parametrize("wishes", [{"recall": 0.9, "positive": 0}, {"weight": "w"}], ids=str)
def test_a_checkpoint_remembers_what_the_run_was_asked_for(tmp_path, monkeypatch, wishes):
    monkeypatch.setattr("novikoff.pipeline.fitting.LARGE_ROWS", 1000)
    path = write(measurements().assign(w=np.arange(ROWS) % 3), tmp_path / "data.csv")
    options, point = {"stream": True, "passes": 2, **wishes}, tmp_path / "checkpoint"
    wanted = saved(novikoff.train(path, "label", **options), tmp_path)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    with pytest.raises(Killed):
        novikoff.train(path, "label", checkpoint=point, progress=kill_at(1), **options)
    assert saved(novikoff.train(path, resume=point), tmp_path) == wanted


@pytest.mark.parametrize("options", [{"stream": True}, {}, {"kernel": "rbf"}])
@pytest.mark.parametrize("name", ["data.csv", "indicators.svm"])
def test_a_saved_model_goes_on_where_it_stopped(tmp_path, name, options):
    frame = measurements() if name == "data.csv" else (measurements() > [3] * 5 + [0]) * 1
    path, options = write(frame, tmp_path / name), {"margin": 1, **options}
    start = novikoff.train(path, max_iter=2, **options)
    resumed = novikoff.train(path, resume=start, max_iter=1, stream=options.get("stream"))
    unbroken = novikoff.train(path, max_iter=3, **options)
    assert (start.learner.passes, resumed.learner.passes) == (2, 3)
    np.testing.assert_allclose(resumed.scores(path), unbroken.scores(path), rtol=1e-9, atol=1e-9)


def test_resuming_refuses_other_labels_columns_and_forms(tmp_path):
    path = write(measurements(), tmp_path / "data.csv")
    start = novikoff.train(path, max_iter=1)
    with pytest.raises(UsageError, match="cannot change"):
        novikoff.train(path, resume=start, form="batch")
    with pytest.raises(DataError, match="does not know the label '2'"):
        novikoff.train(write(measurements(3), path), resume=start)
    with pytest.raises(DataError, match="lacks the model's columns 'a'"):
        novikoff.train(write(measurements().drop(columns="a"), path), resume=start)


@pytest.mark.skipif(sys.platform != "linux", reason="looks at open files in /proc")
def test_the_cache_is_private_nameless_and_closed_after_an_error(tmp_path, monkeypatch):
    path, scratch = write(measurements(), tmp_path / "data.csv"), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    seen = []

    def open_caches():
        links = [link for link in Path("/proc/self/fd").iterdir() if link.exists()]
        return [
            link.stat() for link in links if os.fspath(link.readlink()).startswith(str(scratch))
        ]

    def look(*_):
        seen.extend(open_caches())
        raise Killed

    with pytest.raises(Killed):
        novikoff.train(path, stream=True, progress=look)
    assert {(stat.S_IMODE(file.st_mode), file.st_nlink) for file in seen} == {(0o600, 0)}
    assert not open_caches() and not list(scratch.iterdir())


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", ["part*.csv", "part*.parquet"])
@pytest.mark.parametrize(
    ("other", "settings", "kept"),
    [("EU", {}, True), ("US", {"categorical": "label"}, True), ("US", {}, False)],
)
def test_na_is_a_class_among_regions_or_on_request(tmp_path, stream, name, other, settings, kept):
    frame = measurements(3)
    frame["label"] = np.array(["AS", "NA", other])[frame.label]
    frame.loc[7, "label"] = None
    for i, part in enumerate([frame[:2000], frame[2000:]]):
        write(part, tmp_path / name.replace("*", str(i)))
    rows = ROWS - 1 - (0 if kept else (frame.label == "NA").sum())

    model = novikoff.train(tmp_path / name, stream=stream, **settings)
    assert ("NA" in model.classes, model.report.rows) == (kept, rows)
    assert any("NA counts as a class" in note for note in model.report.notes) == kept
    assert model.evaluate(frame.rename(columns={"label": "LABEL"})).rows == rows
    assert novikoff.train(tmp_path / name, resume=model, stream=stream).report.rows == rows


@pytest.mark.parametrize("stream", [False, True])
def test_a_wild_value_costs_no_accuracy(tmp_path, stream):
    frame = measurements()
    clean = novikoff.train(frame).report.train_accuracy
    frame.loc[ROWS - 2, list("abcde")] = 999999999
    model = novikoff.train(write(frame, tmp_path / "data.csv"), stream=stream)
    assert model.report.train_accuracy > clean - 0.01
