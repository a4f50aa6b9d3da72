"""The parts of a report, in no format yet, and numbers as a reader wants them."""

from collections.abc import Callable
from typing import Any, NamedTuple

GAP = "..."
SHOWN_VALUES = 8  # of a vector, an equation or a line of the Gram matrix


class TextTable(NamedTuple):
    header: list[str]
    lines: list[list[str]]
    words: tuple[int, ...] = ()  # the columns that hold text, and not numbers


class Equation(NamedTuple):
    """A sum of terms, each a number times a name, that equals 0 or stands alone."""

    lead: str
    terms: list[tuple[float, str]]
    left_out: int
    is_zero: bool = True


Block = str | TextTable | Equation


def number(value: float) -> str:
    """Whole numbers as whole numbers, and others to eight digits."""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.8g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(values: Any, show: Callable[[Any], str] = number) -> str:
    cut = len(values) > SHOWN_VALUES
    shown = [*map(show, values[:3]), GAP, show(values[-1])] if cut else map(show, values)
    return ", ".join(shown)
