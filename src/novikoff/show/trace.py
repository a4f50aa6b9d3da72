"""A run of the real loop, kept so that every update can be shown."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.limits import MAX_SHOWN_GRAM_ROWS
from novikoff.show import formats, records
from novikoff.show.steps import Step, Steps
from novikoff.show.table import SHOWN_STEPS, document
from novikoff.training import Learner, Options, new_learner
from novikoff.training.classes import find_classes
from novikoff.training.learner import Progress
from novikoff.training.matrix import Matrix
from novikoff.training.replay import record_fit
from novikoff.training.stopping import FEWEST_PASSES, cheap_certificate
from novikoff.training.weighting import row_weights

if TYPE_CHECKING:
    from novikoff.theory import Certificate

FORMATS = ("text", "markdown", "latex", "html", "csv", "json")
_EFFORT = 0.05  # for the bound beside a run: about half a second at most


class Trace:
    """Every update of one run. `novikoff.trace` makes it, and so does `fit` with `record=True`.

    Attributes
    ----------
    steps : sequence of Step
    last : Step
        The state at the end.
    X, y, classes, features, options
        What was learned, with y as +1 and -1.
    n_updates, n_iter, converged, stop_reason, certificate, gram
    row_numbers : ndarray
        What the tables call each row.
    """

    def __init__(
        self,
        learner: Learner,
        X: Matrix,
        labels: np.ndarray,
        weights: np.ndarray | None,
        classes: Sequence[Any] | np.ndarray,
        features: Sequence[str] | None = None,
        progress: Progress | None = None,
        ask_after: int | None = None,
    ) -> None:
        """Fit a learner whose option `record` is set, and keep the run."""
        if learner.n_classes != 2:
            raise DataError(
                f"A trace follows one hyperplane, so it needs two classes, not "
                f"{learner.n_classes}. Set one class against the rest."
            )
        replay = record_fit(learner, X, labels, weights, progress, ask_after)
        self.X, task = replay.X, replay.task

        self.y, self.classes, self.options = 2 * task.labels - 1, list(classes), learner.options
        named = [f"x{j + 1}" for j in range(X.shape[1])] if features is None else features
        self.features, self.row_numbers = list(map(str, named)), np.arange(X.shape[0])
        self.n_iter, self.stop_reason = replay.passes, learner.stop_reason
        self.kernel, self._certificate = learner.kernel, learner.certificate
        self.steps = Steps(learner, replay, replay.ends)

    @property
    def form(self) -> str:
        return self.options.form

    @property
    def n_updates(self) -> int:
        return len(self.steps)

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @cached_property
    def last(self) -> Step:
        return self.steps.after(len(self.steps))

    @cached_property
    def certificate(self) -> "Certificate | None":
        """Whether a hyperplane separates the rows, unless that is costly or there is a kernel."""
        fixed_intercept = not self.options.fit_intercept and self.last.intercept
        if self._certificate or self.options.kernel != "linear" or fixed_intercept:
            return self._certificate
        used = self.steps.rates() > 0
        rows = None if used.all() else np.flatnonzero(used)
        return cheap_certificate(self.X, self.y > 0, rows, self.options.fit_intercept, _EFFORT)

    @cached_property
    def bound(self) -> float | None:
        """The most updates that Novikoff's theorem allows this run, if the theorem applies."""
        start, rates = self.steps.after(0), self.steps.rates()
        from_zero = not (np.any(start.coef) or start.intercept or start.alpha.any())
        fixed = self.options.learning_rule.fixed_step
        plain = fixed and from_zero and self.options.margin == 0 and (rates == rates[0]).all()
        if not (plain and self.certificate and self.certificate.mistake_bound):
            return None
        # A batch step can be as long as all the rows together.
        return self.certificate.mistake_bound * (len(rates) if self.form == "batch" else 1)

    @cached_property
    def gram(self) -> np.ndarray:
        """K(x_i, x_j) for every two rows."""
        if len(self.y) > MAX_SHOWN_GRAM_ROWS:
            raise DataError(
                f"A trace holds the Gram matrix of {MAX_SHOWN_GRAM_ROWS:,} rows at most."
            )
        return self.kernel.gram(self.X, np.arange(len(self.y)))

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


def recorded_fit(learner: Learner, *data: Any) -> Trace:
    """Fit a learner whose option `record` is set, and keep the run."""
    return Trace(learner, *data)


def trace(
    X: Any,
    y: Any,
    form: str = "primal",
    order: str | Sequence[int] = "cyclic",
    *,
    coef_init: Any = None,
    intercept_init: Any = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    feature_names: Sequence[str] | None = None,
    **options: Any,
) -> Trace:
    """Run the perceptron on two classes, and keep every update.

    Parameters
    ----------
    X : array, sparse matrix or data frame
    y : array
        Any two labels. The later in sorted order is +1.
    form : {"primal", "batch", "dual"}
    order : {"cyclic", "shuffle", "first", "random"} or list of rows
    coef_init, intercept_init, sample_weight, class_weight
        As for `Perceptron` and its `fit`.
    feature_names : list of str, optional
        By default a frame's columns, or x1, x2 and so on.
    **options
        The estimators' parameters, such as `eta0`, `margin`, `max_updates` and `kernel`.

    Examples
    --------
    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> [step.row for step in run.steps]
    [0, 2, 2, 2, 0, 2, 2]
    """
    from novikoff.theory.rows import as_labels, finite_matrix

    if unknown := options.keys() - vars(Options()).keys():
        raise UsageError(f"trace has no option {min(unknown)!r}. See help(novikoff.Perceptron).")
    chosen = Options(**{"keep": "last", **options, "form": form, "order": order, "record": True})
    names = getattr(X, "columns", None) if feature_names is None else feature_names
    X = finite_matrix(X)
    if names is not None and len(names) != X.shape[1]:
        raise UsageError(f"There are {len(names)} feature names for {X.shape[1]} columns.")
    classes, labels = find_classes(as_labels(y, X.shape[0]))
    learner = new_learner(chosen, X.shape[1], len(classes))
    learner.start_from(coef_init, intercept_init)
    weights = row_weights(sample_weight, class_weight, classes, labels, whole=True)
    return Trace(learner, X, labels, weights, classes.tolist(), names, ask_after=FEWEST_PASSES)
