"""A proof that rows are separable, or that they are not."""

import math
from dataclasses import dataclass, fields
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from novikoff.errors import DataError
from novikoff.notebooks import html_table
from novikoff.theory import checks
from novikoff.theory.rows import Plane, Rows, as_labels, as_matrix, as_signs, finite_matrix


@dataclass(frozen=True, eq=False)
class Certificate:
    """The answer of `certify`, with its proof. Fields of the other answer are None.

    Attributes
    ----------
    separable, fit_intercept : bool
    coef, intercept : ndarray, float
        A hyperplane with every row strictly on its own side. The later class is positive.
    margin, radius, mistake_bound : float
        That hyperplane's margin, rounded down, and the largest row norm, rounded up, both with
        1 appended to each row if there is an intercept; (radius / margin)^2, rounded up.
    gap_coef, gap_intercept, gap : ndarray, float, float
        The hyperplane along the middle of the widest empty band between the classes, and that
        band's whole width in the data's own space.
    optimal : bool
        False if the work limit or float64 stopped the search for the best margin or the widest
        gap. All the figures are then still true, but better ones may exist.
    rows, weights : ndarray
        At most d + 2 rows that conflict, counted from 0. Each class's weights sum to 1, and the
        two weighted means agree. Without an intercept, all the weights together sum to 1, and
        the weighted mean of y x is the origin.
    point : ndarray
        That mean, which lies in both classes' convex hulls.
    exact : bool or None
        True if these rows leave no gap at all. False if they leave one no wider than the rounding
        of their values, which counts as none. None if they are too many to tell which.
    """

    separable: bool
    fit_intercept: bool = True
    coef: np.ndarray | None = None
    intercept: float | None = None
    margin: float | None = None
    radius: float | None = None
    mistake_bound: float | None = None
    gap_coef: np.ndarray | None = None
    gap_intercept: float | None = None
    gap: float | None = None
    optimal: bool | None = None
    rows: np.ndarray | None = None
    weights: np.ndarray | None = None
    point: np.ndarray | None = None
    exact: bool | None = None

    def verify(self, X: Any, y: ArrayLike) -> bool:
        """Whether this proof holds for X and y. No solver runs, and no rounding can mislead it.

        A conflict depends on the rows that it names alone, so the others may have any labels.
        """
        X = as_matrix(X)
        labels = as_labels(y, X.shape[0])
        try:
            if self.separable:
                return self._separates(Rows(finite_matrix(X), as_signs(labels), self.fit_intercept))
            return self._conflicts(X, labels)
        except DataError:  # more than two labels, or values that are not numbers
            return False

    def _separates(self, rows: Rows) -> bool:
        def clearance(coef: Any, intercept: Any) -> checks.Clearance | None:
            if np.shape(coef) != rows.X.shape[1:] or intercept is None:
                return None
            plane = Plane(np.asarray(coef, dtype=np.float64), float(intercept))
            return checks.clearance(rows, plane) if self.fit_intercept or not intercept else None

        margin, radius, bound, gap = np.array(
            [self.margin, self.radius, self.mistake_bound, self.gap], dtype=np.float64
        ).tolist()  # None becomes NaN, which fails every comparison
        best = clearance(self.coef, self.intercept)
        widest = clearance(self.gap_coef, self.gap_intercept)
        return (
            best is not None
            and widest is not None
            and 0 <= margin <= best.margin()
            and 0 <= gap <= widest.gap()
            and radius >= checks.radius_ceiling(rows)
            and bound >= checks.novikoff_bound(radius, margin)
        )

    def _conflicts(self, X: Any, labels: np.ndarray) -> bool:
        named, weights = np.asarray(self.rows), np.asarray(self.weights, dtype=np.float64)
        if named.dtype.kind not in "iu" or named.ndim != 1 or named.shape != weights.shape:
            return False
        if not len(named) or named.min() < 0 or named.max() >= len(labels):
            return False
        values = finite_matrix(X[named]).astype(np.float64)
        rows = Rows(values, as_signs(labels[named]), self.fit_intercept)
        if np.asarray(self.point).shape != X.shape[1:] or not checks.hulls_meet(rows, weights):
            return False
        error = np.abs(common_point(rows, weights) - self.point)
        in_place = (error <= (1e-9 * weights) @ abs(values) + len(named) * math.ulp(0.0)).all()
        return bool(in_place and (not self.exact or checks.hulls_meet_exactly(rows)))

    def __str__(self) -> str:
        if self.separable:
            return (
                f"Separable, with margin {self.margin:.6g}, radius {self.radius:.6g} and mistake "
                f"bound {whole_bound(self.mistake_bound)}. The gap between the classes is "
                f"{self.gap:.6g} wide." + ("" if self.optimal else f" {NOT_OPTIMAL}")
            )
        named = np.asarray(self.rows).tolist()
        listed = ", ".join(map(str, named[:12]))
        if len(named) > 12:
            listed += f" and {len(named) - 12:,} more"
        return "Not separable: " + self.reason(("rows " if len(named) > 1 else "row ") + listed)

    def _repr_html_(self) -> str:
        given = [(field.name, getattr(self, field.name)) for field in fields(self) if field.repr]
        with np.printoptions(precision=6, threshold=12):
            shown = [(name, str(value)) for name, value in given if value is not None]
        return html_table(shown, str(self), header=False)

    def reason(self, rows: str) -> str:
        """Why a conflict is one, in words, given a phrase that names its rows."""
        if self.fit_intercept:
            claim = f"a point mixed from {rows} lies in both classes' convex hulls"
        else:
            claim = f"the origin is a mix of y x over {rows}"
        if self.exact:
            return f"{claim}."
        if self.exact is None:
            return f"{claim} (checked to within the rounding of the values)."
        return f"{claim}, to within the rounding of the values. A gap that thin counts as no gap."


NOT_OPTIMAL = "These figures are proved, but better ones may exist."


def common_point(rows: Rows, weights: np.ndarray) -> np.ndarray:
    return rows.mix(weights * (rows.signs > 0) * rows.fit_intercept)


def whole_bound(bound: Any) -> str:
    """A bound on a count, in few digits and still true."""
    if math.isinf(bound):
        return "beyond 1e+308"
    if bound < 1e12:
        return f"{math.floor(bound):,}"
    return f"{Context(prec=4, rounding=ROUND_CEILING).create_decimal(bound):e}"
