"""Whole numbers that name or count the rows, and so must not be learned from."""

import re

import numpy as np

from novikoff.features.base import Floats, Note
from novikoff.files.source import ASIDE, CATEGORICAL, NUMERIC

_ID_NAME = re.compile(r"(?i:^(?:.*[\W_])?(?:id|uuid)$)|[a-z]I[dD]$")
_COUNTER_NAME = re.compile(r"(?i)^(?:index|row[\W_]?(?:no|num|number)?|no\.?|#|序号|编号)$")
_UNNAMED = re.compile(r"column\d+")
_ENOUGH_ROWS = 20  # in a smaller table, a measurement may count 1, 2, 3 by chance
_ENOUGH_UNNAMED_ROWS = 10


def is_named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _COUNTER_NAME.search(name))


def numbering(name: str, values: Floats, comes_first: bool, rows: int, note: Note) -> str:
    """What to do with a column of numbers. `values` may be a sample of so many rows."""
    start = values[:_ENOUGH_ROWS]
    rises = len(values) > 2 and bool((start[1:] > start[:-1]).all())
    if not (is_named_like_an_id(name) or comes_first or rises):
        return NUMERIC
    known = values[~np.isnan(values)]
    if len(known) < 0.9 * len(values) or (known != np.round(known)).any():
        return NUMERIC
    different = len(np.unique(known))
    if is_named_like_an_id(name) and 2 * different > len(known):
        return ASIDE
    if _ID_NAME.search(name):  # of a shop, say: many rows share it, and its size means nothing
        return CATEGORICAL
    low, high = known.min(), known.max()
    if different < len(known):
        return NUMERIC
    # True of 1, 2, 3 and so on in any order, and of half of them or more, as in a fold.
    if rows >= _ENOUGH_ROWS and 0 <= low < 10 * rows / len(known) and high < 2.1 * rows:
        return ASIDE if comes_first or high - low < rows else NUMERIC
    if rises and low in (0, 1) and high - low == rows - 1:
        if rows >= _ENOUGH_UNNAMED_ROWS and _UNNAMED.fullmatch(name):
            return ASIDE
        note(f"Column {name!r} counts the rows, and is used all the same. --ignore leaves it out.")
    return NUMERIC
