"""Regular delimited text, split and typed by a compiled loop on every core.

It gives the columns that `Dialect.records` and `typed` would, or declines.
"""

import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.engine.parsers.delimited import IRREGULAR, RECENT_WORDS, parse_rows
from novikoff.engine.parsers.libsvm import count_marks
from novikoff.files.cells import MISSING
from novikoff.files.columns import Typed, as_text, is_settled, typed
from novikoff.files.formats.records import Dialect
from novikoff.files.pieces import cut
from novikoff.files.reading import SPACES
from novikoff.limits import MAX_LINE_BYTES
from novikoff.threads import in_parallel, thread_count

_NOT_DELIMITERS = '0123456789+-.eE"\0'
_MISSING = np.array([int.from_bytes(spelling.encode()) for spelling in MISSING], np.uint64)


class RegularRows(NamedTuple):
    columns: list[Typed]
    spans: NDArray[np.int32]  # for each line of the text, the lines of the row that starts there


def read_regular(
    text: bytes | mmap.mmap,
    start: int,
    dialect: Dialect,
    marks: list[str],
    decimal: str | None,
) -> RegularRows | None:
    """`marks` has the likely decimal mark of each column, or "" if it is to be text."""
    delimiter = dialect.delimiter
    if len(delimiter.encode()) != 1 or delimiter in _NOT_DELIMITERS or len(marks) < 2:
        return None
    numeric = {i for i, mark in enumerate(marks) if mark}
    if delimiter in marks:  # decimal commas, in quotes: the loop would read on past a bare cell
        misjudged = numeric
    else:
        rows, misjudged = _parse(text, start, dialect, marks, decimal)
        if not misjudged:
            return rows
    marks = ["" if i in misjudged else mark for i, mark in enumerate(marks)]
    if rows := _parse(text, start, dialect, marks, decimal)[0]:
        for i in misjudged:
            rows.columns[i] = typed(rows.columns[i].column, decimal)
    return rows


def _parse(
    text: bytes | mmap.mmap, start: int, dialect: Dialect, marks: list[str], decimal: str | None
) -> tuple[RegularRows | None, set[int]]:
    """Also returns the columns that were taken for numbers, but need their text."""
    pieces, width = cut(text, start, dialect.quoted), len(marks)
    edges = np.cumsum([0, *(count_marks(piece)[0] for piece in pieces)]).tolist()
    too_few_delimiters = edges[-1] * width > 4 * (len(text) + 1)
    if not pieces or too_few_delimiters or max(map(len, pieces)) > MAX_LINE_BYTES:
        return None, set()
    codes = np.array([ord(mark or "\0") for mark in marks], np.uint8)
    worded = np.flatnonzero(codes == 0).tolist()
    cells, spans = np.empty((width, edges[-1])), np.zeros(edges[-1], np.int32)
    words = np.empty((len(worded), edges[-1]), object)
    grammar = ord(dialect.delimiter), dialect.quoted, codes, _MISSING

    def parse(number: int) -> NDArray[np.int64] | None:
        piece, rows = pieces[number], slice(edges[number], edges[number + 1])
        firsts, spelled = np.full((3, width), edges[-1]), np.empty(len(piece), np.uint8)
        recent = np.full((RECENT_WORDS, 2), -1)
        size = parse_rows(piece, *grammar, cells, spans, rows.start, firsts, spelled, recent)
        if size == IRREGULAR:
            return None
        found = spelled[:size].tobytes().decode().split("\0")
        if dialect.delimiter == SPACES and any(len(word.split()) != 1 for word in found[:-1]):
            return None  # another kind of space, at which Python would split
        numbers = np.where(spans[rows], cells[worded, rows], 0)
        words[:, rows] = as_text(found)[numbers.astype(np.intp)]
        return firsts

    if (first := parse(0)) is None:
        return None, set()
    found = [first, *in_parallel(parse, range(1, len(pieces)), thread_count())]
    if any(firsts is None for firsts in found):
        return None, set()
    count, lines = np.count_nonzero(spans), np.min(found, axis=0)
    if spans[:count].all():
        filled: slice | NDArray[np.bool_] = slice(count)  # which makes no copy
    else:
        filled = spans > 0
        lines = np.append(0, np.cumsum(filled))[lines]
    columns, misjudged, texts = [], set(), dict(zip(worded, words, strict=True))
    for i, (sure, doubtful, word) in enumerate(np.where(lines < count, lines, -1).T.tolist()):
        mark = marks[i] if max(sure, doubtful) >= 0 else ""
        columns.append(Typed(texts.get(i, cells[i])[filled], mark, sure, doubtful))
        if word >= 0 or (mark and not is_settled(mark, sure, decimal)):
            misjudged.add(i)
    return RegularRows(columns, spans), misjudged
