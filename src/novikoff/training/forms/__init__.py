"""The three forms. Each is set up for one job, and then makes passes for the driver."""

from typing import Protocol

from novikoff.training.forms.batch import Batch
from novikoff.training.forms.budgeted import Budgeted
from novikoff.training.forms.dual import Dual
from novikoff.training.forms.job import Job
from novikoff.training.forms.penalised import Penalised
from novikoff.training.forms.primal import Primal
from novikoff.training.state import State


class Form(Protocol):
    def advance(self, most: int) -> list[int]:
        """Make at least one pass and at most so many, and return the mistakes of each."""

    def settle(self) -> None:
        """Bring the state up to date, and check that its weights are finite."""


def form_for(state: State, job: Job) -> Form:
    options = state.options
    if not options.is_dual:
        return (Batch if options.is_batch else Penalised if options.penalty else Primal)(state, job)
    may_fill = options.budget and len(state.support.ids) + job.X.shape[0] > options.budget
    return (Budgeted if may_fill else Dual)(state, job)
