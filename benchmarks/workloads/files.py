"""From a file to a saved model, as whole processes. The files are synthetic and seeded."""

import compileall
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

import novikoff
from benchmarks.race import Race

MB = 10**6
Rows = Callable[[np.random.Generator, int], list[str]]  # makes that many lines of a file

# What a user would write.
PIPELINE = """
import pickle, sys
import pandas as pd
from sklearn.pipeline import make_pipeline
{imports}
table = pd.read_csv(sys.argv[1])
labels = table.pop("label")
model = make_pipeline({steps}).fit(table.squeeze(axis=1), labels)
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
"""
_NUMERIC = "from sklearn import linear_model, preprocessing"
ON_NUMBERS = {
    f"pandas + {learner}": PIPELINE.format(
        imports=_NUMERIC, steps=f"preprocessing.StandardScaler(), linear_model.{learner}"
    )
    for learner in ("Perceptron(n_jobs=-1)", "LogisticRegression()")
}
ON_TEXT = {
    "pandas + TF-IDF + LinearSVC": PIPELINE.format(
        imports="from sklearn.feature_extraction.text import TfidfVectorizer\n"
        "from sklearn.svm import LinearSVC",
        steps="TfidfVectorizer(), LinearSVC()",
    )
}
FASTTEXT = """
import fasttext, os, sys
model = fasttext.train_supervised(sys.argv[1], dim=10, lr=0.5, thread=os.cpu_count(), verbose=0)
model.save_model(sys.argv[2])
"""
VOWPAL_WABBIT = "import sys, vowpalwabbit; vowpalwabbit.Workspace(arg_list=sys.argv[1:]).finish()"


