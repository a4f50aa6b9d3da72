"""Names and numbers, short enough for a picture."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len, chop_cells

from novikoff.show.blocks import Equation, number
from novikoff.show.formats import written

SHOWN_VALUES = 4
_WIDEST = 60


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


def told_apart(names: Sequence[object], width: int) -> list[str]:
    """Each name clipped, but no two to the same text.

    >>> told_apart(["the left wing's length", "the right wing's length"], 7)
    ['the l…ength', 'the r…ength']
    """
    for wider in range(width, _WIDEST + 1):
        texts = [clipped(name, wider) for name in names]
        if len(set(texts)) == len(names):
            return texts
    return [f"{clipped(name, width)} ({place})" for place, name in enumerate(names, 1)]


def class_name(name: object) -> str:
    return class_names([name])[0]


def class_names(names: Sequence[object]) -> list[str]:
    """For a legend, where a bare number would say little."""
    return [t if any(map(str.isalpha, t)) else f"class {t}" for t in told_apart(names, 20)]


def short(value: float) -> str:
    """Four digits, with a true minus sign."""
    return number(_rounded(value)).replace("-", "\N{MINUS SIGN}")


def vector(values: Any, show: Callable[[Any], str] = short) -> str:
    if len(values) > SHOWN_VALUES:
        return f"({show(values[0])}, {show(values[1])}, …, {show(values[-1])})"
    return f"({', '.join(map(show, values))})"


def line_equation(coef: Any, intercept: float, features: list[str]) -> str:
    """Such as `x1 + x2 - 3 = 0`."""
    names = [*told_apart(features, 16), ""]
    terms = [(_rounded(v), name) for v, name in zip([*coef, intercept], names, strict=True) if v]
    return written(Equation("", terms, 0))


def _rounded(value: float) -> float:
    """Whole numbers keep their digits, so that sums of them still add up."""
    return round(float(value)) if 1e3 <= abs(value) < 1e7 else float(f"{value:.4g}")
