"""The perceptron's loop. Every form and every rule runs through `sweep`."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined, spliced
from novikoff.engine.rules.rule import (
    Mistake,
    Rule,
    planes_learn_apart,
    side,
    step_size,
    updates_for,
)
from novikoff.engine.scoring import NOT_FINITE, judge
from novikoff.engine.shuffle import permute, pick
from novikoff.engine.storage.rows import (
    Storage,
    Visit,
    Weights,
    add_row,
    fetch_label,
    reach_after,
    refresh_plane,
    rounding_bound,
    surely_right,
)

NO_ROW, NO_SHUFFLE = -1, -1
# One correction: its row and plane, the visits before it, and its step, eta times y.
LOG_LINE = np.dtype([("row", "u4"), ("plane", "u4"), ("visits", "i8"), ("step", "f8")])


class Task(NamedTuple):
    """What to learn."""

    labels: ndarray
    row_weights: ndarray  # empty: all are 1
    rate: float
    bias: float  # the constant appended to each row: 1, or 0 for no intercept


class Workspace(NamedTuple):
    """What the loop changes."""

    weights: Weights
    scoring: Weights  # those that find the mistakes: the same, or for a batch step a frozen copy
    timed_steps: Weights  # each step times the visits before it, for the average; empty: not kept
    log: ndarray  # empty: not kept
    wrong: ndarray  # room for the planes that a rule finds wrong


@spliced
def sweep(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    order: ndarray,
    times: ndarray,
    visits: int,
    max_updates: int,
    logged: int,
) -> tuple[int, int, int, int]:
    """Visit the rows in `order`, or fewer if the updates run out.

    If `order` is only part of a pass, `times` holds each row's place in that pass, and then the
    length of the pass. Returns the visits and updates made, the lines now in the log, and the row
    whose score is not finite, if there is one.
    """
    (w, b), scoring, wrong = work.weights, work.scoring, work.wrong
    (unit, reach), position, updates, eta = rounding_bound(rows, scoring), -1, 0, 0.0
    while position + 1 < len(order):
        position += 1
        position += surely_right(rows, order[np.uint64(position)], scoring, rule.margin)
        if position >= len(order):
            break
        i = order[np.uint64(position)]
        visit = Visit(order, 0, position, len(order), i)
        fetch_label(rows, visit, task.labels)
        label = task.labels[i]

        count, length, _ = judge(rule, rows, visit, label, scoring, unit, reach, wrong)
        if count == 0:  # y f(x) > margin
            continue
        if count == NOT_FINITE:
            return position, updates, logged, i
        weight = row_weight(task, i)
        if weight == 0.0:
            continue
        while updates_for(rule, count - 1) >= max_updates - updates:
            count -= 1  # the cap falls between two of this row's planes
        for index in range(count):  # for two classes, there is one plane
            plane = wrong[index]
            if index == 0 or planes_learn_apart(rule):
                mistake = Mistake(rows, scoring, task.bias, i, label, plane, wrong)
                eta = weight * step_size(rule, task.rate, mistake)
            y = side(rule, plane, label)
            add_row(rows, w, plane, eta * y, i)  # w += eta y x
            b[plane] += eta * y * task.bias  # b += eta y

            refresh_plane(rows, visit, scoring, plane)
            reach = reach_after(rows, reach, eta * length)
            before = visits + (times[position] if len(times) else position)
            logged = _note_step(rows, task, work, i, plane, eta * y, before, logged)
        updates += updates_for(rule, count)
        if updates == max_updates:
            return position + 1, updates, logged, NO_ROW
    return times[-1] if len(times) else len(order), updates, logged, NO_ROW


@spliced
def _note_step(
    rows: Storage,
    task: Task,
    work: Workspace,
    i: int,
    plane: int,
    step: float,
    before: int,
    logged: int,
) -> int:
    """For the average and in the log, where those are kept. Returns the lines in the log."""
    if len(work.timed_steps.b):
        add_row(rows, work.timed_steps.w, plane, step * before, i)
        work.timed_steps.b[plane] += step * before * task.bias
    if not len(work.log):
        return logged
    line = work.log[logged]
    line.row, line.plane, line.visits, line.step = i, plane, before, step
    return logged + 1


@inlined
def row_weight(task: Task, i: int) -> float:
    return task.row_weights[i] if len(task.row_weights) else 1.0


@compiled
def run_passes(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    order: ndarray,
    times: ndarray,
    among: ndarray,
    visits: int,
    max_updates: int,
    seed: int,
    first_pass: int,
    mistakes: ndarray,
) -> tuple[int, int, int, int]:
    """Sweep once for each entry of `mistakes`, and put the number of updates there.

    With a seed, each sweep's `order` is a permutation: of the rows `among`, unless that is empty.
    Returns early after a clean sweep, or at the cap. Gives the sweeps made, the visits so far, the
    lines in the log, and any row as `sweep` does.
    """
    logged = 0
    for done in range(len(mistakes)):
        if seed != NO_SHUFFLE:
            permute(order, seed, first_pass + done)
            if len(among):
                pick(order, among)
        visited, updates, logged, bad_row = sweep(
            rule, rows, task, work, order, times, visits, max_updates, logged
        )
        visits += visited
        max_updates -= updates
        mistakes[done] = updates
        if updates == 0 or max_updates == 0 or bad_row != NO_ROW:
            return done + 1, visits, logged, bad_row
    return len(mistakes), visits, logged, NO_ROW


@compiled
def repeat_steps(rows: Storage, weights: Weights, bias: float, log: ndarray) -> None:
    """Take the logged steps again, with the same sums as `sweep`."""
    for line in log:
        add_row(rows, weights.w, line.plane, line.step, line.row)
        weights.b[line.plane] += line.step * bias
