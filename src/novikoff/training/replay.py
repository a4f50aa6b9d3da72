"""The weights at any point of a run, from its log."""

from dataclasses import dataclass

import numpy as np

from novikoff.engine.loop import Task, repeat_steps
from novikoff.errors import UsageError
from novikoff.training.forms.job import task_for
from novikoff.training.learner import Learner, Progress
from novikoff.training.matrix import Block, Matrix, is_sparse, stored_rows
from novikoff.training.planes import Planes

_LINE = np.dtype([("row", "u4"), ("plane", "u2"), ("step", "f8")])
_LINES_AT_ONCE = 2**16


@dataclass
class Replay:
    """Moves forward through the log. Going back starts again from the beginning."""

    X: Matrix
    task: Task
    margin: float  # a row is a mistake if y f(x) is at most this
    passes: int
    log: np.ndarray  # each correction's "row", "plane" and "step", which is eta times y
    ends: np.ndarray | None  # the lines at which batch steps begin and end
    start: Planes
    start_dual: np.ndarray  # alpha times y, for each plane and row

    def __post_init__(self) -> None:
        self.done, self.planes, self.dual = 0, self.start.copy(), self.start_dual.copy()

    def seek(self, done: int) -> None:
        """Stand just after this many lines of the log."""
        if done < self.done:
            self.__post_init__()
        rows = stored_rows(self.X, len(self.dual))
        for first in range(self.done, done, _LINES_AT_ONCE):
            log = self.log[first : min(done, first + _LINES_AT_ONCE)]
            repeat_steps(rows, self.planes.weights(is_sparse(self.X)), self.task.bias, log)
            np.add.at(self.dual, (log["plane"], log["row"]), log["step"])
        self.done = done

    def rates(self, rows: np.ndarray) -> np.ndarray:
        """The rate times the weight of each of these rows."""
        weights = self.task.row_weights
        return self.task.rate * (weights[rows] if len(weights) else np.ones(len(rows)))


def record_fit(
    learner: Learner,
    X: Matrix,
    labels: np.ndarray,
    row_weights: np.ndarray | None = None,
    progress: Progress | None = None,
    ask_after: int | None = None,
) -> Replay:
    """Fit the learner, and keep the run with its own copy of the rows."""
    state, X, earlier = learner.state, learner.state.checked(X).copy(), learner.passes
    task = task_for(state, Block(X, labels, row_weights))
    task = task._replace(labels=task.labels.copy(), row_weights=task.row_weights.copy())
    start, dual, support = state.weights, np.zeros((state.n_planes, X.shape[0])), state.support
    if state.options.is_dual:
        if support.seen and not support.came_from(X):
            raise UsageError("A warm start of the dual form can be recorded on the same rows only.")
        dual[:, support.ids] = start.coef
        start = Planes.of((X[support.ids].T @ start.coef.T).T, start.b)
    start, lines = start.copy().arranged_for(X), bytearray()  # which grows in place

    def listen(log: np.ndarray) -> None:
        lines.extend(log[["row", "plane", "step"]].astype(_LINE).tobytes())

    learner.fit(X, labels, row_weights, progress, ask_after, listen)
    passes, ends = learner.passes - earlier, None
    if state.options.is_batch:
        moved = 2 if state.is_joint else 1  # planes, for each mistake
        ends = moved * np.cumsum([0, *filter(None, learner.mistakes[-passes:])])
    return Replay(
        X, task, state.rule.margin, passes, np.frombuffer(lines, _LINE), ends, start, dual
    )
