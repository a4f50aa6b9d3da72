"""The primal form under an L1, L2 or elastic-net penalty."""

import numpy as np

from novikoff.engine.loop import NO_ROW
from novikoff.engine.penalty import Penalty, fold_scale, sweep_with_penalty
from novikoff.training.forms.job import Job, loop_over, require_no_overflow
from novikoff.training.planes import Planes
from novikoff.training.state import State

_NOTHING = Planes(0, 0)


class Penalised:
    def __init__(self, state: State, job: Job) -> None:
        self._state, self._job, options = state, job, state.options
        self._loop = loop_over(job.X, state, job.task, job.history)
        strength, paid = options.eta0 * options.alpha, state.paid or _NOTHING
        self._penalty = Penalty(
            decay=max(0.0, 1 - (1 - options.l1_share) * strength),
            charge=options.l1_share * strength,
            v=_table(state.weights),
            timed_steps=_table(state.timed_steps or _NOTHING),
            paid=_table(paid),
            owed=paid.b,
            running=np.array([1.0, job.history.visits]),
            no_intercepts=np.zeros(state.n_planes),
            steps=np.empty(state.n_planes),
        )

    def advance(self, most: int) -> list[int]:
        loop, history = self._loop, self._job.history
        order, before = self._job.order.of_pass(history.passes), history.updates
        for start in range(0, len(order), size := max(1, loop.visits_per_call // 4)):
            left = history.update_cap - history.updates
            history.visits, updates, bad_row = loop.call(
                sweep_with_penalty, self._penalty, order[start : start + size], history.visits, left
            )
            if bad_row != NO_ROW:
                raise loop.explain(bad_row)
            history.updates += updates
            self._job.tick()
            if history.capped:
                break
        fold_scale(self._penalty, history.visits)  # now, so that a run may pause after any pass
        return [history.updates - before]

    def settle(self) -> None:
        require_no_overflow(self._state, self._job)


def _table(planes: Planes) -> np.ndarray:
    """Indexed [plane, feature], and in one piece, so that it has one compiled form."""
    return planes.w.T if planes.by_feature else planes.w
