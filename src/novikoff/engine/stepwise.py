"""Runs that look at all rows between two updates: the pocket, and orders that seek mistakes."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.loop import NO_ROW, NOT_FINITE, State, Task, judge, row_weight, sweep
from novikoff.engine.rows import Rows, Visit, Weights
from novikoff.engine.rules import Rule
from novikoff.engine.shuffle import draw, permute

ONWARD, FIRST, RANDOM = range(3)
PAUSED, CLEAN = -2, -3  # in place of a row that the storage lacks


class Search(NamedTuple):
    """How to find the next mistake: onward in an order, or the first or a random one of all."""

    kind: int
    seed: int
    draws: ndarray  # room for a few random rows
    shuffled: ndarray  # room for all of them


class Pocket(NamedTuple):
    """Gallant's pocket: the weights with the fewest training mistakes so far."""

    best: Weights
    by_feature: bool  # the layout of the weights
    every_row: ndarray  # in any order
    # One count for all planes, one for each if they learn apart, or none if there is no pocket.
    fewest: ndarray
    counts: ndarray
    waiting: Weights  # unless empty, takes the plane after each update, for the caller to consider


@compiled
def count_mistakes(
    rule: Rule,
    rows: Rows,
    task: Task,
    weights: Weights,
    wrong: ndarray,
    order: ndarray,
    limit: float,
    counts: ndarray,
) -> int:
    """Count the mistakes, by row weight: in all, or for each plane if `counts` has room.

    Returns the position at which they passed `limit`, or the end of `order`. A row whose score
    is not finite stops the count too, so that the next sweep finds it.

    A count in all moves the mistakes to the front of `order`, where they will end the next one
    sooner. Not so with row weights, whose sum would depend on the order.
    """
    (unit, reach), total, front = rows.rounding_bound(weights), 0.0, 0
    reorders = len(counts) == 1 and not len(task.row_weights)
    for plane in range(len(counts)):
        counts[plane] = 0.0
    for position in range(len(order)):
        i = order[position]
        visit = Visit(order, 0, position, len(order), i)
        count, _, _ = judge(rule, rows, visit, task.labels[i], weights, unit, reach, wrong)
        total += count * row_weight(task, i)
        if total > limit or count == NOT_FINITE:
            return position
        if reorders:  # with no branch, which the processor could not foresee
            other = np.uint64(position - (count > 0) * (position - front))
            order[position], order[other] = order[other], i
            front += count > 0
        if len(counts) > 1:
            for index in range(count):
                counts[wrong[index]] += row_weight(task, i)
    if len(counts) == 1:
        counts[0] = total
    return len(order)


@compiled
def consider(rule: Rule, rows: Rows, task: Task, state: State, pocket: Pocket) -> None:
    """Put the present weights in the pocket if they do better. A tie keeps the earlier ones."""
    (w, b), (best, by_feature, order, fewest, counts, _) = state.weights, pocket
    limit = fewest[0] if len(fewest) == 1 else math.inf
    end = count_mistakes(rule, rows, task, state.weights, state.wrong, order, limit, counts)
    if end < len(order):
        return
    for plane in range(len(b)):
        if counts[plane % len(counts)] < fewest[plane % len(counts)]:
            best.b[plane] = b[plane]
            for j in range(w.size // len(b)):
                at = (j, plane) if by_feature else (plane, j)
                best.w[at] = w[at]
    for plane in range(len(counts)):
        fewest[plane] = min(fewest[plane], counts[plane])


@compiled
def correct_one_by_one(
    rule: Rule,
    rows: Rows,
    task: Task,
    state: State,
    search: Search,
    pocket: Pocket,
    order: ndarray,
    visits: int,
    updates: int,
    update_cap: int,
    most: int,
    looks: int,
) -> tuple[int, int, int, int, int]:
    """Find and correct at most `most` mistaken rows, with about so many `looks` at rows.

    Returns the visits and updates so far, the lines in the log, any row whose score is not
    finite, and why it stopped: PAUSED, CLEAN, or the row that the storage must fetch first.
    """
    logged, no_times = 0, order[:0]
    for done in range(most):
        rest, looked = _from_next_mistake(rule, rows, task, state, search, order, updates)
        if search.kind == ONWARD:
            visits, order = visits + len(order) - len(rest), rest[1:]
        if not len(rest):
            return visits, updates, logged, NO_ROW, CLEAN
        if not rows.holds(rest[0]):
            return visits, updates, logged, NO_ROW, rest[0]
        _, made, logged, bad_row = sweep(
            rule, rows, task, state, rest[:1], no_times, visits, update_cap - updates, logged
        )
        visits, updates = visits + 1, updates + made
        if len(pocket.waiting.b):
            pocket.waiting.b[done] = state.weights.b[0]
            for j in range(pocket.waiting.w.shape[1]):
                pocket.waiting.w[done, j] = state.weights.w[0, j]
        elif len(pocket.fewest):
            consider(rule, rows, task, state, pocket)
            looked += len(pocket.every_row)
        looks -= looked + 4
        if bad_row != NO_ROW or updates == update_cap or looks <= 0:
            return visits, updates, logged, bad_row, PAUSED
    return visits, updates, logged, NO_ROW, PAUSED


@inlined
def _from_next_mistake(
    rule: Rule, rows: Rows, task: Task, state: State, search: Search, order: ndarray, updates: int
) -> tuple[ndarray, int]:
    """The rest of an order from the next row to correct, if any, and the rows looked at."""
    weights, wrong, no_counts = state.weights, state.wrong, state.weights.b[:0]
    if search.kind == RANDOM:
        # The first mistake among random draws, or in a random order, is a uniform draw.
        draw(search.draws, len(order), search.seed, updates)
        found = count_mistakes(rule, rows, task, weights, wrong, search.draws, 0.0, no_counts)
        if found < len(search.draws):
            return search.draws[found:], found
        order = search.shuffled
        permute(order, search.seed, updates)
    found = count_mistakes(rule, rows, task, weights, wrong, order, 0.0, no_counts)
    return order[found:], len(order) if search.kind == RANDOM else found
