"""Dates and times, as a number of days."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE = re.compile(
    rf"(\d{{1,4}}|{_NAME})[-/. 年]{{1,2}}(\d\d?|{_NAME})[-/., 月]{{1,2}}(\d{{1,4}})日?"
    r"(?:[ t,]{1,2}(\d\d?:\d\d[-+:.\dz]*) ?([ap]m)?(?: ?utc)?)?",
    re.IGNORECASE,
)
# The places of the year, the month and the day.
ORDERS = {"year first": (0, 1, 2), "day first": (2, 1, 0), "month first": (2, 0, 1)}


def looks_like_date(text: str) -> bool:
    return any(to_days(text, order) is not None for order in ORDERS)


def to_days(text: str, order: str) -> float | None:
    """Days since 1970, or None. `order` matters only where the text itself leaves a doubt.

    >>> [to_days(text, "day first") for text in ("1970-02-01", "1/2/1970 12:00", "Feb 1, 1970")]
    [31.0, 31.5, 31.0]
    """
    if not (parts := _DATE.fullmatch(text)):
        return None
    *fields, clock, half = parts.groups()
    if fields[0].isalpha():
        order = "month first"
    elif len(fields[0]) == 4:
        order = "year first"
    elif fields[1].isalpha():
        order = "day first"
    elif order == "year first":
        return None  # which takes a year of four digits
    year, month, day = (fields[place] for place in ORDERS[order])
    with suppress(ValueError, OverflowError):
        day_of = datetime(_year(year), _month(month), int(day))
        moment = datetime.combine(day_of, _time(clock or "00:00", half))
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds() / 86_400
    return None


def fitting_orders(texts: list[str]) -> list[str]:
    """One order for each different way to read the most of these dates."""
    readings = {tuple(to_days(text, order) for text in texts): order for order in reversed(ORDERS)}
    fewest = min(days.count(None) for days in readings)
    return [order for days, order in readings.items() if days.count(None) == fewest]


def _year(text: str) -> int:
    if len(text) not in (2, 4):
        raise ValueError(text)
    return int(text) if len(text) == 4 else 1969 + (int(text) - 69) % 100  # as POSIX has it


def _month(text: str) -> int:
    return _MONTHS.index(text[:3].lower()) + 1 if text.isalpha() else int(text)


def _time(clock: str, half: str | None) -> time:
    moment = time.fromisoformat(clock.upper() if clock[2] == ":" else "0" + clock.upper())
    if half is None:
        return moment
    return moment.replace(hour=moment.hour % 12 + (12 if half.lower() == "pm" else 0))
