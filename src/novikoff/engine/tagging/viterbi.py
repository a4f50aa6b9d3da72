"""The best labelling of a sentence, by Viterbi's algorithm.

A labelling scores the weights of each token's features for its label, plus a weight for each
pair of neighbouring labels. An illegal pair has the weight minus infinity.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.tagging.lanes import higher, load, plus, repeat, store, times

_NEVER, _NOTHING = np.float32(-np.inf), np.float32(0)
_RECENTRE = 64  # tokens; float32 would lose small differences in a long sentence's growing sums


class Tokens(NamedTuple):
    """Sentences of tokens, and each token's features as in a CSR matrix."""

    starts: ndarray  # each sentence's first token, and then the number of tokens
    indptr: ndarray
    features: ndarray
    values: ndarray  # empty: all are 1


class Chain(NamedTuple):
    """The weights. Every matrix has a column for each label, padded to whole lanes."""

    rows: ndarray  # each feature's row of `weights`
    weights: ndarray  # row 0 stays zero: it serves every feature that has no weights yet
    transitions: ndarray  # a row for each previous label
    ends: ndarray  # 0 or minus infinity: row 0 for a sentence's first label, row 1 for its last
    lanes: tuple[int, ...]  # an item for each label that is worked on at once


@inlined
def score_tokens(tokens: Tokens, chain: Chain, start: int, n: int, lattice: ndarray) -> None:
    """lattice[t, label] = w[label] . x, for the n tokens of a sentence."""
    lanes = chain.lanes
    for t in range(n):
        first, stop = tokens.indptr[start + t], tokens.indptr[start + t + 1]
        for column in range(0, lattice.shape[1], len(lanes)):
            total = load(lanes, chain.ends, 0, column) if t == 0 else repeat(lanes, 0.0)
            for entry in range(first, stop):
                weights = load(lanes, chain.weights, chain.rows[tokens.features[entry]], column)
                if len(tokens.values):
                    weights = times(weights, repeat(lanes, tokens.values[entry]))
                total = plus(total, weights)
            if t == n - 1:
                total = plus(total, load(lanes, chain.ends, 1, column))
            store(total, lattice, t, column)


@inlined
def forward(lanes: Any, transitions: ndarray, n: int, lattice: ndarray) -> None:
    """Add to each score that of the best path which leads to it."""
    labels = len(transitions)
    for t in range(1, n):
        before = lattice[t - 1]
        if t % _RECENTRE == 0:
            top = before[0]
            for label in range(labels):
                top = max(top, before[label])
            for label in range(labels):
                before[label] -= top
        for column in range(0, lattice.shape[1], len(lanes)):
            best = repeat(lanes, _NEVER)
            for label in range(labels):
                step = load(lanes, transitions, label, column)
                best = higher(plus(repeat(lanes, before[label]), step), best)
            store(plus(load(lanes, lattice, t, column), best), lattice, t, column)


@inlined
def backtrack(
    transitions: ndarray, n: int, lattice: ndarray, truth: ndarray, path: ndarray
) -> None:
    """Read the best path from its end. A tie goes to the first label that is not the true one."""
    after = np.uint32(0)
    for t in range(n - 1, -1, -1):
        scores, own = lattice[t], _NEVER
        if len(truth):
            own = scores[truth[t]] + (transitions[truth[t], after] if t < n - 1 else _NOTHING)
            scores[truth[t]] = _NEVER
        best, top = 0, _NEVER
        for label in range(len(transitions)):
            score = scores[label] + (transitions[label, after] if t < n - 1 else _NOTHING)
            if score > top:
                best, top = label, score
        path[t] = after = truth[t] if own > top else np.uint32(best)


@compiled
def decode(tokens: Tokens, chain: Chain, lattice: ndarray, labels: ndarray) -> None:
    """Fill `labels`. The lattice has room for the longest sentence."""
    for sentence in range(len(tokens.starts) - 1):
        start = tokens.starts[sentence]
        n = tokens.starts[sentence + 1] - start
        score_tokens(tokens, chain, start, n, lattice)
        forward(chain.lanes, chain.transitions, n, lattice)
        backtrack(chain.transitions, n, lattice, labels[:0], labels[start:])


@compiled
def max_marginals(
    tokens: Tokens, chain: Chain, reverse: ndarray, lattice: ndarray, scores: ndarray
) -> None:
    """scores[token, label]: the best labelling that has this label here, up to a token's constant.

    `reverse` is the transitions transposed. The lattice has room for twice the longest sentence.
    """
    for sentence in range(len(tokens.starts) - 1):
        start = tokens.starts[sentence]
        n = tokens.starts[sentence + 1] - start
        mirror, out = lattice[n:], scores[start - tokens.starts[0] :]
        score_tokens(tokens, chain, start, n, lattice)
        for t in range(n):
            for label in range(len(reverse)):
                out[t, label] = mirror[n - 1 - t, label] = lattice[t, label]
        forward(chain.lanes, chain.transitions, n, lattice)
        forward(chain.lanes, reverse, n, mirror)
        for t in range(n):
            for label in range(len(reverse)):
                own = out[t, label]  # both directions have counted it
                if own > _NEVER:
                    out[t, label] = lattice[t, label] - own + mirror[n - 1 - t, label]
