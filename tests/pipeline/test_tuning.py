"""Curves, kernel defaults and the race of `--tune`."""

import json

import numpy as np
import pandas as pd
import pytest

import novikoff
from novikoff import UsageError
from novikoff.pipeline import defaults
from novikoff.pipeline.tuning import race


def table(rule, rows=300, seed=0):
    a, b = np.random.default_rng(seed).uniform(-1, 1, (2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": rule(a, b)})


def bent(a, b):
    return np.abs(a) > 0.5


def crossed(a, b):
    return a * b > 0


@pytest.mark.parametrize(
    ("rule", "is_linear", "has_curves"),
    [(lambda a, b: a > b, True, False), (bent, True, True), (crossed, False, None)],
    ids=["a plane", "a curve", "a kernel"],
)
def test_the_simplest_model_that_fits_wins(rule, is_linear, has_curves):
    model = novikoff.train(table(rule), tune=True)
    assert model.evaluate(table(rule, seed=1)).accuracy > 0.93
    assert model.learner.is_linear == is_linear
    assert has_curves in (None, bool(model.recipe.curves))


def test_the_race_can_be_repeated_on_any_number_of_threads():
    one, two = (novikoff.train(table(crossed), tune=True, threads=n) for n in (1, 2))
    assert [c.name for c in one.report.candidates] == [c.name for c in two.report.candidates]
    np.testing.assert_allclose(one.scores(table(crossed)), two.scores(table(crossed)))


def test_what_the_user_gives_is_held_fixed():
    model = novikoff.train(table(crossed), tune=True, kernel="rbf", gamma=2, curves=False)
    assert model.learner.kernel.gamma == 2
    assert {c.name for c in model.report.candidates} == {"rbf", "rbf, margin x 4"}
    names = [
        c.name for c in novikoff.train(table(bent), tune=True, form="primal").report.candidates
    ]
    assert all(name.startswith("linear") for name in names)


def test_losers_are_dropped_before_they_see_many_rows():
    candidates = novikoff.train(table(bent, 4000), tune=True).report.candidates
    rows = [candidate.learned_rows for candidate in candidates]
    assert rows == sorted(rows, reverse=True)
    assert rows[0] > 2 * np.median(rows)


def test_no_race_sees_the_rows_that_judge_it(monkeypatch):
    seen, start = [], race._Track.__init__

    def spy(track, backend, *rest):
        seen.append(set(backend.table["a"]))
        start(track, backend, *rest)

    monkeypatch.setattr(race._Track, "__init__", spy)
    frame = table(crossed, 90)
    assert novikoff.train(frame, tune=True, cv=3).report.cv_accuracy > 0.75
    everything, *folds = seen
    assert sorted(row for fold in folds for row in everything - fold) == sorted(frame.a)


def test_characters_win_where_words_are_misspelled():
    random = np.random.default_rng(0)
    stems = random.choice(["refund", "deliver"], 200)
    texts = [f"my {stem}{''.join(random.choice(list('abcdefgh'), 4))} now" for stem in stems]
    model = novikoff.train(pd.DataFrame({"text": texts, "y": stems}), tune=True)
    assert model.predict([{"text": "refunding"}, {"text": "delivery"}]).tolist() == [
        "refund",
        "deliver",
    ]


@pytest.mark.parametrize(
    "settings", [{"recall": 0.9}, {"group": "g"}, {"time": "g"}, {"weight": "g"}], ids=str
)
def test_tuning_goes_with_thresholds_and_roles(settings):
    frame = table(bent, 120).assign(g=1 + np.arange(120) // 6)[["g", "a", "b", "y"]]
    assert novikoff.train(frame, tune=True, **settings).report.train_accuracy > 0.85


def test_tiny_tables_and_libsvm_can_be_tuned(examples):
    for name in ("xor.csv", "textbook.svm"):
        assert novikoff.train(examples / name, tune=True).report.candidates


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tune": True, "textbook": True}, "nothing for --tune"),
        ({"tune": True, "stream": True}, "--tune needs all rows"),
        ({"scaling": "shared", "scale": False}, "cannot go with unscaled"),
        ({"scaling": "shared", "curves": True}, "no scale to share"),
        ({"scaling": "some"}, "--scaling must be"),
    ],
)
def test_what_has_no_meaning_is_refused(settings, message):
    with pytest.raises(UsageError, match=message):
        novikoff.train(table(bent), **settings)


def test_the_command_shows_the_ranking_and_plain_train_mentions_it(cli, examples):
    assert "--tune" in cli("train", examples / "fruit.csv").err
    done = cli("train", examples / "fruit.csv", "--tune")
    assert done.out.startswith("candidate") and "--tune" not in done.err
    winner = json.loads(cli("train", examples / "fruit.csv", "--tune", "--json").out)["candidates"][
        0
    ]
    assert done.out.splitlines()[1].startswith(winner["name"])


@pytest.mark.parametrize("stream", [False, True])
def test_a_kernel_on_much_data_or_a_stream_gets_a_budget(stream, monkeypatch):
    monkeypatch.setattr(defaults, "BUDGET", 40)
    if not stream:
        assert novikoff.train(table(crossed), kernel="rbf").learner.options.budget is None
        monkeypatch.setattr(defaults, "_MOST_EXACT_ROWS", 100)
    model = novikoff.train(table(crossed), kernel="rbf", stream=stream)
    assert len(model.learner.support.ids) == 40
    assert model.evaluate(table(crossed, seed=1)).accuracy > 0.9


def test_the_default_gamma_follows_the_columns_own_variances():
    frame = table(crossed).assign(c=["p", "q"] * 150)
    model = novikoff.train(frame, "y", kernel="rbf")
    assert model.learner.kernel.gamma == pytest.approx(1 / (1 + 1 + 0.25 + 0.25), rel=0.01)


def test_characters_on_banking77(real_data):
    folder = real_data / "text"
    model = novikoff.train(
        folder / "banking77-train.csv", characters=True, test=folder / "banking77-test.csv"
    )
    assert model.report.test_accuracy >= 0.915
