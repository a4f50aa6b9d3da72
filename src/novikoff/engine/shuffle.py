"""Random row orders that depend only on a seed and a round, so that a run can resume anywhere."""

from typing import Any

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined


@inlined
def _random_bits(stream: Any, index: int) -> Any:
    """Output number `index` of the SplitMix64 generator (Steele, Lea and Flood, 2014)."""
    z = np.uint64(stream) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _stream(seed: int, round_number: int) -> Any:
    return _random_bits(_random_bits(seed, 0), round_number)


@inlined
def _below(bound: int, bits: Any) -> Any:
    return np.uint32(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@compiled
def permute(order: ndarray, seed: int, round_number: int) -> None:
    """Fill `order` with a random permutation of its positions (Fisher and Yates, inside out)."""
    stream = _stream(seed, round_number)
    for i in range(len(order)):  # draws first: this loop runs in vector instructions
        order[i] = _below(i + 1, _random_bits(stream, i))
    for i in range(len(order)):
        j = order[i]
        order[i] = order[j]
        order[j] = i


@compiled
def draw(order: ndarray, n: int, seed: int, round_number: int) -> None:
    """Fill `order` with independent draws from n rows."""
    stream = ~_stream(seed, round_number)
    for i in range(len(order)):
        order[i] = _below(n, _random_bits(stream, i))


@inlined
def pick(places: ndarray, rows: ndarray) -> ndarray:
    """Replace each place with the row that stands there."""
    for i in range(len(places)):
        places[i] = rows[places[i]]
    return places
