"""The driver over each feed, and the ways in which a learner grows."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from novikoff.training import Options, new_learner, restore_learner, stopping
from novikoff.training.feeds.memory import InMemory
from novikoff.training.feeds.stream import Streamed
from novikoff.training.matrix import Block
from novikoff.training.replay import record_fit
from tests.samples import noisy

KINDS = {
    "primal": {},
    "batch": {"form": "batch"},
    "voted": {"keep": "voted"},
    "pocket": {"keep": "pocket"},
    "kernel": {"form": "dual", "kernel": "poly", "gamma": 1},
}


def whole_numbers(classes):
    X, y = noisy(90, 4, classes)
    return (2 * X).round(), y


def fitted(X, y, **options):
    learner = new_learner(Options(**options), X.shape[1], y.max() + 1)
    learner.fit(X, y)
    return learner


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classes", [2, 3])
def test_at_each_pause_the_learner_is_that_of_a_shorter_run(kind, classes):
    X, y = whole_numbers(classes)
    learner = new_learner(Options(max_iter=4, **KINDS[kind]), 4, classes)
    for passes, _ in enumerate(learner.train(InMemory(X, y)), 1):
        shorter = fitted(X, y, max_iter=passes, **KINDS[kind])
        assert (learner.scores(X) == shorter.scores(X)).all()
        assert (restore_learner(learner.snapshot()).scores(X) == shorter.scores(X)).all()
    assert passes == 4


@pytest.mark.parametrize("form", ["primal", "batch"])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_stream_ends_with_the_proof_as_rows_in_memory_do(form, classes):
    X, y = noisy(900, 3, classes)
    X, options = X.round(), {"form": form, "order": "cyclic"}
    blocks = [Block(X[at : at + 300], y[at : at + 300]) for at in (0, 300, 600)]
    feed = Streamed(lambda seed, done: blocks[done:], 900, X[stopping.sample_rows(900)])
    learner, in_memory = new_learner(Options(**options), 3, classes), fitted(X, y, **options)
    list(learner.train(feed))
    assert learner.stop_reason == "not_separable"
    assert learner.certificate.verify(X, y)
    assert learner.mistakes == in_memory.mistakes
    assert (learner.scores(X) == in_memory.scores(X)).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_new_features_start_at_zero(kind, store):
    X, y = whole_numbers(3)
    learner, places = fitted(store(X), y, max_iter=2, **KINDS[kind]), np.array([5, 0, 2, 3])
    wide = np.zeros((90, 7))
    wide[:, places] = X
    grown = learner.with_features(places, 7)
    assert_allclose(grown.scores(store(wide)), learner.scores(store(X)), atol=1e-12)
    assert restore_learner(grown.snapshot()).n_features == 7


@pytest.mark.parametrize("kind", ["primal", "batch", "kernel"])
def test_a_restart_begins_at_the_kept_weights_and_leaves_them_alone(kind):
    X, y = whole_numbers(3)
    learner = fitted(X, y, max_iter=3, **KINDS[kind])
    before, form = learner.scores(X), "dual" if kind == "kernel" else "primal"
    options = replace(learner.options, form=form, rule="passive-aggressive", keep="last", eta0=1e9)
    again = learner.restarted(options)
    assert_allclose(again.scores(X), before)
    [row] = np.flatnonzero(learner.predict(X) != y)[:1]
    for _ in range(3):
        again.partial_fit(X[[row]], y[[row]])
    assert again.predict(X[[row]]) == y[row]
    assert (restore_learner(learner.snapshot()).scores(X) == before).all()


@pytest.mark.parametrize("form", ["primal", "batch", "dual"])
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_replay_ends_at_the_last_weights(form, multiclass, store):
    X, y = whole_numbers(3)
    options = Options(form=form, multiclass=multiclass, keep="last", max_iter=3)
    replay = record_fit(learner := new_learner(options, 4, 3), store(X), y)
    replay.seek(len(replay.log))
    assert (replay.planes.coef == learner.hyperplanes()[0]).all()
    assert (replay.dual @ X == replay.planes.coef).all()
    assert replay.ends is None or replay.ends[-1] == len(replay.log)
