"""Gallant's pocket: the weights with the fewest wrong predictions so far."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, spliced
from novikoff.engine.loop import Task, Workspace, row_weight
from novikoff.engine.rules.rule import Rule
from novikoff.engine.scoring import NOT_FINITE, judge
from novikoff.engine.storage.rows import Storage, Visit, Weights, rounding_bound


class Pocket(NamedTuple):
    counter: Rule  # with no margin, so that its mistakes are the wrong predictions and the ties
    best: Weights
    by_feature: bool  # the layout of the weights
    every_row: ndarray  # in any order
    fewest: ndarray  # one count for all planes, or one for each if they learn apart
    counts: ndarray


@spliced
def _count_wrong(
    rows: Storage, task: Task, weights: Weights, wrong: ndarray, pocket: Pocket, limit: float
) -> int:
    """Fill the pocket's `counts`, by row weight.

    Returns the position at which they passed `limit`, or the number of rows. A row whose score
    is not finite stops the count too, so that the next sweep finds it.

    A count in all moves the wrong rows to the front of `every_row`, where they will end the next
    one sooner. Not so with row weights, whose sum would depend on the order.
    """
    rule, order, counts = pocket.counter, pocket.every_row, pocket.counts
    (unit, reach), total, front = rounding_bound(rows, weights), 0.0, 0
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
def consider(rows: Storage, task: Task, work: Workspace, pocket: Pocket) -> int:
    """Put the present weights in the pocket if they do better. A tie keeps the earlier ones.

    Returns the position in `every_row` at which the count ended.
    """
    (w, b), (_, best, by_feature, order, fewest, counts) = work.weights, pocket
    limit = fewest[0] if len(fewest) == 1 else math.inf
    end = _count_wrong(rows, task, work.weights, work.wrong, pocket, limit)
    if end < len(order):
        return end
    for plane in range(len(b)):
        if counts[plane % len(counts)] < fewest[plane % len(counts)]:
            best.b[plane] = b[plane]
            for j in range(w.size // len(b)):
                at = (j, plane) if by_feature else (plane, j)
                best.w[at] = w[at]
    for plane in range(len(counts)):
        fewest[plane] = min(fewest[plane], counts[plane])
    return end
