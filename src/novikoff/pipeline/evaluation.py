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
from novikoff.notebooks import html_table
from novikoff.pipeline.decider import Decider
from novikoff.pipeline.ranking import Ranking

_BINS = 10  # of probabilities
_LEAST_CHANCE = np.finfo(np.float64).eps  # so that one row cannot make the log loss infinite
_BLOCKS_AT_ONCE = 32  # whose rankings are kept apart
WIDEST_CONFUSION = 30  # classes, for a table to be shown


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`confusion[i, j]` counts the rows of class i that were predicted as class j.

    `unknown[j]` counts the rows predicted as j whose label is none of the model's classes. They
    are errors, but have no part in the log loss or the ranking. A ratio of no rows to no rows is
    0, and a measure that the model or the rows cannot give is None.
    """

    classes: list[str]
    confusion: NDArray[np.int64]
    unknown: NDArray[np.int64]
    log_loss: float | None = None
    positive: str | None = None  # of two classes, the one that the ranking is of
    ranking: Ranking | None = None
    # For each tenth of probability that has rows: their mean probability, the share of them in
    # that class, and their number. The class is the positive one, else each row's likeliest.
    reliability: Floats | None = None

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
        return self.confusion.diagonal() / np.maximum(1, self._predicted)

    @property
    def recall(self) -> Floats:
        return self.confusion.diagonal() / np.maximum(1, self.support)

    @property
    def f1(self) -> Floats:
        return 2 * self.confusion.diagonal() / np.maximum(1, self.support + self._predicted)

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur as a label or as a prediction."""
        return float(self.f1[self.support + self._predicted > 0].mean())

    @property
    def auc(self) -> float | None:
        return self.ranking.auc if self.ranking else None

    @property
    def average_precision(self) -> float | None:
        return self.ranking.average_precision if self.ranking else None

    @property
    def _predicted(self) -> NDArray[np.int64]:
        return self.confusion.sum(axis=0) + self.unknown

    def measures(self) -> dict[str, float | None]:
        ranked = ("auc", "average_precision") if len(self.classes) == 2 else ()
        return {name: getattr(self, name) for name in ("accuracy", "macro_f1", "log_loss", *ranked)}

    def summary(self) -> str:
        """The measures other than accuracy, in words."""
        names = {"macro_f1": "macro F1", "auc": "AUC"}
        measures = list(self.measures().items())[1:]
        return ", ".join(
            f"{names.get(name, name.replace('_', ' '))} {value:.3f}"
            for name, value in measures
            if value is not None
        )

    def class_table(self) -> list[list[str]]:
        ratios = zip(self.precision, self.recall, self.f1, strict=True)
        return [["class", "rows", "precision", "recall", "F1"]] + [
            [name, f"{rows:,}", *(f"{ratio:.1%}" for ratio in three)]
            for name, rows, three in zip(self.classes, self.support, ratios, strict=True)
        ]

    def confusion_table(self) -> list[list[str]]:
        lines = list(zip(self.classes, self.confusion, strict=True))
        lines += [("(unknown)", self.unknown)] * bool(self.unknown.any())
        counts = [[name, *map(str, line)] for name, line in lines]
        return [["true \\ predicted", *self.classes], *counts]

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%} on {counted(self.rows, 'row')}>"

    def _repr_html_(self) -> str:
        caption = f"Accuracy {self.accuracy:.1%} on {counted(self.rows, 'row')}, {self.summary()}"
        caption += f". The positive class is {self.positive}." if self.positive else "."
        narrow = len(self.classes) <= WIDEST_CONFUSION
        confusion = html_table(self.confusion_table()) if narrow else ""
        return html_table(self.class_table(), caption) + confusion


class Scorecard:
    """Adds up an evaluation, block by block."""

    def __init__(self, labels: Labels, decider: Decider) -> None:
        self._labels, self._decider = labels, decider
        self._counts = np.zeros((len(labels) + 1, len(labels)), np.int64)  # last: unknown labels
        self._loss, self._bins, self._rankings = 0.0, np.zeros((3, _BINS)), list[Ranking]()
        self._unknown: Counter[str] = Counter()
        self._unlabelled, self._first_unlabelled = 0, ""

    def add_block(self, block: Table | SparseTable, label: str | None, scores: Floats) -> None:
        texts, rows = label_cells(block, label)
        numbers, counts = self._labels.number(texts), np.bincount(rows)
        self._unknown.update({texts[i]: counts[i] for i in np.flatnonzero(numbers == UNKNOWN)})
        truth = numbers[rows]
        if (unlabelled := truth == MISSING).any() and not self._unlabelled:
            self._first_unlabelled = block.place(int(unlabelled.argmax()))
        self._unlabelled += int(unlabelled.sum())
        np.add.at(self._counts[-1], self._decider.classes(scores[truth == UNKNOWN]), 1)
        self.add(scores[truth >= 0], truth[truth >= 0])

    def add(self, scores: Floats, truth: NDArray[np.int32]) -> None:
        """The model's scores, and the true class numbers."""
        decider, two = self._decider, len(self._labels) == 2
        predicted = decider.classes(scores)
        np.add.at(self._counts, (truth, predicted), 1)
        if two:
            self._rankings.append(Ranking.of(scores[:, 0], truth == decider.positive))
            if len(self._rankings) > _BLOCKS_AT_ONCE:
                self._rankings = [Ranking.joined(self._rankings)]
        if decider.temperature is None:
            return
        chances, rows = decider.probabilities(scores), np.arange(len(truth))
        self._loss -= np.log(chances[rows, truth].clip(_LEAST_CHANCE)).sum()
        named = decider.positive if two else predicted
        bins = (chances[rows, named] * _BINS).astype(np.intp).clip(max=_BINS - 1)
        sums = (chances[rows, named], truth == named, None)
        self._bins += [np.bincount(bins, values, _BINS) for values in sums]

    def evaluation(self) -> Evaluation:
        names, two = self._labels.names, len(self._labels) == 2
        ranking = Ranking.joined(self._rankings) if self._rankings else None
        said, found, rows = self._bins[:, self._bins[2] > 0]
        return Evaluation(
            names,
            self._counts[:-1],
            self._counts[-1],
            float(self._loss / rows.sum()) if len(rows) else None,
            names[self._decider.positive] if two else None,
            ranking if ranking and ranking.has_both else None,
            np.column_stack([said / rows, found / rows, rows]) if len(rows) else None,
        )

    def result(self, name: str, note: Note) -> Evaluation:
        """The evaluation of a source, if its labels allow one."""
        result = self.evaluation()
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
