"""Learning from single rows. Setting a call up takes longer than the work, so it is done once."""

from functools import partial

import numpy as np

from novikoff.engine.jit import for_arguments_like, for_class
from novikoff.engine.loop import NO_ROW, NO_SHUFFLE, run_passes
from novikoff.engine.single import copy_if_below
from novikoff.training.driver import NO_CAP
from novikoff.training.forms.job import TAME, loop_over, task_for
from novikoff.training.loop import NO_ROWS
from novikoff.training.matrix import Block
from novikoff.training.state import State


class OneRowLoop:
    @staticmethod
    def suits(state: State) -> bool:
        options = state.options
        watched = state.pocket or state.votes or options.max_updates or options.early_stopping
        plain = options.form == "primal" and not options.penalty
        return plain and not watched and options.eta0 <= TAME

    def __init__(self, state: State) -> None:
        self._row, self._classes = np.zeros((1, state.n_features)), state.n_classes
        task = task_for(state, Block(self._row, np.zeros(1)))
        loop = loop_over(self._row, state, task, state.history)
        self._labels, self._updates = task.labels, np.zeros(1, np.int64)
        self._history, self._history.update_cap = state.history, NO_CAP
        first = (*loop.bound, np.zeros(1, np.uint32), NO_ROWS, NO_ROWS)
        run = for_class(run_passes, loop.rule.__class__)
        run = for_arguments_like(run, *first, 0, NO_CAP, NO_SHUFFLE, 0, self._updates)
        self._run = partial(run, *first)

    def visit(self, X: np.ndarray, label: int) -> bool:
        """Returns False, with nothing done, if the row needs the care of the usual way."""
        if not (0 <= label < self._classes and copy_if_below(TAME, X, self._row)):
            return False
        self._labels[0], history, visits = label, self._history, self._history.visits
        if self._run(visits, NO_CAP, NO_SHUFFLE, 0, self._updates)[3] != NO_ROW:
            return False
        updates = self._updates.item()
        history.visits += 1
        history.updates += updates
        history.add_call(updates, visits)
        return True
