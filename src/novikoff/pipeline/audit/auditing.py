"""`novikoff.audit`: what is wrong with a data set, before a model is trusted to it."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from novikoff.errors import UsageError
from novikoff.features.base import Floats, counted, listed
from novikoff.features.choices import ColumnName
from novikoff.features.labelled import Labelled, read_labelled
from novikoff.files.table import Table
from novikoff.notebooks import html_table
from novikoff.pipeline.audit.conflicts import certain_errors, find_conflicts
from novikoff.pipeline.audit.leaks import Giveaways, find_giveaways, leak_warning
from novikoff.pipeline.audit.second_opinion import Jury, Progress, beats_guessing, of_own_class
from novikoff.pipeline.audit.sources import log_reading, reading_and_columns
from novikoff.pipeline.model import naming_rows

SHOWN_SUSPECTS = 20
EASY_ERRORS = 0.1  # of those that always answering the commonest class makes
OVERLAP = 0.1  # of the rows. With more suspects than this, slips are seldom the only cause


class Suspect(NamedTuple):
    row: int  # as the source counts them, from 0
    place: str  # as in "iris.csv, line 7"
    label: Any
    likelier: Any
    probability: float  # of the likelier class
    label_probability: float


class Findings(NamedTuple):
    """In words."""

    suspects: str
    conflicts: str
    leaks: str


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `novikoff.audit` found. Printing it gives the findings in words.

    Attributes
    ----------
    suspects : list of Suspect
        Rows for which another class is likelier than their label, least likely label first.
    n_suspects : int
        How many there are, of which `top` may have kept fewer.
    accuracy : float
        Of the models that judged the labels, on rows that they had not seen.
    conflicts : list of lists of int
        Groups of rows that are equal but for their label, largest first.
    ceiling : float
        The highest accuracy that those groups leave possible on these rows.
    leaks : list of str
        Columns that alone give the label away.
    easy : bool
        Whether the classes are easy to tell apart, with no leak to explain it.
    """

    n_rows: int
    suspects: list[Suspect]
    n_suspects: int
    accuracy: float
    conflicts: list[list[int]]
    ceiling: float
    leaks: list[str]
    easy: bool
    findings: Findings

    def __str__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        findings = html_table(list(self.findings._asdict().items()), header=False)
        worst = [(*each[:4], f"{each.probability:.3f}") for each in self.suspects[:SHOWN_SUSPECTS]]
        return findings + html_table([Suspect._fields[:5], *worst]) * bool(worst)

    def __repr__(self) -> str:
        counts = {
            "suspect": self.n_suspects,
            "conflict": len(self.conflicts),
            "leak": len(self.leaks),
        }
        return f"<Audit: {', '.join(counted(count, noun) for noun, count in counts.items())}>"


def audit(
    source: Any,
    target: ColumnName | None = None,
    *,
    top: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **settings: Any,
) -> Audit:
    """Look for wrong labels, rows that contradict each other, and columns that leak the label.

    Parameters
    ----------
    source : path, pattern, list of those, or frame
    target : str or int, optional
        The label: a column's name, else its number from 1. By default the last column.
    top : int, optional
        Keep only this many of the worst suspects.
    seed : int
        Deals the rows into folds, and orders them for training.
    progress : callable, optional
        Called with the stage, the folds done and the folds planned.
    **settings
        How the source is read, as for `train`: `ignore`, `text`, `delimiter` and so on.
    """
    for name, value in {"top": top or 0, "seed": seed}.items():
        if not isinstance(value, Integral) or value < 0:
            raise UsageError(f"{name} must be a whole number from 0 up, not {value!r}.")
    data = read_labelled(source, target, *reading_and_columns(settings, "audit"))
    return audit_rows(data, top, seed, progress)


def audit_rows(data: Labelled, top: int | None, seed: int, progress: Progress | None) -> Audit:
    table, classes = data.table, data.classes
    recipe = data.dataset.learn_recipe(scaled=True, note=data.notes.append)
    X = recipe.apply(table)
    log_reading(data.found, data.notes)
    with naming_rows(table):
        chances = Jury(data, recipe, X, seed, progress).chances()
    accuracy = float(np.mean(chances.argmax(axis=1) == classes))
    own = of_own_class(chances, classes)
    informed = beats_guessing(chances, classes)
    doubted = np.flatnonzero((own < chances.max(axis=1)) & informed)
    doubted = doubted[np.argsort(own[doubted], kind="stable")]

    conflicts = find_conflicts(recipe, table, classes)
    lost = certain_errors(conflicts, classes)

    columns = find_giveaways(recipe, table, classes)
    leaks = [leak.column for leak in columns.leaks] if columns else []
    few_errors = 1 - accuracy <= EASY_ERRORS * (1 - np.bincount(classes).max() / len(classes))
    easy = bool(columns and not leaks and (columns.easy or few_errors))
    return Audit(
        n_rows=len(classes),
        suspects=_suspects(data, doubted[:top], chances),
        n_suspects=len(doubted),
        accuracy=accuracy,
        conflicts=[data.rows[rows].tolist() for rows in conflicts],
        ceiling=1 - lost / len(classes),
        leaks=leaks,
        easy=easy,
        findings=Findings(
            _on_suspects(len(doubted), len(classes), informed),
            _on_conflicts(conflicts, lost, len(classes)),
            _on_leaks(columns, easy, accuracy, can_ignore=isinstance(table, Table)),
        ),
    )


def _suspects(data: Labelled, rows: np.ndarray, chances: Floats) -> list[Suspect]:
    labels, found = data.dataset.labels.values.tolist(), []
    for row in rows.tolist():
        own, likelier = data.classes[row], chances[row].argmax()
        place, odds = data.table.place(row), chances[row, [likelier, own]].tolist()
        found.append(Suspect(int(data.rows[row]), place, labels[own], labels[likelier], *odds))
    return found


def _on_suspects(count: int, rows: int, informed: bool) -> str:
    if not informed:
        return (
            "The labels cannot be judged: models trained on some of these rows predict the others "
            "no better than guessing. The rows may be too few, or --target the wrong column."
        )
    if not count:
        return "No label is suspect: models that never saw a row give it the class that it has."
    overlap = " So many can also mean that the classes overlap, so check them from the top."
    return (
        f"{count:,} of {rows:,} labels {'is' if count == 1 else 'are'} suspect: models that never "
        f"saw the row find another class likelier.{overlap * (count > OVERLAP * rows)}"
    )


def _on_conflicts(conflicts: list[np.ndarray], lost: int, rows: int) -> str:
    if not conflicts:
        return "No two rows are equal but for their label."
    return (
        f"{sum(map(len, conflicts)):,} rows, in {counted(len(conflicts), 'group')}, are equal but "
        f"for their label. Every model gets at least {lost:,} of them wrong, which puts a ceiling "
        f"of {1 - lost / rows:.2%} on its accuracy."
    )


def _on_leaks(columns: Giveaways | None, easy: bool, accuracy: float, can_ignore: bool) -> str:
    if columns is None:
        return "The rows are too few to tell whether a column gives the label away."
    if columns.leaks:
        return leak_warning(columns, can_ignore)
    if not easy:
        return "No column gives the label away."
    reason = f"{accuracy:.1%} of unseen rows come out right"
    if columns.easy:
        names, least = listed(each.column for each in columns.easy), columns.easy[-1].accuracy
        alone = f"{names} alone" if len(columns.easy) == 1 else f"any one of {names}"
        reason += f", and about {least:.0%} from {alone}"
    return f"No column stands out as a leak. The data is simply easy: {reason}."
