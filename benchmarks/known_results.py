"""Reproduce published figures: `NOVIKOFF_DATA=folder python -m benchmarks.known_results`."""

import sys
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from benchmarks import data
from benchmarks.race import real_data
from novikoff import DualPerceptron, Perceptron

SEEDS = 2000


def ntu(folder: Path) -> None:
    def read(name: str):
        table = np.loadtxt(folder / "ntu" / f"hw1_{name}.dat")
        return table[:, :-1].copy(), table[:, -1]

    (X, y), (X_test, y_test) = read("18_train"), read("18_test")
    for keep, updates in [("pocket", 50), ("pocket", 100), ("last", 50)]:
        options = {"order": "random", "keep": keep, "max_updates": updates}
        models = (Perceptron(random_state=seed, **options).fit(X, y) for seed in range(SEEDS))
        error = np.mean([model.predict(X_test) != y_test for model in models])
        print(f"NTU, {keep} weights after {updates} updates: mean test error {error:.3f}")


def mnist(folder: Path) -> None:
    (X, y), (X_test, y_test) = data.mnist(folder, "train"), data.mnist(folder, "t10k")
    options = {"degree": 4, "gamma": 1, "multiclass": "ovr", "order": "cyclic", "max_iter": 1}
    for keep in ("averaged", "last"):
        tracemalloc.start()
        start = time.perf_counter()
        model = DualPerceptron(kernel="poly", keep=keep, **options).fit(X, y)
        error = np.mean(model.predict(X_test) != y_test)
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"MNIST, {keep} weights: test error {error:.1%}, {len(model.support_):,} support rows, "
            f"{seconds:.1f} s and {peak / 1e6:.0f} MB beyond the input"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    folder = real_data() or sys.exit("Set NOVIKOFF_DATA to the folder that holds ntu/ and mnist/.")
    ntu(folder)
    mnist(folder)
