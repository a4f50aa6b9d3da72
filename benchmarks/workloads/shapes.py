"""Inputs unlike those of the other races. The floor is to be no slower than the peer."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.peers import as_accurate
from benchmarks.race import Race
from benchmarks.workloads.primal import fit_race


def races() -> Iterator[Race]:
    yield fit_race("tiny, 100 x 4", *data.dense(100, 4), "shuffle")
    yield fit_race("very tall, 5,000,000 x 2", *data.dense(5_000_000, 2), "cyclic")
    X, y = data.dense(200, 100_000)
    X[0], y[0] = X[1], 1 - y[1]  # or it would converge at once
    yield fit_race("very wide, 200 x 100,000", X, y, "shuffle")
    X, y = data.dense(20_000, 64, 1000)
    yield fit_race("1,000 classes, 20,000 x 64", X, y, "shuffle", passes=3, multiclass="ovr")
    X, y = data.csr(200_000, 1_000_000)
    yield fit_race("CSR 200,000 x 1,000,000", X, y, "shuffle", passes=3)
    for classes in (3, 20):
        X, y = data.csr(20_000, 1_000_000, classes)
        work = f"{classes} classes, CSR {data.shape(X)}"
        yield fit_race(work, X, y, "shuffle", passes=3, multiclass="ovr")
    X, y = data.dense(100_000, 20, noise=0)
    race = fit_race(
        f"3,000 shuffled passes, separable {data.shape(X)}", X, y, "shuffle", passes=3000
    )
    yield replace(race, same_work=partial(as_accurate, X, y))  # to run these again takes a minute

    X, y = data.dense(200_000, 50)
    words = np.array(["negative", "positive"])[y]
    for name, rows, labels, options in [
        ("Fortran order", np.asfortranarray(X), y, {}),
        ("int64 values", (10 * X).astype(np.int64), y, {}),
        ("a data frame with text labels", pd.DataFrame(X), pd.Series(words), {}),
        ("string labels", X, words, {}),
        ("sample weights", X, y, {"weights": 1 + np.arange(len(y)) % 3 / 2}),
        ("averaged weights", X, y, {"keep": "averaged"}),
        ("voted weights", X, y, {"keep": "voted"}),
    ]:
        yield fit_race(f"{data.shape(X)}, {name}", rows, labels, "cyclic", **options)
