"""A linear model's weights and curves, for people to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import ModelError
from novikoff.features.base import Floats, Recipe
from novikoff.features.styles import DATE, DURATION, Style
from novikoff.features.table import TableRecipe
from novikoff.notebooks import html_table

_SHOWN, _SHOWN_CURVES = 30, 10  # in a notebook
_DATE_UNITS: tuple[Literal["D", "m", "s"], ...] = ("D", "m", "s")


@dataclass(frozen=True, eq=False)
class Curve:
    """What one column adds to the score: straight between the knots, and level beyond them."""

    column: str
    style: Style
    values: Floats  # of the knots: dates in days since 1970, and durations in seconds
    heights: Floats  # a line for each hyperplane; 0 is the mean over the training rows
    row_shares: Floats  # of the training rows, around each knot

    @property
    def knots(self) -> NDArray[Any]:
        """Numbers, seconds, or NumPy dates."""
        if self.style.measure != DATE:
            return self.values
        return (self.values * 86_400_000).round().astype("datetime64[ms]")

    @property
    def name(self) -> str:
        unit = self.style.unit  # a per cent sign goes with each value, which is a fraction
        return self.column if unit in ("", "%") else f"{self.column} ({unit})"

    @property
    def strength(self) -> float:
        """Roughly how far it moves the score of an ordinary row."""
        return float((np.abs(self.heights) @ self.row_shares).max())

    def labels(self) -> list[str]:
        """The knots as text, just long enough to tell them apart."""
        for texts in self._spellings():
            if len(set(texts)) == len(texts):
                break
        return texts

    def table(self, headings: list[str]) -> list[list[str]]:
        """A line for each knot. All heights have the same number of decimals."""
        places = max(0, 2 - int(np.log10(np.abs(self.heights).max() or 1) // 1))
        return [[self.name, *headings]] + [
            [label, *(f"{height:z.{places}f}" for height in heights)]
            for label, heights in zip(self.labels(), self.heights.T, strict=True)
        ]

    def _spellings(self) -> Iterator[list[str]]:
        if self.style.measure == DATE:
            yield from (np.datetime_as_string(self.knots, unit).tolist() for unit in _DATE_UNITS)
            yield np.datetime_as_string(self.knots).tolist()
        elif self.style.measure == DURATION and np.abs(self.values).max() < 1e12:
            for digits in (0, 6):
                lengths = self.values.round(digits).tolist()
                yield ["-" * (one < 0) + str(timedelta(seconds=abs(one))) for one in lengths]
        else:
            values, sign = (100 * self.values, "%") if self.style.unit == "%" else (self.values, "")
            yield from ([f"{one:.{digits}g}{sign}" for one in values] for digits in range(7, 18))


class _Triple(NamedTuple):
    features: list[str]
    coef: Floats
    intercept: Floats


class FeatureWeights(_Triple):
    """Hyperplanes in the data's own units: one for two classes, else one for each class.

    A column with a curve has that in place of a weight.
    """

    classes: list[str]  # that each hyperplane speaks for
    curves: dict[str, Curve]  # by column, the strongest first
    scaled: Floats  # the weights on the scaled columns, which can be compared
    is_named: NDArray[np.bool_]  # a rare word or a run of characters has only a hash

    @classmethod
    def of(
        cls, recipe: Recipe, coef: Floats, intercept: Floats, classes: list[str]
    ) -> "FeatureWeights":
        """From the hyperplanes on the recipe's features."""
        names, curves, terms = recipe.feature_names(), list[Curve](), []
        if isinstance(recipe, TableRecipe):
            terms = [bool(term) for part in recipe.words for term in part.terms]
            curves = sorted(_curves(recipe, coef), key=lambda curve: -curve.strength)
        if ramps := sum(len(curve.values) - 1 for curve in curves):  # the rest is not scaled
            weights = cls(names[ramps:], coef[:, ramps:], intercept)
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                weights = cls(names, *recipe.unscale(coef, intercept))
        if not (np.isfinite(weights.coef).all() and np.isfinite(weights.intercept).all()):
            raise ModelError("The weights overflow in the data's units. Give it in other units.")
        weights.classes, weights.scaled = classes, coef[:, ramps:]
        weights.curves = {curve.column: curve for curve in curves}
        weights.is_named = np.append(np.ones(len(names) - ramps - len(terms)), terms).astype(bool)
        return weights

    def headings(self, noun: str) -> list[str]:
        return self.classes if len(self.classes) > 1 else [f"{noun} for {self.classes[0]}"]

    def table(self, most: int, digits: int = 6, among: int | None = None) -> list[list[str]]:
        """All of the first `among` features in order, or the strongest if they are too many."""
        named = np.flatnonzero(self.is_named[:among])
        strongest = np.argsort(-np.abs(self.scaled[:, named]).max(axis=0), kind="stable")
        shown = named if len(named) <= most else named[strongest[:most]]
        lines = [(self.features[j], self.coef[:, j]) for j in shown]
        return [["feature", *self.headings("weight")]] + [
            [name, *(f"{weight + 0:.{digits}g}" for weight in weights)]
            for name, weights in [*lines, ("(intercept)", self.intercept)]
        ]

    def _repr_html_(self) -> str:
        curves = list(self.curves.values())
        count, shown = int(self.is_named.sum()), curves[:_SHOWN_CURVES]
        caption = f"The {_SHOWN} strongest of {count:,} named features" * (count > _SHOWN)
        tables = [html_table(curve.table(self.headings("score"))) for curve in shown]
        cut = f"<p>These are the {len(shown)} strongest of {len(curves):,} curves.</p>"
        return "".join(tables) + cut * (shown != curves) + html_table(self.table(_SHOWN), caption)


def _curves(recipe: TableRecipe, coef: Floats) -> Iterator[Curve]:
    if ramps := recipe.curves:
        for number, (column, style) in enumerate(recipe.numbers.styled.items()):
            # A ramp's mean is the share of the rows that have passed it.
            passed = ramps.centre[ramps.column == number]
            row_shares = 0.0 - np.diff(passed, prepend=1.0, append=0.0)
            yield Curve(column, style, *ramps.shape(number, coef), row_shares)
