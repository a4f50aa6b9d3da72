"""How training went."""

from dataclasses import dataclass, field
from typing import NamedTuple

from novikoff.features.base import counted
from novikoff.notebooks import html_table
from novikoff.pipeline.evaluation import Evaluation


class Standing(NamedTuple):
    """How a candidate of `tune` did in the last round that it reached."""

    name: str
    accuracy: float
    brier_score: float  # the mean squared error of its probabilities, by which it was ranked
    learned_rows: int  # in each fit
    scored_rows: int  # in all


@dataclass
class Report:
    rows: int
    textbook: bool
    train_accuracy: float
    notes: list[str]
    cv: Evaluation | None = None  # over all folds, each row scored by the one that left it out
    fold_accuracies: list[float] = field(default_factory=list)
    test: Evaluation | None = None
    candidates: list[Standing] = field(default_factory=list)  # the winner first

    @property
    def cv_accuracy(self) -> float | None:
        return self.cv.accuracy if self.cv else None

    @property
    def test_accuracy(self) -> float | None:
        return self.test.accuracy if self.test else None

    def facts(self) -> list[tuple[str, object]]:
        facts: list[tuple[str, object]] = [
            ("training", f"accuracy {self.train_accuracy:.1%} on {counted(self.rows, 'row')}")
        ]
        for name, result in (("cross-validation", self.cv), ("test", self.test)):
            if result:
                facts.append((name, f"accuracy {result.accuracy:.1%}, {result.summary()}"))
        return facts + [("note", note) for note in self.notes]

    def _repr_html_(self) -> str:
        return html_table(self.facts(), header=False)
