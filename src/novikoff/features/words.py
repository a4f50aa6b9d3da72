"""A column of free text: its commonest terms, weighted by their rarity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.engine.parsers.words import GRAM, PAIR, ROW_SHIFT
from novikoff.features.base import Floats, Matrix, Note, are_finite, are_rising, are_texts, require
from novikoff.features.design import PLAIN, Design
from novikoff.features.terms import Terms
from novikoff.files.blocks import Blocks, Whole
from novikoff.files.cells import MISSING, spelled
from novikoff.files.table import Column, Table, is_text
from novikoff.threads import in_parallel, thread_count

# Of a word, a pair and a run of characters. The latter are many, and would drown the words.
_WEIGHTS = np.array([1.0, 0.5, 0.4])
_MOST_FEATURES = 2**18
_MOST_NAMES = 2**16
_SAMPLE_CHARACTERS = 2**24  # of a longer column, an even sample shows which terms are common
_BLOCK_CHARACTERS = 2**18


@dataclass(frozen=True, eq=False)
class Words:
    column: str
    hashes: NDArray[np.int32]  # one for each feature
    rarity: Floats  # inverse document frequency, times the weight of the term's kind
    terms: list[str]  # what each hash stands for; "" for a rare term or a run of characters

    def __post_init__(self) -> None:
        require(isinstance(self.column, str) and are_texts(self.terms), "words")
        require(are_rising(self.hashes, GRAM + PAIR) and len(self.hashes) == self.width, "words")
        require(are_finite(self.rarity, self.width), "words")
        require((self.rarity >= _WEIGHTS.min()).all(), "words")

    @classmethod
    def learn(cls, data: Blocks, column: str, design: Design = PLAIN) -> "Words":
        texts = _even_sample(data, column)
        blocks = list(_blocks(texts))
        kinds = design.pairs, design.characters
        found = in_parallel(lambda block: Terms(block, *kinds).by_row()[1], blocks, thread_count())
        hashes, rows = np.unique(np.hstack(found, dtype=np.int32), return_counts=True)
        common = np.argsort(-rows, kind="stable")[:_MOST_FEATURES]
        # A term of a single row may be a name or a telephone number: the model keeps only its hash.
        named = common[(rows[common] > 1) & (hashes[common] < GRAM)][:_MOST_NAMES]
        names = _names_of(hashes[named], blocks)
        common.sort()
        hashes, rarity = hashes[common], 1 + np.log((1 + len(texts)) / (1 + rows[common]))
        rarity *= _WEIGHTS[hashes // PAIR]
        return cls(column, hashes, rarity, [names.get(code, "") for code in hashes.tolist()])

    @property
    def width(self) -> int:
        return len(self.terms)

    @cached_property
    def has_pairs(self) -> bool:
        return bool((self.hashes & PAIR).any())

    @cached_property
    def has_grams(self) -> bool:
        return bool((self.hashes & GRAM).any())

    def names(self) -> list[str]:
        pairs = zip(self.terms, self.hashes.tolist(), strict=True)
        return [f"{self.column}: {term or f'#{code:06x}'}" for term, code in pairs]

    def encode(self, table: Table, note: Note) -> Matrix:
        blocks, _ = list(_blocks(_texts(table[self.column]))), self._feature_from_one
        found = in_parallel(self._entries, blocks, thread_count())
        lengths, features, values = map(np.concatenate, zip(*found, strict=True))
        ends = np.concatenate([[0], np.cumsum(lengths)])
        return scipy.sparse.csr_matrix((values, features, ends), shape=(len(table), self.width))

    def encode_cell(self, text: str) -> tuple[list[int], list[float]]:
        _, features, values = self._entries(["" if text in MISSING else text])
        return features.tolist(), values.tolist()

    def extended(self, table: Table) -> tuple["Words", NDArray[np.intp]]:
        """With the table's new terms, as rare as the rarest known, and where each old one went."""
        design = Design(pairs=self.has_pairs, characters=self.has_grams)
        more = Words.learn(Whole(table), self.column, design)
        new = ~np.isin(more.hashes, self.hashes)
        rarest = (self.rarity / _WEIGHTS[self.hashes // PAIR]).max(initial=1.0)
        hashes = np.append(self.hashes, more.hashes[new])
        rarity = np.append(self.rarity, rarest * _WEIGHTS[more.hashes[new] // PAIR])
        terms, order = [*self.terms, *compress(more.terms, new)], np.argsort(hashes)
        grown = replace(
            self, hashes=hashes[order], rarity=rarity[order], terms=[terms[j] for j in order]
        )
        return grown, np.searchsorted(grown.hashes, self.hashes)

    def _entries(self, texts: list[str]) -> tuple[NDArray[Any], NDArray[np.int32], Floats]:
        """How many features each text has, which they are, and their values."""
        rows, hashes = Terms(texts, self.has_pairs, self.has_grams).by_row()
        features = self._feature_from_one[hashes]
        known = np.flatnonzero(features)
        rows, features = rows[known], features[known] - 1
        values = self.rarity[features]
        values /= np.sqrt(np.bincount(rows, values * values))[rows]  # each row has length 1
        return np.bincount(rows, minlength=len(texts)), features, values

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Leaves the large look-up table behind."""
        return type(self), (self.column, self.hashes, self.rarity, self.terms)

    @cached_property
    def _feature_from_one(self) -> NDArray[np.int32]:
        table = np.zeros(GRAM + PAIR * self.has_grams, np.int32)
        table[self.hashes] = np.arange(1, self.width + 1)
        return table


def _names_of(hashes: NDArray[np.int32], blocks: list[list[str]]) -> dict[int, str]:
    names: dict[int, str] = {}
    unnamed = np.zeros(2**ROW_SHIFT, bool)
    unnamed[hashes] = True
    for block in blocks:
        if len(names) < len(hashes):
            found = Terms(block, with_pairs=True, with_grams=False).spell(unnamed)
            unnamed[list(found)] = False
            names |= found
    return names


def _even_sample(data: Blocks, column: str) -> list[str]:
    size = sum(data.map(lambda table: sum(map(len, _texts(table[column]))), [column]))
    count = min(len(data), 1 + int(_SAMPLE_CHARACTERS / max(1, size) * len(data)))
    return _texts(data.pick(np.arange(count) * len(data) // count, [column])[column])


def _texts(column: Column) -> list[str]:
    if not is_text(column):
        return ["" if np.isnan(number) else spelled(number) for number in column]
    texts = column.tolist()
    return texts if MISSING.isdisjoint(texts) else ["" if t in MISSING else t for t in texts]


def _blocks(texts: list[str]) -> Iterator[list[str]]:
    step = max(1, _BLOCK_CHARACTERS * len(texts) // max(1, sum(map(len, texts))))
    return (texts[start : start + step] for start in range(0, len(texts) or 1, step))
