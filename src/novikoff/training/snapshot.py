"""State as JSON values and named arrays: what a model file holds."""

from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from novikoff.errors import ModelError


class Snapshot(NamedTuple):
    meta: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @classmethod
    def of_fields(cls, record: Any) -> "Snapshot":
        """Of a dataclass that holds arrays and JSON values."""
        values = {field.name: getattr(record, field.name) for field in fields(record)}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        return cls({name: values[name] for name in values if name not in arrays}, arrays)

    def put(self, name: str, part: "Snapshot") -> None:
        """Nest another snapshot under a name."""
        self.meta[name] = part.meta
        self.arrays.update({f"{name}.{key}": array for key, array in part.arrays.items()})

    def part(self, name: str) -> "Snapshot":
        prefix = f"{name}."
        nested = {key: array for key, array in self.arrays.items() if key.startswith(prefix)}
        return Snapshot(self.meta[name], {key.removeprefix(prefix): nested[key] for key in nested})

    def count(self, name: str) -> int:
        value = self.meta[name]
        if type(value) is not int or not 0 <= value < 2**63:
            raise ModelError(f"{name!r} is not a count.")
        return value

    def array(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """A finite array of this type and shape, in which None stands for any length."""
        array = self.arrays[name]
        fits = len(shape) == array.ndim and all(
            wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits or not np.isfinite(array).all():
            raise ModelError(f"The array {name!r} has the wrong type, shape or values.")
        return array

    def indices(self, name: str, bound: int, length: int | None = None) -> np.ndarray:
        """Whole numbers from 0 to just under `bound`."""
        array = self.array(name, np.int64, length)
        if len(array) and not 0 <= array.min() <= array.max() < bound:
            raise ModelError(f"The array {name!r} holds an index out of range.")
        return array
