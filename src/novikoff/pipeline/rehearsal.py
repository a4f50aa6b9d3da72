"""Planes for new classes that leave the old classes their ground.

On numeric columns, a plane that only has to win the new rows may win half of the space with them.
The old rows are gone, so made-up ones of the same spread stand in for them.
"""

import numpy as np
import scipy  # which loads its parts only when they are used
from numpy.typing import NDArray

from novikoff.features.base import Floats, Matrix, Recipe
from novikoff.features.table import TableRecipe

_STAND_INS = 4000
_MOST_CELLS = 2**24
_PENALTY = 1e-4


def stand_ins(recipe: Recipe, new_rows: Matrix) -> Matrix | None:
    """Rows like the training rows, column by column. None unless numbers are most of the story."""
    if not isinstance(recipe, TableRecipe) or recipe.words or not recipe.numbers.columns:
        return None
    random, numbers = np.random.default_rng(0), recipe.numbers
    rows = min(_STAND_INS, 1 + _MOST_CELLS // recipe.dense_width)
    dense, count = np.zeros((rows, recipe.dense_width)), len(numbers.columns)
    if curves := recipe.curves:  # a ramp's mean is the share of the rows that have passed it
        dense[:, : curves.width] = random.random((rows, count))[:, curves.column] < curves.centre
        dense[:, : curves.width] -= curves.centre
    else:
        spread = 1.0
        if (numbers.centre != numbers.fill).any():  # not standardised, so the new rows must tell
            spread = 2 * scipy.sparse.csr_matrix(new_rows)[:, :count].toarray().std(axis=0)
        mean = (numbers.fill - numbers.centre) / numbers.scale
        dense[:, :count] = random.normal(mean, spread, (rows, count))
    parts = [scipy.sparse.csr_matrix(dense)]
    for part in recipe.categories:
        chosen = np.arange(rows), random.integers(len(part.levels), size=rows)
        parts.append(scipy.sparse.csr_matrix((np.ones(rows), chosen), (rows, part.width)))
    return scipy.sparse.hstack(parts, "csr")


def with_new_planes(
    coef: Floats, intercept: Floats, X: Matrix, classes: NDArray[np.int32], old_rows: Matrix
) -> tuple[Floats, Floats]:
    """In log odds. Each new class is taken to be as common as an average old one."""
    new, places = np.unique(classes, return_inverse=True)
    old = np.setdiff1d(np.arange(len(coef)), new)
    rows = scipy.sparse.vstack([scipy.sparse.csr_matrix(X), old_rows], "csr")
    rival = scipy.special.logsumexp(rows @ coef[old].T + intercept[old], axis=1)
    rows = scipy.sparse.hstack([rows, np.ones((rows.shape[0], 1))], "csr")
    count = old_rows.shape[0]
    truth = np.append(1 + places, np.zeros(count, int))  # 0 stands for all the old classes
    weights = np.append(1 / np.bincount(places)[places], np.full(count, len(old) / count))

    def loss(flat: Floats) -> tuple[float, Floats]:
        planes = flat.reshape(len(new), -1)
        logs = scipy.special.log_softmax(np.column_stack([rival, rows @ planes.T]), axis=1)
        errors = np.exp(logs) - (truth[:, None] == np.arange(1 + len(new)))
        slope = (rows.T @ (errors[:, 1:] * weights[:, None])).T + _PENALTY * planes
        total = -weights @ logs[np.arange(len(truth)), truth] + _PENALTY * (flat @ flat) / 2
        return total, slope.ravel()

    start = np.zeros(len(new) * rows.shape[1])
    found = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(
        len(new), -1
    )
    coef, intercept = coef.copy(), intercept.copy()
    coef[new], intercept[new] = found[:, :-1], found[:, -1]
    return coef, intercept
