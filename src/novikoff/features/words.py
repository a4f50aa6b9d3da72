"""A column of free text: hashed words and pairs of words, weighted by their rarity.

In scripts that are written without spaces, each character counts as a word.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.features.base import (
    Floats,
    Matrix,
    Note,
    are_finite,
    are_rising,
    are_texts,
    require,
)
from novikoff.files.blocks import Blocks, Whole
from novikoff.files.cells import MISSING, spelled
from novikoff.files.table import Column, Table, is_text

# Thai and Lao, Myanmar, Khmer, then Chinese and Japanese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Punctuation, symbols and emoji. Unlike \W, this leaves the vowel signs of Indic scripts in words.
_SIGNS = "!-/:-@\\[-`{-~\xa1-\xbf\u060c\u061f\u0964\u0965\u2000-\u2bff\U0001f000-\U0001faff"
_WORD = re.compile(rf"[^\s{_SIGNS}{UNSPACED}]+|\S")

_BITS = 24  # of a hash. Only the hashes that occur in training become features.
_PAIR = 2 ** (_BITS - 1)  # the bit that marks the hash of a pair
_PAIR_WEIGHT = 0.5  # pairs are rarer than words, and would drown them
_MOST_FEATURES = 2**18
_MOST_NAMES = 2**16
_SAMPLE_CHARACTERS = 2**24  # of a longer column, an even sample shows which terms are common
_BLOCK_CHARACTERS = 2**18


@dataclass(frozen=True, eq=False)
class Words:
    column: str
    hashes: NDArray[np.int32]  # one for each feature
    rarity: Floats  # inverse document frequency, less for pairs
    terms: list[str]  # what each hash stands for; "" for a rare term, which is not stored

    def __post_init__(self) -> None:
        require(isinstance(self.column, str) and are_texts(self.terms), "words")
        require(are_rising(self.hashes, 2**_BITS) and len(self.hashes) == self.width, "words")
        require(
            are_finite(self.rarity, self.width) and (self.rarity >= _PAIR_WEIGHT).all(), "words"
        )

    @classmethod
    def learn(cls, data: Blocks, column: str) -> "Words":
        texts = _even_sample(data, column)
        blocks = [_Terms(block) for block in _blocks(texts)]
        hashes, rows = np.unique(np.hstack([b.by_row()[1] for b in blocks]), return_counts=True)
        common = np.argsort(-rows, kind="stable")[:_MOST_FEATURES]
        # A term of a single row may be a name or a telephone number: the model keeps only its hash.
        names = _names_of(hashes[common[rows[common] > 1][:_MOST_NAMES]], blocks)
        common.sort()
        hashes, rarity = hashes[common], 1 + np.log((1 + len(texts)) / (1 + rows[common]))
        rarity[hashes >= _PAIR] *= _PAIR_WEIGHT
        return cls(column, hashes, rarity, [names.get(code, "") for code in hashes.tolist()])

    @property
    def width(self) -> int:
        return len(self.terms)

    def names(self) -> list[str]:
        pairs = zip(self.terms, self.hashes.tolist(), strict=True)
        return [f"{self.column}: {term or f'#{code:06x}'}" for term, code in pairs]

    def encode(self, table: Table, note: Note) -> Matrix:
        return scipy.sparse.vstack(
            [self._encode(block) for block in _blocks(_texts(table[self.column]))], "csr"
        )

    def encode_cell(self, text: str) -> tuple[list[int], list[float]]:
        _, features, values = self._entries(["" if text in MISSING else text])
        return features.tolist(), values.tolist()

    def extended(self, table: Table) -> tuple["Words", NDArray[np.intp]]:
        """With the table's new terms, as rare as the rarest known, and where each old one went."""
        more = Words.learn(Whole(table), self.column)
        new = ~np.isin(more.hashes, self.hashes)
        pairs = np.append(self.hashes, more.hashes[new]) >= _PAIR
        weights = np.where(pairs, _PAIR_WEIGHT, 1.0)
        rarest = (self.rarity / weights[: self.width]).max(initial=1.0)
        hashes, rarity = np.append(self.hashes, more.hashes[new]), weights * rarest
        rarity[: self.width] = self.rarity
        terms, order = [*self.terms, *compress(more.terms, new)], np.argsort(hashes)
        grown = Words(self.column, hashes[order], rarity[order], [terms[j] for j in order])
        return grown, np.searchsorted(grown.hashes, self.hashes)

    def _encode(self, texts: list[str]) -> Matrix:
        rows, features, values = self._entries(texts)
        ends = np.searchsorted(rows, np.arange(len(texts) + 1))
        return scipy.sparse.csr_matrix((values, features, ends), shape=(len(texts), self.width))

    def _entries(self, texts: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats]:
        rows, hashes = _Terms(texts).by_row()
        features = self._feature_from_one[hashes] - 1
        rows, features = rows[features >= 0], features[features >= 0]
        values = self.rarity[features]
        values /= np.sqrt(np.bincount(rows, values * values))[rows]  # each row has length 1
        return rows, features, values

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Leaves the large look-up table behind."""
        return type(self), (self.column, self.hashes, self.rarity, self.terms)

    @cached_property
    def _feature_from_one(self) -> NDArray[np.int32]:
        table = np.zeros(2**_BITS, np.int32)
        table[self.hashes] = np.arange(1, self.width + 1)
        return table


class _Terms:
    """Every word of some texts, then every pair of neighbours. Saved models rely on the hashes."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        split = list(map(words_of, texts))
        lengths = list(map(len, split))
        words = np.fromiter(
            map(zlib.crc32, map(str.encode, chain(*split))), np.uint64, sum(lengths)
        )
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        self._pairs = np.flatnonzero(rows[:-1] == rows[1:])
        terms = np.concatenate([words, words[self._pairs] << 32 | words[self._pairs + 1]])
        # Multiplicative hashing (Knuth): the top bits depend on all bits of both words.
        self.hashes = (terms * np.uint64(0x9E3779B97F4A7C15) >> (65 - _BITS)).astype(np.int32)
        self.hashes[len(words) :] |= _PAIR
        self._rows = np.concatenate([rows, rows[self._pairs]])

    def by_row(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Rows and their hashes, in order and without repeats."""
        keys = np.sort(self._rows.astype(np.int64) << _BITS | self.hashes)
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] > keys[:-1]]])
        return keys >> _BITS, (keys & (2**_BITS - 1)).astype(np.int32)

    def spell(self, wanted: NDArray[np.bool_]) -> dict[int, str]:
        """The terms behind the hashes here that the mask marks as wanted."""
        places = np.flatnonzero(wanted[self.hashes])
        found, first = np.unique(self.hashes[places], return_index=True)
        words = list(chain(*map(words_of, self._texts))) if len(found) else []

        def term(place: int) -> str:
            if place < len(words):
                return words[place]
            start = self._pairs[place - len(words)]
            return " ".join(words[start : start + 2])

        return dict(zip(found.tolist(), map(term, places[first].tolist()), strict=True))


def words_of(text: str) -> list[str]:
    """
    >>> words_of("Call NOW: 好吃!")
    ['call', 'now', ':', '好', '吃', '!']
    """
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _names_of(hashes: NDArray[np.int32], blocks: list[_Terms]) -> dict[int, str]:
    names: dict[int, str] = {}
    unnamed = np.zeros(2**_BITS, bool)
    unnamed[hashes] = True
    for block in blocks:
        names |= block.spell(unnamed)
        unnamed[block.hashes] = False
    return names


def _even_sample(data: Blocks, column: str) -> list[str]:
    size = sum(data.map(lambda table: sum(map(len, _texts(table[column]))), [column]))
    count = min(len(data), 1 + int(_SAMPLE_CHARACTERS / max(1, size) * len(data)))
    return _texts(data.pick(np.arange(count) * len(data) // count, [column])[column])


def _texts(column: Column) -> list[str]:
    if is_text(column):
        return ["" if text in MISSING else text for text in column.tolist()]
    return ["" if np.isnan(number) else spelled(number) for number in column]


def _blocks(texts: list[str]) -> Iterator[list[str]]:
    step = max(1, _BLOCK_CHARACTERS * len(texts) // max(1, sum(map(len, texts))))
    return (texts[start : start + step] for start in range(0, len(texts) or 1, step))
