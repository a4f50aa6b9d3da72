"""Splitting text into words, as the labelling of its characters."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from novikoff.errors import DataError


def labelled_characters(sentences: Sequence[Any]) -> tuple[list[str], list[str]]:
    """Each character is a word's Beginning, Middle or End, or a Single one.

    >>> labelled_characters([["我", "喜欢", "图书馆"]])
    (['我喜欢图书馆'], ['SBEBME'])
    """
    texts, labels = [], []
    for number, sentence in enumerate(sentences):
        try:
            words = " ".join(sentence).split()
        except TypeError:
            raise DataError(f"Sentence {number} must be a list of words, as strings.") from None
        texts.append("".join(words))
        labels.append("".join([f"B{'M' * (len(w) - 2)}E" if len(w) > 1 else "S" for w in words]))
    return texts, labels


def as_texts(texts: Any) -> list[str]:
    listed = None if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
    if listed is None or not all(isinstance(text, str) for text in listed):
        raise DataError("This tagger splits text into words. Give it a list of strings.")
    return listed


def characters(texts: Iterable[str]) -> list[str]:
    return ["".join(text.split()) for text in texts]


def words_of(text: str, labels: Sequence[str]) -> list[str]:
    """White space in the text also ends a word.

    >>> words_of("我喜欢 New York", "SBEBMMMMME")
    ['我', '喜欢', 'New', 'York']
    """
    pieces = text.split()
    ends = {i for i, label in enumerate(labels, 1) if label in "ES"}
    bounds = sorted(ends.union(accumulate(map(len, pieces), initial=0)))
    joined = "".join(pieces)
    return [joined[start:stop] for start, stop in pairwise(bounds)]
