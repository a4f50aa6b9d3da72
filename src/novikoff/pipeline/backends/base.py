"""What every backend does for the pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.features.base import Floats, Matrix, Note, Recipe, no_note
from novikoff.features.dataset import classes_of
from novikoff.features.labels import Labels
from novikoff.features.survey import Survey
from novikoff.files.blocks import Blocks
from novikoff.pipeline.roles import Roles
from novikoff.pipeline.unseen import HoldOut
from novikoff.training import Learner
from novikoff.training.driver import Position
from novikoff.training.matrix import Block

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
    roles: Roles
    unit_weight: float  # in the column of weights, what counts as 1
    hold_out: HoldOut | None = None

    def encode(self, table: Any, first: int = 0, note: Note = no_note) -> Block:
        """`first` is the number of the table's first row among all."""
        X, classes = self.recipe.apply(table, self.dtype, note), self.classes(table)
        return self.block(X, classes, self.weights(table), np.arange(first, first + len(classes)))

    def classes(self, table: Any) -> NDArray[np.int32]:
        return classes_of(table, self.label, self.labels)

    def weights(self, table: Any) -> Floats | None:
        weights = self.roles.weights(table)
        return None if weights is None else weights / self.unit_weight

    def block(
        self, X: Matrix, classes: NDArray[np.int32], weights: Floats | None, numbers: NDArray[Any]
    ) -> Block:
        if self.hold_out:  # which is only where the rows have no weights of their own
            weights = (~self.hold_out.is_held(numbers, classes)).astype(np.float64)
        if self.class_weights is not None:
            weights = self.class_weights[classes] * (1.0 if weights is None else weights)
        return Block(X, classes, weights)

    def few_rows(self, blocks: Blocks) -> Matrix:
        sample = blocks.sample()
        return self.recipe.apply(sample.take(slice(None, None, 1 + len(sample) // _FEW_ROWS)))


class Backend(ABC):
    """Its methods are called in this order."""

    holds_all_rows = False

    @abstractmethod
    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        """Parse the source, with these columns as text, and keep the rows that have a label."""

    def examples(self, blocks: Blocks, encoder: Encoder) -> tuple[Any, NDArray[np.int32]]:
        """Rows from all over the data, for little work, and their classes."""
        table = blocks.sample()
        if encoder.label is not None:  # the sample lacks that column
            rows = np.arange(0, len(blocks), 1 + len(blocks) // min(len(table), _FEW_ROWS))
            table = blocks.pick(rows, [*blocks.names, encoder.label])
        return table, encoder.classes(table)

    def pick(
        self, blocks: Blocks, encoder: Encoder, rows: NDArray[np.intp] | None
    ) -> tuple[Any, Block]:
        """These rows, or else all, in this process: as a table and as features."""
        rows = np.arange(len(blocks)) if rows is None else rows
        table = blocks.pick(rows, [*blocks.names, encoder.label or ""])
        return table, encoder.encode(table)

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


def watched(
    learner: Learner, feed: Any, position: Position | None, watch: Watch, blocks: int = 1
) -> None:
    """Train on rows that come in so many blocks, with a pause for `watch` after each."""
    position, first = position or learner.plan(feed), learner.passes
    for _ in learner.train(feed, position):
        done = learner.passes - first + position.blocks / blocks
        watch(done, position.last_pass - first, position)
