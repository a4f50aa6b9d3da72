"""Fitting an estimator to Dask collections."""

import copy
import warnings
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array

from novikoff.errors import DataError, RowError, UsageError
from novikoff.estimators import inputs
from novikoff.estimators.advice import why_not_converged
from novikoff.estimators.base import BasePerceptron
from novikoff.training.classes import class_numbers, find_classes
from novikoff.training.feeds.cluster import Shards, require_mixable
from novikoff.training.feeds.connecting import connected
from novikoff.training.matrix import STORED_TYPES, Block, prepared, require_finite
from novikoff.training.weighting import class_weights, require_some


def fit_distributed(estimator: Any, X: Any, y: Any, client: Any = None) -> Any:
    """Fit a `Perceptron` or a `BatchPerceptron` on a Dask cluster, and return it.

    Each chunk of rows is a shard. In a round, which `max_iter` and `n_iter_` count, every shard
    makes one pass from the same weights, and the results are averaged. The model depends on the
    shards and the seed, never on the workers. After an error, the estimator is as it was.

    Parameters
    ----------
    estimator : Perceptron or BatchPerceptron
    X : Dask array of dense or sparse blocks, or Dask dataframe of numbers
    y : Dask array or series, cut into the same rows as X
    client : distributed.Client, a cluster, a scheduler's address or "local", optional
        By default the current client.
    """
    if not isinstance(estimator, BasePerceptron):
        raise UsageError("fit_distributed takes a novikoff Perceptron or BatchPerceptron.")
    if not (hasattr(X, "to_delayed") and hasattr(y, "to_delayed") and (X.ndim, y.ndim) == (2, 1)):
        raise UsageError(
            "X must be a Dask array or dataframe with two dimensions, and y one with one. "
            "For data in memory, call fit."
        )
    fitted = copy.deepcopy(estimator)
    with connected(client) as client:
        _fit(fitted, client, _paired(client, X, y))
    estimator.__dict__ = fitted.__dict__
    if not estimator.converged_ and estimator.keep in ("auto", "last"):
        warnings.warn(why_not_converged(estimator._learner), ConvergenceWarning, stacklevel=2)
    return estimator


class _Summary(NamedTuple):
    first_row: Any
    classes: np.ndarray
    counts: np.ndarray


def _fit(estimator: BasePerceptron, client: Any, pairs: list[tuple[Any, Any]]) -> None:
    found = client.gather(
        [client.submit(_summary, X, y, i, pure=False) for i, (X, y) in enumerate(pairs)]
    )
    pairs = [pair for pair, summary in zip(pairs, found, strict=True) if summary]
    if not (found := list(filter(None, found))):
        raise DataError("X has no rows to learn from.")
    warm = estimator.warm_start and estimator.__sklearn_is_fitted__()
    for number, summary in enumerate(found):
        estimator._matrix(summary.first_row, reset=not (warm or number))
        estimator._take_labels(summary.classes, None, fresh=not (warm or number))
    classes = estimator.classes_
    if len(classes) < 2:
        raise DataError(f"y has only one class, {classes[0]}. A classifier needs two.")
    if not warm:  # start afresh, now that all classes are known
        estimator._take_labels(classes, None, fresh=True)
    learner = estimator._learner
    require_mixable(learner.options)

    counts = np.zeros((len(found), len(classes)), np.int64)
    for shard, summary in zip(counts, found, strict=True):
        shard[class_numbers(classes, summary.classes)] = summary.counts
    weights = None
    if estimator.class_weight is not None:
        weights = class_weights(estimator.class_weight, classes, counts.sum(axis=0))
        require_some(weights)
    numbered = partial(_block, classes, weights)
    shards = Shards(client, [client.submit(numbered, *pair, pure=False) for pair in pairs], counts)
    del pairs
    shards.even_out(learner.options)

    show = estimator._progress()
    for _ in learner.train(shards):
        if show:
            show(0, 0)
    estimator.__dict__.pop("trace_", None)


def _paired(client: Any, X: Any, y: Any) -> list[tuple[Any, Any]]:
    """Futures of each shard's rows and labels."""
    if hasattr(X, "chunks"):
        X = X.rechunk({1: -1})
        if hasattr(y, "chunks") and X.shape[0] == y.shape[0]:  # unknown lengths are never equal
            y = y.rechunk((X.chunks[0],))
    # Optimising may fuse the partitions of one, but not of the other.
    Xs, ys = (part.to_delayed(optimize_graph=False) for part in (X, y))
    Xs, ys = (cut if isinstance(cut, list) else cut.ravel().tolist() for cut in (Xs, ys))
    if len(Xs) != len(ys):
        raise DataError(
            f"X has {len(Xs)} shards, but y has {len(ys)}. Cut them into the same rows."
        )
    futures = client.compute([*Xs, *ys])
    return list(zip(futures[: len(Xs)], futures[len(Xs) :], strict=True))


def _checked(X: Any) -> Any:
    X = X.tocsr() if hasattr(X, "to_scipy_sparse") else X  # a block of the `sparse` package
    return prepared(check_array(X, True, dtype=STORED_TYPES, ensure_all_finite=False))


def _summary(X: Any, y: Any, number: int) -> _Summary | None:
    if X.shape[0] != len(y):
        raise DataError(f"Shard {number} has {X.shape[0]} rows of X, but {len(y)} of y.")
    if not len(y):
        return None
    try:
        rows = _checked(X)
        require_finite(rows)
        classes, labels = find_classes(inputs.as_labels(y, len(y)))
    except RowError as error:
        raise DataError(f"Row {error.row} of shard {number} {error.fault}") from None
    return _Summary((X if hasattr(X, "columns") else rows)[:1], classes, np.bincount(labels))


def _block(classes: np.ndarray, weights: np.ndarray | None, X: Any, y: Any) -> Block:
    labels = class_numbers(classes, inputs.as_labels(y, len(y)))
    return Block(_checked(X), labels, None if weights is None else weights[labels])
