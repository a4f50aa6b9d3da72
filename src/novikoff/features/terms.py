"""Texts as hashed terms: words, pairs of neighbours and, if asked, runs of characters.

In scripts that are written without spaces, each character counts as a word.
"""

import re
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from novikoff.engine.parsers.words import ALONE, GRAM, PAIR, ROW_SHIFT, SPACE, hash_terms

# Thai and Lao, Myanmar, Khmer, then Chinese and Japanese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Punctuation, symbols and emoji. Unlike \W, this leaves the vowel signs of Indic scripts in words.
_SIGNS = "!-/:-@[-`{-~\xa1-\xbf\u060c\u061f\u0964\u0965\u2000-\u2bff\U0001f000-\U0001faff"
_LAST_SPACE = 0x3000


class Terms:
    def __init__(self, texts: list[str], with_pairs: bool, with_grams: bool) -> None:
        if (joined := "".join(texts)).isascii():
            self._text, sizes = joined.lower().encode(), map(len, texts)
        else:
            plain = [_normal(text).encode(errors="replace") for text in texts]
            self._text, sizes = b"".join(plain), map(len, plain)
        ends = np.fromiter(sizes, np.int64, len(texts)).cumsum()
        room = len(self._text) * (6 if with_grams else 2)
        keys, self._spans = np.empty(room, np.int64), np.empty((room, 2), np.int32)
        text = np.frombuffer(self._text, np.uint8)
        self._keys = keys[: hash_terms(text, ends, _kinds(), with_grams, keys, self._spans)]
        self._with_pairs = with_pairs

    def by_row(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Rows and their hashes, in order and without repeats."""
        keys = np.sort(self._keys if self._with_pairs else self._keys[self._keys & PAIR == 0])
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] > keys[:-1]]])
        return keys >> ROW_SHIFT, keys & 2**ROW_SHIFT - 1

    def spell(self, wanted: NDArray[np.bool_]) -> dict[int, str]:
        """The words and pairs behind the hashes here that the mask marks as wanted."""
        hashes = self._keys & 2**ROW_SHIFT - 1
        places = np.flatnonzero(wanted[hashes] & (hashes < GRAM))
        found, first = np.unique(hashes[places], return_index=True)
        spans = self._spans[places[first]].tolist()
        terms = (" ".join(_words(self._text[start:stop].decode())) for start, stop in spans)
        return dict(zip(found.tolist(), terms, strict=True))


def words_of(text: str) -> list[str]:
    """The words that `Terms` hashes.

    >>> words_of("Call NOW: 好吃!")
    ['call', 'now', ':', '好', '吃', '!']
    """
    return _words(_normal(text))


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    alone = _SIGNS.replace("[", "\\[") + UNSPACED
    return re.findall(rf"[^\s{alone}]+|\S", text)


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = np.zeros(0x110000, np.uint8)
    for first, last in re.findall("(.)(?:-(.))?", _SIGNS + UNSPACED):
        kinds[ord(first) : ord(last or first) + 1] = ALONE
    kinds[[code for code in range(_LAST_SPACE + 1) if chr(code).isspace()]] = SPACE
    return kinds
