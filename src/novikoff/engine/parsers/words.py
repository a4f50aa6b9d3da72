"""The loop that splits UTF-8 text into words and hashes them. Saved models rely on the hashes."""

from typing import Any

import numpy as np
from numpy import ndarray, uint64

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.parsers.decimals import Text, byte

LETTER, SPACE, ALONE = range(3)  # what a character is: part of a word, between words, or a word
PAIR, GRAM = 2**23, 2**24  # where the hashes of pairs and of character n-grams start
ROW_SHIFT = 25
_GOLDEN = uint64(0x9E3779B97F4A7C15)


def _crc_of(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ 0xEDB88320 * (value & 1)
    return value


_CRC = np.array(list(map(_crc_of, range(256))), np.uint64)


@compiled
def hash_terms(
    text: Text, ends: ndarray, kinds: ndarray, with_grams: bool, keys: ndarray, spans: ndarray
) -> int:
    """Write `row << ROW_SHIFT | hash` for each word and pair of neighbours, and count them.

    Row i stops at byte `ends[i]`, and `kinds` says what each character is. `spans` gets where each
    term starts and stops. `with_grams` adds every run of 2 to 5 characters in a word, its two
    edges counted. There are at most two terms for each byte, or with those, six.
    """
    at, count = 0, 0
    for row in range(len(ends)):
        base, previous, previous_start = row << ROW_SHIFT, uint64(0), -1
        while at < ends[row]:
            start = at
            character, at = _character(text, at)
            if kinds[character] == SPACE:
                continue
            first_end = at
            while kinds[character] == LETTER and at < ends[row]:
                following, after = _character(text, at)
                if kinds[following] != LETTER:
                    break
                at = after
            word = _crc32(text, start, at)
            keys[count], spans[count, 0], spans[count, 1] = base | _spread(word), start, at
            count += 1
            if previous_start >= 0:
                keys[count] = base | PAIR | _spread(previous << uint64(32) | word)
                spans[count, 0], spans[count, 1] = previous_start, at
                count += 1
            previous, previous_start = word, start
            if with_grams and at > first_end:
                count = _add_grams(text, start, at, base, keys, count)
    return count


@inlined
def _character(text: Text, at: int) -> tuple[Any, Any]:
    """Its code point, and where the next starts."""
    first = np.int64(byte(text, at))
    if first < 0x80:
        return first, at + 1
    size = 2 + (first >= 0xE0) + (first >= 0xF0)
    code = first & 0x7F >> size
    for more in range(1, size):
        code = code << 6 | byte(text, at + more) & 0x3F
    return code, at + size


@inlined
def _crc32(text: Text, start: int, stop: int) -> Any:
    crc = uint64(0xFFFFFFFF)
    for at in range(start, stop):
        crc = _CRC[(crc ^ uint64(byte(text, at))) & uint64(0xFF)] ^ crc >> uint64(8)
    return crc ^ uint64(0xFFFFFFFF)


@inlined
def _spread(term: Any) -> Any:
    """Multiplicative hashing (Knuth): the top 23 bits depend on all bits of the term."""
    return np.int64(term * _GOLDEN >> uint64(41))


@inlined
def _add_grams(text: Text, at: int, stop: int, base: int, keys: ndarray, count: int) -> int:
    edge, seen = uint64(1), 1
    one, two, three, four = edge, edge, edge, edge  # hashes of the last so many characters
    while at <= stop:
        if at < stop:
            character, at = _character(text, at)
            last = uint64(character + 2)
        else:
            last, at = edge, at + 1
        runs = _then(one, last), _then(two, last), _then(three, last), _then(four, last)
        for size in range(min(seen, 4)):
            keys[count] = base | GRAM | _spread(runs[size])
            count += 1
        one, two, three, four, seen = last, runs[0], runs[1], runs[2], seen + 1
    return count


@inlined
def _then(run: Any, character: Any) -> Any:
    mixed = run * _GOLDEN
    return (mixed ^ mixed >> uint64(29)) + character
