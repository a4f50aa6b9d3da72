"""One short run of two classes for each of many seeds, with no return to Python between them.

Both functions fill a line of `ends` for each seed from the first on, and return how many they
filled before they had looked at about so many rows.
"""

from typing import NamedTuple

from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.loop import NO_ROW, Task, Workspace, run_passes
from novikoff.engine.rules.rule import Rule
from novikoff.engine.search import CLEAN, PAUSED, RANDOM, Search, correct_one_by_one
from novikoff.engine.storage.rows import Storage, Weights

# A line of `ends` holds these, then the kept w, then its b. The line `start` is laid out alike.
UPDATES, OUTCOME, FIRST_WEIGHT = range(3)
AT_LIMIT, CONVERGED, OVERFLOWED = range(3)


class SmallPocket(NamedTuple):
    """For rows that fit the processor's cache, where scoring all of them at once is quickest."""

    columns: ndarray  # of X
    signs: ndarray
    scores: ndarray  # room for them


@compiled
def shuffled_runs(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    start: ndarray,
    order: ndarray,
    mistakes: ndarray,
    max_updates: int,
    first_seed: int,
    looks: int,
    ends: ndarray,
) -> int:
    """Each run makes at most one pass for each entry of `mistakes`."""
    for run in range(len(ends)):
        _reset(work.weights, start)
        none, seed = order[:0], first_seed + run
        made, visits, _, bad_row = run_passes(
            rule, rows, task, work, order, none, none, 0, max_updates, seed, 0, mistakes
        )
        _keep_weights(ends[run], work.weights)
        _keep_outcome(ends[run], mistakes[:made].sum(), mistakes[made - 1] == 0, bad_row)
        looks -= visits
        if looks <= 0:
            return run + 1
    return len(ends)


@compiled
def runs_of_random_mistakes(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    start: ndarray,
    order: ndarray,
    room: Search,
    pocket: SmallPocket | None,
    most: int,
    first_seed: int,
    looks: int,
    ends: ndarray,
) -> int:
    """Each run makes at most so many updates."""
    at_once = most if pocket is None else 1
    for run in range(len(ends)):
        _reset(work.weights, start)
        search, end = Search(RANDOM, first_seed + run, room.draws, room.shuffled), ends[run]
        updates, bad_row, stop, fewest = 0, NO_ROW, PAUSED, len(order) + 1
        while True:
            wrong = -1 if pocket is None else _count_wrong(pocket, work.weights)
            if wrong < fewest or pocket is None:
                fewest = wrong
                _keep_weights(end, work.weights)
            if updates == most or stop == CLEAN or bad_row != NO_ROW:
                break
            _, updates, _, bad_row, stop = correct_one_by_one(
                rule, rows, task, work, search, None, order, 0, updates, most, at_once, 2**62
            )
        _keep_outcome(end, updates, stop == CLEAN, bad_row)
        looks -= (1 + updates) * len(order)
        if looks <= 0:
            return run + 1
    return len(ends)


@inlined
def _count_wrong(pocket: SmallPocket, weights: Weights) -> int:
    """Each score is summed left to right, as ever, but many rows share a vector instruction."""
    columns, signs, scores = pocket
    for i in range(len(scores)):
        scores[i] = 0.0
    for j in range(len(columns)):
        weight, column = weights.w[0, j], columns[j]
        for i in range(len(scores)):
            scores[i] += weight * column[i]
    wrong, b = 0, weights.b[0]
    for i in range(len(scores)):
        wrong += signs[i] * (scores[i] + b) <= 0
    return wrong


@inlined
def _reset(weights: Weights, start: ndarray) -> None:
    for j in range(len(start) - FIRST_WEIGHT - 1):
        weights.w[0, j] = start[FIRST_WEIGHT + j]
    weights.b[0] = start[-1]


@inlined
def _keep_weights(end: ndarray, weights: Weights) -> None:
    for j in range(len(end) - FIRST_WEIGHT - 1):
        end[FIRST_WEIGHT + j] = weights.w[0, j]
    end[-1] = weights.b[0]


@inlined
def _keep_outcome(end: ndarray, updates: int, clean: bool, bad_row: int) -> None:
    end[UPDATES] = updates
    end[OUTCOME] = OVERFLOWED if bad_row != NO_ROW else CONVERGED if clean else AT_LIMIT
