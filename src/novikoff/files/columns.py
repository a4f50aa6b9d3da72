"""Cells as a column. Every reader types its columns by this one rule.

A column is numbers if each cell is a plain number or missing, and its decimal mark is beyond
doubt. Any other column is text, as it was typed, and the model's recipe says what that means.
"""

import datetime
import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from novikoff.files.cells import DOUBTFUL, MARKS, MISSING, PLAIN, spelled, unmistakable
from novikoff.files.table import Column

_CELL = "|".join([PLAIN, *map(re.escape, sorted(MISSING - {""}, key=len, reverse=True))])
_ALL_PLAIN = re.compile(rf"(?:(?:{_CELL})?+\0)*+")
_DOUBTFUL_CELL = re.compile(rf"\0{DOUBTFUL}(?=\0)")
_SURE_CELL = re.compile(rf"\0(?!{DOUBTFUL}\0)[^\0.,]*+[.,]")
_NUMBERS = (int, float, Decimal, np.integer, np.floating)


class Typed(NamedTuple):
    column: Column
    mark: str = ""  # the decimal mark, if the cells were text and had one
    sure_row: int = -1  # the first cell whose mark can only be a decimal one
    doubtful_row: int = -1  # the first that could also be read otherwise


def as_text(cells: Sequence[str] | Column) -> Column:
    return np.fromiter(map(str.strip, cells), object, len(cells))


def plain_mark(cells: Sequence[str] | Column) -> str | None:
    """The decimal mark, or "" for none, if all cells are plain numbers with the same one."""
    text = "\0".join([*cells, ""])
    if not _ALL_PLAIN.fullmatch(text) or text.count("\0") != len(cells):
        return None
    marks = [mark for mark in MARKS if mark in text]
    return "".join(marks) if len(marks) < 2 else None


def typed(cells: Sequence[str] | Column, decimal: str | None = None) -> Typed:
    """`decimal` is the mark that the user has named.

    >>> typed(["1,5", " NA", "2"]).column, typed(["1.234", "2"]).column
    (array([1.5, nan, 2. ]), array(['1.234', '2'], dtype=object))
    """
    column = as_text(cells)
    if plain_mark(column[:8]) is None or (mark := plain_mark(column)) is None:
        return Typed(column)
    text = "\0".join(["", *column, ""])
    found = [pattern.search(text) if mark else None for pattern in (_SURE_CELL, _DOUBTFUL_CELL)]
    sure, doubtful = (text.count("\0", 0, cell.start()) if cell else -1 for cell in found)
    if mark and not is_settled(mark, sure, decimal):
        return Typed(column)
    numbers = ["nan" if cell in MISSING else cell for cell in text.replace(",", ".").split("\0")]
    return Typed(np.array(numbers[1:-1], np.float64), mark, sure, doubtful)


def is_settled(mark: str, sure_row: int, decimal: str | None) -> bool:
    return mark == decimal if decimal else sure_row >= 0


def typed_values(values: Sequence[Any] | Column, keep_text: bool, decimal: str | None) -> Typed:
    """The same for Python's objects, as JSON, a workbook or a pandas column holds them."""
    kinds = set(map(type, values)) - {type(None)}
    if not keep_text and all(issubclass(kind, _NUMBERS) and kind is not bool for kind in kinds):
        numbers = [math.nan if value is None else as_float(value) for value in values]
        return Typed(np.array(numbers, np.float64))
    if kinds <= {str}:
        cells = [value or "" for value in values]
    else:
        cells = [text_of(value, exact=not keep_text) for value in values]
    return Typed(as_text(cells)) if keep_text else typed(cells, decimal)


def as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:  # which is refused later, with its place
        return math.inf


def text_of(value: Any, exact: bool = False) -> str:
    """A value as a file would spell it. With `exact`, a number leaves no doubt of its mark."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else (unmistakable if exact else spelled)(float(value))
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
        return "-" * (value.days < 0) + clock
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return "" if value is None else str(value)
