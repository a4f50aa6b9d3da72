"""All rows in this process's memory, as one block."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Matrix, Note, no_note
from novikoff.features.dataset import HeldRows
from novikoff.features.labels import Labels
from novikoff.features.survey import Survey
from novikoff.files.blocks import Blocks
from novikoff.files.sources import Source
from novikoff.files.table import SparseTable, Table
from novikoff.pipeline.backends.base import Backend, Encoder, T, Watch
from novikoff.pipeline.model import naming_rows
from novikoff.training import Learner
from novikoff.training.driver import Position
from novikoff.training.matrix import Block


class Memory(Backend):
    table: Table | SparseTable
    block: Block
    classes: Callable[[Labels], NDArray[np.int32]]
    holds_all_rows = True

    def __init__(self, source: Source) -> None:
        self._source = source
        self._note: Note = source.note
        self._encoder: Encoder | None = None

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        held = HeldRows(self._source)
        blocks, survey = held.read(label, text)
        self.table, self.classes = held.table, held.classes
        blocks.row_bytes = self._source.block_row_bytes
        return blocks, survey

    def part(self, rows: NDArray[Any]) -> "Memory":
        """A backend of these rows, as if it had read them."""
        part, classes = Memory(self._source), self.block.labels[rows]
        part.table, part.classes, part._note = self.table.take(rows), lambda _: classes, no_note
        return part

    def examples(self, blocks: Blocks, encoder: Encoder) -> tuple[Any, NDArray[np.int32]]:
        return self.table, self.classes(encoder.labels)

    def pick(
        self, blocks: Blocks, encoder: Encoder, rows: NDArray[np.intp] | None
    ) -> tuple[Any, Block]:
        if rows is not None:
            table, classes = self.table.take(rows), self.classes(encoder.labels)[rows]
            X = encoder.recipe.apply(table, encoder.dtype)
            return table, encoder.block(X, classes, encoder.weights(table), rows)
        self.encode(encoder)
        return self.table, self.block

    def encode(self, encoder: Encoder) -> Matrix:
        if encoder is not self._encoder:
            table, classes = self.table, self.classes(encoder.labels)
            X, numbers = (
                encoder.recipe.apply(table, encoder.dtype, self._note),
                np.arange(len(table)),
            )
            self.block = encoder.block(X, classes, encoder.weights(table), numbers)
            self._encoder = encoder
        return self.block.X

    def rows_in_turn(self) -> int:
        return len(self.table)

    def train(self, learner: Learner, position: Position | None, watch: Watch) -> None:
        with naming_rows(self.table):
            learner.fit(*self.block, lambda done, planned: watch(done, planned, None))

    def map(self, job: Callable[[Block], T]) -> list[T]:
        with naming_rows(self.table):
            return [job(self.block)]
