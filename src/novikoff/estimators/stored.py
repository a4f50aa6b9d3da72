"""An estimator's parameters and classes as JSON values, and back."""

from typing import Any

import numpy as np

from novikoff.errors import ModelError
from novikoff.training.classes import find_classes

_NUMBER_TYPES = {np.dtype(code).name for code in "?bBhHiIqQefd"}


def pack_parameters(parameters: dict[str, Any], seed: int) -> dict[str, Any]:
    packed = {name: _plain(value) for name, value in parameters.items()}
    if isinstance(weights := parameters["class_weight"], dict):  # JSON keys can only be text
        packed["class_weight"] = [_plain(pair) for pair in weights.items()]
    if isinstance(parameters.get("random_state"), np.random.RandomState):
        packed["random_state"] = seed
    return packed


def unpack_parameters(packed: dict[str, Any]) -> dict[str, Any]:
    weights = packed["class_weight"]
    return {**packed, "class_weight": dict(weights) if isinstance(weights, list) else weights}


def pack_classes(classes: np.ndarray) -> dict[str, Any]:
    values = _plain(classes)
    if classes.dtype.kind in "Mm" or not all(isinstance(v, str | int | float) for v in values):
        raise ModelError("A model file holds classes that are text, numbers or booleans only.")
    return {"type": "str" if classes.dtype.kind in "UT" else classes.dtype.name, "values": values}


def unpack_classes(packed: dict[str, Any]) -> np.ndarray:
    if packed["type"] not in {"str", "object", *_NUMBER_TYPES}:
        raise ModelError("The classes are of an unknown type.")
    classes = np.array(packed["values"], packed["type"])
    if classes.ndim != 1 or find_classes(classes)[0].tolist() != packed["values"]:
        raise ModelError("The classes are not a sorted list.")
    return classes


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | range | np.ndarray):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
