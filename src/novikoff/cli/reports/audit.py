"""An audit as text, as JSON, and its suspects as CSV. Rows count from 1."""

import csv
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from novikoff.cli.outputs import inert
from novikoff.features.base import Note, listed
from novikoff.features.labelled import Labelled
from novikoff.features.spelling import distinct
from novikoff.files.table import Table
from novikoff.pipeline.audit.auditing import Audit, Suspect
from novikoff.show.verdict import Block, brief

SHOWN_CONFLICTS, SHOWN_OF_A_CONFLICT = 5, 8


def blocks(found: Audit, data: Labelled, shown: int) -> Iterator[Block]:
    yield found.findings.suspects
    if suspects := _as_written(found.suspects[:shown], data):
        cells = _cells(data, [each.row - 1 for each in suspects])
        table = [["row", "place", "label", "likelier", "probability", "values" * bool(cells)]]
        for at, (row, place, label, likelier, probability, _) in enumerate(suspects):
            values = brief({name: column[at] for name, column in cells.items()})
            table.append(
                [str(row), place, label, likelier, f"{min(probability, 0.999):.3f}", values]
            )
        yield table
    if found.n_suspects > len(suspects):
        yield "--top K lists more of them, and -o FILE writes them as a file."
    yield ""
    yield found.findings.conflicts
    if found.conflicts:
        yield [
            ["rows", "labels", "the first"],
            *(_conflict(rows, data) for rows in found.conflicts[:SHOWN_CONFLICTS]),
        ]
    if (more := len(found.conflicts) - SHOWN_CONFLICTS) > 0:
        yield f"--json lists the other {more:,} too."
    yield ""
    yield found.findings.leaks


def as_json(found: Audit, data: Labelled) -> dict[str, Any]:
    result = {name: value for name, value in vars(found).items() if name != "findings"}
    result["suspects"] = [each._asdict() for each in _as_written(found.suspects, data)]
    result["conflicts"] = [[row + 1 for row in rows] for rows in found.conflicts]
    return result


def write_suspects(file: BinaryIO, found: Audit, data: Labelled, note: Note) -> None:
    cells = _cells(data, [each.row for each in found.suspects])
    header = [*Suspect._fields, *(name + " (data)" * (name in Suspect._fields) for name in cells)]
    rows = [
        [*map(str, each[:4]), *(f"{chance:.6g}" for chance in each[4:]), *values]
        for each, *values in zip(_as_written(found.suspects, data), *cells.values(), strict=True)
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in [header, *rows])
    file.write(text.getvalue().encode())
    if guarded := [cell for row in [header, *rows] for cell in row if inert(cell) != cell]:
        note(
            f"Note: Cells such as {listed(guarded[:1])} got a ' in front, so that a spreadsheet "
            "will not run them as formulas."
        )


def _as_written(suspects: list[Suspect], data: Labelled) -> list[Suspect]:
    """With the classes as the file spells them."""
    labels = data.dataset.labels
    names = dict(zip(labels.values.tolist(), labels.names, strict=True))
    return [
        each._replace(row=each.row + 1, label=names[each.label], likelier=names[each.likelier])
        for each in suspects
    ]


def _cells(data: Labelled, rows: list[int]) -> dict[str, list[str]]:
    """Each column's cells in these rows of the source. LIBSVM rows have no columns."""
    if not isinstance(data.table, Table):
        return {}
    few = data.table.take(np.searchsorted(data.rows, rows))
    found = {name: distinct(few[name]) for name in few.names}
    return {name: [texts[code] for code in codes] for name, (texts, codes) in found.items()}


def _conflict(rows: list[int], data: Labelled) -> list[str]:
    held = np.searchsorted(data.rows, rows)
    numbers = ", ".join(str(row + 1) for row in rows[:SHOWN_OF_A_CONFLICT])
    if (more := len(rows) - SHOWN_OF_A_CONFLICT) > 0:
        numbers += f" and {more:,} more"
    counts = zip(*np.unique(data.classes[held], return_counts=True), strict=True)
    labels = ", ".join(f"{count:,} x {data.dataset.labels.names[k]!r}" for k, count in counts)
    return [numbers, labels, data.table.place(int(held[0]))]
