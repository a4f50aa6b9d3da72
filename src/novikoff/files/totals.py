"""A last row that adds up the rows above it is no example."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import takewhile

import numpy as np

from novikoff.files.table import Column, Table, is_text

Tail = list[tuple[Table, int]]  # the last rows, each as its table and its number there

TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計"}
_TAIL_ROWS = 64  # that are looked at closely
_FEWEST_ADDED = 5  # values, below which a sum is easily met by chance
_ROUNDING = 2e-3


def without_totals(tables: Iterator[Table], note: Callable[[str], None]) -> Iterator[Table]:
    """The same rows but for the totals and any empty ones below, however they are cut."""
    held: deque[Table] = deque()
    sums: dict[str, float] = {}  # of the tables that are no longer held
    for table in tables:
        held.append(table)
        while sum(map(len, held)) - len(held[0]) >= _TAIL_ROWS:
            sums = {name: sums.get(name, 0) + _sum(held[0][name]) for name in table.names}
            yield held.popleft()
    rows = [(table, row) for table in held for row in range(len(table))[-_TAIL_ROWS:]][-_TAIL_ROWS:]
    while rows and not _is_filled(*rows[-1]):
        rows.pop()
    if len(rows) > 1:
        (last, row), named = rows[-1], _is_named_so(rows)
        above = [*takewhile(lambda table: table is not last, held), last.take(slice(row))]
        if _adds_up(rows, above, sums, named):
            note(f"{last.place(row)} holds the totals of the rows above it, and is left out.")
            held = deque(filter(len, above))
        elif named:
            note(f"{last.place(row)} looks like totals, but is not their sum. If so, delete it.")
    yield from held


def _adds_up(tail: Tail, above: list[Table], sums: dict[str, float], named: bool) -> bool:
    """One sum is enough under a name such as Total. Without one, every number must be a sum."""
    (last, row), matches = tail[-1], 0
    for name, column in last.columns.items():
        if is_text(column) or np.isnan(value := column[row]):
            continue  # a label may be added up too, but the numbers tell
        total = sums.get(name, 0) + sum(_sum(table[name]) for table in above)
        if abs(value - total) <= _ROUNDING * abs(total) < np.inf:
            sizes = np.abs([table[name][at] for table, at in tail[:-1]])
            telling = np.sum(sizes > 0) >= _FEWEST_ADDED and not (sizes >= abs(value)).any()
            matches += bool(value and (named or telling))
        elif not (named or np.isnan(total)):
            return False
    return matches > 0


def _is_filled(table: Table, row: int) -> bool:
    return any(column[row] == column[row] != "" for column in table.columns.values())


def _is_named_so(tail: Tail) -> bool:
    last, row = tail[-1]
    return any(
        column[row].casefold().rstrip(":") in TOTALS
        and not any(table[name][at] == column[row] for table, at in tail[:-1])
        for name, column in last.columns.items()
        if is_text(column)
    )


def _sum(column: Column) -> float:
    if is_text(column):
        return np.nan
    with np.errstate(over="ignore", invalid="ignore"):
        total = column.sum()
        return float(np.nansum(column) if np.isnan(total) else total)
