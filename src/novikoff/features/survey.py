"""What one look at each block tells of data that is never in one place."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import counted
from novikoff.features.indexed import Extent
from novikoff.features.spelling import distinct, distinct_in
from novikoff.files.cells import unquoted
from novikoff.files.table import RowNumbers, SparseTable, Table, is_text
from novikoff.limits import MAX_CLASSES

_EDGE_ROWS = 3


@dataclass
class Survey:
    counts: Counter[str] = field(default_factory=Counter)  # rows by label; "" is none
    first_places: dict[str, str] = field(default_factory=dict)  # of each label
    dropped: set[str] = field(default_factory=set)  # the spellings that counted as no label
    first_rows: list[str] = field(default_factory=list)  # their labels
    last_rows: list[str] = field(default_factory=list)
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
        self.dropped |= other.dropped
        self.first_rows = (self.first_rows + other.first_rows)[:_EDGE_ROWS]
        self.last_rows = (self.last_rows + other.last_rows)[-_EDGE_ROWS:]
        self.text |= other.text
        self.numbers |= other.numbers
        self.extent = self.extent.merged(other.extent)


def surveyed(
    table: Table | SparseTable,
    label: str | None,
    no_label: Collection[str],
    name: str,
    rows_above: int = 0,
) -> tuple[Any, Survey]:
    """The rows that have a label, fit to be stored or sent, and what they show."""
    table = replace(table, place=RowNumbers(name, range(rows_above, rows_above + len(table))))
    survey, labelled = survey_of(table, label, no_label)
    return table if labelled is None else table.take(labelled), survey


def label_cells(
    table: Table | SparseTable, label: str | None
) -> tuple[list[str], NDArray[np.intp]]:
    """The different labels, and which of them each row has."""
    return distinct_in(table, label or "") if isinstance(table, Table) else distinct(table.labels)


def no_label_note(count: int, first: str) -> str:
    return (
        f"Left out {counted(count, 'row')} with no label (the first: {first}). A label such as NA "
        "or ? counts as none. To train with NA as a class, name its column under --categorical."
    )


def survey_of(
    table: Table | SparseTable, label: str | None = None, no_label: Collection[str] = ()
) -> tuple[Survey, NDArray[np.bool_] | None]:
    """What the rows show, and if some have no label, a mask of the others."""
    texts, rows = label_cells(table, label)
    firsts = np.empty(len(texts), np.intp)
    firsts[rows[::-1]] = np.arange(len(rows))[::-1]
    survey = Survey(dropped={text for text in texts if unquoted(text) in no_label})
    texts = ["" if text in survey.dropped else text for text in texts]
    for text, count, first in zip(texts, np.bincount(rows).tolist(), firsts.tolist(), strict=True):
        survey.counts[text] += count
        survey.first_places.setdefault(text, table.place(first))
    labelled = np.array(list(map(bool, texts)))[rows] if survey.dropped else None
    kept = rows if labelled is None else rows[labelled]
    survey.first_rows = [texts[code] for code in kept[:_EDGE_ROWS]]
    survey.last_rows = [texts[code] for code in kept[-_EDGE_ROWS:]]
    if isinstance(table, SparseTable):
        survey.extent = Extent.of(table)
    else:
        survey.text = {name for name in table.names if is_text(table[name])}
        survey.numbers = set(table.names) - survey.text
    return survey, labelled
