"""`fit_distributed` on worker processes that these tests start on 127.0.0.1."""

import sys

import dask.array as da
import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from novikoff import Perceptron, UsageError, fit_distributed
from tests.samples import noisy


@pytest.fixture(scope="module")
def cluster():
    hidden = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", **hidden) as cluster:
        yield cluster


def test_columns_of_a_parquet_folder_on_a_cluster_object(cluster, tmp_path):
    X, y = noisy(1200, 11)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    dd.from_pandas(frame, npartitions=12).to_parquet(tmp_path)
    shards, columns = dd.read_parquet(tmp_path), list(frame.columns[:-1])
    model = Perceptron(keep="averaged", max_iter=5)
    fit_distributed(model, shards[columns], shards.y, client=cluster)
    assert model.score(frame[columns], y) > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_a_hopeless_run_ends_with_the_proof(cluster, classes):
    X, y = noisy(9000, 3, classes)
    X, y = X[y.argsort()], y[y.argsort()]  # so that the rows are dealt anew
    shards = da.from_array(X, (2500, 3)), da.from_array(y, 2500)
    with pytest.warns(match="Not separable"):
        model = fit_distributed(Perceptron(), *shards, client=cluster)
    assert model.certificate_.verify(X, y)


def test_a_worker_without_the_package_is_named(cluster):
    X, y = noisy(50, 2)
    with Client(cluster) as client:
        client.run(lambda: sys.modules.update(hidden=sys.modules.get("novikoff"), novikoff=None))
        try:
            with pytest.raises(UsageError, match=r"not installed on tcp://127\.0\.0\.1"):
                fit_distributed(Perceptron(), da.from_array(X), da.from_array(y), client=client)
        finally:
            client.restart()
