"""A tagger's weights, and what they say about tokens."""

import math

import numpy as np

from novikoff.engine.tagging.viterbi import Chain, Tokens, decode, max_marginals
from novikoff.tagging.corpus import Corpus
from novikoff.tagging.spans import Tagset


def tokens_of(corpus: Corpus, features: np.ndarray, templates: int) -> Tokens:
    indptr = (corpus.indptr * templates).view(np.uint64)  # unsigned numbers index faster
    return Tokens(corpus.starts, indptr, features, corpus.values)


def _lanes(labels: int) -> int:
    """How many labels to work on at once: up to four vector registers of eight."""
    return min(32, 8 * math.ceil(labels / 8))


def padded(labels: int) -> int:
    return labels and _lanes(labels) * math.ceil(labels / _lanes(labels))


def tokens_per_call(tagset: Tagset) -> int:
    """Ctrl-C is heard only between compiled calls, and a token's work is each pair of labels."""
    return max(2**25 // padded(len(tagset)) ** 2, 1000)


def new_chain(tagset: Tagset, rows: int) -> Chain:
    """Zero weights, with a row for each feature. Rows take no memory until they are written."""
    n = len(tagset)
    barriers = np.zeros((n + 2, padded(n)), np.float32)
    barriers[:, :n][~np.vstack([tagset.legal[:, :n], tagset.legal[:n, n]])] = -np.inf
    weights = np.zeros((rows, padded(n)), np.float32)
    numbers = np.arange(rows, dtype=np.uint32)
    return Chain(numbers, weights, barriers[:n], barriers[n:], (0,) * _lanes(n))


def lattice_for(tokens: Tokens, chain: Chain, copies: int = 1) -> np.ndarray:
    return np.zeros((copies * np.diff(tokens.starts).max(), chain.weights.shape[1]), np.float32)


def best_labels(tokens: Tokens, chain: Chain) -> np.ndarray:
    labels = np.empty(tokens.starts[-1], np.uint32)
    decode(tokens, chain, lattice_for(tokens, chain), labels)
    return labels


def label_scores(tokens: Tokens, chain: Chain) -> np.ndarray:
    """For each token and label, the score of the best labelling that puts that label there."""
    n, reverse = len(chain.transitions), np.zeros_like(chain.transitions)
    reverse[:, :n] = chain.transitions[:, :n].T
    scores = np.empty((tokens.starts[-1] - tokens.starts[0], n))
    max_marginals(tokens, chain, reverse, lattice_for(tokens, chain, 2), scores)
    return scores
