"""When two cells say the same thing."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from novikoff.files.cells import spelled
from novikoff.files.table import Column, Table, is_text

_DECIMAL = re.compile(r"(?:(-)|\+)?0*(\d+)(?:\.(\d*))?")
_REGIONS = frozenset(["EU", "EUW", "EMEA", "APAC", "APJ", "LATAM"])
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


def distinct(column: Column) -> tuple[list[str], NDArray[np.intp]]:
    """The different cells of a column as text, and which of them each row has. NaN is ""."""
    if not is_text(column):
        numbers = np.unique(column)
        texts = ["" if np.isnan(number) else spelled(number) for number in numbers]
        if len(numbers) == 2:  # as labels often are; this takes a tenth of the time
            return texts, (column != numbers[0]).astype(np.intp)
        return texts, np.searchsorted(numbers, column)
    codes: dict[str, int] = defaultdict(count().__next__)
    rows = np.fromiter(map(codes.__getitem__, column.tolist()), np.intp, len(column))
    return list(codes), rows


def distinct_in(table: Table, name: str) -> tuple[list[str], NDArray[np.intp]]:
    """The same, worked out once for each table."""
    if name not in table.derived:
        table.derived[name] = distinct(table[name])
    return table.derived[name]


def truth_aliases(keys: Collection[str]) -> dict[str, str]:
    """One program writes True where another writes 1."""
    pairs = [("1", "true"), ("0", "false")]
    pairs += [pair[::-1] for pair in pairs]
    return {alias: key for alias, key in pairs if key in keys and alias not in keys}


def cell_counts(column: Column) -> Counter[str]:
    texts, rows = distinct(column)
    return Counter(dict(zip(texts, np.bincount(rows).tolist(), strict=True)))


def one_spelling_each(spellings: list[str]) -> dict[str, str]:
    """The first spelling of each key."""
    chosen: dict[str, str] = {}
    for text in spellings:
        chosen.setdefault(key_of(text), text)
    return chosen


def are_regions(texts: Iterable[str]) -> bool:
    """Beside these, NA is North America."""
    return not _REGIONS.isdisjoint(map(str.upper, texts))


def is_common(rows: int, of_all_spellings: int) -> bool:
    """Whether a spelling is too frequent to be a slip."""
    return rows >= max(3, of_all_spellings / 20)
