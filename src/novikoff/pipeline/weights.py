"""A linear model's weights, for people to read."""

from typing import NamedTuple

import numpy as np

from novikoff.features.base import Floats
from novikoff.notebooks import html_table

_SHOWN = 30  # features, in a notebook


class _Triple(NamedTuple):
    features: list[str]
    coef: Floats
    intercept: Floats


class FeatureWeights(_Triple):
    """Hyperplanes in the data's own units: one for two classes, else one for each class."""

    classes: list[str]  # that each hyperplane speaks for
    strengths: Floats  # of each feature: its largest weight on the scaled column

    def table(self, most: int, digits: int = 6, among: int | None = None) -> list[list[str]]:
        """All of the first `among` features in order, or the strongest if they are too many."""
        strengths = self.strengths[:among]
        shown = np.argsort(-strengths, kind="stable")[:most]
        shown = np.sort(shown) if len(strengths) <= most else shown
        lines = [(self.features[j], self.coef[:, j]) for j in shown]
        names = self.classes if len(self.classes) > 1 else [f"weight for {self.classes[0]}"]
        return [["feature", *names]] + [
            [name, *(f"{weight + 0:.{digits}g}" for weight in weights)]
            for name, weights in [*lines, ("(intercept)", self.intercept)]
        ]

    def _repr_html_(self) -> str:
        cut = len(self.features) > _SHOWN
        caption = f"The {_SHOWN} strongest of {len(self.features):,} features" if cut else ""
        return html_table(self.table(_SHOWN), caption)
