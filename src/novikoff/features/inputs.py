"""Opening new data for a trained model: finding its columns, and reading them as it did."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Recipe, listed
from novikoff.features.choices import ColumnName, find_column, match_column
from novikoff.features.styles import Witness
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Expected, Reading, Source, open_source
from novikoff.files.table import SparseTable, Table

log = logging.getLogger(__name__)

_BLOCK_ROWS = 2**16
_BLOCK_CELLS = 2**23
_BLOCK_BYTES = 2**25


class Input:
    """A source whose columns go by the names that the model knows."""

    def __init__(self, source: Source, recipe: Recipe, layout: Expected | None) -> None:
        self.name, self.note = source.name, source.note
        self._source, self._label = source, layout and layout.label
        require_same_kind(source, layout)
        source.keep_totals = True  # every row gets its prediction
        needed, self._text, self._styles = [], [], {}
        if isinstance(recipe, TableRecipe):
            needed, self._text = recipe.columns, recipe.text_columns
            self._styles = recipe.numbers.styled
        self._known_as = _match(needed, source, layout.names if layout else [])
        self.names = [self._known_as.get(name, name) for name in source.names]
        # Centred features are dense, even where the file is sparse.
        self._row_cells = max(1, len(self.names), int(np.count_nonzero(recipe.scaling()[0])))

    def find_label(self, target: ColumnName | None) -> str | None:
        """The label's column; None for LIBSVM, where it is always there."""
        self._source.keep_totals = False  # rows are to be judged, and totals are no example
        if self._source.sparse:
            if target is not None:
                raise UsageError("The label of a LIBSVM row comes first. Leave out --target.")
            return None
        if target is not None:
            return find_column(target, self.names, "--target")
        if label := match_column(self._label or "", self.names):
            return label
        raise DataError(
            f"{self.name} has no label column {self._label!r} to compare with. If it has another "
            "name, give --target. For rows without labels, use predict."
        )

    def blocks(self, as_written: Sequence[str] = ()) -> Iterator[Table | SparseTable]:
        source, witness = self._source, Witness(self._styles, self._source.reading)
        # A number that was never text must not become a cell that has two readings.
        typed = [
            name for name in as_written if source.reading.delimiter or name not in self._styles
        ]
        wanted = {*self._text, *typed}
        text = [name for name in source.names if self._known_as.get(name, name) in wanted]
        longest = _BLOCK_BYTES // max(1, source.row_bytes)
        rows = max(1, min(_BLOCK_ROWS, _BLOCK_CELLS // self._row_cells, longest))
        for block in source.blocks(rows, text):
            if isinstance(block, Table):
                columns = dict(zip(self.names, block.columns.values(), strict=True))
                clues = {self._known_as.get(name, name): c for name, c in block.clues.items()}
                block = replace(block, columns=columns, clues=clues)
                witness.judge(witness.look_at(block))
            yield block


@contextmanager
def open_input(
    data: Any, reading: Reading, recipe: Recipe, layout: Expected | None
) -> Iterator[Input]:
    with open_source(data, reading, layout) as source:
        log.info("Read %s: %s", source.name, source.found)
        yield Input(source, recipe, layout)
        for note in source.notes:
            log.warning(note)


def require_same_kind(source: Source, layout: Expected | None) -> None:
    if source.sparse != (layout is None):
        trained_on = "a table" if layout else "a LIBSVM file"
        raise DataError(
            f"The model was trained on {trained_on}, but {source.name} reads as: "
            f"{source.found}. Give data of the same kind, or name the format with --format."
        )


def _match(needed: list[str], source: Source, trained_on: Sequence[str]) -> dict[str, str]:
    """The model's name for each column of the source that spells it in another way."""
    present, known = set(source.names), set(trained_on)
    others = [name for name in source.names if name not in known]
    found = {name: match_column(name, others) for name in needed if name not in present}
    known_as = {theirs: ours for ours, theirs in found.items() if theirs}
    if missing := [name for name in found if name not in known_as.values()]:
        raise DataError(
            f"{source.name} lacks the model's column{'s' * (len(missing) > 1)} {listed(missing)}. "
            f"It has {listed(source.names, 10)}. Columns are matched by name: add or rename them."
        )
    return known_as
