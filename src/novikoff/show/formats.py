"""A trace's table for people. Users' text stays text in each format."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape

from novikoff.show.table import GAP, Block, Equation, TextTable, number

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LATEX = {ord(mark): f"\\{mark}" for mark in "#$%&_{}"} | {
    ord(mark): f"\\text{name}{{}}"
    for mark, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}
_LATEX_HEADINGS = {"w": "$w$", "b": "$b$", "alpha": r"$\alpha$"}


def _one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def written(
    equation: Equation,
    name: Callable[[str], str] = str,
    gap: str = GAP,
    figure: Callable[[str], str] = str,
) -> str:
    """Such as `x1 + x2 - 3 = 0`."""
    parts = []
    for value, variable in equation.terms:
        if not variable and equation.left_out:
            parts.append(f"+ {gap}")
        if value or not parts:
            size = "" if variable and abs(value) == 1 else figure(number(abs(value)))
            parts.append(f"{'-' if value < 0 else '+'} {size} {variable and name(variable)}")
    sum_ = " ".join(" ".join(parts).split())
    return f"{sum_.removeprefix('+ ') if sum_[0] == '+' else '-' + sum_[2:]} = 0"


def _lines(
    blocks: Iterable[Block],
    paragraph: Callable[[str], str],
    grid: Callable[[TextTable], Iterator[str]],
    equation: Callable[[Equation], str] | None = None,
) -> Iterator[str]:
    for position, block in enumerate(blocks):
        if position:
            yield ""
        if isinstance(block, TextTable):
            yield from grid(block)
        elif isinstance(block, str):
            yield paragraph(_one_line(block))
        elif equation:
            yield equation(block)
        else:
            yield paragraph(_one_line(f"{block.lead}: {written(block)}"))


def _aligned(grid: TextTable) -> list[list[str]]:
    lines = [grid.header, *grid.lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [list(map(str.rjust, line, widths)) for line in lines]


def text(blocks: Iterable[Block]) -> Iterator[str]:
    return _lines(blocks, str, lambda grid: map("  ".join, _aligned(grid)))


def markdown(blocks: Iterable[Block]) -> Iterator[str]:
    def table(grid: TextTable) -> Iterator[str]:
        header, *lines = _aligned(grid)
        for line in (header, ["-" * max(1, len(cell) - 1) + ":" for cell in header], *lines):
            yield f"| {' | '.join(line)} |"

    return _lines(blocks, lambda words: re.sub(r"[\\`*_\[\]<>&|~$#@]", r"\\\g<0>", words), table)


def latex(blocks: Iterable[Block]) -> Iterator[str]:
    def words(text: str) -> str:
        return _one_line(text).translate(_LATEX)

    def variable(name: str) -> str:
        indexed = re.fullmatch(r"x([0-9]+)", name)
        return f"x_{{{indexed[1]}}}" if indexed else rf"\,\mbox{{{words(name)}}}"

    def powers(figures: str) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", figures)

    def formula(cell: str) -> str:
        return "$" + powers(cell).replace(GAP, r"\ldots") + "$"

    def table(grid: TextTable) -> Iterator[str]:
        yield rf"\begin{{tabular}}{{{'r' * len(grid.header)}}}"
        yield " & ".join(_LATEX_HEADINGS.get(name, name) for name in grid.header) + r" \\ \hline"
        yield from (" & ".join(map(formula, line)) + r" \\" for line in grid.lines)
        yield r"\end{tabular}"

    def equation(block: Equation) -> str:
        body = written(block, variable, r"\cdots", powers)
        return f"{block.lead}: ${body}$"

    return _lines(blocks, words, table, equation)


def html(blocks: Iterable[Block]) -> Iterator[str]:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    def table(grid: TextTable) -> Iterator[str]:
        yield f'<table style="text-align: right"><thead>{line("th", grid.header)}</thead><tbody>'
        yield from (line("td", cells) for cells in grid.lines)
        yield "</tbody></table>"

    # The class keeps a notebook from reading dollar signs in a name as mathematics.
    return _lines(blocks, lambda words: f'<p class="tex2jax_ignore">{escape(words)}</p>', table)
