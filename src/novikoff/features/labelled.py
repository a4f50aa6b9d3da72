"""Reading a source whose rows are to be learned from."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, UsageError
from novikoff.features import kinds
from novikoff.features.base import Note, Recipe, counted, listed, no_note
from novikoff.features.choices import ColumnName, Columns, find_column
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.labels import (
    MISSING,
    Labels,
    are_regions,
    could_be_classes,
    like_versions,
    look_alikes,
)
from novikoff.features.spelling import distinct, folded
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Expected, Reading, Source, open_source
from novikoff.files.table import Rows, SparseTable, Table
from novikoff.limits import MAX_CLASSES

_LABEL_NAMES = {"label", "labels", "class", "target", "y", "outcome", "标签", "类别"}


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table | SparseTable  # of the rows with a label; the label's column is not in it
    classes: NDArray[np.int32]  # the class number of each row
    labels: Labels
    layout: Expected | None  # the source's columns; None for LIBSVM
    given: dict[str, str]  # the kinds of columns that the user chose
    left_out: NDArray[np.intp]  # the source's rows that have no label
    found: str
    notes: list[str]

    def take(self, rows: Rows) -> "Labelled":
        return replace(self, table=self.table.take(rows), classes=self.classes[rows])

    def with_kinds_of(self, recipe: Recipe) -> "Labelled":
        """So that a part of the rows does not take for numbers what other rows show is not."""
        if not isinstance(recipe, TableRecipe):
            return self
        settled = dict.fromkeys(recipe.set_aside, kinds.ASIDE)
        settled |= {part.column: kinds.CATEGORICAL for part in recipe.categories}
        settled |= {part.column: kinds.TEXT for part in recipe.words}
        return replace(self, given=self.given | settled)

    def learn_recipe(self, scaled: bool, note: Note = no_note) -> Recipe:
        if isinstance(self.table, SparseTable):
            return IndexedRecipe.learn(self.table, scaled)
        return TableRecipe.learn(self.table, self.given, scaled, note)


def read_labelled(
    data: Any, target: ColumnName | None, reading: Reading | None, columns: Columns | None
) -> Labelled:
    with open_source(data, reading) as source:
        label, given = choose_columns(source, target, columns or Columns())
        table = source.read(text=as_written(label, given))
        texts, rows = distinct(label_column(table, label))
        if admit_na(source, label, given, texts):
            table = source.read(text=as_written(label, given))
            texts, rows = distinct(label_column(table, label))
    if not len(table):
        raise DataError(f"{source.name} has no rows to learn from.")

    counts = Counter(dict(zip(texts, np.bincount(rows).tolist(), strict=True)))

    def first_place(text: str) -> str:
        return table.place(int(np.argmax(rows == texts.index(text))))

    insisted = given.pop(label or "", None) == kinds.CATEGORICAL
    labels = find_labels(source, lambda: table, label, counts, first_place, insisted)
    classes = labels.number(texts)[rows]

    layout = None
    if isinstance(table, Table):
        layout = Expected(table.names, label, table.has_header, table.decimal)
        table = replace(table, columns={name: table[name] for name in table.names if name != label})
    left_out = np.flatnonzero(classes == MISSING)
    if len(left_out):
        source.note(no_label_note(len(left_out), table.place(int(left_out[0]))))
    found = f"{source.name}: {source.found}"
    labelled = Labelled(table, classes, labels, layout, given, left_out, found, source.notes)
    return labelled.take(classes != MISSING) if len(left_out) else labelled


def as_written(label: str | None, given: dict[str, str]) -> list[str]:
    """The columns that must be read as text, even where they look like numbers."""
    worded = [name for name, kind in given.items() if kind in (kinds.CATEGORICAL, kinds.TEXT)]
    return [label, *worded] if label else []


def admit_na(
    source: Source, label: str | None, given: dict[str, str], texts: Collection[str]
) -> bool:
    """Let NA be a class, if it may be one. The source must then be read again."""
    if "" in texts and (are_regions(texts) or given.get(label or "") == kinds.CATEGORICAL):
        source.na_column = label
        return True
    return False


def find_labels(
    source: Source,
    sample: Callable[[], Table | SparseTable],
    label: str | None,
    counts: Counter[str],
    first_place: Callable[[str], str],
    insisted: bool,
) -> Labels:
    """The classes, from the rows that each label has. An error suggests columns of the sample."""
    _check_label(source, sample, label, counts, insisted)
    if pair := like_versions(counts):
        raise DataError(
            f"{first_place(pair[0])}: the labels {pair[0]!r} and {pair[1]!r} are the same number. "
            f"Spell them alike if they are one class, or else as words, such as 'v{pair[0]}'."
        )
    labels = Labels.learn(counts)
    if len(labels) < 2:
        have = f"only the class {listed(labels.names)}" if len(labels) else "no labels"
        raise DataError(
            f"{_label_place(source, label)} has {have}, and training needs two classes."
            + _other_labels(sample(), label)
        )
    if not insisted and (pairs := look_alikes(labels.names, labels.names)):
        odd, usual = pairs[0]
        raise DataError(
            f"{first_place(odd)}: the label {odd!r} looks like a slip for {usual!r}. "
            "Correct it, or name the column under --categorical to keep both."
        )
    if counts["NA"]:
        source.note("NA counts as a class here. For a row with no label, leave the cell empty.")
    return labels


def label_column(table: Table | SparseTable, label: str | None) -> NDArray[Any]:
    return table.labels if isinstance(table, SparseTable) else table[label or ""]


def no_label_note(count: int, first: str) -> str:
    return (
        f"Left out {counted(count, 'row')} with no label (the first: {first}). A label such as NA "
        "or ? counts as none. To train with NA as a class, name its column under --categorical."
    )


def choose_columns(
    source: Source, target: ColumnName | None, columns: Columns
) -> tuple[str | None, dict[str, str]]:
    if source.sparse:
        if target is not None or any(vars(columns).values()):
            raise UsageError(
                f"{source.name} is a LIBSVM file: its label comes first, and its columns have no "
                "names. Leave out --target, --ignore, --numeric, --categorical and --text."
            )
        return None, {}
    if len(source.names) < 2:
        raise DataError(
            f"{source.name} needs a label and at least one more column, but reads as "
            f"{counted(len(source.names), 'column')} ({source.found}). --delimiter names what "
            "separates them."
        )
    given = columns.kinds(source.names)
    if target is None:
        kept = [name for name in source.names if given.get(name) != kinds.ASIDE]
        label = (kept or source.names)[-1]
        likely = [name for name in kept if folded(name) in _LABEL_NAMES]
        if likely and label not in likely:
            source.note(
                f"The label is the last column, {label!r}. For {likely[0]!r}, give --target."
            )
    else:
        label = find_column(target, source.names, "--target")
        if label.isdecimal() and (number := source.names.index(label) + 1) != int(label):
            source.note(f"The label is the column named {label!r}, which is column {number}.")
    if given.get(label, kinds.CATEGORICAL) != kinds.CATEGORICAL:
        raise UsageError(f"Column {label!r} is the label, so it cannot be under --{given[label]}.")
    return label, given


def _check_label(
    source: Source,
    sample: Callable[[], Table | SparseTable],
    label: str | None,
    counts: Counter[str],
    insisted: bool,
) -> None:
    texts, rows = list(counts), counts.total()
    if len(texts) > MAX_CLASSES:
        remedy = f" The limit is {MAX_CLASSES:,} classes."
    elif insisted or could_be_classes(texts, rows, source.decimal):
        return
    else:
        remedy = " If these are classes, name the column under --categorical." if label else ""
    raise DataError(
        f"{_label_place(source, label)} has {len(texts):,} different values in "
        f"{counted(rows, 'row')}, such as {listed(filter(None, texts[:3]))}: measurements or "
        f"free text, where a perceptron needs classes.{_other_labels(sample(), label)}{remedy}"
    )


def _label_place(source: Source, label: str | None) -> str:
    return f"{source.name}: the label" + (f" column {label!r}" if label else "")


def _other_labels(table: Table | SparseTable, label: str | None) -> str:
    if isinstance(table, SparseTable):
        return ""
    sample = table.take(slice(None, None, 1 + len(table) // 2000))
    classes = {name: len(set(distinct(sample[name])[0]) - {""}) for name in table.names}
    likely = [
        name for name in classes if name != label and 2 <= classes[name] <= min(50, len(sample) / 2)
    ]
    likely.sort(key=lambda name: (folded(name) not in _LABEL_NAMES, classes[name]))
    return " Choose the label with --target" + (
        f"; likely: {listed(likely[:5])}." if likely else "."
    )
