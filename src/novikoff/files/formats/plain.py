"""Tables of plain numbers and a few different words, at several times DuckDB's speed.

Most large files for a perceptron are like that. Any other is left to DuckDB.
"""

import mmap
from collections.abc import Collection

import numpy as np

from novikoff.engine.parsers.libsvm import count_marks
from novikoff.engine.parsers.plain_table import NOT_PLAIN, parse_plain
from novikoff.files.formats.records import Dialect
from novikoff.files.pieces import cut
from novikoff.files.table import Column
from novikoff.limits import MAX_LINE_BYTES
from novikoff.threads import in_parallel, thread_count

_MOST_WORDS = 128  # in one piece of the text; they are searched one by one
_NOT_DELIMITERS = '0123456789+-.eE"'


def read_plain(
    text: bytes | mmap.mmap, start: int, dialect: Dialect, width: int, numeric: Collection[int]
) -> list[Column] | None:
    """The columns of the lines from `start`, with words as written; None if they are not plain."""
    delimiter, quoted = dialect.delimiter, dialect.quoted
    if len(delimiter.encode()) != 1 or delimiter in _NOT_DELIMITERS:
        return None
    pieces = cut(text, start)
    edges = np.cumsum([0, *(count_marks(piece)[0] for piece in pieces)]).tolist()
    too_few_delimiters = edges[-1] * width > len(text) + 1
    if not pieces or too_few_delimiters or max(map(len, pieces)) > MAX_LINE_BYTES:
        return None
    is_number, worded = np.isin(range(width), list(numeric)), sorted({*range(width)} - {*numeric})
    cells, words = np.empty((width, edges[-1])), np.empty((len(worded), edges[-1]), object)

    def parse(number: int) -> bool:
        piece, spans = pieces[number], np.empty((_MOST_WORDS, 2), np.int64)
        count = parse_plain(piece, ord(delimiter), quoted, is_number, cells, edges[number], spans)
        if count == NOT_PLAIN:
            return False
        found = np.array([piece[a:b].tobytes().decode() for a, b in spans[:count]], object)
        rows = slice(edges[number], edges[number + 1])
        words[:, rows] = found[cells[worded, rows].astype(np.intp)]
        return True

    if not (parse(0) and all(in_parallel(parse, range(1, len(pieces)), thread_count()))):
        return None
    columns = dict(enumerate(cells)) | dict(zip(worded, words, strict=True))
    return list(columns.values())
