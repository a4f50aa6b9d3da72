"""Runs that look at all rows between two updates: the pocket, and orders that seek mistakes."""

from typing import NamedTuple

from numpy import ndarray

from novikoff.engine.jit import compiled, spliced
from novikoff.engine.loop import NO_ROW, Task, Workspace, sweep
from novikoff.engine.pocket import Pocket, consider
from novikoff.engine.rules.rule import Rule
from novikoff.engine.scoring import judge
from novikoff.engine.shuffle import draw, permute, pick
from novikoff.engine.storage.rows import Storage, Visit, holds, rounding_bound

ONWARD, FIRST, RANDOM = range(3)
PAUSED, CLEAN = -2, -3  # in place of a row that the storage lacks


class Search(NamedTuple):
    """How to find the next mistake: onward in an order, or the first or a random one of all."""

    kind: int
    seed: int
    draws: ndarray  # room for a few random rows
    shuffled: ndarray  # room for all of them


@compiled
def correct_one_by_one(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    search: Search,
    pocket: Pocket | None,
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
    for _ in range(most):
        rest, looked = _from_next_mistake(rule, rows, task, work, search, order, updates)
        if search.kind == ONWARD:
            visits, order = visits + len(order) - len(rest), rest[1:]
        if not len(rest):
            return visits, updates, logged, NO_ROW, CLEAN
        if not holds(rows, rest[0]):
            return visits, updates, logged, NO_ROW, rest[0]
        _, made, logged, bad_row = sweep(
            rule, rows, task, work, rest[:1], no_times, visits, update_cap - updates, logged
        )
        visits, updates = visits + 1, updates + made
        if pocket is not None:
            consider(rows, task, work, pocket)
            looked += len(pocket.every_row)
        looks -= looked + 4
        if bad_row != NO_ROW or updates == update_cap or looks <= 0:
            return visits, updates, logged, bad_row, PAUSED
    return visits, updates, logged, NO_ROW, PAUSED


@spliced
def _from_next_mistake(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    search: Search,
    order: ndarray,
    updates: int,
) -> tuple[ndarray, int]:
    """The rest of an order from its first mistake or bad score, and the rows looked at."""
    (weights, wrong), drawn = (work.weights, work.wrong), search.kind == RANDOM
    (unit, reach), looked, among = rounding_bound(rows, weights), 0, order
    if drawn:  # the first mistake among random draws, or in a random order, is a uniform draw
        draw(search.draws, len(order), search.seed, updates)
        order = pick(search.draws, among)
    while True:
        for position in range(len(order)):
            i = order[position]
            visit = Visit(order, 0, position, len(order), i)
            if judge(rule, rows, visit, task.labels[i], weights, unit, reach, wrong)[0]:
                return order[position:], looked + position
        if not drawn:
            return order[:0], len(order)
        permute(search.shuffled, search.seed, updates)
        order, drawn, looked = pick(search.shuffled, among), False, len(among)
