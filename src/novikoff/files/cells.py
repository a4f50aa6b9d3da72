"""What the text of a cell stands for: a number, a missing value, or itself."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Missing in any column.
MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
)
# Missing among numbers, in any letter case. Among words, "none" or "-" is an answer.
_NO_NUMBER = frozenset(
    [text.casefold() for text in MISSING]
    + ["none", "nil", "missing", "unknown", "n.a.", "tbd", "-nan", ".", "..", "...", "-", "--"]
    + ["\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
)
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
# The minus sign, and the full-width characters of East Asian keyboards.
_TO_ASCII = {0x2212: "-"} | {0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)}
_CURRENCY = "[$€£¥￥₹]"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    marks = f"[{thousands}{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}]"
    whole = rf"[1-9]\d{{0,2}}(?:{marks}\d{{3}})+|[1-9]\d?(?:{marks}\d\d)+{marks}\d{{3}}|\d+"
    return re.compile(
        rf"(?P<bracket>\()?(?P<sign>[-+])?(?:{_CURRENCY}\s*(?P<inner_sign>-)?)?"
        rf"(?=[{decimal}]?\d)(?P<whole>{whole})?(?:[{decimal}](?P<fraction>\d*))?"
        rf"(?:[eE](?P<exponent>[-+]?\d{{1,9}}))?\s*(?:(?P<percent>%)|{_CURRENCY})?(?(bracket)\))"
        r"(?P<late_sign>-)?"
    )


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {mark: re.compile(rf"[-+]?\d+(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?") for mark in ".,"}


class NotANumber(Exception):
    def __init__(self, row: int, text: str) -> None:
        self.row, self.text = row, text


def is_plain_number(text: str, decimal: str) -> bool:
    return _PLAIN[decimal].fullmatch(text) is not None


def is_number(cell: str, decimal: str) -> bool:
    number = to_number(cell.strip(), decimal)
    return number is not None and not math.isnan(number)


def to_number(text: str, decimal: str) -> float | None:
    """The number that `text` spells, NaN if it spells a missing one, and otherwise None.

    >>> [to_number(text, ".") for text in ("1,234.5", "$3", "(4)", "12%", "?", "1,5")]
    [1234.5, 3.0, -4.0, 0.12, nan, None]
    """
    if is_plain_number(text, decimal):
        return float(text.replace(",", "."))
    text = text.translate(_TO_ASCII).casefold()
    if text in _NO_NUMBER:
        return math.nan
    if text in ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"):
        return float(text)
    if not (parts := _PATTERNS[decimal].fullmatch(text)):
        return None
    sign = (
        "-"
        if parts["bracket"] or parts["inner_sign"] or parts["late_sign"]
        else parts["sign"] or ""
    )
    whole = re.sub(r"\D", "", parts["whole"] or "0")
    exponent = int(parts["exponent"] or 0) - (2 if parts["percent"] else 0)
    return float(f"{sign}{whole}.{parts['fraction'] or 0}e{exponent}")


def to_numbers(texts: Sequence[str | None] | NDArray[Any], decimal: str) -> NDArray[np.float64]:
    """Raises NotANumber at the first cell that is neither a number nor missing."""
    if decimal == ".":
        with suppress(ValueError):  # NumPy is faster, but would read 1_0 as 10
            numbers = np.array(texts, np.float64)
            if "_" not in "".join(filter(None, texts)):
                return numbers
    known: dict[str | None, float] = {None: math.nan}
    for row, text in enumerate(texts):
        if text not in known:
            assert text is not None
            if (number := to_number(text, decimal)) is None:
                raise NotANumber(row, text)
            known[text] = number
    return np.fromiter(map(known.__getitem__, texts), np.float64, len(texts))


def to_text(cells: Sequence[str] | NDArray[Any], keep_na: bool = False) -> NDArray[Any]:
    """Cells as a text column."""
    missing = MISSING - {"NA"} if keep_na else MISSING
    tidy = {cell: None if cell.strip() in missing else cell.strip() for cell in set(cells)}
    return np.fromiter(map(tidy.__getitem__, cells), object, len(cells))
