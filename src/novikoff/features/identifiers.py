"""Whole numbers that name or count the rows, and so must not be learned from."""

import re

import numpy as np

from novikoff.features.base import Floats, Note
from novikoff.files.source import ASIDE, CATEGORICAL, NUMERIC

_ID_NAME = re.compile(r"(?i:^(?:.*[\W_])?(?:id|uuid)$)|[a-z]I[dD]$")
# These may also name a count or a measurement, so the numbers must bear them out.
_LOOSE_ID_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:id|idx|key)(?:$|[\W_])|[\W_]n[or]\.?$|^unnamed: 0|^level_0$|[编学工]号$"
    r"|(?:row|user|customer|client|patient|employee|student|subject|order|record|sample|case|code"
    r"|serial|account|invoice|ticket|policy|phone)[\W_]?(?:id|no|num|number)$"
)
_COUNTER_NAME = re.compile(r"(?i)^(?:index|row[\W_]?(?:no|num|number)?|no\.?|#|序号|编号)$")
_UNNAMED = re.compile(r"column\d+")
_ENOUGH_ROWS = 20  # in a smaller table, a measurement may count 1, 2, 3 by chance
_ENOUGH_UNNAMED_ROWS = 10
_LAST_YEAR = 2200  # a run of smaller numbers, such as 1950 to 2020, may be a real x


def is_named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _COUNTER_NAME.search(name))


def numbering(name: str, values: Floats, comes_first: bool, rows: int, note: Note) -> str:
    """What to do with a column of numbers. `values` may be a sample of so many rows."""
    start = values[:_ENOUGH_ROWS].tolist()
    may_count = len(start) > 2 and all(map(float.is_integer, start)) and len({*start}) == len(start)
    if not (is_named_like_an_id(name) or comes_first or may_count):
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
    if rows >= _ENOUGH_ROWS:
        slack = 10 * rows / len(known)
        from_the_start = 0 <= low < slack or 0 <= low - 1000 < slack or low > _LAST_YEAR
        # True of 1, 2, 3 and so on in any order, and of half of them or more, as in a fold.
        counts = from_the_start and high - low < (2.1 * rows if comes_first else rows)
        return ASIDE if counts or _LOOSE_ID_NAME.search(name) else NUMERIC
    if len(start) > 2 and start == sorted(start) and low in (0, 1) and high - low == rows - 1:
        if rows >= _ENOUGH_UNNAMED_ROWS and _UNNAMED.fullmatch(name):
            return ASIDE
        note(f"Column {name!r} counts the rows, and is used all the same. --ignore leaves it out.")
    return NUMERIC
