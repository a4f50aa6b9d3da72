"""Taggers, from words to a model in 10 passes, and from words to labels.

`python -m benchmarks.workloads.tagging` compares accuracy, size and peak memory instead.
"""

import multiprocessing
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.race import Race, real_data
from benchmarks.taggers import PASSES, Crfsuite, Nltk, character_features, word_features
from novikoff.tagging.conll import read_conll

ENGLISH, CHINESE = "en_ewt-ud-{}.conllu.gz", "zh_gsdsimp-ud-{}.iob2.gz"
TASKS = {
    "English UPOS": ENGLISH,
    "Chinese words": CHINESE,
    "Chinese entities": CHINESE,
    "English entities": "wnut17-{}.conll.gz",
}
# The floors and goals for training, and for tagging.
TARGETS = {"CRFsuite": ((8, 25), (4, 20)), "NLTK": ((20, 70), (10, 50))}


def load(task: str, part: str):
    sentences, labels = read_conll(real_data() / "sequences" / TASKS[task].format(part))
    if task != "Chinese words":
        return sentences, labels
    from novikoff.tagging.segments import labelled_characters

    return [list(map(list, texts)) for texts in labelled_characters(sentences)]


def new_tagger(name: str, task: str):
    if name == "novikoff":
        from novikoff.tagging.tagger import Tagger  # here, so that no peer's memory counts Numba

        return Tagger(passes=PASSES)
    features = character_features if task == "Chinese words" else word_features
    return Nltk() if name == "NLTK" else Crfsuite(features, "lbfgs" if "L-BFGS" in name else "ap")


def quality(task: str, labels, predicted) -> float:
    """The accuracy for parts of speech, and otherwise the F1 of the spans."""
    from novikoff.tagging.corpus import starts_of
    from novikoff.tagging.evaluation import compare
    from novikoff.tagging.spans import Tagset

    both = np.array([[label for each in lists for label in each] for lists in (labels, predicted)])
    names, numbers = np.unique(both, return_inverse=True)
    result = compare(Tagset(names.tolist(), "BIO"), *numbers, starts_of(labels))
    return result.accuracy if task == "English UPOS" else result.spans.f1


def as_accurate(task: str, labels, ours, theirs) -> str:
    ours, theirs = quality(task, labels, ours), quality(task, labels, theirs)
    assert ours > theirs - 0.003, (ours, theirs)
    return f"{'accuracy' if task == 'English UPOS' else 'F1'} {ours:.2%}, the peer's {theirs:.2%}"


def races() -> Iterator[Race]:
    if real_data():
        yield from _races("English UPOS", "CRFsuite")
        yield from _races("English UPOS", "NLTK")
        yield from _races("Chinese words", "CRFsuite")


def _races(task: str, peer: str) -> Iterator[Race]:
    train, (sentences, labels), trained = load(task, "train"), load(task, "test"), {}

    def fit(name: str):
        trained[name] = new_tagger(name, task).fit(*train)
        return trained[name]

    def tag(name: str):
        return (trained.get(name) or fit(name)).predict(sentences)

    def same_work(ours, theirs) -> str:
        return as_accurate(task, labels, ours.predict(sentences), theirs.predict(sentences))

    work = f"train a tagger, {task}, {sum(map(len, train[0])):,} tokens"
    ours, theirs = partial(fit, "novikoff"), {peer: partial(fit, peer)}
    yield Race(work, ours, theirs, same_work, *TARGETS[peer][0])
    work = f"tag {task}, {sum(map(len, sentences)):,} tokens"
    ours, theirs = partial(tag, "novikoff"), {peer: partial(tag, peer)}
    yield Race(work, ours, theirs, partial(as_accurate, task, labels), *TARGETS[peer][1])


def _peak_megabytes() -> float:
    """On Linux. `getrusage` would count the parent's peak too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def _measure(name: str, task: str, train, test) -> str:
    """In a process of its own. A first small fit loads the library and its compiled code."""
    new_tagger(name, task).fit(train[0][:10], train[1][:10])
    loaded = _peak_megabytes()
    tagger = new_tagger(name, task).fit(*train)
    peak, size = _peak_megabytes(), len(getattr(tagger, "model", b""))
    if name == "novikoff":
        from novikoff import save

        with tempfile.TemporaryDirectory() as folder:
            save(tagger, path := Path(folder) / "model")
            size = path.stat().st_size
    score = quality(task, test[1], tagger.predict(test[0]))
    cells = [task, name, f"{score:.2%}", f"{size / 1e6:.1f}" if size else ""]
    return f"| {' | '.join(cells)} | {peak - loaded:.0f} | {peak:.0f} |"


def main() -> None:
    print("| task | tagger | accuracy or F1 | model, MB | training adds, MB | process, MB |")
    print("| --- | --- | --: | --: | --: | --: |")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for task in TASKS:
            data = load(task, "train"), load(task, "test")
            pool.apply(_measure, ("novikoff", task, *data))  # so that compiling is not counted
            for name in ["novikoff", "CRFsuite", "CRFsuite L-BFGS"] + ["NLTK"] * ("POS" in task):
                print(pool.apply(_measure, (name, task, *data)), flush=True)


if __name__ == "__main__":
    main()
