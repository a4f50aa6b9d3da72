"""What each column and each word adds to the score of a linear model."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads scipy.sparse only when it is used

from novikoff.features.base import Floats, Recipe
from novikoff.features.table import TableRecipe
from novikoff.features.terms import words_of
from novikoff.features.words import Words
from novikoff.files.columns import text_of
from novikoff.files.table import SparseTable, Table
from novikoff.notebooks import html_table


class Explanation(NamedTuple):
    """`base` and the `shares` add up to `score`.

    The score is that of the positive class, or with more than two that of the predicted one.
    The base is the score of an ordinary row: each scaled number at its mean, each category the
    commonest, and no words.
    """

    prediction: Any
    score: float
    base: float
    shares: dict[str, float]  # by column, or "column: word"; the largest in size first

    def _repr_html_(self) -> str:
        lines = [*self.shares.items(), ("(base)", self.base), ("(score)", self.score)]
        rows = [("", "share"), *((name, f"{share:+.4g}") for name, share in lines)]
        return html_table(rows, f"Predicted: {self.prediction}")


class Explainer:
    def __init__(self, recipe: Recipe, coef: Floats, intercept: Floats) -> None:
        self._recipe, self._coef = recipe, coef
        self._usual: dict[str, Floats] = {}  # what each column adds in a usual row
        self._texts: list[tuple[Words, int]] = []  # each with its first feature
        if isinstance(recipe, TableRecipe):
            self._sources = recipe.sources()
            self._texts = [(p, self._sources.index(p.column)) for p in recipe.words if p.width]
            for part in recipe.categories:
                first, usual = self._sources.index(part.column), part.features_of(part.spellings[0])
                self._usual[part.column] = coef[:, first:][:, usual].sum(axis=1)
            if recipe.is_scaled and not recipe.curves:  # a shared scale does not centre
                numbers = recipe.numbers
                means = (numbers.fill - numbers.centre) / numbers.scale
                self._usual |= {
                    numbers.columns[j]: coef[:, j] * means[j] for j in means.nonzero()[0]
                }
        else:
            self._sources = recipe.feature_names()
        self.bases: Floats = sum(self._usual.values(), intercept)

    def shares(self, block: Table | SparseTable, planes: Any) -> Iterator[dict[str, float]]:
        """For each row, in the score of its own plane."""
        X = scipy.sparse.csr_matrix(self._recipe.apply(block))
        features_of = lru_cache(2**16)(lambda part, term: part.encode_cell(term)[0])
        for row, (start, stop) in enumerate(pairwise(X.indptr)):
            names: dict[int, str] = {}
            for part, first in self._texts if isinstance(block, Table) else ():
                # A model keeps only the hash of a rare word, so the row itself gives the names.
                words = words_of(text_of(block[part.column][row]))  # type: ignore[index]
                for term in [*map(" ".join, pairwise(words)), *words]:
                    names |= {first + j: f"{part.column}: {term}" for j in features_of(part, term)}
            features, shares = X.indices[start:stop], defaultdict[str, float](float)
            shares |= {name: 0.0 - float(usual[planes[row]]) for name, usual in self._usual.items()}
            terms = self._coef[planes[row], features] * X.data[start:stop]
            for feature, term in zip(features.tolist(), terms.tolist(), strict=True):
                shares[names.get(feature, self._sources[feature])] += term
            yield dict(sorted(shares.items(), key=lambda item: -abs(item[1])))


def planes_of(classes: np.ndarray, planes: int) -> np.ndarray:
    """Those that explain these predictions."""
    return classes if planes > 1 else np.zeros_like(classes)
