"""Guessing what a column holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from novikoff.features.base import Floats, Note, counted, listed
from novikoff.features.dates import fitting_orders, looks_like_date, to_days
from novikoff.features.numbers import IN_UNIT, LENIENT, PLAIN, read_numbers
from novikoff.features.spelling import distinct, key_of
from novikoff.features.words import UNSPACED
from novikoff.files.cells import to_number
from novikoff.files.table import Table, is_text

NUMERIC, CATEGORICAL, TEXT, ASIDE = "numeric", "categorical", "text", "ignore"
# Why a column is set aside.
ASKED = "ignored"
CONSTANT = "constant"
IDENTIFIER = "an identifier"
UNCLEAR_DATE = "dates that are unclear; write them as year-month-day"

_ID_NAME = re.compile(
    r"(?i:^(?:.*[\W_])?(?:id|uuid)$|^(?:index|row[\W_]?(?:no|num|number)?|no\.?|#|序号|编号)$)"
    r"|[a-z]I[dD]$"
)
_MEASURE = re.compile(r"([-+.,\d]+)\s*([^-+.,\d\s]{1,12})")
_SAMPLE = 2_000  # different cells that are looked at closely
_ENOUGH_ROWS = 20  # in a smaller table, a measurement may count 1, 2, 3 by chance


class Kind(NamedTuple):
    name: str
    detail: str = ""  # the style of a numeric column, or why a column is set aside


def guess_kind(table: Table, name: str, exact: bool, note: Note, rows: int) -> Kind:
    """`table` may be a sample of so many rows.

    With `exact`, constant numbers stay, and a stray word among numbers is an error.
    """
    if is_text(table[name]):
        return _kind_of_text(table, name, exact, note, rows)
    values = table[name]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low):
        return Kind(ASIDE, CONSTANT)
    if low == high and not exact:
        # A column of ticks: one value, or nothing.
        return Kind(CATEGORICAL) if np.isnan(values).any() else Kind(ASIDE, CONSTANT)
    if _is_identifier(table, name, exact, rows):
        return Kind(ASIDE, IDENTIFIER)
    return Kind(NUMERIC, PLAIN)


def numeric_kind(table: Table, name: str, note: Note) -> Kind:
    """For a column that is to be read as numbers, whatever else it holds."""
    if not is_text(table[name]):
        return Kind(NUMERIC, PLAIN)
    texts, rows = distinct(table[name])
    is_word = np.array([to_number(text, table.decimal) is None for text in texts])[rows]
    if is_word.all():
        return Kind(NUMERIC, PLAIN)  # which refuses the first cell
    if is_word.any():
        first = int(is_word.argmax())
        note(
            f"Column {name!r} is used as numbers, with {counted(int(is_word.sum()), 'cell')} "
            f"counted as missing, such as {listed([table[name][first]])} ({table.place(first)})."
        )
    return Kind(NUMERIC, LENIENT)


def _is_identifier(table: Table, name: str, exact: bool, rows: int) -> bool:
    """A few gaps, such as a row of totals leaves, do not make it a measurement."""
    named_so, comes_first = _ID_NAME.search(name), not exact and name == next(iter(table.columns))
    if not (named_so or comes_first):
        return False
    values = read_numbers(table, name, LENIENT)
    known = values[~np.isnan(values)]
    if len(known) < 0.9 * len(values):
        return False
    return bool(named_so and _all_but_unique(known)) or (comes_first and _counts_rows(known, rows))


def _all_but_unique(values: Floats, share: float = 0.9) -> bool:
    whole = (values == np.round(values)).all()
    return bool(whole) and len(np.unique(values)) >= share * len(values)


def _counts_rows(values: Floats, rows: int) -> bool:
    """True of 1, 2, 3 and so on in any order, and of half of them or more, as in a fold."""
    low, high = values.min(), values.max()
    dense = rows >= _ENOUGH_ROWS and 0 <= low < 10 * rows / len(values) and high < 2.1 * rows
    return dense and _all_but_unique(values, share=1)


def _shared_unit(texts: Iterable[str], decimal: str) -> str | None:
    """The unit, if every cell is a number that ends in the same one, as in "165 g"."""
    unit = None
    for text in texts:
        parts = _MEASURE.fullmatch(text)
        if not parts or unit not in (None, parts[2]) or to_number(parts[1], decimal) is None:
            return None
        unit = parts[2]
    return unit


def _is_free_text(sample: list[str], different: int, repeats: float) -> bool:
    """The fewer its words, the more varied a column must be to count as text."""
    unspaced = len(re.findall(f"[{UNSPACED}]", "".join(sample)))
    words = (sum(len(text.split()) for text in sample) + unspaced / 2) / len(sample)
    if repeats < 2:
        return words >= (1.5 if different >= _ENOUGH_ROWS else 3)
    return (words >= 6 and different > 100) or (words >= 2 and different > 1000)


def _kind_of_text(table: Table, name: str, exact: bool, note: Note, all_rows: int) -> Kind:
    texts, rows = distinct(table[name])
    if len(texts) <= _SAMPLE and len(set(map(key_of, texts))) == 1:
        return Kind(ASIDE, CONSTANT)
    counts = np.bincount(rows)
    filled = np.flatnonzero([bool(text) for text in texts])
    cells = int(counts[filled].sum())
    picked = filled[:: 1 + len(filled) // _SAMPLE]
    sample, share = [texts[code] for code in picked], counts[picked] / counts[picked].sum()

    is_number = np.array([to_number(text, table.decimal) is not None for text in sample])
    numbers, words = is_number.sum(), (~is_number).sum()
    if share @ is_number > 0.95 or (share @ is_number > 0.5 and words <= 2):
        if _is_identifier(table, name, exact, all_rows):
            return Kind(ASIDE, IDENTIFIER)
        if exact:
            return Kind(NUMERIC, PLAIN)
        if numbers > 10 or not words or numbers > cells / 2:
            return numeric_kind(table, name, note)
        note(
            f"Column {name!r} has words such as {listed([sample[is_number.argmin()]])} among its "
            "numbers, so it is read as categories. --numeric reads the words as missing cells."
        )

    if len(filled) > 10 and (unit := _shared_unit((texts[code] for code in filled), table.decimal)):
        return Kind(NUMERIC, IN_UNIT + unit)

    if share @ [looks_like_date(text) for text in sample] > 0.9:
        orders = fitting_orders(sample)
        if len(orders) > 1 or any(to_days(texts[code], orders[0]) is None for code in filled):
            return Kind(ASIDE, UNCLEAR_DATE)
        return Kind(NUMERIC, orders[0])

    repeats = cells / len(filled)
    if _is_free_text(sample, len(filled), repeats):
        return Kind(TEXT)
    if repeats < 1.1 and (cells >= 10 or _ID_NAME.search(name)):
        return Kind(ASIDE, IDENTIFIER)
    return Kind(CATEGORICAL)
