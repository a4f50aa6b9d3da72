"""Seeded data for the races, and the public data sets that some of them read."""

import gzip
from pathlib import Path

import numpy as np
from scipy import sparse


def labels_for(X, classes: int = 2, noise: float = 0.05) -> np.ndarray:
    """A hidden linear rule, with this share of the labels changed to another class."""
    random, n = np.random.default_rng(1), X.shape[0]
    scores = X @ random.normal(size=(X.shape[1], classes)).astype(np.float32)
    labels = (scores - scores.mean(axis=0)).argmax(axis=1)
    return (labels + (random.random(n) < noise) * random.integers(1, classes, n)) % classes


def dense(n: int, d: int, classes: int = 2, dtype=np.float64, noise: float = 0.05):
    random = np.random.default_rng(0)
    if dtype == np.uint8:
        X = random.integers(256, size=(n, d), dtype=dtype)
    else:
        X = random.standard_normal((n, d), dtype)
    return X, labels_for(X, classes, noise)


def csr(n: int, d: int, classes: int = 2, most: int = 80):
    """Each row has from 1 to `most` values."""
    random = np.random.default_rng(0)
    indptr = np.r_[0, random.integers(1, most + 1, n).cumsum()].astype(np.int32)
    indices = random.integers(d, size=indptr[-1], dtype=np.int32)
    X = sparse.csr_array((random.standard_normal(indptr[-1]), indices, indptr), shape=(n, d))
    X.sum_duplicates()
    return X, labels_for(X, classes)


def mnist(folder: Path, part: str, rows: int | None = None):
    """Pixels / 255, and digits. `part` is "train" or "t10k"."""

    def read(name: str, header: int) -> np.ndarray:
        packed = (folder / "mnist" / f"{part}-{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784)[:rows] / 255, read("labels-idx1", 8)[:rows]


def sonar(folder: Path):
    cells = np.loadtxt(folder / "tables/sonar.all-data", str, delimiter=",")
    return cells[:, :-1].astype(float), cells[:, -1]


def shape(X) -> str:
    return f"{X.shape[0]:,} x {X.shape[1]:,}"
