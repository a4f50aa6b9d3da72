"""The structured perceptron's loop (Collins, 2002): the rule, with a labelling as the answer."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.tagging.viterbi import Chain, Tokens, backtrack, forward, score_tokens

FULL = -1  # in place of the number of rows in use


class Ledger(NamedTuple):
    """What training keeps beside the weights."""

    timed_steps: ndarray  # each step times the visits before it, which gives the average
    timed_transitions: ndarray
    origins: ndarray  # for each new row of weights, an entry of `Tokens.features` that has it


@compiled
def learn(
    tokens: Tokens,
    labels: ndarray,
    order: ndarray,
    margins: ndarray,
    visits: int,
    used: int,
    chain: Chain,
    ledger: Ledger,
    lattice: ndarray,
    path: ndarray,
) -> tuple[int, int]:
    """Visit the sentences in `order`. Returns the updates made and the rows of weights in use."""
    updates, pairs, timed_pairs = 0, chain.transitions, ledger.timed_transitions
    for position in range(len(order)):
        start = tokens.starts[order[position]]
        n = tokens.starts[order[position] + 1] - start
        truth, before = labels[start:], np.float32(visits + position)

        score_tokens(tokens, chain, start, n, lattice)
        for t in range(n):  # a rival need only come within the margin, for each label it has wrong
            lattice[t, truth[t]] -= margins[truth[t]]
        forward(chain.lanes, pairs, n, lattice)
        backtrack(pairs, n, lattice, truth, path)

        wrong = False
        for t in range(n):  # w += features(truth) - features(path); what they share cancels
            if truth[t] != path[t]:
                wrong = True
                used = _move_token(
                    tokens, start + t, truth[t], path[t], before, chain, ledger, used
                )
                if used == FULL:
                    return updates, FULL
            if t and (truth[t] != path[t] or truth[t - 1] != path[t - 1]):
                _move(pairs, timed_pairs, truth[t - 1], truth[t], 1, before)
                _move(pairs, timed_pairs, path[t - 1], path[t], -1, before)
        updates += wrong
    return updates, used


@inlined
def _move_token(
    tokens: Tokens,
    token: int,
    true: int,
    rival: int,
    before: Any,
    chain: Chain,
    ledger: Ledger,
    used: int,
) -> int:
    for entry in range(tokens.indptr[token], tokens.indptr[token + 1]):
        feature, value = tokens.features[entry], tokens.values[entry] if len(tokens.values) else 1
        if chain.rows[feature] == 0:  # most features are never in a mistake, and never get a row
            if used == len(chain.weights):
                return FULL
            chain.rows[feature], ledger.origins[used] = used, entry
            used += 1
        _move(chain.weights, ledger.timed_steps, chain.rows[feature], true, value, before)
        _move(chain.weights, ledger.timed_steps, chain.rows[feature], rival, -value, before)
    return used


@inlined
def _move(weights: ndarray, timed: ndarray, row: int, label: int, step: float, before: Any) -> None:
    weights[row, label] += np.float32(step)
    timed[row, label] += np.float32(step) * before
