"""The batch form's step: a sweep whose mistakes are found by frozen weights."""

from typing import Any

from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.loop import NO_ROW, Task, Workspace, sweep
from novikoff.engine.rules.rule import Rule
from novikoff.engine.storage.rows import Span, Storage, Weights, suspects

UNFINISHED, _NO_CAP = -1, 2**63 - 1


@compiled
def run_steps(
    rule: Rule,
    rows: Storage,
    task: Task,
    work: Workspace,
    timed: Weights,
    span: Span,
    room: ndarray,
    steps_before: int,
    mistakes: ndarray,
) -> tuple[int, int, int]:
    """Take a step for each entry of `mistakes`, and put its number of corrections there.

    With UNFINISHED for `steps_before`, the rows are only part of a step, which the caller ends.
    Stops after a clean one. Returns the steps taken, and then as `sweep` does.
    """
    logged = 0
    for done in range(len(mistakes)):
        mistakes[done], start = 0, span.start
        while start < span.stop:
            rest = Span(start, span.stop, span.length)
            found, seen = suspects(rows, rule, task.labels, work.scoring, rest, room)
            _, corrections, logged, bad_row = sweep(
                rule, rows, task, work, room[:found], room[:0], 0, _NO_CAP, logged
            )
            if bad_row != NO_ROW:
                return done + 1, logged, bad_row
            mistakes[done] += corrections
            start += seen
        if steps_before != UNFINISHED:
            end_step(work, timed, steps_before + done)
        if mistakes[done] == 0:
            return done + 1, logged, NO_ROW
    return len(mistakes), logged, NO_ROW


@compiled
def end_step(work: Workspace, timed: Weights, steps_before: int) -> None:
    """Note the step for the average, unless `timed` is empty, and freeze the new weights."""
    _catch_up(work.scoring.w.flat, work.weights.w.flat, timed.w.flat, steps_before)
    _catch_up(work.scoring.b, work.weights.b, timed.b, steps_before)


@inlined
def _catch_up(frozen: Any, live: Any, timed: Any, steps_before: int) -> None:
    for j in range(len(timed)):
        timed[j] += steps_before * (live[j] - frozen[j])
    for j in range(len(live)):
        frozen[j] = live[j]
