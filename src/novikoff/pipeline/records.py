"""One record at a time. Opening a source takes far longer than scoring a row, so this does not."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy  # which loads scipy.sparse only when it is used

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Floats, Recipe
from novikoff.features.table import TableRecipe
from novikoff.files.table import SparseTable
from novikoff.limits import MAX_FEATURE_INDEX
from novikoff.pipeline.decider import Decider
from novikoff.training import Learner

Record = Mapping[Any, Any] | str


class RecordScorer:
    """It never changes, so threads can share it. Its sums are those of a batch, bit for bit."""

    def __init__(self, recipe: TableRecipe, learner: Learner, decider: Decider) -> None:
        coef, self._intercept = learner.hyperplanes()
        self._encode, self._decider = recipe.encode_record, decider
        # For a single plane, plain Python is quicker than any call of NumPy.
        self._weights: Any = coef[0].tolist() if len(coef) == 1 else np.ascontiguousarray(coef.T)
        self._terms = float(self._intercept[0]), float(decider.shift[0]), decider.sign

    def scores(self, record: Mapping[Any, Any]) -> list[float] | None:
        """None for an unusual record, which needs the care of the usual way."""
        if (encoded := self._encode(record)) is None:
            return None
        (features, values), weights = encoded, self._weights
        if type(weights) is list:
            total, (intercept, shift, sign) = 0.0, self._terms
            for feature, value in zip(features, values, strict=True):
                total += weights[feature] * value
            scores = [sign * (total + intercept + shift) + 0.0]
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                terms = weights.take(features, axis=0) * np.array(values)[:, None]
                # NumPy adds the lines of a table one after the other.
                scores = (terms.sum(axis=0) + self._intercept + self._decider.shift).tolist()
        return scores if math.isfinite(sum(scores)) else None


def as_mapping(record: Record, recipe: Recipe) -> Mapping[Any, Any]:
    if isinstance(record, Mapping):
        return record
    if isinstance(record, str) and isinstance(recipe, TableRecipe) and len(recipe.columns) == 1:
        return {recipe.columns[0]: record}
    raise UsageError(
        f"A record is a dict from columns to cells, not a {type(record).__name__}. "
        "Only a model of one column also takes a string."
    )


def indexed_row(record: Mapping[Any, Any]) -> SparseTable:
    """For a model of a LIBSVM file, whose record maps indices to values."""
    try:
        pairs = sorted({int(str(index)): float(value) for index, value in record.items()}.items())
    except (TypeError, ValueError, OverflowError):
        pairs = [(-1, 0.0)]
    if not all(0 <= index <= MAX_FEATURE_INDEX and math.isfinite(value) for index, value in pairs):
        raise DataError("The record must map LIBSVM indices to finite numbers, as in {3: 0.5}.")
    indices = np.array([index for index, _ in pairs], np.int32)
    values: Floats = np.array([value for _, value in pairs], np.float64)
    shape = (1, int(indices.max(initial=0)) + 1)
    X = scipy.sparse.csr_matrix((values, indices, [0, len(pairs)]), shape)
    return SparseTable(X, np.zeros(1), 0, lambda _: "the record")
