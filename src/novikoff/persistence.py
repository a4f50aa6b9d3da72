"""Saving and loading whatever can be trained."""

import os
from importlib import import_module
from typing import Any

from novikoff.errors import ModelError
from novikoff.saving.container import read_snapshot, restoring, write_snapshot

# Only the module that a file needs is imported, since scikit-learn takes a second to load.
_HOMES = {
    "Model": "novikoff.pipeline.model",
    "Perceptron": "novikoff.estimators.primal",
    "BatchPerceptron": "novikoff.estimators.batch",
    "DualPerceptron": "novikoff.estimators.dual",
    "Tagger": "novikoff.tagging.tagger",
}


def save(fitted: Any, path: str | os.PathLike[str]) -> None:
    """Write a `Model`, `Tagger` or fitted estimator. An earlier file stays whole if this fails."""
    kind = type(fitted).__name__
    if kind not in _HOMES:
        raise ModelError(f"Only {', '.join(_HOMES)} can be saved, not {kind}.")
    write_snapshot(kind, fitted.snapshot(), path)


def load(path: str | os.PathLike[str]) -> Any:
    """Read back what `save` wrote. No code in the file is ever run."""
    kind, snapshot = read_snapshot(path)
    with restoring(path):
        if kind not in _HOMES:
            raise ModelError(f"It holds a {kind!r}, not a model.")
        return getattr(import_module(_HOMES[kind]), kind).restore(snapshot)
