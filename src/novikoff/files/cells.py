"""What the text of a cell can stand for. Every function here looks at one cell alone."""

import re
from typing import NamedTuple

# Missing in any column.
MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
)
# What people write in place of a number, in any letter case. Among words, "none" is an answer.
NO_NUMBER = frozenset(
    [text.casefold() for text in MISSING]
    + ["none", "nil", "missing", "unknown", "n.a.", "tbd", "-nan", ".", "..", "...", "-", "--"]
    + ["\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
)
MARKS = (".", ",")  # that can stand before the decimals
CURRENCIES = "$€£¥￥₹₽₩₺₪฿"
PLAIN = r"[-+]?+(?:[0-9]++[.,]?+[0-9]*+|[.,][0-9]++)(?:[eE][-+]?+[0-9]++)?+"
DOUBTFUL = r"[-+]?+[1-9][0-9]{0,2}[.,][0-9]{3}"  # its mark may just as well part the thousands

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_GAPS = f"{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}"  # between thousands, beside . and ,
# The dashes that stand for a minus, and the full-width characters of East Asian keyboards.
_TO_ASCII = dict.fromkeys([0x2010, 0x2011, 0x2012, 0x2013, 0x2212], "-") | {
    0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)
}
_NOT_IN_UNITS = r"-+.,\d\s<>=≤≥~("
_QUANTITY = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+])?"
    rf"(?:(?P<front>[^{_NOT_IN_UNITS}]{{1,8}}+(?:(?<=\w)\.)?)\s*(?P<inner_sign>-)?)?"
    rf"(?P<digits>[.,]?\d(?:[\d.,]|[{_GAPS}](?=\d))*+)"
    r"(?:(?:e|d(?=[-+]))(?P<exponent>[-+]?\d{1,9}))?"
    rf"\s*(?P<back>[^{_NOT_IN_UNITS}][^,]{{0,19}}?)?(?(bracket)\))(?P<late_sign>-)?"
)
_ACCOUNTING = re.compile(rf"([{CURRENCIES}]) *\(")  # Excel puts the sign before the bracket
_INFINITY = re.compile(r"[-+]?inf(?:inity)?")
_IS_PLAIN, _IS_DOUBTFUL = re.compile(PLAIN).fullmatch, re.compile(DOUBTFUL).fullmatch


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    gap = f"[{thousands}{_GAPS}]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
    return re.compile(rf"({whole})(?:[{decimal}](\d*))?")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class Quantity(NamedTuple):
    values: dict[str, float]  # under each decimal mark that fits
    unit: str = ""  # in lower case, and without a plural's s
    in_front: bool = False  # where the unit stands

    @property
    def is_bare(self) -> bool:
        """Whether it is a number to anyone: it has no unit but a currency's sign or %."""
        return self.unit in ("", "%", *CURRENCIES)


def quantity(text: str) -> Quantity | None:
    """The number that `text` spells, if any.

    >>> [quantity(text).values for text in ("1,5", "1,234", "(4)")]
    [{',': 1.5}, {'.': 1234.0, ',': 1.234}, {'.': -4.0, ',': -4.0}]
    >>> quantity("12.5%"), quantity("ND")
    (Quantity(values={'.': 0.125}, unit='%', in_front=False), None)
    """
    if _IS_DOUBTFUL(text):
        whole, mark, rest = text[:-4], text[-4], text[-3:]
        return Quantity({one: float(whole + "." * (one == mark) + rest) for one in MARKS})
    if _IS_PLAIN(text):
        marks = [mark for mark in MARKS if mark in text] or MARKS
        return Quantity(dict.fromkeys(marks, float(text.replace(",", "."))))
    text = unquoted(text).translate(_TO_ASCII).casefold()
    text = _ACCOUNTING.sub(r"(\1", text) if text.endswith(")") else text
    if _INFINITY.fullmatch(text):
        return Quantity(dict.fromkeys(MARKS, float(text)))
    if not (parts := _QUANTITY.fullmatch(text)):
        return None
    unit = unit_of(" ".join(filter(None, parts.group("front", "back"))))
    negative = parts["sign"] == "-" or any(parts.group("bracket", "inner_sign", "late_sign"))
    exponent = int(parts["exponent"] or 0) - 2 * (unit == "%")
    values = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(parts["digits"]):
            whole = re.sub(r"\D", "", digits[1])
            values[mark] = float(f"{'-' * negative}0{whole}.{digits[2] or 0}e{exponent}")
    return Quantity(values, unit, bool(parts["front"])) if values else None


def unit_of(text: str) -> str:
    unit = " ".join(text.translate(_TO_ASCII).casefold().split())
    return unit.removesuffix("s") if len(unit) > 2 else unit


def is_plain_number(text: str) -> bool:
    return _IS_PLAIN(text) is not None


def is_number(cell: str) -> bool:
    found = quantity(cell.strip())
    return found is not None and found.is_bare


def is_word(cell: str) -> bool:
    """Whether the cell would be out of place among numbers."""
    return cell.strip().casefold() not in NO_NUMBER and not is_number(cell)


def unquoted(text: str) -> str:
    """Without the '...' or ="..." that some programs put around every cell."""
    if len(text) > 2 and text.startswith('="') and text[-1] == '"':
        return text[2:-1].strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == "'" else text


def spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def unmistakable(number: float) -> str:
    """A number as text that has one reading.

    >>> unmistakable(1.234), unmistakable(7.0)
    ('1.2340', '7')
    """
    text = spelled(number)
    return text + "0" if _IS_DOUBTFUL(text) else text