def races() -> Iterator[Race]:
    # Installing did this for the peers, but does not for an editable package.
    compileall.compile_dir(Path(novikoff.__file__).parent, quiet=1)
    yield from _table_race("small CSV", _measurements(20), 20, MB // 10, ON_NUMBERS, 2, 5)
    yield from _table_race("100 MB CSV, 21 columns", _measurements(20), 20, 100 * MB, ON_NUMBERS, 2)
    yield from _table_race("100 MB CSV, 785 columns", _pixels, 784, 100 * MB, ON_NUMBERS, 2)
    yield from _text_races()
    yield from _libsvm_race("", _sparse_rows, 2, 4)
    for kind, rows, bits in [
        ("word counts", _indexed(200_000, 60, "%d", partial(Generator.geometric, p=0.4)), 18),
        ("16-digit decimals", _indexed(47_000, 70, "%.16g", Generator.random), 18),
        ("28 measurements", _indexed(0, 28, "%.6g", Generator.normal), 18),
        ("3 million indicators", _indexed(3_000_000, 100, "%d", lambda _, size: np.ones(size)), 22),
    ]:
        yield from _libsvm_race(f", {kind},", rows, 1.3, 4, bits)


def _text_races() -> Iterator[Race]:
    """All three learn from single words, since the order of these means nothing."""
    for race in _table_race("100 MB of free text", _sentences, 1, 100 * MB, ON_TEXT, 8, 25):
        train, test = race.ours.args
        yield (race := replace(race, ours=partial(race.ours, "--no-pairs")))
        for path in (train, test):
            rows = (line.rpartition(",") for line in path.read_text().splitlines()[1:])
            path.with_suffix(".ft").write_text("".join(f"__label__{y} {x}\n" for x, _, y in rows))
        yield replace(race, peers={"fastText": partial(_fasttext, train, test)}, floor=1, goal=3)


def _fasttext(train: Path, test: Path) -> Callable[[], float]:
    import fasttext

    saved = train.with_name("model.bin")
    _python("-c", FASTTEXT, train.with_suffix(".ft"), saved)
    return lambda: fasttext.load_model(str(saved)).test(str(test.with_suffix(".ft")))[1]


def _table_race(
    work: str,
    rows: Rows,
    width: int,
    size: int,
    scripts: dict[str, str],
    floor: float,
    goal: float | None = None,
) -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as name:
        folder, header = Path(name), ",".join([*(f"x{j}" for j in range(width)), "label"]) + "\n"
        train, test = _write(folder, rows, size, header)

        def peer(name: str, script: str) -> Callable[[], float]:
            saved = folder / f"{name}.pickle"
            _python("-c", script, train, saved)

            def accuracy() -> float:
                table = pd.read_csv(test)
                labels = table.pop("label")
                return pickle.loads(saved.read_bytes()).score(table.squeeze(axis=1), labels)

            return accuracy

        peers = {name: partial(peer, name, script) for name, script in scripts.items()}
        ours = partial(_train, train, test)
        yield Race(f"{work} to saved model", ours, peers, _as_accurate, floor, goal)


def _libsvm_race(
    kind: str, rows: Rows, floor: float, goal: float | None = None, bits: int = 18
) -> Iterator[Race]:
    """The peer hashes the features into 2**bits weights, which must be room enough."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train, test = _write(folder, rows, 1000 * MB)
        for path in (train, test):  # its own format has a bar after the label
            with path.open() as lines, path.with_suffix(".vw").open("w") as file:
                file.writelines(line.replace(" ", " | ", 1) for line in lines)
        os.sync()  # or the system would write both files out while the first contestant runs
        saved, predictions = folder / "model.vw", folder / "predictions"
        vw = partial(_python, "-c", VOWPAL_WABBIT, "--quiet", "-d")

        def accuracy() -> float:
            vw(test.with_suffix(".vw"), "--testonly", "-i", saved, "-p", predictions)
            return np.mean((np.loadtxt(predictions) > 0) == (novikoff.read_libsvm(test)[1] > 0))

        def peer() -> Callable[[], float]:
            vw(train.with_suffix(".vw"), "--loss_function", "hinge", "-b", bits, "-f", saved)
            return accuracy

        yield Race(
            f"1 GB of LIBSVM{kind} to saved model, one pass",
            partial(_train, train, test, "--passes", "1"),
            {"Vowpal Wabbit": peer},
            _as_accurate,
            floor,
            goal,
        )


def _train(train: Path, test: Path, *options: str) -> Callable[[], float]:
    """Every contestant returns a way to measure its accuracy after the clock has stopped."""
    saved = train.with_name("model.nvk")
    _python("-m", "novikoff", "train", train, "-o", saved, *options)
    return lambda: novikoff.load(saved).evaluate(test).accuracy


def _as_accurate(ours: Callable[[], float], peer: Callable[[], float]) -> str:
    our_accuracy, their_accuracy = ours(), peer()
    found = f"test accuracy {our_accuracy:.1%}, the peer's {their_accuracy:.1%}"
    assert our_accuracy >= their_accuracy - 0.003, found
    return found


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _write(folder: Path, rows: Rows, size: int, header: str = "") -> tuple[Path, Path]:
    """A training file of `size` bytes, and a test file."""
    random, train, test = np.random.default_rng(0), folder / "train.txt", folder / "test.txt"
    sample = rows(random, 5000)
    # Enough test rows to tell 0.3 points from chance, and not from the training rows' generator.
    test.write_text(header + "".join(rows(np.random.default_rng(2), 50_000)))
    count = size * len(sample) // sum(map(len, sample))
    with train.open("w") as file:
        file.write(header)
        for start in range(0, count, 10_000):
            file.writelines(rows(random, min(10_000, count - start)))
    return train, test


def _signs(random: np.random.Generator, scores: np.ndarray) -> list[int]:
    """Labels of +1 and -1, with 5% of them wrong."""
    return np.where((scores > 0) ^ (random.random(len(scores)) < 0.05), 1, -1).tolist()


def _true_weights(*shape: int) -> np.ndarray:
    weights = np.random.default_rng(1).normal(size=shape)
    return weights - weights.mean(axis=0)


def _measurements(width: int) -> Rows:
    def rows(random: np.random.Generator, count: int) -> list[str]:
        X = random.normal(size=(count, width))
        labels, line = _signs(random, X @ _true_weights(width)), "%.4f," * width + "%d\n"
        return [line % (*row, label) for row, label in zip(X.tolist(), labels, strict=True)]

    return rows


def _pixels(random: np.random.Generator, count: int) -> list[str]:
    """Like handwritten digits: ten classes, and four pixels in five blank."""
    labels = random.integers(10, size=count)
    inked = random.random((count, 784)) < 0.2 + 0.04 * _true_weights(10, 784)[labels]
    table = np.column_stack([inked * random.integers(256, size=inked.shape), labels])
    return [",".join(map(str, row)) + "\n" for row in table.tolist()]


def _common_first(random: np.random.Generator, kinds: int, *shape: int) -> np.ndarray:
    """Numbers from 1 to below `kinds`, with the frequencies of words (Zipf's law)."""
    return (kinds ** random.random(shape)).astype(int)


def _sentences(random: np.random.Generator, count: int) -> list[str]:
    words = _common_first(random, 50_000, count, 40)
    weights = _true_weights(50_000) * (np.arange(50_000) > 20)
    labels, line = _signs(random, weights[words].sum(axis=1)), "w%x " * 39 + "w%x,%d\n"
    return [line % (*row, label) for row, label in zip(words.tolist(), labels, strict=True)]


def _indexed(width: int, stored: int, spelling: str, draw: Callable[..., np.ndarray]) -> Rows:
    """So many values in a row. With a width of 0, the rows are dense."""
    weights, line = _true_weights(width + stored + 1), "%d" + f" %d:{spelling}" * stored + "\n"

    def rows(random: np.random.Generator, count: int) -> list[str]:
        indices = np.sort(_common_first(random, width or 1, count, stored)) + np.arange(stored)
        values = draw(random, size=indices.shape)
        scores = (weights[indices] * values).sum(axis=1)
        pairs = np.dstack([indices, values]).reshape(count, -1).tolist()
        labels = _signs(random, scores - np.median(scores))
        return [line % (label, *row) for row, label in zip(pairs, labels, strict=True)]

    return rows


def _sparse_rows(random: np.random.Generator, count: int) -> list[str]:
    indices = np.sort(random.integers(1, 50_000 - 40, size=(count, 40))) + np.arange(40)
    values = random.integers(1, 1000, size=indices.shape)
    labels = _signs(random, (_true_weights(50_000)[indices] * values).sum(axis=1))
    pairs, line = np.dstack([indices, values]).reshape(count, -1), "%d" + " %d:0.%03d" * 40 + "\n"
    return [line % (label, *row) for row, label in zip(pairs.tolist(), labels, strict=True)]
