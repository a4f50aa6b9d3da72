"""Sentences as Python gives them, turned into arrays of numbers."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from novikoff.errors import DataError

GIVEN = 0  # in place of a number of columns: each token brings its own features
REACH = 2  # how many tokens a template may look to either side
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)
_LARGEST_VALUE = 1e9  # sums of products then stay far inside float32


class Corpus(NamedTuple):
    """A row of `cells` is a token or, where features are given, one feature of a token."""

    words: list[str]  # distinct; the first is empty, and stands for what lies outside a sentence
    cells: np.ndarray  # numbers of words
    starts: np.ndarray  # each sentence's first token, and then the number of tokens
    indptr: np.ndarray  # each token's first row of cells, and then the number of rows
    values: np.ndarray  # of given features; empty: all are 1

    def windows(self, places: Sequence[tuple[int, int]]) -> np.ndarray:
        """For each row, the word at each offset and column."""
        offsets, columns = np.array(places).T
        if not offsets.any():
            return np.ascontiguousarray(self.cells[:, columns])
        gaps = REACH * np.arange(1, len(self.starts))
        rows = np.arange(len(self.cells)) + np.repeat(gaps, np.diff(self.starts))
        spaced = np.zeros((self.cells.shape[1], len(rows) + gaps[-1] + REACH), np.int32)
        spaced[:, rows] = self.cells.T
        return np.stack([spaced[column][rows + offset] for offset, column in places], axis=1)


def starts_of(pieces: Sequence[Sized]) -> np.ndarray:
    """Where each piece would start if they were joined, and then where the last would end."""
    return np.fromiter(chain([0], map(len, pieces)), np.int64, len(pieces) + 1).cumsum()


def cut(joined: Any, starts: np.ndarray) -> list[Any]:
    return [joined[start:stop] for start, stop in pairwise(starts.tolist())]


def slices(sizes: np.ndarray, most: int) -> Iterator[slice]:
    """Runs of items whose sizes add up to about `most`."""
    _, firsts = np.unique((sizes.cumsum() - sizes) // most, return_index=True)
    return (slice(*bounds) for bounds in pairwise([*firsts.tolist(), len(sizes)]))


def as_lists(given: Any, what: str) -> list[Any]:
    """Sentences, or their labels, in a list. A string in place of a list is the usual slip."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise DataError(f"Give the {what} as a list with a list for each sentence.")
    lists = list(given)
    for kind in set(map(type, lists)):
        if issubclass(kind, str | bytes | Mapping) or not issubclass(kind, Sized):
            number = list(map(type, lists)).index(kind)
            raise DataError(
                f"Item {number} of the {what} is a {kind.__name__}. Give a list for each "
                "sentence, such as text.split()."
            )
    return lists


def columns_of(token: Any) -> int:
    if isinstance(token, (dict, list)):
        return GIVEN
    return max(1, len(token)) if isinstance(token, tuple) else 1


def read_corpus(sentences: Sequence[Any], columns: int, first: int = 0) -> Corpus:
    """`first` is the first sentence's number, for messages."""
    numbers = defaultdict(count(1).__next__, {"": 0})
    starts, values, ends = starts_of(sentences), array("f"), array("q", [0])

    def cells_of(token: Any) -> Iterable[Any]:
        if columns_of(token) != columns:
            raise TypeError
        if columns != GIVEN:
            return [token] if columns == 1 else token
        names = _given_features(token, "", values)
        ends.append(len(values))
        return names

    cells = chain.from_iterable(sentences)
    if columns != 1:
        cells = chain.from_iterable(map(cells_of, cells))
    try:
        table = np.fromiter(map(numbers.__getitem__, cells), np.int32)
        "".join(numbers)  # fails unless all are strings
    except TypeError:
        raise _bad_token(sentences, first, columns, cells_of) from None
    indptr = np.asarray(ends) if columns == GIVEN else np.arange(starts[-1] + 1)
    return Corpus(
        list(numbers), table.reshape(-1, columns or 1), starts, indptr, np.asarray(values)
    )


def _given_features(token: Any, prefix: str, values: "array[float]") -> list[str]:
    """The names, by the conventions of python-crfsuite. Each one's value is added to `values`."""
    if not isinstance(token, dict):
        names = [prefix + name for name in (sorted(token) if isinstance(token, set) else token)]
        values.extend([1] * len(names))
        return names
    names = []
    for key, value in token.items():
        if isinstance(value, str):
            names.append(f"{prefix}{key}:{value}")
            values.append(1)
        elif not isinstance(value, _NUMBERS):
            names += _given_features(value, f"{prefix}{key}:", values)
        elif value:
            if not -_LARGEST_VALUE <= value <= _LARGEST_VALUE:
                raise TypeError
            names.append(f"{prefix}{key}")
            values.append(float(value))
    return names


def _bad_token(
    sentences: Sequence[Any], first: int, columns: int, cells_of: Callable[[Any], Iterable[Any]]
) -> DataError:
    wanted = {
        GIVEN: "a list of strings, or a dict of strings and of numbers from -1e9 to 1e9",
        1: "a string",
    }.get(columns, f"a tuple of {columns} strings")
    for number, sentence in enumerate(sentences, first):
        for place, token in enumerate(sentence):
            try:
                "".join(cells_of(token))
            except TypeError:
                return DataError(
                    f"Token {place} of sentence {number} is {token!r:.200}. Every token for "
                    f"this tagger must be {wanted}."
                )
    return DataError(f"Every token for this tagger must be {wanted}.")
