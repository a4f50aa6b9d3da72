"""A trained model in service: single records and small frames of raw columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import novikoff
from benchmarks.race import Race

CALLS = 200
NUMBERS, CATEGORIES = [f"x{j}" for j in range(14)], [f"c{j}" for j in range(6)]


def races() -> Iterator[Race]:
    yield from _table_races()
    yield _sentence_race()


def _table_races() -> Iterator[Race]:
    """Each library gets its rows ready-made, in the form that it asks for."""
    table, labels = _mixed(21_000)
    learned, tested, truth = table[:20_000], table[20_000:], labels[20_000:]
    model = novikoff.train(learned.assign(label=labels[:20_000]))
    columns = make_column_transformer(
        (StandardScaler(), NUMBERS), (OneHotEncoder(handle_unknown="ignore"), CATEGORIES)
    )
    peer = make_pipeline(columns, LogisticRegression()).fit(learned, labels[:20_000])
    records, frames = tested.to_dict("records"), [tested[i : i + 1] for i in range(CALLS)]
    check = partial(_as_accurate, model.predict(tested), peer.predict(tested), truth)

    work = f"{CALLS} calls of predict_one on a record of 20 mixed columns"
    ours = partial(_each, model.predict_one, records[:CALLS])
    pipeline = {"scikit-learn": partial(_each, peer.predict, frames)}
    yield Race(work, ours, pipeline, check, floor=50)
    yield Race(work, ours, {"onnxruntime": _on_onnxruntime(model, records[:CALLS])}, _same, goal=2)
    work = f"{CALLS} calls of Model.predict on a frame of 1 row"
    yield Race(work, partial(_each, model.predict, frames), pipeline, check, 2, 10)
    whole = {"scikit-learn": partial(peer.predict, tested)}
    work = "Model.predict on a frame of 1,000 rows"
    yield Race(work, partial(model.predict, tested), whole, check, 2, 10)


def _on_onnxruntime(model: novikoff.Model, records: list[dict]):
    """The model's own export, on one thread, which is quickest for one row."""
    import tempfile

    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        model.export(path := f"{folder}/model.onnx")
        session = onnxruntime.InferenceSession(path, options)
    feeds = [
        {
            "numbers": np.array([[record[name] for name in NUMBERS]]),
            "categories": np.array([[record[name] for name in CATEGORIES]], object),
        }
        for record in records
    ]
    return partial(_each, partial(session.run, ["label"]), feeds)


def _sentence_race() -> Race:
    random = np.random.default_rng(0)
    labels = random.integers(20, size=11_000)
    words = (5000 ** random.random((11_000, 12))).astype(int)  # as common as Zipf's law has it
    words[:, :3] = 30 * labels[:, None] + random.integers(40, size=(11_000, 3))
    texts = [" ".join(f"w{word:x}" for word in row) for row in words.tolist()]
    learned, tested = texts[:10_000], texts[10_000:]
    model = novikoff.train(pd.DataFrame({"text": learned, "label": labels[:10_000]}))
    peer = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(learned, labels[:10_000])
    answers = model.predict(pd.DataFrame({"text": tested})), peer.predict(tested)
    return Race(
        f"{CALLS} calls of predict_one on a sentence, 20 classes",
        partial(_each, model.predict_one, tested[:CALLS]),
        {"scikit-learn": partial(_each, peer.predict, [[text] for text in tested[:CALLS]])},
        partial(_as_accurate, *answers, labels[10_000:]),
        floor=5,
        goal=30,
    )


def _mixed(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(0)
    X, codes = random.normal(size=(rows, 14)), random.integers(8, size=(rows, 6))
    scores = X @ random.normal(size=14) + random.normal(size=8)[codes].sum(axis=1)
    names = np.array(["red", "green", "blue", "black", "white", "grey", "pink", "brown"])
    table = pd.DataFrame(X * 10 + 50, columns=NUMBERS).join(
        pd.DataFrame(names[codes], columns=CATEGORIES)
    )
    return table, np.where(scores + random.logistic(size=rows) > np.median(scores), "yes", "no")


def _each(predict, rows: list) -> list:
    return list(map(predict, rows))


def _same(ours, theirs) -> str:
    np.testing.assert_array_equal(np.ravel(ours), np.ravel(theirs))
    return "equal predictions"


def _as_accurate(our_batch, their_batch, truth, ours, theirs) -> str:
    """The timed answers are the first of each batch, and the batches show the accuracy."""
    _same(ours, our_batch[: len(ours)])
    _same(theirs, their_batch[: len(theirs)])
    our_accuracy, their_accuracy = np.mean(our_batch == truth), np.mean(their_batch == truth)
    assert our_accuracy >= their_accuracy - 0.003, (our_accuracy, their_accuracy)
    return f"test accuracy {our_accuracy:.1%}, the peer's {their_accuracy:.1%}"
