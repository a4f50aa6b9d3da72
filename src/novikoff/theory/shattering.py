"""Which labellings of a set of points hyperplanes can give."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from novikoff.errors import DataError
from novikoff.limits import MAX_POINTS_TO_SHATTER
from novikoff.theory import checks
from novikoff.theory.bounds import cover_count
from novikoff.theory.certificate import Certificate
from novikoff.theory.frames import Frame
from novikoff.theory.proofs import Separation
from novikoff.theory.rows import Plane, Rows, as_labels, as_signs, finite_matrix
from novikoff.theory.separability import certify_rows, decide, full_budget

MAX_POINTS_TO_LIST = 12
MAX_LABELLINGS_TO_COUNT = 2**15  # by Cover's count, unless the points are shattered
MAX_POINTS_TO_SOLVE = 500


def shatters(points: Any, fit_intercept: bool = True) -> bool:
    """Whether hyperplanes give these points every possible labelling.

    They do if the points are affinely independent (linearly, without an intercept). As in
    `certify`, points that miss being dependent only by their rounding count as dependent.

    >>> shatters([[0, 0], [1, 0], [0, 1]]), shatters([[0, 0], [1, 1], [2, 2]])
    (True, False)
    """
    rows = _unlabelled(points, fit_intercept)
    count, width = rows.X.shape
    if count > width + rows.fit_intercept:
        return False
    _at_most(MAX_POINTS_TO_SOLVE, count, "test for shattering")
    if checks.integer_matrix(rows).rank() < count:
        return False
    # If any labelling is too thin, it is the signs of the nearest thing to a dependence.
    vectors, _ = Frame.standard(rows).vectors(rows)
    vectors /= np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-300)
    hardest = np.linalg.svd(vectors, full_matrices=False).U[:, -1]
    return _separator(rows, np.where(hardest > 0, 1.0, -1.0)) is not None


def count_dichotomies(points: Any, fit_intercept: bool = True) -> int:
    """How many of the 2^n labellings of these points hyperplanes give.

    >>> count_dichotomies([[0, 0], [0, 1], [1, 0], [1, 1]])
    14
    """
    rows = _unlabelled(points, fit_intercept)
    count = rows.X.shape[0]
    if shatters(rows.X, fit_intercept):
        return 2**count
    _at_most(MAX_POINTS_TO_SHATTER, count, "count the labellings of")
    rank = checks.integer_matrix(rows).rank()
    if rank and (most := cover_count(count, rank, fit_intercept=False)) > MAX_LABELLINGS_TO_COUNT:
        raise DataError(
            f"These points may allow {most:,} labellings, and at most {MAX_LABELLINGS_TO_COUNT:,} "
            "can be counted. For points in general position, use cover_count."
        )

    def extensions(signs: list[float], plane: Plane | None) -> int:
        """A labelling needs a hyperplane for each of its beginnings. Often the last one serves."""
        if plane is None or len(signs) == count:
            return int(plane is not None)
        total, point = 0, rows.subset(np.array([len(signs)]))
        score = point.scores(plane)[0]
        clear = 1e-9 * (abs(point.X) @ np.abs(plane.coef) + abs(plane.intercept))[0] + 1e-300
        for sign in (1.0, -1.0):
            longer = [*signs, sign]
            total += extensions(longer, plane if sign * score > clear else _separator(rows, longer))
        return total

    with np.errstate(all="ignore"):
        return 2 * extensions([1.0], _separator(rows, [1.0]))  # and each one's mirror image


def labellings(points: Any, fit_intercept: bool = True) -> list[tuple[np.ndarray, Certificate]]:
    """Every labelling of a few points by -1 and +1, each with its certificate.

    They come in the order of binary counting. The first and the last have only one class, so
    their hyperplane may have `coef` all zero.

    >>> [certificate.separable for _, certificate in labellings([[0], [1], [2]])]
    [True, True, False, True, True, False, True, True]
    """
    rows = _unlabelled(points, fit_intercept)
    _at_most(MAX_POINTS_TO_LIST, len(rows.signs), "list the labellings of")
    return [
        (labels, certify_rows(Rows(rows.X, 1.0 * labels, rows.fit_intercept)))
        for labels in np.array(list(product((-1, 1), repeat=len(rows.signs))))
    ]


def separating_weights(points: Any, labels: ArrayLike) -> Plane:
    """The `(coef, intercept)` that scores d + 1 points in d dimensions -1 and +1, as labelled.

    It solves d + 1 linear equations, which is the proof that such points are shattered.

    >>> separating_weights([[0, 0], [1, 0], [0, 1]], [-1, 1, -1])
    Plane(coef=array([2., 0.]), intercept=-1.0)
    """
    X = finite_matrix(points)
    count, width = X.shape
    if count != width + 1:
        raise DataError(
            f"In {width} dimensions this takes {width + 1} points, not {count}. "
            "certify takes any number."
        )
    if not shatters(X):
        raise DataError(
            "These points lie on one hyperplane, so some of their labellings are impossible. "
            "certify tells whether this one is."
        )
    rows = Rows(X, as_signs(as_labels(labels, count)), True)
    frame = Frame.standard(rows)
    coef, intercept = frame.plane(np.linalg.solve(frame.vectors(rows)[0], np.ones(count)))
    if not checks.clearance(rows, Plane(coef, intercept)):
        raise DataError("These points lie too near one hyperplane for float64. Try certify.")
    return Plane(coef + 0.0, intercept + 0.0)


def radon_partition(points: Any) -> np.ndarray:
    """A labelling of d + 2 or more points in d dimensions that no hyperplane gives.

    Some weights a, not all zero, have sum of a (x, 1) = 0. The labels are their signs, with -1
    for a weight of 0. `certify(points, labels).point` then lies in both classes' convex hulls.

    >>> radon_partition([[0, 0], [0, 1], [1, 0], [1, 1]])
    array([-1,  1,  1, -1])
    """
    rows = _unlabelled(points, True)
    count, width = rows.X.shape
    first = np.arange(min(count, width + 2))
    _at_most(MAX_POINTS_TO_SOLVE, len(first), "find a dependence among")
    found = checks.dependences(rows.subset(first))
    if not found:
        raise DataError(
            f"These {count} points are affinely independent. In {width} dimensions it takes "
            f"{width + 2} to be sure of an impossible labelling."
        )
    leading = next(filter(None, found[0]))
    labels = np.full(count, -1)
    labels[first] = [1 if weight * leading < 0 else -1 for weight in found[0]]
    return labels


def _unlabelled(points: Any, fit_intercept: bool) -> Rows:
    X = finite_matrix(points)
    return Rows(X, np.ones(X.shape[0]), bool(fit_intercept))


def _at_most(limit: int, count: int, job: str) -> None:
    if count > limit:
        raise DataError(f"{count:,} points are too many to {job}. Pass at most {limit:,}.")


def _separator(rows: Rows, signs: ArrayLike) -> Plane | None:
    """A hyperplane that gives the first few rows these signs, if there is one."""
    signs = np.asarray(signs)
    first = Rows(rows.X[: len(signs)], signs, rows.fit_intercept)
    verdict = decide(first, full_budget(first))
    return verdict.clearance.plane if isinstance(verdict, Separation) else None
