"""How many flipped labels are among the first suspects: `python -m benchmarks.wrong_labels`.

In each public table 4% of the labels are changed at random, and as many suspects are taken. The
peer ranks rows by the probability of their label under logistic regression, out of fold, on the
same features.
"""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.race import real_data
from novikoff.features.labelled import read_labelled
from novikoff.pipeline.audit.auditing import audit

TABLES = {
    "adult.data": None,
    "banknote_authentication.csv": None,
    "credit_default.csv.gz": None,
    "horse-colic.data": 24,
    "iris.data": None,
    "letter-recognition.data": "Letter",
    "mammography.csv": None,
    "penguins.csv": "species",
    "sonar.all-data": None,
    "spambase.data": None,
    "titanic.csv": "Survived",
}
FLIPS_PER_TABLE = 400  # a small table is tried with more seeds


def shares_found(folder: Path, name: str, seed: int, most_rows: int | None = None):
    """By `audit` and by the peer, and the number of flips."""
    data = read_labelled(folder / "tables" / name, TABLES[name], None, None)
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(len(data.classes))[:most_rows])
    table, y, classes = data.table.take(rows), data.classes[rows], len(data.dataset.labels)
    wrong = random.choice(len(y), round(0.04 * len(y)), replace=False)
    y[wrong] = (y[wrong] + random.integers(1, classes, len(wrong))) % classes

    found = audit(pd.DataFrame({**table.columns, "flipped": y}), "flipped", top=len(wrong))
    X = data.dataset.learn_recipe(scaled=True).apply(table)
    peer, folds = LogisticRegression(max_iter=500), StratifiedKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(peer, X, y, cv=folds, method="predict_proba")
    ours = [each.row for each in found.suspects]
    theirs = chances[range(len(y)), y].argsort()[: len(wrong)]
    return np.isin(wrong, ours).mean(), np.isin(wrong, theirs).mean(), len(wrong)


def main() -> None:
    folder = real_data() or sys.exit("Set NOVIKOFF_DATA to the folder of public data sets.")
    logging.getLogger("novikoff").setLevel(logging.ERROR)  # the notes on each file
    print("| table | audit | logistic regression |\n| --- | --: | --: |")
    means = []
    for name in TABLES:
        runs = [shares_found(folder, name, 0)]
        while sum(flips for *_, flips in runs) <= FLIPS_PER_TABLE:
            runs.append(shares_found(folder, name, seed=len(runs)))
        means.append(np.mean(runs, axis=0))
        print(f"| {name.split('.')[0]} | {means[-1][0]:.1%} | {means[-1][1]:.1%} |", flush=True)
    print("| mean | {:.1%} | {:.1%} |".format(*np.mean(means, axis=0)))


if __name__ == "__main__":
    main()
