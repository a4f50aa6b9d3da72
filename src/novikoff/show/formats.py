"""A trace's table for people. Users' text stays text in each format."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape

from rich.cells import cell_len

from novikoff.show.blocks import GAP, Block, Equation, TextTable, number

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LATEX = {ord(mark): f"\\{mark}" for mark in "#$%&_{}"} | {
    ord(mark): f"\\text{name}{{}}"
    for mark, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}
_LATEX_HEADINGS = {"w": "$w$", "b": "$b$", "alpha": r"$\alpha$", "eta": r"$\eta$"}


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
    return (sum_[2:] if sum_[0] == "+" else "-" + sum_[2:]) + " = 0" * equation.is_zero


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


def _cells(
    grid: TextTable, words: Callable[[str], str], figures: Callable[[str], str] = str
) -> list[list[str]]:
    return [
        [
            cell and (words(_one_line(cell)) if j in grid.words else figures(cell))
            for j, cell in enumerate(line)
        ]
        for line in grid.lines
    ]


def _aligned(grid: TextTable, words: Callable[[str], str] = str) -> list[list[str]]:
    """Text to the left, and numbers to the right."""
    lines = [grid.header, *_cells(grid, words)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(j: int, cell: str) -> str:
        room = " " * (widths[j] - cell_len(cell))
        return cell + room if j in grid.words else room + cell

    return [[padded(j, cell) for j, cell in enumerate(line)] for line in lines]


def text(blocks: Iterable[Block]) -> Iterator[str]:
    return _lines(blocks, str, lambda grid: ("  ".join(line).rstrip() for line in _aligned(grid)))


def markdown(blocks: Iterable[Block]) -> Iterator[str]:
    def words(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&|~$#@]", r"\\\g<0>", text)

    def table(grid: TextTable) -> Iterator[str]:
        header, *lines = _aligned(grid, words)
        ends = ["-" if j in grid.words else ":" for j in range(len(header))]
        rules = ["-" * max(1, len(cell) - 1) + end for cell, end in zip(header, ends, strict=True)]
        for line in (header, rules, *lines):
            yield f"| {' | '.join(line)} |"

    return _lines(blocks, words, table)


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
        sides = "".join("l" if j in grid.words else "r" for j in range(len(grid.header)))
        yield rf"\begin{{tabular}}{{{sides}}}"
        yield " & ".join(_LATEX_HEADINGS.get(name, name) for name in grid.header) + r" \\ \hline"
        yield from (" & ".join(line) + r" \\" for line in _cells(grid, words, formula))
        yield r"\end{tabular}"

    def equation(block: Equation) -> str:
        body = written(block, variable, r"\cdots", powers)
        return f"{words(block.lead)}: ${body}$"

    return _lines(blocks, words, table, equation)


def html(blocks: Iterable[Block]) -> Iterator[str]:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"

    def words(text: str) -> str:
        return f'<div class="tex2jax_ignore" style="text-align: left">{escape(text)}</div>'

    def table(grid: TextTable) -> Iterator[str]:
        yield f'<table style="text-align: right"><thead>{line("th", grid.header)}</thead><tbody>'
        yield from (line("td", cells) for cells in _cells(grid, words))
        yield "</tbody></table>"

    # The class keeps a notebook from reading dollar signs in a name as mathematics.
    return _lines(blocks, lambda text: f'<p class="tex2jax_ignore">{escape(text)}</p>', table)
