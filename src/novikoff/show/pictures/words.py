"""Names and numbers, short enough for a picture."""

from collections.abc import Callable
from typing import Any

from rich.cells import cell_len, chop_cells

from novikoff.show.formats import written
from novikoff.show.table import Equation, number

_SHOWN_VALUES = 4


def clipped(name: object, width: int = 28) -> str:
    """One line of at most this width. The middle goes, since names often differ at their ends.

    >>> clipped("length of the left wing in mm", 17)
    'length o…ng in mm'
    """
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if cell_len(text) <= width:
        return text
    half = (width - 1) // 2
    return f"{chop_cells(text, half)[0]}…{chop_cells(text[::-1], half)[0][::-1]}"


def class_name(name: object) -> str:
    """For a legend, where a bare number would say little."""
    text = clipped(name, 20)
    return text if any(map(str.isalpha, text)) else f"class {text}"


def short(value: float) -> str:
    """Four digits, with a true minus sign."""
    return number(_rounded(value)).replace("-", "\N{MINUS SIGN}")


def vector(values: Any, show: Callable[[Any], str] = short) -> str:
    if len(values) > _SHOWN_VALUES:
        return f"({show(values[0])}, {show(values[1])}, …, {show(values[-1])})"
    return f"({', '.join(map(show, values))})"


def line_equation(coef: Any, intercept: float, features: list[str]) -> str:
    """Such as `x1 + x2 - 3 = 0`."""
    names = [*(clipped(name, 16) for name in features), ""]
    terms = [(_rounded(v), name) for v, name in zip([*coef, intercept], names, strict=True) if v]
    return written(Equation("", terms, 0))


def _rounded(value: float) -> float:
    """Whole numbers keep their digits, so that sums of them still add up."""
    return round(float(value)) if 1e3 <= abs(value) < 1e7 else float(f"{value:.4g}")
