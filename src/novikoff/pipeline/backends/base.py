"""What every backend does for the pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from novikoff.features.base import Floats, Matrix, Note, Recipe, no_note
from novikoff.features.dataset import classes_of
from novikoff.features.labels import Labels
from novikoff.features.survey import Survey
from novikoff.files.blocks import Blocks
from novikoff.training import Learner
from novikoff.training.blocks import Position
from novikoff.training.mixing import Block

T = TypeVar("T")
# Is told the passes done and planned, and the position if the run can be saved there.
Watch = Callable[[float, int, Position | None], None]
_FEW_ROWS = 2**14  # enough to tell the size of a row, and one file from another


@dataclass(frozen=True, eq=False)
class Encoder:
    """From a table to what a learner takes."""

    recipe: Recipe
    labels: Labels
    label: str | None
    dtype: DTypeLike
    class_weights: Floats | None

    def encode(self, table: Any, note: Note = no_note) -> Block:
        X = self.recipe.apply(table, self.dtype, note)
        return self.block(X, classes_of(table, self.label, self.labels))

    def block(self, X: Matrix, classes: np.ndarray) -> Block:
        weights = None if self.class_weights is None else self.class_weights[classes]
        return Block(X, classes, weights)

    def few_rows(self, blocks: Blocks) -> Matrix:
        sample = blocks.sample()
        return self.recipe.apply(sample.take(slice(None, None, 1 + len(sample) // _FEW_ROWS)))


class Backend(ABC):
    """Its methods are called in this order."""

    @abstractmethod
    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        """Parse the source, with these columns as text, and keep the rows that have a label."""

    @abstractmethod
    def encode(self, encoder: Encoder) -> Matrix:
        """Turn the rows into features, and return all of those or a fair sample."""

    @abstractmethod
    def rows_in_turn(self) -> int:
        """How many rows the same weights meet one after another in a pass."""

    @abstractmethod
    def train(self, learner: Learner, position: Position | None, watch: Watch) -> None:
        """Make a whole run, or finish the one that stands at `position`."""

    @abstractmethod
    def map(self, job: Callable[[Block], T]) -> Iterable[T]:
        """The result of `job` on each block of features."""
