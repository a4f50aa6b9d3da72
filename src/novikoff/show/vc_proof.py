"""Both halves of the proof that hyperplanes in d dimensions have VC dimension d + 1."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from novikoff import theory
from novikoff.show.verdict import Block

SHOWN_DIMENSIONS = 10  # above this, the proof is told without tables
SHOWN_LABELLINGS = 16


def figures(dimension: int, samples: int | None, epsilon: float, delta: float) -> dict[str, Any]:
    return {
        "dimension": dimension,
        "vc_dimension": dimension + 1,
        "delta": delta,
        "epsilon": epsilon,
        "sample_size": theory.sample_size(dimension + 1, epsilon, delta),
        "samples": samples,
        "bound": None if samples is None else theory.vc_bound(samples, dimension + 1, delta),
    }


def walk_through(facts: dict[str, Any]) -> Iterator[Block]:
    d = facts["dimension"]
    yield f"Hyperplanes in {d:,} dimension{'s' * (d > 1)} have VC dimension {d + 1:,}."
    yield ""
    yield f"1. Some {d + 1:,} points are shattered: the origin x0 and the unit vectors."
    yield "For any labels y, take b = y0 and w_i = y_i - y0. Then w.x_i + b = y_i at every point."
    if d <= SHOWN_DIMENSIONS:
        yield from _shattered(d)
    yield ""
    yield f"2. No {d + 2:,} points are shattered."
    yield f"They give {d + 2:,} vectors (x, 1) with {d + 1:,} entries each, so some weights a,"
    yield "not all 0, have sum of a_i (x_i, 1) = 0. Label each point by the sign of its weight."
    yield "For a hyperplane f that gave those labels, sum of a_i f(x_i) would be above 0. It is 0."
    if d <= SHOWN_DIMENSIONS:
        yield from _not_shattered(d)
    yield ""
    yield f"3. For independent samples, with probability at least 1 - {facts['delta']:g}:"
    if facts["samples"] is not None:
        yield (
            f"with {facts['samples']:,} of them, the true error is within {facts['bound']:.4g} of "
            "the training error" + ", which says nothing" * (facts["bound"] >= 1) + ";"
        )
    yield (
        f"{facts['sample_size']:,} of them bring the true error within {facts['epsilon']:g} of "
        "the training error."
    )


def _simplex(d: int) -> np.ndarray:
    return np.eye(d + 1, d, k=-1)


def _shattered(d: int) -> Iterator[Block]:
    points = _simplex(d)
    table = [["labels", "w", "b"]]
    for labels in islice(product((-1, 1), repeat=d + 1), SHOWN_LABELLINGS):
        coef, intercept = theory.separating_weights(points, labels)
        table.append([" ".join(f"{y:+}" for y in labels), _vector(coef), f"{intercept:g}"])
    yield ""
    yield table
    if 2 ** (d + 1) > SHOWN_LABELLINGS:
        yield f"and so on, for all {2 ** (d + 1):,} labellings."


def _not_shattered(d: int) -> Iterator[Block]:
    points = np.vstack([_simplex(d), np.full(d, 1 if d > 1 else 2)])
    labels = theory.radon_partition(points)
    conflict: Any = theory.certify(points, labels)
    weights = np.zeros(d + 2)
    weights[conflict.rows] = conflict.weights
    weights *= labels / conflict.weights.min()
    yield ""
    yield [["point", "a", "label"]] + [
        [_vector(point), f"{weight:g}", f"{label:+}"]
        for point, weight, label in zip(points, weights, labels, strict=True)
    ]
    yield f"Both classes' convex hulls hold {_vector(conflict.point)}."
    yield (
        f"No {d + 2} points allow more than {theory.cover_count(d + 2, d):,} of their "
        f"{2 ** (d + 2):,} labellings."
    )


def _vector(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.4g}' for value in values)})"
