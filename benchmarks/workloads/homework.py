"""2,000 seeded runs on Hsuan-Tien Lin's homework data, against the loops that a student writes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.race import Race, real_data
from novikoff import repeat

RUNS, POCKET_UPDATES = 2000, 50


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])


def row_by_row(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The updates of each run to convergence, in a new order for each pass."""
    signed, updates = with_ones(X) * y[:, None], np.zeros(RUNS)
    for seed in range(RUNS):
        random, w, mistakes = np.random.default_rng(seed), np.zeros(signed.shape[1]), 1
        while mistakes:
            mistakes = 0
            for row in random.permutation(signed):
                if row.dot(w) <= 0:
                    w, mistakes = w + row, mistakes + 1
            updates[seed] += mistakes
    return updates


def pocket(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    """The test error of each run. One product scores all rows after an update."""
    signed, tested, errors = with_ones(X) * y[:, None], with_ones(X_test), np.zeros(RUNS)
    for seed in range(RUNS):
        random, w = np.random.default_rng(seed), np.zeros(signed.shape[1])
        wrong, best, fewest = np.arange(len(y)), w, len(y)
        for _ in range(POCKET_UPDATES):
            w = w + signed[wrong[random.integers(len(wrong))]]
            wrong = np.flatnonzero(signed @ w <= 0)
            if len(wrong) < fewest:
                best, fewest = w, len(wrong)
        errors[seed] = np.mean((tested @ best > 0) != (y_test > 0))
    return errors


def same_mean(name: str, ours: np.ndarray, theirs: np.ndarray) -> str:
    """The random numbers differ, so the means agree only within their sampling error."""
    assert abs(ours.mean() - theirs.mean()) < 4 * np.sqrt((ours.var() + theirs.var()) / RUNS)
    return f"mean {name} {ours.mean():.3g} against {theirs.mean():.3g}"


def races() -> Iterator[Race]:
    if not (folder := real_data()):
        return

    def read(name: str) -> tuple[np.ndarray, np.ndarray]:
        table = np.loadtxt(folder / "ntu" / f"hw1_{name}.dat")
        return table[:, :-1].copy(), table[:, -1]

    clean, noisy, test = read("15_train"), read("18_train"), read("18_test")
    yield Race(
        work="2,000 shuffled runs to convergence, 400 x 4",
        ours=lambda: repeat(*clean, RUNS).updates,
        peers={"a NumPy loop": partial(row_by_row, *clean)},
        same_work=partial(same_mean, "updates"),
        floor=10,
        goal=50,
    )
    options = {"order": "random", "keep": "pocket", "max_updates": POCKET_UPDATES, "test": test}
    yield Race(
        work="2,000 pocket runs of 50 updates and their test errors, 500 x 4",
        ours=lambda: repeat(*noisy, RUNS, **options).test_errors,
        peers={"a NumPy loop": partial(pocket, *noisy, *test)},
        same_work=partial(same_mean, "test error"),
        floor=10,
        goal=50,
    )
