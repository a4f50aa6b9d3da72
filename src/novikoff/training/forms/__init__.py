"""The three forms. Each is set up for one job, and then makes passes for the driver."""

from collections.abc import Callable
from typing import Protocol

from novikoff.training.forms.batch import Batch
from novikoff.training.forms.dual import Dual
from novikoff.training.forms.job import Job
from novikoff.training.forms.primal import Primal
from novikoff.training.state import State


class Form(Protocol):
    def advance(self, most: int) -> list[int]:
        """Make at least one pass and at most so many, and return the mistakes of each."""

    def settle(self) -> None:
        """Bring the state up to date, and check that its weights are finite."""


FORMS: dict[str, Callable[[State, Job], Form]] = {"primal": Primal, "batch": Batch, "dual": Dual}
