"""What every recipe offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.errors import ModelError

Floats = NDArray[np.float64]
Matrix = Any  # a C-ordered array or a CSR matrix
Note = Callable[[str], None]  # takes something that the user should know


def no_note(note: str) -> None:
    """For a caller with nobody to tell."""


class Recipe(ABC):
    @property
    @abstractmethod
    def width(self) -> int:
        """The number of features."""

    @abstractmethod
    def feature_names(self) -> list[str]: ...

    @abstractmethod
    def apply(self, table: Any, dtype: DTypeLike = np.float64, note: Note = no_note) -> Matrix:
        """One row of features for each row of the table. `dtype` is that of a dense result."""

    @abstractmethod
    def scaling(self) -> tuple[Floats, Floats]:
        """The centre and scale of each feature, which is (value - centre) / scale."""

    @abstractmethod
    def summary(self) -> str:
        """A few words on what the features are made of."""

    @cached_property
    def is_scaled(self) -> bool:
        centre, scale = self.scaling()
        return bool(centre.any() or (scale != 1).any())

    def unscale(self, coef: Floats, intercept: Floats) -> tuple[Floats, Floats]:
        """The same hyperplanes in the data's own units."""
        centre, scale = self.scaling()
        coef = coef / scale
        return coef, intercept - coef @ centre


def require(condition: object, part: str) -> None:
    """For the checks on a recipe's own fields, which a model file may have supplied."""
    if not condition:
        raise ModelError(f"The model's {part} are damaged. Train it again.")


def are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def are_finite(values: Any, count: int) -> bool:
    return _is_vector(values, np.float64) and len(values) == count and np.isfinite(values).all()


def are_rising(values: Any, limit: int) -> bool:
    """Whether `values` are distinct indices, in order, from 0 to below `limit`."""
    if not _is_vector(values, np.int32):
        return False
    return bool((np.diff(values.astype(np.int64), prepend=-1, append=limit) > 0).all())


def listed(values: Iterable[str], most: int = 5) -> str:
    """Users' words for a message: quoted, with no control characters, and not too many."""
    values = list(values)
    shown = ", ".join(
        repr(text if len(text) <= 40 else text[:37] + "...") for text in values[:most]
    )
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def _is_vector(values: object, dtype: type) -> bool:
    return isinstance(values, np.ndarray) and values.dtype == dtype and values.ndim == 1
