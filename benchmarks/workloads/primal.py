"""The primal form through `fit`: two classes and many, dense and sparse, short runs and long."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import linear_model

from benchmarks import data, peers
from benchmarks.race import Race
from novikoff import Perceptron

PASSES = 10
SHAPES = [(5_000, 57), (100_000, 100), (1_000_000, 20), (50_000, 784)]
MANY = [(60_000, 784, 10), (100_000, 50, 26), (30_000, 100, 100)]
ORDERS = ("cyclic", "shuffle")


def races() -> Iterator[Race]:
    for dtype, floor, goal in [(np.float64, 2, 4), (np.float32, 2.5, 8), (np.uint8, 2.5, 8)]:
        for n, d in SHAPES:
            X, y = data.dense(n, d, dtype=dtype)
            for order in ORDERS:
                race = fit_race(f"{X.dtype} {data.shape(X)}, {order}", X, y, order, floor, goal)
                if dtype == np.float64 and order == "cyclic":
                    race.peers["mlpack"] = partial(peers.Mlpack, X, y, PASSES)
                race.memory_limit = partial(read_each_pass, X)
                yield race

    X, y = data.csr(300_000, 50_000)
    for order, floor, goal in [("cyclic", 1.4, 3), ("shuffle", 2, 8)]:
        race = fit_race(f"CSR {data.shape(X)}, {order}", X, y, order, floor, goal)
        race.memory_limit = partial(read_each_pass, X)
        yield race

    for n, d, classes in MANY:
        X, y = data.dense(n, d, classes)
        work = f"{classes} classes, {data.shape(X)}"
        race = fit_race(f"{work}, joint", X, y, "cyclic", 2, 5)
        race.peers = {"mlpack": partial(peers.Mlpack, X, y, PASSES)}
        apart = fit_race(f"{work}, one-vs-rest", X, y, "cyclic", 5, 15, multiclass="ovr")
        race.memory_limit = apart.memory_limit = partial(read_each_pass, X, classes)
        yield from (race, apart)
    X, y = data.csr(100_000, 50_000, 20)
    work = f"20 classes, CSR {data.shape(X)}, one-vs-rest"
    race = fit_race(work, X, y, "shuffle", 3, 15, multiclass="ovr")
    race.memory_limit = partial(read_each_pass, X, 20)
    yield race

    for n, d in [(100_000, 20), (200_000, 50)]:
        X, y = data.dense(n, d, noise=0)
        yield fit_race(f"3,000 passes, separable {data.shape(X)}", X, y, "cyclic", 10, 60, 3000)

    for n, d in [(100_000, 20), (100_000, 200), (1_000_000, 50)]:
        X, y = data.dense(n, d)
        yield Race(
            f"default fit, noisy {data.shape(X)}",
            partial(Perceptron().fit, X, y),
            {"scikit-learn": partial(linear_model.Perceptron().fit, X, y)},
            partial(peers.as_accurate, X, y, within=0),
            floor=2,
            goal=4,
            memory_limit=partial(read_each_pass, X),
        )


def fit_race(work, X, y, order, floor=1.0, goal=None, passes=PASSES, weights=None, **options):
    """So many passes by both sides."""
    model = Perceptron(**{"order": order, "max_iter": passes, "keep": "last", **options})

    def same_work(ours, peer) -> str:
        assert ours.n_iter_ == passes, "we stopped early, and the peer does not"
        if isinstance(peer, peers.Mlpack):
            return peers.same_joint_rule(X, y, ours, peer)
        return peers.same_updates(X, y, weights, ours, peer)

    others = peers.scikit_learn(X, y, passes, order == "shuffle", weights)
    return Race(work, partial(model.fit, X, y, weights), others, same_work, floor, goal)


def read_each_pass(X, *planes: int) -> None:
    """X @ w once per pass. NumPy has no such product for bytes, so they pose as float32."""
    if X.dtype == np.uint8:
        X = (X.reshape(-1)[: X.size // 1024 * 1024]).view(np.float32).reshape(-1, 256)
    w = np.ones((X.shape[1], *planes), X.dtype)
    with np.errstate(all="ignore"):
        for _ in range(PASSES):
            X @ w
