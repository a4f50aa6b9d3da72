"""All rows in this process's memory, as one block."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Matrix, Note, no_note
from novikoff.features.dataset import InMemory
from novikoff.features.labels import Labels
from novikoff.features.survey import Survey
from novikoff.files.blocks import Blocks
from novikoff.files.sources import Source
from novikoff.files.table import SparseTable, Table
from novikoff.pipeline.backends.base import Backend, Encoder, T, Watch
from novikoff.pipeline.model import naming_rows
from novikoff.training import Learner
from novikoff.training.blocks import Position
from novikoff.training.mixing import Block


class Memory(Backend):
    table: Table | SparseTable
    block: Block
    _classes: Callable[[Labels], NDArray[np.int32]]

    def __init__(self, source: Source) -> None:
        self._source = source
        self._note: Note = source.note

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        held = InMemory(self._source)
        blocks, survey = held.read(label, text)
        self.table, self._classes = held.table, held.classes
        return blocks, survey

    def part(self, rows: NDArray[Any]) -> "Memory":
        """A backend of these rows, as if it had read them."""
        part, classes = Memory(self._source), self.block.labels[rows]
        part.table, part._classes, part._note = self.table.take(rows), lambda _: classes, no_note
        return part

    def encode(self, encoder: Encoder) -> Matrix:
        X = encoder.recipe.apply(self.table, encoder.dtype, self._note)
        self.block = encoder.block(X, self._classes(encoder.labels))
        return X

    def rows_in_turn(self) -> int:
        return len(self.table)

    def train(self, learner: Learner, position: Position | None, watch: Watch) -> None:
        with naming_rows(self.table):
            learner.fit(*self.block, lambda done, planned: watch(done, planned, None))

    def map(self, job: Callable[[Block], T]) -> list[T]:
        with naming_rows(self.table):
            return [job(self.block)]
