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
_ZONE_NAME = r"(?:utc|[a-z]{1,4}t|\[?[a-z]{3,10}/[\w/-]{3,30}\]?)"  # which shifts nothing
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
    rf"(\d{{1,4}}|{_NAME})(?:st|nd|rd|th)?[-/. 年]{{1,2}}(\d\d?|{_NAME})(?:st|nd|rd|th)?"
    r"[-/., 月]{1,2}(\d{1,4})[日.]?"
    r"(?:(?:[ t,:]{1,2}| at )(\d\d?(?:[:.]\d\d[:.,\d]*|(?= ?[ap]m))) ?([ap]m)? ?(?:utc|gmt)?"
    rf"(z|[-+]\d\d?(?::?\d\d)?)?(?: ?{_ZONE_NAME})?)?",
    re.IGNORECASE,
)
# Other ways to write a date, each with the same in the usual way. A month is its first day.
_REWRITTEN = {
    re.compile(pattern, re.IGNORECASE): usual
    for pattern, usual in {
        rf"(\w+ {_NAME}) +(\d\d?)( \d\d:.*) (\d{{4}})": r"\1 \2 \4\3",  # as in C
        rf"(\d\d?)({_NAME})(\d\d.*)": r"\1 \2 \3",  # as in SAS and Stata
        r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d.*)": r"\1-\2-\3 \4:\5:\6",
        r"(\d{4})-(\d\d)": r"\1-\2-1",
        rf"((?:19|20)\d\d)[-/ 年m](\d\d?|{_NAME})月?": r"\1-\2-1",
        rf"(\d\d?(?=[-/])|{_NAME})[-/., ]{{1,2}}((?:19|20)\d\d)": r"\2-\1-1",
        rf"({_NAME})-(\d\d)": r"1 \1 \2",  # as in Excel
    }.items()
}
_DURATION = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? ?)?(?:(?P<sign>[-+])?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>\.\d+)?(?: ?(?P<half>[ap])\.?m\.?)?)?",
    re.IGNORECASE,
)
_NUMBER = r"(\d{1,12}(?:\.\d+)?)"
_ISO_DURATION = re.compile(rf"P(?:{_NUMBER}D)?T(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?")
_UNITS = {
    "d|days?": 86_400,
    "h|hrs?|hours?": 3600,
    "m|mins?|minutes?": 60,
    "s|secs?|seconds?": 1,
    "ms": 1e-3,
    "[µu]s": 1e-6,
}
_WORDED_DURATION = re.compile("".join(rf"(?:{_NUMBER} ?(?:{unit}),? ?)?" for unit in _UNITS))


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
    counts = _ISO_DURATION.fullmatch(text) or _WORDED_DURATION.fullmatch(text)
    if counts and any(counts.groups()):
        pairs = zip(counts.groups("0"), _UNITS.values(), strict=False)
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
    for pattern, usual in _REWRITTEN.items():
        if found := pattern.fullmatch(text):
            return _DATE.fullmatch(found.expand(usual))
    return None


def _year(text: str, first: int) -> int:
    if len(text) not in (2, 4):
        raise ValueError(text)
    return int(text) if len(text) == 4 else first + (int(text) - first) % 100


def _month(text: str) -> int:
    return _MONTHS.index(text[:3].lower()) + 1 if text.isalpha() else int(text)


def _time(clock: str | None, half: str | None, zone: str | None) -> time:
    hour, *rest = re.split("[:.]", clock or "0", maxsplit=2)
    zone = re.sub(r"^([-+])(\d)(?=:|$)", r"\g<1>0\2", (zone or "").upper())
    moment = time.fromisoformat(":".join([hour.zfill(2), *rest]) + zone)
    if half is None:
        return moment
    return moment.replace(hour=moment.hour % 12 + (12 if half.lower() == "pm" else 0))
