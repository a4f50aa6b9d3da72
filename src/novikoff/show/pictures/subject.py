"""Rows and the classifier that judges them, whether it comes from a trace or an estimator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.show.exercise import feature_list
from novikoff.show.steps import Step
from novikoff.show.trace import Trace
from novikoff.theory.rows import Plane, as_labels, finite_matrix
from novikoff.training.classes import find_classes
from novikoff.training.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Subject:
    X: Matrix
    labels: np.ndarray  # each row's class number
    classes: list[str]
    features: list[str]
    row_numbers: np.ndarray
    scores: np.ndarray  # one per row, or one per row and class
    wrong: np.ndarray
    score: Callable[[np.ndarray], np.ndarray] | None = None  # of any points, if that is possible
    plane: Plane | None = None  # if one hyperplane is the whole classifier
    alpha: np.ndarray | None = None
    margin: float = 0.0  # that training asked for

    def judged_by(self, plane: Plane) -> "Subject":
        def score(points: Matrix) -> np.ndarray:
            return points @ plane.coef + plane.intercept

        return replace(self, scores=score(self.X), score=score, plane=plane)


def of_rows(X: Any, y: Any, names: Sequence[str] | None = None, classes: Any = None) -> Subject:
    """Rows that nothing has judged yet."""
    names = getattr(X, "columns", None) if names is None else names
    X = finite_matrix(X)
    count = X.shape[0]
    found, labels = find_classes(as_labels(y, count), classes)
    if classes is not None and len(found) > len(classes):
        unknown = np.setdiff1d(found, classes).tolist()[0]
        raise DataError(f"The model has no class {unknown!r}. Leave those rows out of X and y.")
    named = list(map(str, found)), feature_list(names, X.shape[1])
    return Subject(X, labels, *named, np.arange(count), np.zeros(count), np.zeros(count, bool))


def of_step(trace: Trace, step: Step) -> Subject:
    def score(points: np.ndarray) -> np.ndarray:
        return trace.steps.scores(step.number, points)

    return Subject(
        trace.X,
        (trace.y > 0).astype(int),
        list(map(str, trace.classes)),
        trace.features,
        trace.row_numbers,
        scores=trace.steps.scores(step.number),
        wrong=trace.steps.mistaken(step.number),
        score=None if trace.options.kernel == "precomputed" else score,
        plane=None if step.coef is None else Plane(step.coef, step.intercept),
        alpha=step.alpha if trace.form == "dual" else None,
        margin=trace.steps.margin,
    )


def of_estimator(fitted: Any, X: Any, y: Any, names: Sequence[str] | None) -> Subject:
    if hasattr(fitted, "recipe"):
        raise UsageError("For this picture, fit a TableClassifier in place of a Model.")
    if not hasattr(fitted, "decision_function") or X is None or y is None:
        raise UsageError("This picture takes a trace, or a fitted estimator with its X and y.")
    frame = nw.from_native(X, eager_only=True, pass_through=True)

    def score(points: Any) -> np.ndarray:
        if isinstance(frame, nw.DataFrame):  # an estimator may find its columns by name
            columns = dict(zip(frame.columns, points.T, strict=True))
            points = nw.from_dict(columns, backend=frame.implementation).to_native()
        return fitted.decision_function(points)

    scores, rows = fitted.decision_function(X), of_rows(X, y, names, fitted.classes_)
    coef: Any = getattr(fitted, "coef_", ()) if getattr(fitted, "keep", "") != "voted" else ()
    placed = getattr(fitted, "kernel", "") != "precomputed"
    return replace(
        rows,
        scores=scores,
        wrong=fitted.predict(X) != fitted.classes_[rows.labels],
        score=score if placed else None,
        plane=Plane(coef[0], float(fitted.intercept_[0])) if len(coef) == 1 else None,
        alpha=_alpha(fitted, rows.X) if placed and hasattr(fitted, "alpha_") else None,
    )


def _alpha(fitted: Any, X: Matrix) -> np.ndarray | None:
    """Each row's alpha, if these are the rows that it was trained on."""
    alpha = np.atleast_2d(fitted.alpha_).max(axis=0)
    same = len(alpha) == X.shape[0] and not abs(X[fitted.support_] - fitted.support_vectors_).sum()
    return alpha if same else None


def trace_of(run: Any) -> Trace:
    trace = getattr(run, "trace_", run)
    if not isinstance(trace, Trace):
        raise UsageError("This picture takes a run: use novikoff.trace, or fit with record=True.")
    if not trace.has_two_classes:
        raise UsageError("A run is drawn for two classes. Set one against the rest, as positive.")
    return trace


def step_number(trace: Trace, step: int | None, first: int = 0) -> int:
    """The update that was asked for, by default the last."""
    number = trace.n_updates if step is None else step
    if trace.n_updates < first:
        raise UsageError("This run made no update, so there is none to draw.")
    if not isinstance(number, Integral) or not first <= number <= trace.n_updates:
        raise UsageError(f"The step must be from {first} to {trace.n_updates}, not {step!r}.")
    return int(number)
