"""A feature's key is a 64-bit hash of its template and its words. No string is ever built."""

from typing import Any

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined

ABSENT = 0  # the number of a key that a table lacks
NO_PART = -1
_SEED = np.uint64(0x94D049BB133111EB)


@inlined
def _absorb(state: Any, value: Any) -> Any:
    mixed = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


@compiled
def hash_words(views: ndarray, starts: ndarray, attributes: ndarray, hashes: ndarray) -> None:
    """Fill hashes[attribute, word]. A row of `views` holds all the words' code points.

    An attribute is a view, a length (of a prefix; negative, of a suffix; 0 for the whole word),
    and whether a run of equal characters counts as one.
    """
    for a in range(len(attributes)):
        view, length, squeezed = attributes[a, 0], attributes[a, 1], attributes[a, 2]
        for word in range(len(starts) - 1):
            start, stop = starts[word], starts[word + 1]
            if length > 0:
                stop = min(stop, start + length)
            elif length < 0:
                start = max(start, stop + length)
            state = _SEED
            for i in range(start, stop):
                if not (squeezed and i > start and views[view, i] == views[view, i - 1]):
                    state = _absorb(state, views[view, i])
            hashes[a, word] = state


@compiled
def feature_keys(windows: ndarray, parts: ndarray, hashes: ndarray, keys: ndarray) -> None:
    """Fill keys[token, template]. A template's part is a place in the window, and an attribute."""
    for k in range(len(parts)):
        seed = _SEED
        for p in range(parts.shape[1]):
            seed = _absorb(_absorb(seed, parts[k, p, 0]), parts[k, p, 1])
        for token in range(len(windows)):
            keys[token, k] = seed
        for p in range(parts.shape[1]):
            if parts[k, p, 0] == NO_PART:
                break
            place, values = np.uint64(parts[k, p, 0]), hashes[parts[k, p, 1]]
            for token in range(len(windows)):
                keys[token, k] = _absorb(keys[token, k], values[np.uint32(windows[token, place])])


@compiled
def look_up(
    keys: ndarray, slots: ndarray, known: ndarray, count: int, add: bool, numbers: ndarray
) -> int:
    """Fill `numbers` from a hash table with linear probing. Returns the new count of keys.

    A slot holds a number from 1 to `count`, and known[number] is that number's key.
    """
    last = np.uint64(len(slots) - 1)  # the length is a power of two
    for i in range(len(keys)):
        slot = keys[i] & last
        while slots[slot] != ABSENT and known[slots[slot]] != keys[i]:
            slot = (slot + np.uint64(1)) & last
        if add and slots[slot] == ABSENT:
            count += 1
            slots[slot], known[count] = count, keys[i]
        numbers[i] = slots[slot]
    return count
