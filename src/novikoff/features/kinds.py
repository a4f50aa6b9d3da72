"""Guessing what a column holds."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from novikoff.errors import DataError
from novikoff.features.base import Floats, Note, listed
from novikoff.features.categories import level_key
from novikoff.features.identifiers import is_named_like_an_id, numbering
from novikoff.features.spelling import distinct_in
from novikoff.features.styles import DATE, DURATION, Style, is_missing
from novikoff.features.terms import UNSPACED
from novikoff.files.cells import (
    CURRENCIES,
    NO_NUMBER,
    Quantity,
    is_plain_number,
    quantity,
    unquoted,
)
from novikoff.files.columns import plain_mark
from novikoff.files.source import ASIDE, CATEGORICAL, NUMERIC, TEXT
from novikoff.files.table import Table, is_text

# Why a column is set aside.
ASKED = "ignored"
CONSTANT = "constant"
IDENTIFIER = "an identifier"

_SAMPLE = 2_000  # different cells that are looked at closely
_FEW = 10  # different values, which may as well be categories
_FEW_WORDS = 20
_BOUND = re.compile(r"[<>≤≥~]=? ?[-+]?[\d.,]+\D*")
_ADDRESS = re.compile(r"(?:(?:1\d\d|2[0-5]\d)(?:\.|$)){4}")  # on a network, and no billions
_ITEM, _JSON_KEY = re.compile(r"[-+.\w]+"), re.compile(r"""["']\w+["']:""")
_MONEY = re.compile(
    rf".*[{CURRENCIES}].*|usd|eur|gbp|jpy|cny|rmb|inr|chf|cad|aud|nzd|sek|nok|dkk|pln|czk|brl|mxn"
    r"|rub|krw|zar|sgd|hkd|aed|idr|kr\.?|rs\.?|rp\.?|fr\.?"
)


class Kind(NamedTuple):
    name: str
    why: str = ""  # a column is set aside
    style: Style = Style()  # of a numeric column, before its conventions are settled


def guess_kind(table: Table, name: str, exact: bool, note: Note, rows: int) -> Kind:
    """`table` may be a sample of so many rows. With `exact`, constant numbers stay."""
    if not is_text(table[name]):
        return _kind_of_numbers(table, name, table[name], exact, note, rows)
    if plain_mark(distinct_in(table, name)[0]):  # numbers whose only doubt is their mark
        return _kind_of_numbers(table, name, _rough_values(table, name), exact, note, rows)
    cells = _Sample.of(table, name)
    style = _likeliest_style(cells)
    fits = (style.readings(text) and not _ADDRESS.fullmatch(text) for text in cells.texts)
    is_value = np.array(list(map(bool, fits)), bool)
    if _is_measured(name, style, cells, is_value):
        if style != Style():
            return Kind(NUMERIC, style=style)
        kind = _kind_of_numbers(table, name, _rough_values(table, name), exact, note, rows)
        # The words may be all that varies.
        return Kind(CATEGORICAL) if kind.why == CONSTANT and not is_value.all() else kind
    texts = distinct_in(table, name)[0]
    if len(texts) <= _SAMPLE and len({level_key(unquoted(text)) for text in texts}) == 1:
        return Kind(ASIDE, CONSTANT)
    if not cells.texts:
        return Kind(CATEGORICAL)  # of ways to say nothing
    if not style.unit and cells.counts @ is_value > cells.counts.sum() / 2 and not is_value.all():
        note(
            f"Column {name!r} has words such as {listed([cells.texts[is_value.argmin()]])} among "
            f"its {style.measure}s, and is not used as {style.measure}s. --numeric changes that."
        )
    if cells.different > _FEW and cells.repeats < 2:  # ranges such as [0, 10) repeat
        _check_packed_numbers(name, cells, note)
    if _is_free_text(cells):
        return Kind(TEXT)
    if cells.repeats < 1.1 and (cells.filled >= 10 or is_named_like_an_id(name)):
        return Kind(ASIDE, IDENTIFIER)
    return Kind(CATEGORICAL)


def numeric_kind(table: Table, name: str) -> Kind:
    """For a column that is to be read as numbers, whatever else it holds."""
    if not is_text(table[name]):
        return Kind(NUMERIC)
    cells = _Sample.of(table, name)
    style = _likeliest_style(cells)
    if cells.texts and not any(map(style.readings, cells.texts)):
        style.read(table, name)  # which refuses the first word, with its place
    return Kind(NUMERIC, style=style)


class _Sample(NamedTuple):
    """Some of a column's different cells, missing ones aside."""

    texts: list[str]
    counts: np.ndarray  # the rows of each
    different: int  # in the whole column
    filled: int

    @classmethod
    def of(cls, table: Table, name: str) -> "_Sample":
        texts, rows = distinct_in(table, name)
        counts = np.bincount(rows)
        filled = np.flatnonzero([not is_missing(text) for text in texts])
        picked = filled[:: 1 + len(filled) // _SAMPLE]
        chosen = [unquoted(texts[code]) for code in picked]
        return cls(chosen, counts[picked], len(filled), int(counts[filled].sum()))

    @property
    def repeats(self) -> float:
        return self.filled / self.different


def _kind_of_numbers(
    table: Table, name: str, values: Floats, exact: bool, note: Note, rows: int
) -> Kind:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low):
        return Kind(ASIDE, CONSTANT)
    if low == high and not exact:
        # A column of ticks: one value, or nothing.
        return Kind(CATEGORICAL) if np.isnan(values).any() else Kind(ASIDE, CONSTANT)
    use = numbering(name, values, name == next(iter(table.columns)), rows, note)
    return Kind(use, IDENTIFIER * (use == ASIDE))


def _rough_values(table: Table, name: str) -> Floats:
    return np.fmin.reduce(Style().all_readings(table, name), axis=1)[distinct_in(table, name)[1]]


def _likeliest_style(cells: _Sample) -> Style:
    """The one that reads most of the different cells."""
    found = [(quantity(text), count) for text, count in zip(cells.texts, cells.counts, strict=True)]
    measured = [(one, count) for one, count in found if one and _has_true_unit(one)]
    units = Counter(one.unit for one, _ in measured if one.unit)
    unit, count = next(iter(units.most_common(1)), ("", 0))
    # In a column of bare numbers, 12a is a slip. But 12% could be meant, and must not pass as such.
    is_shared = unit == "%" or 5 * count >= len(measured)
    number, duration = Style(unit=unit * is_shared), Style(DURATION, "h:m")
    # A tie goes to the first. So 12 m is no minutes, and "days 01:00" is no unit.
    styles = [Style(DATE, ""), *([number, duration] if unit.isalpha() else [duration, number])]
    few = cells.texts[:: 1 + len(cells.texts) // 200]
    scores = [sum(bool(style.readings(text)) for text in few) for style in styles]
    return styles[int(np.argmax(scores))] if any(scores) else number


def _has_true_unit(found: Quantity) -> bool:
    """What stands before a whole number is seldom a unit: Room 12 is a name, as C50.9 is."""
    if not found.in_front or _MONEY.fullmatch(found.unit):
        return True
    return len(found.unit) > 1 and not any(value.is_integer() for value in found.values.values())


def _is_measured(name: str, style: Style, cells: _Sample, is_value: np.ndarray) -> bool:
    """Whether the column is mostly numbers, dates or durations, whatever its other cells say."""
    if style.unit == "%":  # bare numbers among them are refused later, by name
        is_value = is_value | [bool(Style().readings(text)) for text in cells.texts]
    if not is_value.any():
        return False
    values = [text for text, fits in zip(cells.texts, is_value, strict=True) if fits]
    others = [text for text, fits in zip(cells.texts, is_value, strict=True) if not fits]
    words = [text for text in others if text.casefold() not in NO_NUMBER]
    varied = len(values) > _FEW or 2 * len(values) > cells.filled
    if style.unit:
        _refuse_mixed_units(name, style, values, words)
    if not words:
        if style.measure == DATE or varied:
            return True
        grades = any(text.endswith("-") for text in values)  # 3- is no -3
        bare = all((found := quantity(text)) and found.is_bare for text in values)
        return bare and not grades and not (others and len(values) < 2)
    words = [text for text in words if not _BOUND.fullmatch(text)]
    share = cells.counts @ is_value / cells.counts.sum()
    if share > 0.95:
        return varied or style.measure == DATE
    fractions = style.measure != DATE and any(re.search(r"\d[.,]\d", text) for text in values)
    few_words = len(words) <= _FEW_WORDS or fractions
    return varied and few_words and (share > 0.5 or len(values) > 2 * len(others))


def _refuse_mixed_units(name: str, style: Style, values: list[str], words: list[str]) -> None:
    """Seats such as 12A and 12B are no measurements: those have spaces or decimals."""
    others = {text: found for text in words if (found := quantity(text)) and _has_true_unit(found)}
    units, total = {found.unit for found in others.values()}, len(values) + len(words)
    measured = any(re.search(rf"[ .,{CURRENCIES}]", text) for text in others)
    frequent = len(others) > max(1, total / 20) and len(values) + len(others) > max(
        _FEW, 0.9 * total
    )
    if measured and frequent and len(units) < 5 and len(values) + len(others) > 2 * _FEW:
        raise DataError(
            f"Column {name!r} has numbers in several units, such as "
            f"{listed([values[0], next(iter(others))])}. Convert them to one, or name the column "
            "under --categorical, --text or --ignore."
        )


def _check_packed_numbers(name: str, cells: _Sample, note: Note) -> None:
    """As words or categories, the numbers in [0.1, 0.7] or 3.2 ± 0.4 would lose their sizes."""
    few = [text[:200] for text in cells.texts[:: 1 + len(cells.texts) // 50]]
    packed = [text for text in few if _is_mostly_numbers(text)]
    if len(packed) < 0.9 * len(few):
        return
    found = f"Column {name!r} has several numbers in a cell, as in {listed(packed[:1])}"
    if all(text[0] in "[{" for text in packed):
        raise DataError(
            f"{found}. Give each number a column of its own, or name the column under --ignore, "
            "--categorical or --text."
        )
    note(f"{found}, and is not used as numbers. For that, give each a column of its own.")


def _is_mostly_numbers(text: str) -> bool:
    items = _ITEM.findall(_JSON_KEY.sub("", text))
    numbers = list(filter(is_plain_number, items))
    is_measured = text[0] in "[{" or any("." in number for number in numbers)
    return is_measured and len(numbers) > 1 and len(numbers) > 0.6 * len(items)


def _is_free_text(cells: _Sample) -> bool:
    """The fewer its words, the more varied a column must be to count as text."""
    unspaced = len(re.findall(f"[{UNSPACED}]", "".join(cells.texts)))
    words = (sum(len(text.split()) for text in cells.texts) + unspaced / 2) / len(cells.texts)
    if cells.repeats < 2:
        return words >= (1.5 if cells.different >= 20 else 3)
    return (words >= 6 and cells.different > 100) or (words >= 2 and cells.different > 1000)
