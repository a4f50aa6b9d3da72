"""Training on real worker processes, which these tests start on 127.0.0.1."""

import json
import os
import signal
from contextlib import closing, nullcontext
from http.client import HTTPConnection

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
import scipy.sparse

import novikoff
from novikoff import BatchPerceptron, DataError, Perceptron, UsageError, fit_distributed
from novikoff.saving import checkpoints
from novikoff.training.feeds.connecting import connected


@pytest.fixture(scope="module")
def client():
    with connected("local", 2) as client:
        yield client


def rows(classes=2, noise=0.0, n=1200):
    """Whole numbers; without noise, the classes are separable with room to spare."""
    random = np.random.default_rng(0)
    X = random.integers(-9, 10, (4 * n, 5)).astype(float)
    scores = X @ random.normal(size=(5, classes))
    best = np.sort(scores, axis=1)
    wide = np.flatnonzero(best[:, -1] - best[:, -2] > (0 if noise else 3))[:n]
    return X[wide], (scores + noise * random.normal(size=scores.shape)).argmax(axis=1)[wide]


def sharded(X, y, size=300):
    return da.from_array(X, (size, 3)), da.from_array(y, 500)


def parts(folder, sort=False):
    X, y = rows(3, noise=3, n=4000)
    frame = pd.DataFrame(X * 10 + 50, columns=list("abcde"))
    frame = frame.assign(shade=np.where(X[:, 0] > 0, "dark", "pale"), kind=np.array(list("pqr"))[y])
    frame.loc[3999, "shade"] = "rare"
    frame = frame.sort_values("kind") if sort else frame
    for i in range(4):
        frame[1000 * i : 1000 * (i + 1)].to_parquet(folder / f"{i}.parquet", index=False)
    return folder / "*.parquet"


def same_weights(one, other):
    return all(map(np.array_equal, one.learner.hyperplanes(), other.learner.hyperplanes()))


def test_a_local_cluster_listens_on_this_machine_only(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    sockets = [s for p in processes for s in p.net_connections() if s.status == "LISTEN"]
    assert len(processes) == 3 and {s.laddr.ip for s in sockets} == {"127.0.0.1"}
    http = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.http_server.port)
    for page in ("/status", "/json/identity.json"):
        with closing(HTTPConnection("127.0.0.1", http)) as connection:
            connection.request("GET", page)
            assert connection.getresponse().status == 404


def test_a_malformed_address_is_refused(cli, examples):
    result = cli("train", examples / "fruit.csv", "--cluster", "tcp://127.0.0.1:port")
    assert result.status == 2 and "Cannot reach a Dask cluster" in result.err


@pytest.mark.parametrize(("classes", "order"), [(2, "shuffle"), (3, "shuffle"), (2, "cyclic")])
def test_separable_data_converges_though_shards_hold_one_class(client, classes, order):
    X, y = rows(classes)
    X, y = X[np.argsort(y)], np.sort(y)
    model = fit_distributed(Perceptron(order=order), *sharded(X, y), client=client)
    assert model.converged_ and model.mistakes_[-1] == 0 and model.score(X, y) == 1


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_one_shard_is_serial_training(client, multiclass):
    X, y = rows(3, noise=3)
    options = {"order": "cyclic", "keep": "averaged", "max_iter": 3, "multiclass": multiclass}
    serial = Perceptron(**options).fit(X, y)
    mixed = fit_distributed(Perceptron(**options), *sharded(X, y, len(y)), client=client)
    assert np.array_equal(mixed.coef_, serial.coef_) and mixed.mistakes_ == serial.mistakes_


def test_rounds_mix_the_shards_and_average_over_all_visits(client):
    X, y = rows(noise=3, n=90)
    signed = np.column_stack([X, np.ones(90)]) * np.where(y, 1, -1)[:, None]
    shared, visited = np.zeros(6), []
    for _ in range(3):
        ends, mistakes = [], [0, 0, 0]
        for number, shard in enumerate(np.split(signed, 3)):
            w = shared
            for row in shard:
                if row @ w <= 0.01:
                    w, mistakes[number] = w + row, mistakes[number] + 1
                visited.append(w)
            ends.append(w)
        shared = np.average(ends, axis=0, weights=mistakes)
    for keep, wanted in (("averaged", np.mean(visited, axis=0)), ("last", shared)):
        model = Perceptron(order="cyclic", keep=keep, max_iter=3, margin=0.01)
        with pytest.warns(match="without converging") if keep == "last" else nullcontext():
            fit_distributed(model, *sharded(X, y, 30), client=client)
        np.testing.assert_allclose([*model.coef_[0], *model.intercept_], wanted, atol=1e-9)


def test_the_batch_form_is_exact_on_arrays_sparse_blocks_and_frames(client):
    X, y = rows(3, noise=3)
    options = {"keep": "averaged", "max_iter": 5, "class_weight": {0: 2}}
    serial, (blocks, labels) = BatchPerceptron(**options).fit(X, y), sharded(X, y, 100)
    frame = dd.from_pandas(pd.DataFrame(X, columns=list("abcde")).assign(y=y), npartitions=3)
    sparse = blocks.rechunk({1: -1}).map_blocks(scipy.sparse.csr_matrix)
    for data in ((blocks, labels), (sparse, labels), (frame[list("abcde")], frame.y)):
        model = fit_distributed(BatchPerceptron(**options), *data, client=client)
        assert np.array_equal(model.coef_, serial.coef_) and model.n_updates_ == 5
    assert model.feature_names_in_.tolist() == list("abcde")


