"""A run of the real loop, kept so that every update can be shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.show import formats, records
from novikoff.show.blocks import counted
from novikoff.show.decimals import Scaling, Units, scaling_for
from novikoff.show.exercise import Exercise, exercise_of, feature_list
from novikoff.show.recording import Recording
from novikoff.show.steps import Steps
from novikoff.show.table import SHOWN_STEPS, document
from novikoff.training import Learner
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.learner import Progress
from novikoff.training.matrix import Matrix
from novikoff.training.replay import record_fit

FORMATS = ("text", "markdown", "latex", "html", "csv", "json")


class Trace(Recording):
    """Every update of one run. `novikoff.trace` makes it, and so does `fit` with `record=True`.

    Attributes
    ----------
    steps : sequence of Step
    last : Step
        The state at the end.
    X, y, classes, features, options
        What was learned, with y as +1 and -1, or for more than two classes as their numbers.
    n_updates, n_iter, converged, stop_reason, certificate, bound, gram
    test_error : float or None
        The share of the test rows that the kept weights get wrong.
    float_note : str or None
        Says so if exact arithmetic and float64 part ways in this run.
    row_numbers : ndarray
        What the tables call each row.
    """

    def lines(self, format: str = "text", steps: int | None = SHOWN_STEPS) -> Iterator[str]:
        """The table, line by line.

        A run of more than `steps` updates shows its start and end; None shows all. CSV and JSON
        are for programs, and always hold every update.
        """
        if format not in FORMATS:
            raise UsageError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
        if format in ("csv", "json"):
            return getattr(records, f"{format}_lines")(self)
        return getattr(formats, format)(document(self, steps))

    def to_text(self, steps: int | None = SHOWN_STEPS) -> str:
        return "\n".join(self.lines("text", steps))

    def to_markdown(self, steps: int | None = SHOWN_STEPS) -> str:
        return "\n".join(self.lines("markdown", steps))

    def to_latex(self, steps: int | None = SHOWN_STEPS) -> str:
        return "\n".join(self.lines("latex", steps))

    def to_html(self, steps: int | None = SHOWN_STEPS) -> str:
        return "\n".join(self.lines("html", steps))

    def to_csv(self) -> str:
        return "\n".join(self.lines("csv")) + "\n"

    def to_json(self) -> str:
        return "\n".join(self.lines("json"))

    __repr__ = to_text
    _repr_html_ = to_html


def trace(
    X: Any = None,
    y: Any = None,
    form: str | None = None,
    order: str | Sequence[int] = "cyclic",
    **options: Any,
) -> Trace:
    """Run the perceptron, and keep every update. Short decimals are taken as exact.

    Parameters
    ----------
    X : array, sparse matrix or data frame
    y : array
        Any labels. Of two, the later in sorted order is +1.
    form : {"primal", "batch", "dual"}, optional
        By default "primal", or "dual" if the kernel needs it.
    order : {"cyclic", "shuffle", "first", "random"} or list of rows
    positive : optional
        The class that is +1, against the rest.
    start : list of float, optional
        The first weights, then b.
    zero : {"mistake", "negative"}
        Whether a score of 0 is a mistake for both classes, or predicts -1.
    float : bool
        Compute in float64, as the estimators do.
    test : (X, y), optional
        Rows on which to measure `test_error`.
    random : (rows, columns, margin), optional
        Random separable rows, in place of X, y and test.
    coef_init, intercept_init, sample_weight, class_weight
        As for `Perceptron` and its `fit`.
    feature_names : list of str, optional
        By default a frame's columns, or x1, x2 and so on.
    **options
        The estimators' parameters, such as `eta0`, `margin`, `max_updates` and `kernel`. The
        command's names `rate`, `passes`, `seed` and `intercept` work too.

    Examples
    --------
    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> [step.row for step in run.steps]
    [0, 2, 2, 2, 0, 2, 2]
    """
    return traced(exercise_of(X, y, form=form, order=order, **options))


def traced(exercise: Exercise, progress: Progress | None = None) -> Trace:
    """In exact arithmetic where that can be had, with a note if float64 would differ."""
    scaling = scaling_for(exercise)
    exact = scaling and _in_whole_numbers(exercise, scaling, progress)
    floats = _recorded(
        exercise, exercise.learner(), exercise.ask_after, None if exact else progress
    )
    if exact:
        exact.float_note = _other_path(exact, floats)
    elif scaling:
        floats.float_note = "The sums grew too long to stay exact, so this run is in float64."
    return exact or floats


def recorded_fit(
    learner: Learner,
    X: Matrix,
    labels: np.ndarray,
    weights: np.ndarray | None,
    classes: np.ndarray,
    features: Sequence[str] | None,
    progress: Progress | None,
) -> Trace:
    """Fit an estimator's learner, in its own arithmetic, and keep the run."""
    if len(classes) < 2:
        raise DataError("A trace needs two or more classes. Leave out record=True.")
    names = feature_list(features, X.shape[1])
    exercise = Exercise(X, labels, classes.tolist(), names, learner.options, weights)
    return _recorded(exercise, learner, None, progress)


def _recorded(
    exercise: Exercise, learner: Learner, ask_after: int | None, progress: Progress | None
) -> Trace:
    replay = record_fit(learner, *exercise.block, progress, ask_after)
    steps = Steps(exercise, replay, learner.kernel, Units())
    own = replace(exercise, X=replay.X, labels=replay.task.labels)
    run = Trace(own, steps, learner.kernel, replay.passes, learner.stop_reason)
    run.test_error = exercise.test_error(learner)
    return run


def _in_whole_numbers(
    exercise: Exercise, scaling: Scaling, progress: Progress | None
) -> Trace | None:
    """None if the sums outgrow float64's whole numbers."""
    whole, options = scaling.runnable(), exercise.options
    learner = whole.learner()
    replay = record_fit(learner, *whole.block, progress, whole.ask_after)
    if not scaling.holds(np.abs(replay.log["step"]).sum()):
        return None
    steps = Steps(exercise, scaling.readable(replay), scaling.kernel, scaling.units)
    own, kernel = exercise.X.copy(), Kernel.of(options, gamma_for(options, exercise.X))
    run = Trace(replace(exercise, X=own), steps, kernel, replay.passes, learner.stop_reason)
    run.test_error = whole.test_error(learner)
    return run


def _other_path(exact: Trace, floats: Trace) -> str | None:
    number = exact.steps.parts_from(floats.steps)
    shorter, longer = sorted((exact, floats), key=lambda run: run.n_updates)
    # The default number of passes may differ between the two, and that is no other path.
    if not number and shorter.n_updates < longer.n_updates:
        ended = shorter.converged or shorter.n_iter >= longer.n_iter
        number = ended and shorter.n_updates + 1
    if not number:
        return None
    return (
        f"This run is exact. In float64, rounding makes update {number:,} differ, "
        f"and the run has {counted(floats.n_updates, 'update')}: --float shows it."
    )
