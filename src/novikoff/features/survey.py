"""What one look at each block tells of data that is never in one place."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.indexed import Extent
from novikoff.features.labelled import label_column
from novikoff.features.spelling import distinct
from novikoff.files.table import RowNumbers, SparseTable, Table, is_text
from novikoff.limits import MAX_CLASSES


@dataclass
class Survey:
    counts: Counter[str] = field(default_factory=Counter)  # rows by label; "" is none
    first_places: dict[str, str] = field(default_factory=dict)  # of each label
    text: set[str] = field(default_factory=set)  # the columns that are text in some block
    numbers: set[str] = field(default_factory=set)
    extent: Extent = field(default_factory=Extent)

    @property
    def mixed(self) -> set[str]:
        """Columns that must be read again: as numbers, some cells lost their spelling."""
        return self.text & self.numbers

    @property
    def hopeless(self) -> bool:
        """Whether the labels are sure to be refused, so that reading can stop."""
        return len(self.counts) > MAX_CLASSES

    def add(self, other: "Survey") -> None:
        self.counts.update(other.counts)
        self.first_places = other.first_places | self.first_places
        self.text |= other.text
        self.numbers |= other.numbers
        self.extent = self.extent.merged(other.extent)


def surveyed(
    table: Table | SparseTable, label: str | None, name: str, rows_above: int = 0
) -> tuple[Any, Survey]:
    """The rows that have a label, fit to be stored or sent, and what they show."""
    table = replace(table, place=RowNumbers(name, range(rows_above, rows_above + len(table))))
    texts, rows = distinct(label_column(table, label))
    survey = _survey(table, texts, rows)
    return table.take(rows != texts.index("")) if "" in texts else table, survey


def survey_of(table: SparseTable) -> Survey:
    """For LIBSVM rows, all of which have a label."""
    return _survey(table, *distinct(table.labels))


def _survey(table: Table | SparseTable, texts: list[str], rows: NDArray[np.intp]) -> Survey:
    firsts = np.empty(len(texts), np.intp)
    firsts[rows[::-1]] = np.arange(len(rows))[::-1]
    survey = Survey(
        Counter(dict(zip(texts, np.bincount(rows).tolist(), strict=True))),
        dict(zip(texts, map(table.place, firsts.tolist()), strict=True)),
    )
    if isinstance(table, SparseTable):
        survey.extent = Extent.of(table)
    else:
        survey.text = {name for name in table.names if is_text(table[name])}
        survey.numbers = set(table.names) - survey.text
    return survey
