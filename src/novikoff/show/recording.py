"""A finished run, and what can be said about it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from novikoff.errors import DataError
from novikoff.limits import MAX_SHOWN_GRAM_ROWS
from novikoff.show.exercise import Exercise
from novikoff.show.steps import Step, Steps
from novikoff.training.kernels import Kernel
from novikoff.training.stopping import cheap_certificate

if TYPE_CHECKING:
    from novikoff.theory import Certificate

_EFFORT = 0.05  # for the bound beside a run: about half a second at most


class Recording:
    """All of a `Trace` but its tables."""

    def __init__(
        self, exercise: Exercise, steps: Steps, kernel: Kernel, passes: int, stop_reason: str
    ) -> None:
        self.X, self.labels, self.options = exercise.X, exercise.labels, exercise.options
        self.classes, self.features = exercise.classes, exercise.features
        self.has_two_classes = len(self.classes) == 2
        self.y = 2 * self.labels - 1 if self.has_two_classes else self.labels
        self.zero_is_negative, self.row_numbers = exercise.zero_is_negative, np.arange(len(self.y))
        self.steps, self.kernel, self.n_iter, self._stop_reason = steps, kernel, passes, stop_reason
        self.test_error: float | None = None
        self.float_note: str | None = None

    @property
    def form(self) -> str:
        return self.options.form

    @property
    def n_updates(self) -> int:
        return len(self.steps)

    @property
    def converged(self) -> bool:
        """Also if a limit ended the run just as its last mistake was corrected."""
        return self._stop_reason == "converged" or not self.last.mistakes

    @property
    def stop_reason(self) -> str:
        return "converged" if self.converged else self._stop_reason

    @cached_property
    def last(self) -> Step:
        return self.steps.after(len(self.steps))

    @cached_property
    def certificate(self) -> "Certificate | None":
        """Whether a hyperplane separates two classes, unless that is costly or beside the point."""
        options = self.options
        if options.kernel != "linear" or not self.has_two_classes:
            return None
        if not options.fit_intercept and (self.last.intercept or self.zero_is_negative):
            return None
        used = self.steps.rates() > 0
        rows = None if used.all() else np.flatnonzero(used)
        return cheap_certificate(self.X, self.y > 0, rows, options.fit_intercept, _EFFORT)

    @cached_property
    def bound(self) -> float | None:
        """The most updates that Novikoff's theorem allows this run, if the theorem applies."""
        start, rates, options = self.steps.after(0), self.steps.rates(), self.options
        from_zero = not any(map(np.any, (start.coef, start.intercept, start.alpha)))
        one_rate = options.learning_rule.fixed_step and (rates == rates[0]).all()
        if not (from_zero and one_rate and options.margin == 0 and self.certificate):
            return None
        # A batch step can be as long as all the rows together.
        bound = self.certificate.mistake_bound
        return bound and bound * (len(rates) if options.is_batch else 1)

    @cached_property
    def gram(self) -> np.ndarray:
        """K(x_i, x_j) for every two rows."""
        if len(self.y) > MAX_SHOWN_GRAM_ROWS:
            raise DataError(
                f"A trace holds the Gram matrix of {MAX_SHOWN_GRAM_ROWS:,} rows at most."
            )
        return self.steps.kernel_values(np.arange(len(self.y)))
