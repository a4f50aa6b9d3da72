"""Single rows. Setting a call up takes far longer than the work, so it is done once."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from novikoff.engine.dense_rows import TILE
from novikoff.engine.jit import for_arguments_like
from novikoff.engine.loop import NO_CAP, NO_ROW, run_passes
from novikoff.engine.single import best_of, copy_if_below, side_of
from novikoff.training.loop import NO_SHUFFLE, WHOLE_PASS, Loop
from novikoff.training.planes import Planes

TAME = 1e100  # with a row and a rate below this, no weight can overflow


def row_classifier(planes: Planes) -> Callable[[np.ndarray], int]:
    """For a C-ordered float64 array of one row, as wide as the planes. It checks none of that."""
    w, b = planes.w, planes.b
    if len(b) == 1:
        return partial(_unchecked(side_of, 2, 1, 2), w, b)
    best = _unchecked(best_of, 2, 1, 2, 2)
    return lambda X: best(w, b, X, np.empty((TILE + 1, len(b))))


@cache
def _unchecked(function: Callable[..., int], *dimensions: int) -> Callable[..., int]:
    return for_arguments_like(function, *(np.empty((2,) * count) for count in dimensions))


class OneRowLoop:
    def __init__(self, loop: Loop, row: np.ndarray) -> None:
        """The loop's rows must be `row`, which is overwritten for each visit."""
        self.row, self.labels, self.tally = row, loop.task.labels, loop.tally
        self.updates = np.zeros(1, np.int64)
        first = (*loop.bound, np.zeros(1, np.uint32), WHOLE_PASS)
        run = for_arguments_like(run_passes, *first, 0, NO_CAP, NO_SHUFFLE, 0, self.updates)
        self.run = partial(run, *first)

    def visit(self, X: np.ndarray, label: int) -> bool:
        """Returns False, with nothing done, if the row needs the care of the usual way."""
        if not copy_if_below(TAME, X, self.row):
            return False
        self.labels[0], tally = label, self.tally
        _, visits, _, bad_row = self.run(tally.visits, NO_CAP, NO_SHUFFLE, 0, self.updates)
        if bad_row != NO_ROW:
            return False
        tally.visits, updates = visits, self.updates.item()
        tally.updates += updates
        tally.mistakes.append(updates)
        return True
