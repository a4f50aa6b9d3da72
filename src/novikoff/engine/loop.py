"""The perceptron's loop. Every form runs through `sweep`."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.rows import Rows, Visit, Weights
from novikoff.engine.rules import Prediction, Rule, side
from novikoff.engine.shuffle import permute

NOT_FINITE = -1  # in place of a number of wrong planes, or of a class
NO_ROW = -1
NO_CAP = 2**63 - 1


class Task(NamedTuple):
    """What to learn."""

    labels: ndarray
    row_weights: ndarray  # empty: all are 1
    rate: float
    bias: float  # the constant appended to each row: 1, or 0 for no intercept


class State(NamedTuple):
    """What the loop changes."""

    weights: Weights
    judged: Weights  # those that find the mistakes: the same, or for a batch step a frozen copy
    lag: Weights  # each step times the visits before it, which gives the average; empty: not kept
    log: ndarray  # a line (row, plane, visits before) for each correction; empty: not kept
    wrong: ndarray  # room for a rule's answer


@inlined
def sweep(
    rule: Rule,
    rows: Rows,
    task: Task,
    state: State,
    order: ndarray,
    times: ndarray,
    visits: int,
    max_updates: int,
    logged: int,
) -> tuple[int, int, int, int]:
    """Visit the rows in `order`, or fewer if the updates run out.

    If `order` is only part of a pass over all rows, `times` holds each one's place in that pass.
    Returns the visits and updates made, the lines now in the log, and the row whose score is not
    finite, if there is one.
    """
    (w, b), lag, log, updates = state.weights, state.lag, state.log, 0
    unit, reach = rows.rounding_bound(state.judged)
    position = -1
    while position + 1 < len(order):
        position += 1
        position += rows.surely_right(order[np.uint64(position)], state.judged, rule.margin)
        if position >= len(order):
            break
        i = order[np.uint64(position)]
        visit = Visit(order, 0, position, len(order), i)
        rows.fetch_label(visit, task.labels)
        label = task.labels[i]
        count, length, _ = judge(rule, rows, visit, label, state.judged, unit, reach, state.wrong)
        if count == 0:
            continue
        if count == NOT_FINITE:
            return position, updates, logged, i
        eta = task.rate * row_weight(task, i)
        if eta == 0.0:
            continue
        while rule.updates_for(count - 1) >= max_updates - updates:
            count -= 1  # the cap falls between two of this row's planes

        for index in range(count):
            plane = state.wrong[index]
            step = eta * side(rule, plane, label)
            rows.add_row(w, plane, step, i)  # w += eta y x
            b[plane] += step * task.bias  # b += eta y

            rows.refresh_plane(visit, state.judged, plane)
            before = visits + (times[position] if len(times) else position)
            if len(lag.b):
                rows.add_row(lag.w, plane, step * before, i)
                lag.b[plane] += step * before * task.bias
            if len(log):
                log[logged, 0], log[logged, 1], log[logged, 2] = i, plane, before
                logged += 1

        reach = rows.reach_after(reach, eta * length)
        updates += rule.updates_for(count)
        if updates == max_updates:
            return position + 1, updates, logged, NO_ROW
    return len(task.labels) if len(times) else len(order), updates, logged, NO_ROW


@inlined
def judge(
    rule: Any,
    rows: Rows,
    visit: Visit,
    label: int,
    weights: Weights,
    unit: float,
    reach: float,
    wrong: Any,
) -> tuple[int, float, Any]:
    """The rule's answer in plain arithmetic, from the quick scores wherever they settle it."""
    scores, length = rows.quick_scores(visit, weights)
    answer, clearance = rule.find_wrong(scores, label, wrong)
    if length != 0 and not clearance > unit * (reach * length):  # NaN ends up here too
        scores, error = rows.exact_scores(visit.row, weights)
        answer = NOT_FINITE if error else rule.find_wrong(scores, label, wrong)[0]
    return answer, length, scores


@inlined
def row_weight(task: Task, i: int) -> float:
    return task.row_weights[i] if len(task.row_weights) else 1.0


@compiled
def run_passes(
    rule: Rule,
    rows: Rows,
    task: Task,
    state: State,
    order: ndarray,
    times: ndarray,
    visits: int,
    max_updates: int,
    seed: int,
    first_pass: int,
    mistakes: ndarray,
) -> tuple[int, int, int, int]:
    """Make a pass for each entry of `mistakes`, and put the pass's number of updates there.

    A seed of 0 or more shuffles `order` for each pass. Stops after a clean pass, or at the cap.
    Returns the passes made, the visits so far, the lines in the log, and any row as `sweep` does.
    """
    logged = 0
    for done in range(len(mistakes)):
        if seed >= 0:
            permute(order, seed, first_pass + done)
        visited, updates, logged, bad_row = sweep(
            rule, rows, task, state, order, times, visits, max_updates, logged
        )
        visits += visited
        max_updates -= updates
        mistakes[done] = updates
        if updates == 0 or max_updates == 0 or bad_row != NO_ROW:
            return done + 1, visits, logged, bad_row
    return len(mistakes), visits, logged, NO_ROW


@compiled
def classify(
    rows: Rows,
    weights: Weights,
    start: int,
    stop: int,
    exact: bool,
    classes: ndarray,
    all_scores: ndarray,
) -> int:
    """Fill `classes` and, unless it is empty, `all_scores`. Returns the row it stopped at."""
    unit, reach = rows.rounding_bound(weights)
    unit = math.inf if exact else unit
    for i in range(start, stop):
        visit = Visit(None, start, i, stop, np.uint32(i))
        classes[i], _, scores = judge(Prediction(0.0), rows, visit, 0, weights, unit, reach, None)
        if classes[i] == NOT_FINITE:
            return i
        if len(all_scores):
            for plane in range(len(scores)):
                all_scores[i, plane] = scores[plane]
    return stop
