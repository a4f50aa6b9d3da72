"""What a form is given to do, and what the primal and batch forms share."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np

from novikoff.engine.loop import Task
from novikoff.errors import DataError
from novikoff.training.driver import History
from novikoff.training.loop import NO_WEIGHTS, Listener, Loop
from novikoff.training.matrix import Block, Matrix, fault_in, is_sparse, stored_rows, visit_work
from novikoff.training.orders import RowOrder
from novikoff.training.planes import require_finite_weights
from novikoff.training.state import State

TAME = 1e100  # with a row and a rate below this, no weight can overflow
_EQUAL_WEIGHTS = np.empty(0)


class Job(NamedTuple):
    X: Matrix
    task: Task
    order: RowOrder
    history: History
    passes: int  # at most
    first_id: int  # of X's first row, among all rows seen
    cleanup: ExitStack
    listen: Listener | None = None
    tick: Callable[[], None] = lambda: None


def task_for(state: State, block: Block) -> Task:
    n, labels, weights = block.X.shape[0], block.labels, block.row_weights
    labels = np.require(labels, np.int32, ["C", "W"])
    if n == 0 or labels.shape != (n,) or labels.view(np.uint32).max() >= state.n_classes:
        raise DataError(f"Training needs rows, and a class from {state.n_classes} for each.")
    if weights is None:
        weights = _EQUAL_WEIGHTS
    elif (weights := np.require(weights, np.float64, ["C", "W"])).shape != (n,):
        raise DataError(f"There are {n} rows, but the weights have shape {weights.shape}.")
    return Task(labels, weights, state.options.eta0, float(state.options.fit_intercept))


def part_of(task: Task, rows: np.ndarray) -> Task:
    weights = task.row_weights
    return Task(task.labels[rows], weights[rows] if len(weights) else weights, task.rate, task.bias)


def loop_over(X: Matrix, state: State, task: Task, history: History) -> Loop:
    """A loop that moves the state's own weights, which have a column for each of X's."""
    state.arrange_for(X)
    sparse, timed = is_sparse(X), state.timed_steps
    return Loop(
        rule=state.rule,
        rows=stored_rows(X, state.n_planes),
        task=task,
        weights=state.weights.weights(sparse),
        timed_steps=timed.weights(sparse) if timed else NO_WEIGHTS,
        history=history,
        visit_work=visit_work(X, state.n_planes),
        explain=partial(fault_in, X),
    )


def require_no_overflow(state: State, job: Job) -> None:
    # Where the weights outnumber the values, those are the quicker to look at: a tame step is lost
    # in the rounding of a weight that is about to overflow.
    if job.X.size < state.weights.w.size:
        values = job.X.data if is_sparse(job.X) else job.X
        sizes = (np.abs(part).max(initial=1) for part in (values, job.task.row_weights))
        if job.task.rate * math.prod(map(float, sizes)) < TAME:
            return
    for planes in filter(None, (state.weights, state.timed_steps)):
        require_finite_weights(planes.w, planes.b)
