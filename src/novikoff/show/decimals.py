"""Exact arithmetic on short decimals: scaled to whole numbers, they lose nothing in float64.

With rows x' = s x, the product x'.z' is s^2 times x.z. The 1 that an intercept adds to it must
then become s^2, which a column of s does. Steps are counted in a unit that makes them all whole.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from novikoff.show.exercise import Exercise
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.matrix import Matrix, is_sparse
from novikoff.training.planes import Planes
from novikoff.training.replay import Replay

MOST_DECIMALS = 9
_WHOLE = 2**53  # float64 holds every whole number up to this
_FEWEST_UPDATES = 1000  # for which the sums must have room, or the decimals are not short
_ONE = Fraction(1)


@dataclass(frozen=True)
class Units:
    """What a 1 in a scaled run is worth. With all of them 1, the run is not scaled."""

    value: Fraction = _ONE  # in a row
    row_weight: Fraction = _ONE
    step: Fraction = _ONE
    kernel: Fraction = _ONE

    @property
    def weight(self) -> Fraction:
        return self.step * self.value

    @property
    def score(self) -> Fraction:
        """Also of the intercept and the margin."""
        return self.step * self.kernel

    def rows(self, X: Matrix) -> Matrix:
        """Scaled. Values with more decimals than the unit keep them."""
        if self.value == 1:
            return X
        X = X.astype(np.float64)
        values, scale = X.data if is_sparse(X) else X, self.value.denominator
        whole = np.rint(values * scale)
        values[...] = np.where(whole / scale == values, whole, values * scale)
        return X


def worth(values: Any, unit: Fraction) -> Any:
    """So many units, rounded only once."""
    return values * float(unit.numerator) / float(unit.denominator)


@dataclass(frozen=True, eq=False)
class Scaling:
    """An exercise in whole numbers, with the intercept still apart from the rows."""

    whole: Exercise
    units: Units
    kernel: Kernel
    longest: float  # the most that a step of 1 can add to a score
    at_start: float  # the largest that a score can be at the start

    @property
    def bias(self) -> float:
        """What a step of 1 adds to the intercept."""
        return float(self.whole.options.fit_intercept / self.units.kernel)

    def holds(self, total_step: Any) -> Any:
        """Whether every sum stays whole in a run whose steps add up to this."""
        return self.at_start + total_step * self.longest < _WHOLE

    def holds_updates(self, updates: Any) -> Any:
        whole, options = self.whole, self.whole.options
        largest = options.eta0 * (1 if whole.weights is None else whole.weights.max())
        # A batch step may correct every row, on every plane. Any other moves two planes at most.
        lines = whole.X.shape[0] * len(whole.classes) if options.is_batch else 2
        return self.holds(updates * lines * largest)

    def runnable(self) -> Exercise:
        """For the loop, whose intercept moves by the step alone."""
        whole = self.whole
        if self.bias in (0, 1):
            return whole
        options = replace(whole.options, fit_intercept=False)
        if options.kernel != "linear":
            kernel = partial(_with_intercept, self.kernel, self.bias)
            return replace(whole, options=replace(options, kernel=kernel))
        scale, coef, intercept = self.units.value.denominator, whole.coef, whole.intercept
        if not options.is_dual:
            start = whole.learner().weights
            coef, intercept = np.column_stack([start.coef, start.b / scale]), None
        test = whole.test and (_with_column(whole.test[0], scale), whole.test[1])
        X = _with_column(whole.X, scale)
        return replace(whole, X=X, options=options, coef=coef, intercept=intercept, test=test)

    def readable(self, replay: Replay) -> Replay:
        """A replay of the runnable exercise, with its intercept back in its place."""
        X, start = self.whole.X.copy(), self.whole.learner().weights
        if self.whole.options.is_dual:
            start = Planes.of(np.zeros((len(start.b), X.shape[1])), start.b)
        task = replay.task._replace(bias=self.bias)
        return replace(replay, X=X, task=task, start=start.arranged_for(X))


def _with_column(X: Matrix, value: float) -> Matrix:
    column = np.full((X.shape[0], 1), float(value))
    return sparse.hstack([X, column], "csr") if is_sparse(X) else np.hstack([X, column])


def _with_intercept(kernel: Kernel, bias: float, A: Matrix, B: Matrix) -> np.ndarray:
    return kernel.table(A, B, np.arange(B.shape[0])) + bias


def scaling_for(exercise: Exercise) -> Scaling | None:
    """None if float64 was asked for, if there is nothing to scale, or if the numbers are long."""
    options, X = exercise.options, exercise.X
    if exercise.in_floats or not options.learning_rule.fixed_step:
        return None
    start = exercise.learner().weights
    starts = np.unique(np.append(start.coef, start.b))
    row_weight = _ONE if exercise.weights is None else _unit(exercise.weights)
    value, product, kernel = _whole_products(X, Kernel.of(options, gamma_for(options, X)))
    if not (value and row_weight and _unit([options.eta0, options.margin, *starts])):
        return None
    firsts = [_decimal(first) / unit for first in starts for unit in (value, product)]
    step = _common_unit(_decimal(options.eta0) * row_weight, *firsts)
    units = Units(value, row_weight, step, product)
    if units == Units():
        return None
    scaling = _scaled(exercise, units, kernel)
    return scaling if scaling.holds_updates(_FEWEST_UPDATES) else None


def _whole_products(X: Matrix, kernel: Kernel) -> tuple[Fraction | None, Fraction, Kernel]:
    """The units of the rows and of their kernel values, and the kernel in those units."""
    value = _unit(X.data if is_sparse(X) else X) if X.dtype.kind == "f" else _ONE
    if kernel.name == "linear":
        return value, (value or _ONE) ** 2, kernel
    if kernel.name == "poly" and value and _unit([kernel.gamma, kernel.coef0]):
        gamma, coef0 = _decimal(kernel.gamma) * value**2, _decimal(kernel.coef0)
        base = _common_unit(gamma, coef0, _ONE)
        if kernel.degree * math.log2(base.denominator) < math.log2(_WHOLE):
            whole = replace(kernel, gamma=float(gamma / base), coef0=float(coef0 / base))
            return value, base**kernel.degree, whole
    return _ONE, _ONE, kernel  # its values stay rounded, but the alphas and b need not


def _scaled(exercise: Exercise, units: Units, kernel: Kernel) -> Scaling:
    def whole(values: Any, unit: Fraction) -> Any:
        return None if values is None else np.rint(worth(values, 1 / unit))

    options, X, test = exercise.options, units.rows(exercise.X), exercise.test
    rate = _decimal(options.eta0) * units.row_weight / units.step
    numbers: Any = {"eta0": float(rate), "margin": float(_decimal(options.margin) / units.score)}
    scaled = replace(
        exercise,
        X=X,
        options=replace(options, gamma=kernel.gamma, coef0=kernel.coef0, **numbers),
        weights=whole(exercise.weights, units.row_weight),
        coef=whole(exercise.coef, units.weight),
        intercept=whole(exercise.intercept, units.score),
        test=test and (units.rows(test[0]), test[1]),
    )
    start, sizes = scaled.learner().weights, abs(X.astype(np.float64))
    with np.errstate(over="ignore"):
        longest = np.max((sizes.multiply(sizes) if is_sparse(X) else sizes**2).sum(axis=1))
        if kernel.name == "poly":
            longest = (kernel.gamma * longest + abs(kernel.coef0)) ** kernel.degree
        elif kernel.name != "linear":
            longest = 1
        at_start = np.abs(start.coef).sum() * sizes.max() + np.abs(start.b).sum()
    return Scaling(scaled, units, kernel, float(longest + 1 / units.kernel), float(at_start))


@np.errstate(over="ignore")
def _unit(values: Any) -> Fraction | None:
    """The largest of 1, 0.1, 0.01 and so on in which these values are whole, if they are short."""
    values, scale = np.ravel(np.asarray(values, np.float64)), 1
    for part in (values[:100], values):  # a few long ones spare a look at all
        while not (np.rint(part * scale) / scale == part).all():
            if (scale := 10 * scale) > 10**MOST_DECIMALS:
                return None
    return Fraction(1, scale) if np.abs(values).max(initial=0) * scale < _WHOLE else None


def _decimal(value: float) -> Fraction:
    """The number as it was typed."""
    return Fraction(repr(float(value)))


def _common_unit(*values: Fraction) -> Fraction:
    """The largest number of which they are all whole multiples."""
    numerators, denominators = zip(*(value.as_integer_ratio() for value in values), strict=True)
    return Fraction(math.gcd(*numerators), math.lcm(*denominators))
