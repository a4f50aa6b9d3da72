"""Input that is unusual but right gives the usual answer."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from novikoff import BatchPerceptron, DualPerceptron, Perceptron, trace
from novikoff.threads import in_parallel
from novikoff.training import scoring
from tests.samples import TEXTBOOK, noisy, plane


def unaligned(X):
    return np.frombuffer(b"-" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


STORES = {
    "unaligned": unaligned,
    "byte-swapped": lambda X: X.astype(X.dtype.newbyteorder()),
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "by column": np.asfortranarray,
    "nothing masked": np.ma.masked_invalid,
    "float16": lambda X: X.astype(np.float16),
    "bool": lambda X: X.astype(bool),
    "object": lambda X: X.astype(object),
}


@pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])
@pytest.mark.parametrize("store", STORES.values(), ids=STORES)
def test_arrays(form, store):
    X, y = noisy(50, 19)
    X = (X > 0).astype(float)
    odd, usual = (form(keep="averaged", max_iter=3).fit(rows, y) for rows in (store(X), X))
    assert plane(odd) == plane(usual)
    assert (odd.predict(store(X)) == usual.predict(X)).all()


@pytest.mark.parametrize(
    "y",
    [
        ["1", "1", "0"],
        [date(2021, 1, 1), date(2021, 1, 1), date(2020, 1, 1)],
        pd.Series([2**60 + 1, 2**60 + 1, 2**60], dtype="Int64"),
        pd.Series([True, True, False], dtype="boolean"),
        pd.Series(["b", "b", "a"], dtype="category"),
        pl.Series(["b", "b", "a"], dtype=pl.Categorical),
    ],
)
def test_labels_come_back_as_given_and_name_class_weights(y):
    X, labels = TEXTBOOK[0], list(y)
    options = {"order": "cyclic", "class_weight": {labels[0]: 2}}
    model = Perceptron(**options).fit(X, y)
    assert list(map(str, model.predict(X))) == list(map(str, labels))
    assert plane(model) == plane(Perceptron(order="cyclic").fit(*TEXTBOOK, [2, 2, 1]))
    first = trace(X, y, **options).steps[0]
    assert (*first.coef, first.intercept) == (6, 6, 2)


@pytest.mark.parametrize("keep", ["last", "averaged", "pocket", "voted"])
def test_the_largest_limits(keep):
    most = 2**63 - 1
    model = DualPerceptron(keep=keep, max_iter=most, max_updates=most, cache_size=1e308)
    assert model.fit(*TEXTBOOK).score(*TEXTBOOK) == 1


def test_a_huge_n_jobs_does_not_give_each_row_a_thread(monkeypatch):
    def counted(job, items, threads):
        assert 1 < len(items) < 50
        return in_parallel(job, items, threads)

    monkeypatch.setattr(scoring, "in_parallel", counted)
    X, y = (np.concatenate([part] * 100_000) for part in TEXTBOOK)
    assert Perceptron(n_jobs=10**6).fit(*TEXTBOOK).score(X, y) == 1
