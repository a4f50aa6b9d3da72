"""A source's rows with their classes, all in memory, for those that look at single rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.choices import ColumnName, Columns
from novikoff.features.dataset import Dataset, HeldRows, read_dataset
from novikoff.files.sources import Reading, open_source
from novikoff.files.table import SparseTable, Table


@dataclass(frozen=True, eq=False)
class Labelled:
    dataset: Dataset
    table: Table | SparseTable  # of the rows with a label; the label's column is not in it
    classes: NDArray[np.int32]  # the class number of each row
    rows: NDArray[np.intp]  # the number of each in the source, from 0
    found: str
    notes: list[str]


def read_labelled(
    data: Any, target: ColumnName | None, reading: Reading | None, columns: Columns | None
) -> Labelled:
    with open_source(data, reading) as source:
        held = HeldRows(source)
        dataset = read_dataset(source, held.read, target, columns or Columns())
    rows = np.arange(len(held.table)) if held.rows is None else held.rows
    found = f"{source.name}: {source.found}"
    return Labelled(dataset, held.table, held.classes(dataset.labels), rows, found, source.notes)
