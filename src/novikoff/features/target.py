"""Which column is the label, and whether its cells can be classes."""

from collections import Counter
from collections.abc import Callable

from novikoff.errors import DataError, UsageError
from novikoff.features.base import counted, listed
from novikoff.features.choices import ColumnName, Columns, find_column
from novikoff.features.labels import (
    Labels,
    could_be_classes,
    doubtful_spellings,
    look_alikes,
    spelling_groups,
)
from novikoff.features.spelling import distinct, folded, key_of
from novikoff.features.survey import Survey
from novikoff.files.cells import is_plain_number, unquoted
from novikoff.files.source import ASIDE, CATEGORICAL, Source
from novikoff.files.table import SparseTable, Table
from novikoff.files.totals import TOTALS
from novikoff.limits import MAX_CLASSES

_LABEL_NAMES = {"label", "labels", "class", "target", "y", "outcome", "标签", "类别"}
_ENOUGH_ROWS = 20  # for a class at the very start or end to stand out


def choose_columns(
    source: Source, target: ColumnName | None, columns: Columns
) -> tuple[str | None, dict[str, str]]:
    """The label, and the kinds of column that the user or the file has declared."""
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
    chosen = columns.kinds(source.names)
    given = source.declared | chosen
    if target is None and source.label and given.get(source.label) != ASIDE:
        label = source.label
    elif target is None:
        kept = [name for name in source.names if given.get(name) != ASIDE]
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
    if chosen.get(label, CATEGORICAL) != CATEGORICAL:
        raise UsageError(f"Column {label!r} is the label, so it cannot be under --{given[label]}.")
    return label, given


def find_labels(
    source: Source,
    sample: Callable[[], Table | SparseTable],
    label: str | None,
    survey: Survey,
    insisted: bool,
) -> Labels:
    """The classes. An error suggests other columns of the sample, unless the user has insisted."""
    counts = survey.counts
    _check_label(source, sample, label, counts, insisted)
    labels = Labels.learn(counts, label in source.strings)
    places = {unquoted(text): place for text, place in survey.first_places.items()}
    if len(labels) < 2:
        have = f"only the class {listed(labels.names)}" if len(labels) else "no labels"
        raise DataError(
            f"{_label_place(source, label)} has {have}, and training needs two classes."
            + _other_labels(sample(), label)
        )
    doubtful = doubtful_spellings(counts)
    if doubtful and not insisted:
        usual, odd, *_ = doubtful[0]
        raise DataError(
            f"{places[odd]}: the labels {odd!r} and {usual!r} are the same but for case or zeros. "
            "Spell them alike if they are one class, or else name the column under --categorical."
        )
    if not insisted and (pairs := look_alikes(labels.names, labels.names)):
        odd, usual = pairs[0]
        raise DataError(
            f"{places[odd]}: the label {odd!r} looks like a slip for {usual!r}. "
            "Correct it, or name the column under --categorical to keep both."
        )
    if merged := [group for group in spelling_groups(counts) if group not in doubtful]:
        source.note(
            f"Labels that differ only in case, spaces or zeros are one class: {listed(merged[0])}."
        )
    if counts["NA"]:
        source.note("NA counts as a class here. For a row with no label, leave the cell empty.")
    if label:
        _check_edges(source, survey, insisted)
    return labels


def _check_edges(source: Source, survey: Survey, insisted: bool) -> None:
    """A second header, a line of types or a footer would pass for a class of its own."""
    counts, edges = survey.counts.copy(), Counter(survey.first_rows + survey.last_rows)
    del counts[""]
    by_key: Counter[str] = Counter()
    for text, rows in counts.items():
        by_key[key_of(text)] += rows
    lone = [text for text in edges if edges[text] >= by_key[key_of(text)] > 0]
    others = by_key.keys() - map(key_of, lone)
    if not (lone and others) or counts.total() < _ENOUGH_ROWS:
        return
    # A rare class may come last by chance, but not a word among numbers or a mark among words.
    forms = {_form(key) for key in others}
    lone.sort(key=lambda text: _form(text) in forms)
    found = (
        f"{survey.first_places[lone[0]]}: the class {listed(lone[:1])} occurs only in the first or "
        "last rows, as if that were a heading or a footer."
    )
    if insisted or _form(lone[0]) in forms or len(others) < 2:
        source.note(f"{found} If it is, delete the row.")
    else:
        raise DataError(
            f"{found} Delete the row, or name the label under --categorical to keep it."
        )


def _form(label: str) -> tuple[bool, ...]:
    label = unquoted(label)
    is_summary = folded(label).rstrip(":") in TOTALS | {"average", "mean", "median"}
    fractional = _has_fractions([label])
    return is_plain_number(label), fractional, any(map(str.isalnum, label)), is_summary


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
    elif insisted:
        return
    elif len(set(map(key_of, texts))) == rows > 2 and (
        len(source.names) > 2 * rows or _has_fractions(texts)
    ):
        remedy = (
            " Every label differs. If the examples stand in columns, transpose the table; if these "
            "are classes, name the column under --categorical."
        )
    elif could_be_classes(texts, rows):
        return
    else:
        remedy = " If these are classes, name the column under --categorical." if label else ""
    raise DataError(
        f"{_label_place(source, label)} has {len(texts):,} different values in "
        f"{counted(rows, 'row')}, such as {listed(filter(None, texts[:3]))}: measurements or "
        f"free text, where a perceptron needs classes.{_other_labels(sample(), label)}{remedy}"
    )


def _has_fractions(texts: list[str]) -> bool:
    numbers = [float(text.replace(",", ".")) for text in texts if is_plain_number(text)]
    return not all(number.is_integer() for number in numbers)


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
    if not likely:
        return " Choose the label with --target. If the labels are in another file, join the two."
    return f" Choose the label with --target; likely: {listed(likely[:5])}."