def test_classes_that_are_words_may_first_appear_in_late_shards(client):
    X, y = rows(3)
    frame = pd.DataFrame(X, columns=list("abcde")).assign(y=np.array(["z", "m", "a"])[y])
    frame = frame.sort_values("y", ascending=False, ignore_index=True)
    shards = dd.from_pandas(frame, npartitions=6)
    model = fit_distributed(Perceptron(), shards[list("abcde")], shards.y, client=client)
    assert model.classes_.tolist() == ["a", "m", "z"]
    assert model.score(frame[list("abcde")], frame.y) == 1


def test_a_warm_start_goes_on_as_the_unbroken_run(client):
    data, options = sharded(*rows(noise=3)), {"keep": "averaged", "class_weight": "balanced"}
    model = Perceptron(max_iter=2, warm_start=True, **options)
    for _ in range(2):
        fit_distributed(model, *data, client=client)
    unbroken = fit_distributed(Perceptron(max_iter=4, **options), *data, client=client)
    assert np.array_equal(model.coef_, unbroken.coef_)


def test_bad_input_is_named_and_leaves_the_estimator_unfitted(client):
    X, y = rows()
    for needy in (Perceptron(keep="pocket"), Perceptron(max_updates=3), novikoff.DualPerceptron()):
        with pytest.raises(UsageError, match="one machine"):
            fit_distributed(needy, *sharded(X, y), client=client)
        assert not hasattr(needy, "classes_")
    with pytest.raises(UsageError, match="call fit"):
        fit_distributed(Perceptron(), X, y, client=client)
    with pytest.raises(DataError, match="only one class"):
        fit_distributed(Perceptron(), *sharded(X, 0 * y), client=client)
    X[610, 4] = np.nan
    with pytest.raises(DataError, match="Row 10 of shard 2 has NaN in column 4"):
        fit_distributed(Perceptron(), *sharded(X, y), client=client)


@pytest.mark.parametrize("sort", [False, True])
def test_files_get_the_recipe_and_the_accuracy_of_serial_training(client, cli, tmp_path, sort):
    files, output = parts(tmp_path, sort), tmp_path / "m.nvk"
    result = cli("train", files, "--cluster", client.scheduler.address, "--json", "-o", output)
    serial, model = novikoff.train(files), novikoff.load(output)
    assert model.recipe.feature_names() == serial.recipe.feature_names()
    np.testing.assert_allclose(model.recipe.scaling(), serial.recipe.scaling())
    accuracy = json.loads(result.out)["train_accuracy"]
    assert accuracy == model.evaluate(files).accuracy > serial.report.train_accuracy - 0.01
    assert ("dealt anew" in result.err) == sort


@pytest.mark.parametrize("sort", [False, True])
def test_a9a_is_within_half_a_point_of_serial_training(client, real_data, tmp_path, sort):
    train, test = real_data / "libsvm/a9a", real_data / "libsvm/a9a.t"
    lines = train.read_text().splitlines(keepends=True)
    lines = sorted(lines, key=lambda line: line[:2]) if sort else lines
    for i, part in enumerate(np.array_split(np.array(lines, object), 8)):
        (tmp_path / f"part{i}").write_text("".join(part))
    mixed = novikoff.train(tmp_path / "part*", cluster=client).evaluate(test).accuracy
    assert mixed > novikoff.train(train).evaluate(test).accuracy - 0.005


def test_a_checkpoint_of_a_cluster_run_resumes_to_the_same_model(client, tmp_path, monkeypatch):
    files, point = parts(tmp_path), tmp_path / "checkpoint"
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    unbroken = novikoff.train(files, cluster=client, max_iter=4, checkpoint=point)
    assert same_weights(novikoff.train(files, cluster=client, resume=point), unbroken)


def test_neither_a_killed_worker_nor_the_number_of_workers_changes_the_model(client, tmp_path):
    files, killed = parts(tmp_path, sort=True), []

    def kill_a_worker(stage, done, planned):
        if done == 2:
            held = client.has_what()
            busiest = max(held, key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid, workers=[busiest])[busiest])
            os.kill(killed[0], signal.SIGKILL)

    on_two = novikoff.train(files, cluster=client, max_iter=5)
    shaken = novikoff.train(files, cluster=client, max_iter=5, progress=kill_a_worker)
    on_one = novikoff.train(files, cluster="local", n_jobs=1, max_iter=5)
    assert len(killed) == 1 and same_weights(shaken, on_two) and same_weights(on_one, on_two)
    assert not same_weights(
        novikoff.train(files, cluster=client, max_iter=5, random_state=1), on_two
    )


def test_a_wild_value_in_one_shard_gets_limits(client, tmp_path):
    files = parts(tmp_path)
    frame = pd.read_parquet(tmp_path / "3.parquet")
    frame.loc[5, "b"] = 1e9
    frame.to_parquet(tmp_path / "3.parquet")
    assert list(novikoff.train(files, cluster=client).recipe.numbers.limits) == ["b"]


def test_na_is_a_class_among_regions(client, tmp_path):
    for i in range(2):
        (tmp_path / f"{i}.csv").write_text("x,region\n" + f"1.{i},EU\n-1.{i},NA\n" * 20)
    model = novikoff.train(tmp_path / "*.csv", cluster=client)
    assert (model.classes.tolist(), model.report.rows) == (["EU", "NA"], 80)


@pytest.mark.parametrize("sort", [False, True])
def test_large_shards_hold_rows_out_for_the_probabilities(client, tmp_path, monkeypatch, sort):
    monkeypatch.setattr("novikoff.pipeline.fitting.LARGE_ROWS", 1000)
    files = parts(tmp_path, sort)
    spread = novikoff.train(files, cluster=client, passes=5, test=files).report
    assert spread.train_accuracy == spread.test_accuracy
    assert spread.test.log_loss < 1.1 * novikoff.train(files).evaluate(files).log_loss
