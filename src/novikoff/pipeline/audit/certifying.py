"""`novikoff.certify`, for arrays as well as files and frames."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from novikoff.errors import UsageError
from novikoff.theory.budget import Undecided
from novikoff.theory.rows import as_labels, as_matrix
from novikoff.theory.separability import check_effort, two_classes
from novikoff.theory.worth import Verdict, all_separable, judge

if TYPE_CHECKING:
    from novikoff.features.examples import Examples


def certify(
    X: Any,
    y: Any = None,
    fit_intercept: bool = True,
    *,
    target: str | int | None = None,
    positive: Any = None,
    intercept: bool | None = None,
    effort: float = 1.0,
    best_margin: bool = True,
    bounds: bool | None = None,
    **settings: Any,
) -> Any:
    """Prove that a hyperplane separates two classes, or that none does.

    Parameters
    ----------
    X : array or sparse matrix, or a path or frame that holds the labels too
    y, target : array of labels, or the name or number of the label's column
        By default the last column of a path or a frame.
    fit_intercept, intercept : bool
        If False, the hyperplane must pass through the origin.
    positive : label, optional
        Set this class against the rest. By default the later of two in sorted order.
    effort : float
        The work allowed for the verdict grows with its square: 0.01 is roughly 20 ms, and 1 a few
        minutes. The best margin and the bounds get a few seconds times `effort`. Work is counted,
        never timed.
    best_margin : bool
        Whether a hyperplane that separates is followed by a search for the best one.
    bounds : bool, optional
        Whether a conflict is followed by bounds on the fewest errors. They cost far more than the
        verdict, so by default only a path or a frame gets them.
    **settings
        How a path or a frame is read, as for `train`: `ignore`, `text`, `delimiter` and so on.

    Returns
    -------
    Verdict
        A `Certificate`, already checked. For a path or a frame it is a `SourceVerdict`, or with
        more than two classes and no `positive`, a dict of them by class.

    Raises
    ------
    Undecided
        If neither answer is proved with that effort.

    Examples
    --------
    >>> certify([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).separable
    True
    >>> print(certify([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], bounds=True).errors)
    The fewest errors that any hyperplane makes: exactly 1.
    """
    if y is not None and target is not None:
        raise UsageError("Give the labels as y or as target, not as both.")
    y = target if y is None else y
    is_source = y is None or isinstance(y, str | Integral)
    fit_intercept = fit_intercept if intercept is None else intercept
    question = Question(fit_intercept, effort, best_margin, is_source if bounds is None else bounds)
    if is_source:
        if isinstance(X, np.ndarray) or sparse.issparse(X):
            raise UsageError("An array needs its labels, one for each row: certify(X, y).")
        return _certify_source(X, y, positive, question, settings)
    if isinstance(X, str | os.PathLike):
        raise UsageError("A file holds its own labels. Name their column: certify(path, 'label').")
    if settings:
        raise UsageError(f"certify has no setting {next(iter(settings))!r} for X and y.")
    if positive is not None:
        X = as_matrix(X)
        if not (y := as_labels(y, X.shape[0]) == positive).any():
            raise UsageError(f"positive: no row has the label {positive!r}.")
    return question.ask(X, y)


@dataclass(frozen=True)
class Question:
    fit_intercept: bool
    effort: float
    best_margin: bool
    bounds: bool

    def __post_init__(self) -> None:
        check_effort(self.effort)

    def ask(self, X: Any, y: Any, sharers: int = 1) -> Verdict:
        rows = two_classes(X, y, self.fit_intercept)
        return judge(rows, self.effort, self.best_margin, self.bounds * self.effort / sharers)

    def ask_of_each(
        self, examples: "Examples", progress: Callable[[str, float, float], None] | None = None
    ) -> dict[str, Verdict | None]:
        """Each class against the rest; None if undecided. They share the work for the bounds."""
        verdicts: dict[str, Verdict | None] = {}
        for number, name in enumerate(examples.classes):
            if progress:
                progress("Certifying", number, len(examples.classes))
            try:
                verdicts[name] = self.ask(examples.X, examples.y == number, len(examples.classes))
            except Undecided:
                verdicts[name] = None
        return verdicts


@dataclass(frozen=True, eq=False)
class SourceVerdict(Verdict):
    """The verdict on a path or a frame. Rows are counted as the source has them, from 0.

    Attributes
    ----------
    positive : str
        The class on the hyperplane's positive side.
    features : list of str
        What each entry of `coef` or `point` stands for.
    """

    positive: str = ""
    _examples: Any = field(default=None, repr=False)

    @property
    def features(self) -> list[str]:
        return self._examples.features

    def place(self, row: int) -> str:
        """Where a row that this verdict names is found, as in "iris.csv, line 7"."""
        return self._examples.place(int(np.searchsorted(self._examples.rows, row)))

    def verify(self, X: Any = None, y: Any = None) -> bool:
        """By default against the features that were read from the source."""
        if X is not None:
            return super().verify(X, y)
        examples = self._examples
        numbers = np.searchsorted(examples.rows, np.arange(examples.rows[-1] + 1))
        labels = examples.y == examples.classes.index(self.positive)
        return Verdict.verify(_renumbered(self, numbers), examples.X, labels)


class ClassVerdicts(dict[str, SourceVerdict | None]):
    """Each class's verdict against the rest, or None where it is undecided."""

    @property
    def separable(self) -> bool | None:
        return all_separable(self.values())

    def __str__(self) -> str:
        return "\n".join(f"{name}: {found or 'Undecided.'}" for name, found in self.items())


def _certify_source(
    source: Any, target: Any, positive: Any, question: Question, settings: dict[str, Any]
) -> SourceVerdict | ClassVerdicts:
    # Arrays need none of the readers.
    from novikoff.pipeline.audit.sources import positive_class, read_for_certify

    examples = read_for_certify(source, target, settings)

    def placed(found: Verdict, name: str) -> SourceVerdict:
        return _renumbered(
            SourceVerdict(**vars(found), positive=name, _examples=examples), examples.rows
        )

    if positive is None and len(examples.classes) > 2:
        verdicts = question.ask_of_each(examples).items()
        return ClassVerdicts(
            {name: placed(each, name) if each else None for name, each in verdicts}
        )
    chosen = positive_class(examples, positive)
    return placed(question.ask(examples.X, examples.y == chosen), examples.classes[chosen])


def _renumbered(found: SourceVerdict, numbers: np.ndarray) -> SourceVerdict:
    rows = None if found.rows is None else numbers[found.rows]
    return replace(found, rows=rows, errors=found.errors and found.errors.renumbered(numbers))
