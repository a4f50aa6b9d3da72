"""The features that a tagger has weights for, numbered from 1."""

from collections import defaultdict
from itertools import count
from typing import Self

import numpy as np

from novikoff.engine.tagging.keys import look_up
from novikoff.errors import ModelError
from novikoff.tagging.corpus import REACH, Corpus
from novikoff.tagging.templates import Part, Templates
from novikoff.training import Snapshot

_KEYS_AT_ONCE = 2**15  # few enough to stay in the processor's cache


class KeyTable:
    """Numbers keys from 1 as they come. One that it lacks has the number 0."""

    def __init__(self) -> None:
        self.count, self._slots, self._known = 0, np.zeros(1, np.uint32), np.zeros(1, np.uint64)

    @property
    def keys(self) -> np.ndarray:
        return self._known[1 : self.count + 1]

    def number(self, keys: np.ndarray, add: bool = False) -> np.ndarray:
        if add and self.count + len(keys) >= len(self._known):
            old, room = self.keys, 1 << (self.count + len(keys)).bit_length()
            self.count, self._known = 0, np.empty(room, np.uint64)
            self._slots = np.zeros(2 * room, np.uint32)
            self.number(old, add=True)
        numbers = np.empty(len(keys), np.uint32)
        self.count = look_up(keys, self._slots, self._known, self.count, add, numbers)
        return numbers

    def features(self, corpus: Corpus, templates: Templates, add: bool = False) -> np.ndarray:
        """The number of the feature that each template finds at each row of the corpus."""
        windows, hashes = corpus.windows(templates.places), templates.hashes(corpus.words)
        numbers = np.empty((len(windows), len(templates)), np.uint32)
        step = _KEYS_AT_ONCE // len(templates) + 1
        for start in range(0, len(windows), step):
            keys = templates.keys(windows[start : start + step], hashes)
            numbers[start : start + step] = self.number(keys, add).reshape(-1, len(templates))
        return numbers.reshape(-1)


class Lexicon:
    """Each feature is kept as its template and one window of words in which it was seen.

    That gives both its key and its name, in far less room than the name would take.
    """

    def __init__(
        self, templates: Templates, words: list[str], kinds: np.ndarray, windows: np.ndarray
    ) -> None:
        self.templates, self._words, self._kinds, self._windows = templates, words, kinds, windows
        keys, hashes = np.empty(len(kinds), np.uint64), templates.hashes(words)
        for kind in range(len(templates)):
            members = np.flatnonzero(kinds == kind)
            keys[members] = templates.keys(windows.take(members, axis=0), hashes, only=kind)
        self.table = KeyTable()
        self.table.number(keys, add=True)

    @classmethod
    def empty(cls, templates: Templates) -> Self:
        windows = np.empty((0, len(templates.places)), np.int32)
        return cls(templates, [""], np.empty(0, np.uint16), windows)

    def __len__(self) -> int:
        return len(self._kinds)

    def extended(self, corpus: Corpus, entries: np.ndarray) -> "Lexicon":
        """With the features at these places in the result of `KeyTable.features`."""
        rows, kinds = np.divmod(entries, len(self.templates))
        windows = corpus.windows(self.templates.places).take(rows, axis=0)
        windows *= self.templates.reads.take(kinds, axis=0)
        used = np.zeros(len(corpus.words), np.int32)
        used[windows] = 1
        numbers = defaultdict(count(len(self._words)).__next__, zip(self._words, count()))
        used[used > 0] = [numbers[corpus.words[i]] for i in np.flatnonzero(used).tolist()]
        kinds = np.concatenate([self._kinds, kinds.astype(np.uint16)])
        windows = np.concatenate([self._windows, used[windows]])
        return Lexicon(self.templates, list(numbers), kinds, windows)

    def name(self, number: int) -> str:
        window = [self._words[word] for word in self._windows[number - 1]]
        return self.templates.name(self._kinds[number - 1], window)

    def snapshot(self) -> Snapshot:
        windows = self._windows[self.templates.reads[self._kinds]]
        meta = {"templates": self.templates.all, "words": self._words}
        return Snapshot(meta, {"kinds": self._kinds, "windows": windows})

    @classmethod
    def restore(cls, snapshot: Snapshot, columns: int) -> Self:
        listed = [tuple(Part(*part) for part in parts) for parts in snapshot.meta["templates"]]
        offsets, width = range(-REACH, REACH + 1) if columns else [0], range(columns or 1)
        for _, offset, column in (part for parts in listed for part in parts):
            if (
                {type(offset), type(column)} != {int}
                or offset not in offsets
                or column not in width
            ):
                raise ModelError("A template looks outside the tokens.")
        templates, words = Templates(listed), list(snapshot.meta["words"])
        kinds = snapshot.array("kinds", np.uint16, None)
        reads = templates.reads[kinds]
        windows = np.zeros(reads.shape, np.int32)
        windows[reads] = snapshot.array("windows", np.int32, int(reads.sum()))
        if (
            not 0
            <= windows.min(initial=0)
            <= windows.max(initial=0)
            < len(set(words))
            == len(words)
        ):
            raise ModelError("A feature names a word that is not listed, or is listed twice.")
        lexicon = cls(templates, words, kinds, windows)
        if lexicon.table.count != len(lexicon):
            raise ModelError("A feature is listed twice.")
        return lexicon
