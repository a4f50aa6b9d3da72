"""One row at a time, and predictions for many."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from river import linear_model as river
from sklearn import linear_model

from benchmarks import data, peers
from benchmarks.race import Race
from novikoff import Perceptron

CALLS = 2000


def races() -> Iterator[Race]:
    yield from _single_rows(*data.dense(CALLS, 50))
    yield _many_rows("", *data.dense(10**6, 20))
    yield _many_rows("", *data.dense(10**6, 50, 10))
    yield _many_rows("CSR ", *data.csr(10**6, 50_000))
    X, y = data.dense(10**6, 20)
    yield _many_rows("a data frame of ", pd.DataFrame(X), y)


def _many_rows(kind: str, X, y) -> Race:
    ours = Perceptron(max_iter=1, keep="last", multiclass="ovr").fit(X, y)
    peer = linear_model.Perceptron().partial_fit(X[:100], y[:100], classes=ours.classes_)
    peer.coef_, peer.intercept_ = ours.coef_.copy(), ours.intercept_.copy()
    work = f"predict, {kind}{data.shape(X)}, {len(ours.classes_)} classes"
    others = {"scikit-learn": partial(peer.predict, X)}
    return Race(work, partial(ours.predict, X), others, _same_predictions, floor=1.5, goal=4)


def _single_rows(X, y) -> Iterator[Race]:
    """Each library gets its rows ready-made, in the form that it asks for."""
    pairs = [(X[i : i + 1], y[i : i + 1]) for i in range(CALLS)]
    records = [dict(enumerate(row)) for row in X.tolist()]
    flags = y.astype(bool).tolist()

    def learn(make):
        model = make().partial_fit(*pairs[0], classes=[0, 1])
        for row, label in pairs[1:]:
            model.partial_fit(row, label)
        return model

    def river_learn():
        model = river.Perceptron()
        for record, flag in zip(records, flags, strict=True):
            model.learn_one(record, flag)
        return model

    def predict(model):
        return [model.predict(row) for row, _ in pairs]

    def alike(ours, theirs) -> str:
        agreement = np.mean(np.ravel(ours) == np.ravel(theirs))
        assert agreement > 0.75
        return f"{agreement:.0%} of the predictions agree"

    def river_predict(model):
        return list(map(model.predict_one, records))

    ours = partial(learn, partial(Perceptron, keep="last"))
    theirs = partial(learn, linear_model.Perceptron)
    work = f"{CALLS:,} calls of partial_fit on one row"
    yield Race(work, ours, {"scikit-learn": theirs}, peers.same_weights, floor=20)
    yield Race(
        work, ours, {"River": river_learn}, lambda a, b: alike(predict(a), river_predict(b)), 2, 5
    )
    work, ours = f"{CALLS:,} calls of predict on one row", partial(predict, ours())
    yield Race(work, ours, {"scikit-learn": partial(predict, theirs())}, _same_predictions, 20)
    yield Race(work, ours, {"River": partial(river_predict, river_learn())}, alike, 2, 5)


def _same_predictions(ours, theirs) -> str:
    np.testing.assert_array_equal(ours, theirs)
    return "equal predictions"
