"""Reading LIBSVM text, with short decimals and with 17 digits."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

from benchmarks.race import Race
from novikoff import read_libsvm

VALUES_PER_ROW = 40


def races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        for digits, rows in [(4, 100_000), (17, 50_000)]:
            path = Path(folder) / f"{digits}-digits.svm"
            _write(path, rows, digits)
            yield Race(
                f"read LIBSVM, {digits}-digit decimals, {path.stat().st_size / 1e6:.0f} MB",
                ours=partial(read_libsvm, path),
                peers={"load_svmlight_file": partial(load_svmlight_file, path)},
                same_work=_same_rows,
                floor=20,
                goal=80,
            )


def _write(path: Path, rows: int, digits: int) -> None:
    random = np.random.default_rng(0)
    indices = random.integers(1, 2_500, (rows, VALUES_PER_ROW)).cumsum(axis=1)
    pairs = np.stack([indices, random.normal(size=indices.shape)], axis=2).reshape(rows, -1)
    table = np.column_stack([random.choice([-1, 1], rows), pairs])
    np.savetxt(path, table, fmt="%d" + f" %d:%.{digits}g" * VALUES_PER_ROW)


def _same_rows(ours: tuple, theirs: tuple) -> str:
    (X, y), (their_X, their_y) = ours, theirs
    np.testing.assert_array_equal(y, their_y)
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(X, part), getattr(their_X, part))
    return "the same matrix, bit for bit"
