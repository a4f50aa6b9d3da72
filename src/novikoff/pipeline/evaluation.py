"""How well predictions agree with labels."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError
from novikoff.features.base import Floats, Note, counted, listed
from novikoff.features.labels import MISSING, UNKNOWN, Labels, look_alikes
from novikoff.features.survey import label_cells, no_label_note
from novikoff.files.table import SparseTable, Table


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`confusion[i, j]` counts the rows of class i that were predicted as class j.

    `unknown[j]` counts the rows predicted as j whose label is none of the model's classes.
    A ratio of no rows to no rows is 0.
    """

    classes: list[str]
    confusion: NDArray[np.int64]
    unknown: NDArray[np.int64]

    @property
    def rows(self) -> int:
        return int(self.confusion.sum() + self.unknown.sum())

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.rows

    @property
    def support(self) -> NDArray[np.int64]:
        return self.confusion.sum(axis=1)

    @property
    def precision(self) -> Floats:
        return self.confusion.diagonal() / np.maximum(1, self.confusion.sum(axis=0) + self.unknown)

    @property
    def recall(self) -> Floats:
        return self.confusion.diagonal() / np.maximum(1, self.support)

    @property
    def f1(self) -> Floats:
        both = self.support + self.confusion.sum(axis=0) + self.unknown
        return 2 * self.confusion.diagonal() / np.maximum(1, both)

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%} on {counted(self.rows, 'row')}>"


class Scorecard:
    """Adds up an evaluation, block by block."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._counts = np.zeros((len(labels) + 1, len(labels)), np.int64)  # last: unknown labels
        self._unknown: Counter[str] = Counter()
        self._unlabelled, self._first_unlabelled = 0, ""

    def add(
        self, block: Table | SparseTable, label: str | None, predicted: NDArray[np.integer]
    ) -> None:
        texts, rows = label_cells(block, label)
        numbers, counts = self._labels.number(texts), np.bincount(rows)
        self._unknown.update({texts[i]: counts[i] for i in np.flatnonzero(numbers == UNKNOWN)})
        truth = np.where(numbers == UNKNOWN, len(self._labels), numbers)[rows]
        labelled = truth != MISSING
        if not self._unlabelled and not labelled.all():
            self._first_unlabelled = block.place(int(labelled.argmin()))
        self._unlabelled += int((~labelled).sum())
        np.add.at(self._counts, (truth[labelled], predicted[labelled]), 1)

    def result(self, name: str, note: Note) -> Evaluation:
        result = Evaluation(self._labels.names, self._counts[:-1], self._counts[-1])
        if not result.rows:
            raise DataError(f"{name} has no labels to compare with. For such rows, use predict.")
        if self._unlabelled:
            note(no_label_note(self._unlabelled, self._first_unlabelled))
        if self._unknown:
            rows = int(self._unknown.total())
            found = (
                f"{name} has labels that the model does not know, in {counted(rows, 'row')} of "
                f"{result.rows:,}: {listed(text for text, _ in self._unknown.most_common())}."
            )
            # A rare class that training never met is an honest error. Another coding is not.
            names, unknown = self._labels.names, list(self._unknown)
            if 5 * rows > result.rows or look_alikes(unknown, names) or look_alikes(names, unknown):
                raise DataError(
                    f"{found} Its classes are {listed(self._labels.names, 10)}. "
                    "Spell the labels as in training, or train on rows of these classes too."
                )
            note(f"{found} They count as errors.")
        return result
