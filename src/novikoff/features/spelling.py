"""When two cells say the same thing."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

from novikoff.files.table import Column, is_text

_DECIMAL = re.compile(r"(?:(-)|\+)?0*(\d+)(?:\.(\d*))?")
_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u2060\ufeff]")


def folded(text: str) -> str:
    """`text` without regard to letter case, stray spaces or full-width forms."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().split())


def key_of(text: str) -> str:
    """What all spellings of one category or label have in common.

    >>> [key_of(text) for text in (" New  York", "+1", "1.0", "-0.50")]
    ['new york', '1', '1', '-0.5']
    """
    key = folded(text)
    if len(key) > 40 or not (number := _DECIMAL.fullmatch(key)):
        return key
    sign, whole, fraction = number.groups("")
    digits = f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return digits if digits == "0" else sign + digits


def spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def distinct(column: Column) -> tuple[list[str], NDArray[np.intp]]:
    """The different cells of a column as text, and which of them each row has. Missing is ""."""
    if not is_text(column):
        numbers = np.unique(column)
        texts = ["" if np.isnan(number) else spelled(number) for number in numbers]
        if len(numbers) == 2:  # as labels often are; this takes a tenth of the time
            return texts, (column != numbers[0]).astype(np.intp)
        return texts, np.searchsorted(numbers, column)
    codes: dict[str | None, int] = defaultdict(count().__next__)
    rows = np.fromiter(map(codes.__getitem__, column.tolist()), np.intp, len(column))
    return [text or "" for text in codes], rows


def cell_counts(column: Column) -> Counter[str]:
    texts, rows = distinct(column)
    return Counter(dict(zip(texts, np.bincount(rows).tolist(), strict=True)))


def one_spelling_each(spellings: list[str]) -> dict[str, str]:
    """The first spelling of each key."""
    chosen: dict[str, str] = {}
    for text in spellings:
        chosen.setdefault(key_of(text), text)
    return chosen
