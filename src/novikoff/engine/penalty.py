"""The loop under a penalty, which shrinks the weights at every visit.

The L2 part scales all weights at once: they are held as w = scale * v. The L1 part is paid by a
weight only when its feature occurs (Tsuruoka, Tsujii and Ananiadou, 2009). So the cost of a visit
follows the length of its row.
"""

from typing import NamedTuple

from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.loop import NO_ROW, Task, Workspace, row_weight
from novikoff.engine.rules.rule import Rule, find_wrong, side, updates_for
from novikoff.engine.storage.rows import Storage, Weights, entries, entry, exact_scores

SCALE, CLOCK = 0, 1
_SMALLEST_SCALE = 1e-6


class Penalty(NamedTuple):
    """Its tables are indexed [plane, feature], whatever the layout of the weights."""

    decay: float  # of the weights, at each visit
    charge: float  # that each visit adds to what a weight owes
    v: ndarray
    timed_steps: ndarray  # empty: not kept
    paid: ndarray  # what the L1 part has added to each weight so far
    owed: ndarray  # by any weight of each plane, had it never paid
    # The scale, and the sum of the scales of all visits so far: what times a step for the average.
    running: ndarray
    no_intercepts: ndarray
    steps: ndarray  # room for each plane's


@compiled
def sweep_with_penalty(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    penalty: Penalty,
    order: ndarray,
    visits: int,
    max_updates: int,
) -> tuple[int, int, int]:
    """As `sweep`. Returns the visits and updates so far, and any row whose score is not finite."""
    (w, b), wrong, steps, running = work.weights, work.wrong, penalty.steps, penalty.running
    updates = 0
    for i in order:
        products, error = exact_scores(rows, i, Weights(w, penalty.no_intercepts))
        if error:
            return visits, updates, i
        for plane in range(len(b)):
            steps[plane] = running[SCALE] * products[plane] + b[plane]
        count, _ = find_wrong(rule, steps, task.labels[i], wrong)
        while count and updates_for(rule, count - 1) >= max_updates - updates:
            count -= 1
        for plane in range(len(b)):
            steps[plane] = 0.0
        for plane in wrong[:count]:
            steps[plane] = task.rate * row_weight(task, i) * side(rule, plane, task.labels[i])

        running[SCALE] *= penalty.decay
        if running[SCALE] < _SMALLEST_SCALE:
            fold_scale(penalty, visits)
        for plane in range(len(b)):
            if steps[plane] or penalty.charge:
                _move(rows, i, penalty, plane)
            b[plane] += steps[plane] * task.bias
            if len(work.timed_steps.b):
                work.timed_steps.b[plane] += steps[plane] * visits * task.bias
        running[CLOCK] += running[SCALE]
        visits, updates = visits + 1, updates + updates_for(rule, count)
        if updates == max_updates:
            break
    return visits, updates, NO_ROW


@inlined
def _move(rows: Storage, i: int, penalty: Penalty, plane: int) -> None:
    """Take the step, then move each weight of the row toward 0 by what it owes."""
    v, paid, scale = penalty.v[plane], penalty.paid, penalty.running[SCALE]
    step, owed = penalty.steps[plane] / scale, 0.0
    if penalty.charge:
        owed = penalty.owed[plane] = abs(penalty.owed[plane]) + penalty.charge
    for place in entries(rows, i):
        j, x = entry(rows, i, place)
        if x == 0:  # so that dense and sparse rows give one answer
            continue
        moved = shrunk = v[j] + step * x
        if penalty.charge:
            if moved > 0:
                shrunk = max(0.0, moved - (owed + paid[plane, j]) / scale)
            elif moved < 0:
                shrunk = min(0.0, moved + (owed - paid[plane, j]) / scale)
            paid[plane, j] += scale * (shrunk - moved)
        if len(penalty.timed_steps):
            penalty.timed_steps[plane, j] += (shrunk - v[j]) * penalty.running[CLOCK]
        v[j] = shrunk


@compiled
def fold_scale(penalty: Penalty, visits: int) -> None:
    """Bring the scale back to 1, so that v is w again."""
    v, timed, running = penalty.v, penalty.timed_steps, penalty.running
    scale, clock = running[SCALE], running[CLOCK]
    if scale == 1.0 and clock == visits:
        return
    for plane in range(len(v)):
        for j in range(v.shape[1]):
            if len(timed):
                timed[plane, j] += (visits * scale - clock) * v[plane, j]
            v[plane, j] *= scale
    running[SCALE], running[CLOCK] = 1.0, visits
