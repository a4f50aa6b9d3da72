import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novikoff import DataError, UsageError, certify, trace
from novikoff.show import repeats
from novikoff.show.random_rows import separable_rows
from novikoff.show.repeats import repeat
from novikoff.training import seeds as quick
from tests.samples import TEXTBOOK, XOR, noisy, seeds

SETTINGS = [
    {},
    {"passes": 3, "start": [0.5, -1, 0.2], "rate": 0.1},
    {"max_updates": 7, "margin": 0.5},
    {"zero": "negative", "float": True},
    {"order": "random"},
    {"order": "random", "passes": 1},
    {"order": "random", "max_updates": 20, "keep": "pocket", "start": [1, 1, 0]},
    {"order": "random", "keep": "pocket"},
    {"keep": "pocket"},
    {"keep": "averaged", "form": "dual"},
]


def same_as_traces(found, *data, **options):
    runs = [trace(*data, **options, seed=seed) for seed in found.seeds]
    assert found.updates.tolist() == [run.n_updates for run in runs]
    assert found.test_errors.tolist() == [run.test_error for run in runs]
    return runs


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("separable", [True, False])
def test_each_run_is_the_trace_of_its_seed(options, separable):
    X, y = separable_rows(60, 2, 0.02) if separable else noisy(60, 2)
    options = {"order": "shuffle", "test": (X[30:], y[30:]), **options}
    found = repeat(X[:30], y[:30], 5, seed=3, **options)
    assert found.seeds.tolist() == [3, 4, 5, 6, 7]
    runs = same_as_traces(found, X[:30], y[:30], **options)
    if not {"passes", "max_updates"} & options.keys():
        assert found.converged.tolist() == [run.converged for run in runs]


@pytest.mark.parametrize("order", ["shuffle", "random"])
def test_runs_too_long_for_the_quick_way_are_finished(order, monkeypatch):
    monkeypatch.setattr(quick, "SLICE_WORK", 100 * 3 * 50)
    monkeypatch.setattr(quick, "_SEEDS_AT_ONCE", 2)
    data = [[100], [101], [102]], [0, 1, 1]
    options = {"order": order, "passes": 400, "test": data}
    found = repeat(*data, 5, **options)
    assert found.updates.min() > 400
    same_as_traces(found, *data, **options)


def test_many_classes_and_overflow():
    data = np.eye(3), ["a", "b", "c"]
    same_as_traces(repeat(*data, 3, test=data), *data, order="shuffle", test=data)
    with pytest.raises(DataError, match="overflow"):
        repeat([[1e200], [2e200]], [0, 1], 3, passes=5)


def test_each_seed_draws_its_own_random_rows():
    found = repeat(random=(10, 2, 0), runs=6)
    assert found.converged.all() and len(set(found.updates)) > 1
    same_as_traces(found, random=(10, 2, 0))


@settings(max_examples=25)
@given(seeds, st.integers(2, 60), st.integers(1, 12), st.sampled_from([0, 0.01, 0.1, 2]))
def test_random_rows_have_their_margin(seed, rows, columns, margin):
    X, y = separable_rows(rows, columns, margin, seed)
    proof = certify(X, y)
    assert set(y) == {-1, 1} and proof.separable and proof.margin >= margin
    assert (separable_rows(rows + 5, columns, margin, seed)[0][:rows] == X).all()


def test_the_summary_and_its_histogram():
    updates, errors = np.array([3, 4, 4, 30, 9]), np.array([0.1, 0.3, 0.3, 0.2, 1.0])
    found = repeats.Repeats(np.arange(5), updates, updates < 30, errors)
    lines = [line.split() for line in found.lines()]
    assert "mean 10, standard deviation 11.42, median 4, from 3 to 30." in repr(found)
    assert lines[5:8] == [["0", "5", "3", "#" * 40], ["5", "10", "1", "#" * 14], ["10", "15", "0"]]
    assert ["0.3", "0.4", "2", "#" * 40] in lines
    assert list(found.lines("csv"))[:2] == ["seed,updates,converged,test_error", "0,3,true,0.1"]
    assert json.loads(*found.lines("json"))["mean_test_error"] == pytest.approx(0.38)
    assert r"\#\#" in "".join(found.lines("latex"))


def test_far_values_share_the_histograms_last_line():
    updates = np.r_[np.arange(98) % 10, 500, 4000]
    lines = [line.split() for line in repeats.Repeats(updates, updates, updates > 0, None).lines()]
    assert [line[:3] for line in lines[-2:]] == [["9", "10", "9"], ["10", "2", "#" * 8]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"order": "cyclic"}, "same run"),
        ({"form": "batch"}, "same run"),
        ({"runs": 0}, "number of runs"),
        ({"runs": 2.5}, "number of runs"),
        ({"random": (5, 2, 0)}, "Leave out"),
        ({"test": XOR[0]}, "a pair"),
    ],
)
def test_bad_requests(options, words):
    with pytest.raises(UsageError, match=words):
        repeat(*TEXTBOOK, **options)


def test_the_published_homework(real_data):
    def read(name):
        table = np.loadtxt(real_data / "ntu" / f"hw1_{name}.dat")
        return table[:, :-1], table[:, -1]

    assert repeat(*read("15_train"), 2000).mean_updates == pytest.approx(40, abs=1.5)
    options = {"order": "random", "max_updates": 50, "test": read("18_test")}
    for keep, error in (("pocket", 0.133), ("last", 0.36)):
        found = repeat(*read("18_train"), 2000, keep=keep, **options)
        assert found.mean_test_error == pytest.approx(error, abs=0.005)
