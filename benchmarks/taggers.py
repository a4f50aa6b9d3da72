"""Other libraries' taggers, behind `fit` and `predict`. Each imports only what it needs."""

import random
import re
import tempfile
from functools import cache
from pathlib import Path

PASSES = 10


@cache
def _describe(word: str) -> tuple[list[str], str, str]:
    """A word's own features, lower case and shape, worked out once for each distinct word."""
    lower = word.lower()
    long = "".join(
        "9" if c.isnumeric() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word
    )
    shape = re.sub(r"(.)\1+", r"\1", long)
    own = ["bias", f"w={word}", f"l={lower}", f"h={shape}", f"H={long[:8]}"]
    own += [f"p{n}={lower[:n]}" for n in range(1, 5)] + [f"s{n}={lower[-n:]}" for n in range(1, 5)]
    return own, lower, shape


def word_features(sentence: list[str]) -> list[list[str]]:
    """The templates of novikoff's tagger, as strings."""
    own, w, h = zip(*map(_describe, ["", "", *sentence, "", ""]), strict=True)
    return [
        [
            *own[i],
            f"-2={w[i - 2]}",
            f"-1={w[i - 1]}",
            f"+1={w[i + 1]}",
            f"+2={w[i + 2]}",
            f"-s1={w[i - 1][-1:]}",
            f"+p1={w[i + 1][:1]}",
            f"-s3={w[i - 1][-3:]}",
            f"+s3={w[i + 1][-3:]}",
            f"-10={w[i - 1]} {w[i]}",
            f"+01={w[i]} {w[i + 1]}",
            f"hhh={h[i - 1]} {h[i]} {h[i + 1]}",
        ]
        for i in range(2, len(sentence) + 2)
    ]


def character_features(sentence: list[str]) -> list[list[str]]:
    c = ["", "", *sentence, "", ""]
    h = [_describe(character)[2] for character in c]
    return [
        [
            "bias",
            f"-1={c[i - 1]}",
            f"0={c[i]}",
            f"+1={c[i + 1]}",
            f"-21={c[i - 2]} {c[i - 1]}",
            f"-10={c[i - 1]} {c[i]}",
            f"+01={c[i]} {c[i + 1]}",
            f"+12={c[i + 1]} {c[i + 2]}",
            f"-+={c[i - 1]} {c[i + 1]}",
            f"hhh={h[i - 1]} {h[i]} {h[i + 1]}",
        ]
        for i in range(2, len(sentence) + 2)
    ]


class Crfsuite:
    """Its averaged perceptron or, with algorithm="lbfgs", a conditional random field."""

    def __init__(self, features=word_features, algorithm: str = "ap") -> None:
        self.features, self.algorithm = features, algorithm

    def fit(self, sentences, labels):
        import pycrfsuite

        settings = {"max_iterations": PASSES}
        if self.algorithm == "lbfgs":
            settings = {"max_iterations": 100, "c1": 0.1, "c2": 0.1}
        trainer = pycrfsuite.Trainer(self.algorithm, settings, verbose=False)
        for sentence, tags in zip(sentences, labels, strict=True):
            trainer.append(self.features(sentence), tags)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(str(path := Path(folder) / "model"))
            self.model = path.read_bytes()  # the tagger reads from these bytes, so they must stay
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self.model)
        return self

    def predict(self, sentences):
        return [self.tagger.tag(self.features(sentence)) for sentence in sentences]


class Nltk:
    """Its greedy averaged perceptron, with its own features."""

    def fit(self, sentences, labels):
        from nltk.tag.perceptron import PerceptronTagger

        random.seed(0)
        self.tagger = PerceptronTagger(load=False)
        pairs = [list(zip(*both, strict=True)) for both in zip(sentences, labels, strict=True)]
        self.tagger.train(pairs, nr_iter=PASSES)
        return self

    def predict(self, sentences):
        return [[tag for _, tag in self.tagger.tag(sentence)] for sentence in sentences]
