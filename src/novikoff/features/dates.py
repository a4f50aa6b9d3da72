"""Dates as a number of days, and lengths of time as seconds. One cell at a time."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

from novikoff.files.cells import unquoted
from novikoff.files.reading import DATE_ORDERS

POSIX_FIRST_YEAR = 1969  # of the hundred that two digits stand for
CLOCKS = ("h:m", "m:s")  # what 12:30 can mean

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
    rf"(\d{{1,4}}|{_NAME})(?:st|nd|rd|th)?[-/. 年]{{1,2}}(\d\d?|{_NAME})(?:st|nd|rd|th)?"
    r"[-/., 月]{1,2}(\d{1,4})日?"
    r"(?:[ t,:]{1,2}(\d\d?:\d\d[:.\d]*) ?([ap]m)? ?(?:utc|gmt)?(z|[-+]\d\d(?::?\d\d)?)?(?: utc)?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(rf"(\w+ {_NAME}) +(\d\d?)( \d\d:.*) (\d{{4}})", re.IGNORECASE)  # as in C
_MONTH_ALONE = re.compile(r"\d{4}-\d\d")
_DURATION = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? ?)?(?:(?P<sign>[-+])?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>\.\d+)?(?: ?(?P<half>[ap])\.?m\.?)?)?",
    re.IGNORECASE,
)
_NUMBER = r"(\d{1,12}(?:\.\d+)?)"
_ISO_DURATION = re.compile(rf"P(?:{_NUMBER}D)?T(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?")


def days(text: str, first_year: int = POSIX_FIRST_YEAR) -> dict[str, float]:
    """Days since 1970, under each order of day, month and year that fits.

    >>> days("Feb 1, 1970"), days("1/2/1970 12:00")
    ({'dmy': 31.0, 'mdy': 31.0, 'ymd': 31.0}, {'dmy': 31.5, 'mdy': 1.5})
    """
    if not (parts := _parts(text)):
        return {}
    found = {}
    for order, (year, month, day) in fields(text).items():
        with suppress(ValueError, OverflowError):
            day_of = datetime(_year(year, first_year), _month(month), int(day))
            moment = datetime.combine(day_of, _time(*parts.groups()[3:]))
            moment = moment.replace(tzinfo=moment.tzinfo or UTC)
            found[order] = (moment - _EPOCH).total_seconds() / 86_400
    return found


def fields(text: str) -> dict[str, tuple[str, str, str]]:
    """The year, the month and the day as typed. The text itself may leave no doubt of them."""
    if not (parts := _parts(text)):
        return {}
    first, second, third = parts.groups()[:3]
    by_order = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
        "ymd": (first, second, third),
    }
    if first.isalpha() or len(first) == 4 or second.isalpha():
        plain = "mdy" if first.isalpha() else "ymd" if len(first) == 4 else "dmy"
        return dict.fromkeys(DATE_ORDERS, by_order[plain])
    return by_order


def seconds(text: str) -> dict[str, float]:
    """A length of time or a time of day, under each meaning of its first field.

    >>> seconds("1 days 00:01:30")["h:m"], seconds("12:30")
    (86490.0, {'h:m': 45000.0, 'm:s': 750.0})
    """
    text = unquoted(text)
    if (iso := _ISO_DURATION.fullmatch(text)) and any(iso.groups()):
        pairs = zip(iso.groups("0"), (86_400, 3600, 60, 1), strict=True)
        return dict.fromkeys(CLOCKS, sum(float(count) * size for count, size in pairs))
    if not (text and (parts := _DURATION.fullmatch(text))):
        return {}
    first, second, third = (int(parts[name] or 0) for name in ("first", "second", "third"))
    if parts["half"]:
        first = first % 12 + 12 * (parts["half"].lower() == "p")
    sign, fraction = -1 if parts["sign"] == "-" else 1, float(parts["fraction"] or 0)
    total = 86_400 * int(parts["days"] or 0) + sign * (
        3600 * first + 60 * second + third + fraction
    )
    if any(parts.group("days", "third", "half")):
        return dict.fromkeys(CLOCKS, total)
    short = {"m:s": sign * (60 * first + second + fraction)}
    return short if parts["fraction"] else {"h:m": total, **short}


def _parts(text: str) -> re.Match[str] | None:
    text = unquoted(text)
    if found := _DATE.fullmatch(text):
        return found
    if _MONTH_ALONE.fullmatch(text):
        return _DATE.fullmatch(f"{text}-01")
    late = _YEAR_LAST.fullmatch(text)
    return late and _DATE.fullmatch(late.expand(r"\1 \2 \4\3"))


def _year(text: str, first: int) -> int:
    if len(text) not in (2, 4):
        raise ValueError(text)
    return int(text) if len(text) == 4 else first + (int(text) - first) % 100


def _month(text: str) -> int:
    return _MONTHS.index(text[:3].lower()) + 1 if text.isalpha() else int(text)


def _time(clock: str | None, half: str | None, zone: str | None) -> time:
    clock = clock or "00:00"
    moment = time.fromisoformat("0" * (clock[2] != ":") + clock + (zone or "").upper())
    if half is None:
        return moment
    return moment.replace(hour=moment.hour % 12 + (12 if half.lower() == "pm" else 0))
