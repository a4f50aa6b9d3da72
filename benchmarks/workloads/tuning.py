"""`train --tune` beside LightGBM, on the public tables.

`python -m benchmarks.workloads.tuning` prints the accuracy of both on the same five folds.
"""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import novikoff
from benchmarks.race import Race, real_data

# The file, the label's column from 0, and how pandas must read it.
TABLES = {
    "Iris": ("iris.data", -1, {"header": None}),
    "Sonar": ("sonar.all-data", -1, {"header": None}),
    "Horse colic": ("horse-colic.data", 23, {"header": None, "sep": None, "engine": "python"}),
    "Penguins": ("penguins.csv", 0, {}),
    "Titanic": ("titanic.csv", 0, {"index_col": 0}),
    "Banknote": ("banknote_authentication.csv", -1, {"header": None}),
    "Spambase": ("spambase.data", -1, {"header": None}),
    "Mammography": ("mammography.csv", -1, {"header": None}),
    "Letter": ("letter-recognition.data", 0, {}),
    "Credit default": ("credit_default.csv.gz", -1, {"index_col": 0}),
    "Adult": ("adult.data", -1, {"header": None, "skipinitialspace": True}),
}
SETTINGS = [
    {"num_leaves": [leaves], "learning_rate": [rate]}
    for leaves, rate in product((7, 15, 31, 63, 127), (0.05, 0.1))
]


def folds(name: str) -> Iterator[tuple[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray]]:
    file, label, options = TABLES[name]
    X = pd.read_csv(real_data() / "tables" / file, na_values="?", **options)
    y = pd.factorize(X.pop(X.columns[label]))[0]
    X = X.rename(columns=str)
    for learned, tested in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        yield X.iloc[learned], y[learned], X.iloc[tested], y[tested]


def ours(X, y, X_test, y_test, **settings) -> float:
    return np.mean(novikoff.train(X.assign(y=y), "y", **settings).predict(X_test) == y_test)


def boosted(X, y, X_test, y_test, search: bool = False) -> float:
    words = {
        name: pd.CategoricalDtype(X[name].dropna().unique()) for name in X.select_dtypes("str")
    }
    X, X_test = (
        rows.assign(
            **{n: rows[n].where(rows[n].isin(k.categories)).astype(k) for n, k in words.items()}
        )
        for rows in (X, X_test)
    )
    model = LGBMClassifier(verbose=-1, n_jobs=1 if search else -1)
    if search:  # a fit on each core is quicker than two threads in each fit
        model = GridSearchCV(model, SETTINGS, cv=3, n_jobs=-1)
    return model.fit(X, y).score(X_test, y_test)


def races() -> Iterator[Race]:
    if not real_data():
        return
    logging.getLogger("novikoff").setLevel(logging.ERROR)
    splits = [next(folds(name)) for name in TABLES]

    def mean_accuracy(learn) -> float:
        return np.mean([learn(*split) for split in splits])

    def as_accurate(ours: float, theirs: float) -> str:
        assert ours > theirs - 0.003, (ours, theirs)
        return f"mean accuracy {ours:.1%}, the peer's {theirs:.1%}"

    yield Race(
        f"train --tune, {len(TABLES)} tables",
        partial(mean_accuracy, partial(ours, tune=True)),
        {"LightGBM, 10 settings x 3 folds": partial(mean_accuracy, partial(boosted, search=True))},
        as_accurate,
        floor=2,
        goal=5,
    )


if __name__ == "__main__":
    logging.getLogger("novikoff").setLevel(logging.ERROR)
    learners = {
        "`train`": ours,
        "`--curves`": partial(ours, curves=True),
        "`--tune`": partial(ours, tune=True),
        "LightGBM": boosted,
    }
    print("| table | " + " | ".join(learners) + " |")
    rows = []
    for name in [*TABLES, "mean"]:
        if name in TABLES:
            rows.append([np.mean([f(*fold) for fold in folds(name)]) for f in learners.values()])
        row = rows[-1] if name in TABLES else np.mean(rows, axis=0)
        print(f"| {name} | " + " | ".join(f"{value:.1%}" for value in row) + " |", flush=True)
