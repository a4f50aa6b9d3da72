"""LIBSVM files as sparse tables. The text is cut into pieces, which threads parse side by side."""

import mmap
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from novikoff.engine.parsers.decimals import Text
from novikoff.engine.parsers.libsvm import UNREAD, count_marks, parse
from novikoff.engine.parsers.pairs import PAIRS
from novikoff.errors import DataError
from novikoff.files.opening import File, line_too_long, open_file
from novikoff.files.pieces import batches, cut, mapped
from novikoff.files.reading import Reading
from novikoff.files.source import Source, T
from novikoff.files.table import Place, SparseTable
from novikoff.limits import MAX_FEATURE_INDEX, MAX_LINE_BYTES
from novikoff.threads import in_parallel, map_ahead, thread_count

BATCH_BYTES = 2**22  # of a stream, for one table
_BATCHES_AHEAD = 5  # so that a thread that ends one finds the next waiting
_WORD = re.compile(rb"[^ \t\r\n#]*")


def read_libsvm(
    path: str | os.PathLike[str], *, n_features: int | None = None, index_base: int | None = None
) -> tuple[csr_matrix, NDArray[np.float64]]:
    """Read a file in LIBSVM (SVMlight) format, which may be compressed.

    Parameters
    ----------
    path : path, or "-" for standard input
    n_features : int, optional
        The width of `X`, to match another file's. By default the largest index sets it.
    index_base : {0, 1}, optional
        The index of the first feature. By default 0 if the file holds an index 0, else 1.

    Returns
    -------
    X : scipy.sparse.csr_matrix of float64
    y : ndarray of float64
    """
    with open_file(path) as file:
        table = Libsvm(file, Reading(index_base=index_base)).read()
    X, base = table.X, table.index_base
    width = X.shape[1] - base
    if n_features is not None:
        if width > n_features:
            raise DataError(f"{file.name} has {width} features. Raise n_features to that or more.")
        width = n_features
    if base:
        X.indices -= base
    return csr_matrix((X.data, X.indices, X.indptr), (len(table), width)), table.labels


class _ParsedRows(NamedTuple):
    """The arrays that the parser fills."""

    labels: NDArray[np.float64]
    lines: NDArray[np.int64]
    ends: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: NDArray[np.float64]

    def part(self, start: Any, stop: Any) -> "_ParsedRows":
        """From one (row, value) position to another."""
        rows, values = slice(start[0], stop[0]), slice(start[1], stop[1])
        labels, lines, ends, indices, numbers = self
        return _ParsedRows(labels[rows], lines[rows], ends[rows], indices[values], numbers[values])


class _CountedText(NamedTuple):
    texts: list[Text]
    starts: NDArray[np.int64]  # the lines and the colons before each text, and then in all
    line: int  # the number of the first


class _Piece(NamedTuple):
    rows: _ParsedRows
    lowest: int
    highest: int
    rising: bool


class Libsvm(Source):
    sparse, has_header = True, False

    def __init__(self, file: File, reading: Reading) -> None:
        if reading.encoding or b"\0" in file.head():  # otherwise all but the comments is ASCII
            file.decode(reading.encoding)
        super().__init__(file.name, reading)
        self.names = []
        self.found = ", ".join(["LIBSVM", *file.traits])
        self._path, self._base, self._skip = file.path, reading.index_base, reading.skip or 0
        with self._path.open("rb") as lines:
            self._start = lines.seek(len(BOM_UTF8) if file.head().startswith(BOM_UTF8) else 0)
            self._start += sum(map(len, islice(lines, self._skip)))

    @property
    def block_rows(self) -> int:
        return BATCH_BYTES  # a batch is bounded already, and splitting it would copy it

    def read(self, text: Collection[str] = ()) -> SparseTable:
        threads = thread_count()
        table = self._table(
            _counted(mapped(self._path), self._start, self._skip + 1, threads), threads
        )
        if not len(table):
            raise self.no_rows()
        return table

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[SparseTable]:
        base = 1
        for table in self.map_blocks(lambda table: table):
            base = min(base, table.index_base)
            yield from replace(table, index_base=base).split(rows)

    def map_blocks(self, job: Callable[[Any], T]) -> Iterator[T]:
        # With two batches under way, no core waits for the last piece of one.
        total, threads = 0, -(-thread_count() // 2)

        def work(batch: _CountedText) -> tuple[int, T]:
            table = self._table(batch, threads)
            return len(table), job(table)

        for count, result in map_ahead(work, self._batches(threads), _BATCHES_AHEAD):
            if count:
                total += count
                yield result
        if not total:
            raise self.no_rows()

    def _batches(self, threads: int) -> Iterator[_CountedText]:
        line = self._skip + 1
        for text in batches(self._path, self._start, BATCH_BYTES):
            yield (batch := _counted(text, 0, line, threads))
            line += int(batch.starts[-1, 0])

    def _table(self, batch: _CountedText, threads: int) -> SparseTable:
        (texts, starts, line), base = batch, self._base
        line_count, colon_count = starts[-1]
        room = _ParsedRows(
            *(np.empty(line_count, kind) for kind in (np.float64, np.int64, np.int64)),
            *(np.empty(colon_count, kind) for kind in (np.int32, np.float64)),
        )
        pieces = in_parallel(
            lambda i: self._parse(texts[i], room.part(*starts[i : i + 2]), line + starts[i, 0]),
            range(len(texts)),
            threads,
        )
        rows = _close_gaps(room, [piece.rows for piece in pieces])
        place = _places(self.name, rows.lines)
        width = 1 + max((piece.highest for piece in pieces), default=0)
        X = csr_matrix(
            (rows.values, rows.indices, np.append(0, rows.ends)), (len(rows.ends), width)
        )
        if all(piece.rising for piece in pieces):
            X.has_canonical_format = True
        else:
            _sort_indices(X, place)
        has_zero = any(piece.lowest == 0 for piece in pieces)
        if has_zero and base == 1:
            where = place(_row_of(X, np.argmin(X.indices)))
            raise DataError(f"{where} has index 0, but the index base is 1. Give --index-base 0.")
        base = int(not has_zero) if base is None else base
        return SparseTable(X, rows.labels, base, place)

    def _parse(self, text: Text, room: _ParsedRows, line: int) -> _Piece:
        def line_at(position: int) -> int:
            return line + count_marks(text[:position])[0]

        if len(text) > MAX_LINE_BYTES:  # only a piece's last line can be long
            last = text[:-1].tobytes().rfind(b"\n") + 1
            if len(text) - last > MAX_LINE_BYTES:
                raise line_too_long(self.name, line_at(last))
        fault, count, rising, unread = parse(text, MAX_FEATURE_INDEX, np.empty(1, PAIRS), *room)
        if fault >= 0:
            raise DataError(f"{self.name}, line {line_at(fault)}: {_explain(text, fault)}")
        rows = room.part((0, 0), (count, room.ends[count - 1] if count else 0))
        rows.lines[:] += line
        for numbers in (rows.labels, rows.values) if unread else ():
            hard = np.flatnonzero(np.isnan(numbers))
            positions = numbers.view(np.int64)[hard] - UNREAD
            numbers[hard] = [float(_word(text, position)) for position in positions]
            for position in positions[np.isinf(numbers[hard])]:
                raise DataError(
                    f"{self.name}, line {line_at(position)}: {_word(text, position)[:40]} is too "
                    "large for a 64-bit number. Scale it down."
                )
        return _Piece(rows, rows.indices.min(initial=1), rows.indices.max(initial=0), rising)


def _counted(text: bytes | mmap.mmap, start: int, line: int, threads: int) -> _CountedText:
    texts = cut(text, start)
    return _CountedText(
        texts, np.cumsum([(0, 0), *in_parallel(count_marks, texts, threads)], 0), line
    )


def _close_gaps(room: _ParsedRows, parts: list[_ParsedRows]) -> _ParsedRows:
    """Join the parts of `room`. Blank lines, comments and query ids leave gaps between them."""
    start = (0, 0)
    for part in parts:
        stop = (start[0] + len(part.labels), start[1] + len(part.values))
        part.ends[:] += start[1]
        for i, target in enumerate(room.part(start, stop)):
            np.copyto(np.asarray(target), part[i])  # which is free if they are the same memory
        start = stop
    return room.part((0, 0), start)


def _places(name: str, lines: NDArray[np.int64]) -> Place:
    return lambda row: f"{name}, line {lines[row]}"


def _row_of(X: csr_matrix, position: Any) -> int:
    return int(np.searchsorted(X.indptr, position, side="right")) - 1


def _sort_indices(X: csr_matrix, place: Place) -> None:
    X.sort_indices()
    twice = np.flatnonzero(X.indices[1:] == X.indices[:-1]) + 1
    for position in twice[~np.isin(twice, X.indptr)]:
        raise DataError(
            f"{place(_row_of(X, position))} has index {X.indices[position]} twice. Keep one value."
        )


def _word(text: Text, start: int) -> str:
    word = _WORD.match(text.data, start)
    return word[0].decode(errors="replace") if word else ""


def _explain(text: Text, start: int) -> str:
    """Why the parser stopped at this word."""
    word, before = _word(text, start), text[:start].tobytes().rpartition(b"\n")[2]
    index, colon, value = word.partition(":")
    shown = repr(word[:40])
    if not word or b"\r" in before.lstrip():
        return "a carriage return ends a row. Save the file with LF or CRLF line ends."
    if not before.strip():
        if colon:
            return f"the row starts with {shown} and has no label. Put one first; 0 will do."
        if "," in word:
            return f"{shown} is not one label. Give each row a single number as its label."
        return f"the label {shown} is not a finite number. If this is a table, give --format csv."
    if not (colon and index.isascii() and index.isdecimal()):
        return f"{shown} is not index:value. Write a whole number from 0, a colon and a number."
    if len(index) > 18 or int(index) > MAX_FEATURE_INDEX:
        return (
            f"index {index[:40]} is past the limit of {MAX_FEATURE_INDEX}. Number the features "
            "without gaps, or hash them into a smaller range."
        )
    return (
        f"the value {value[:40]!r} of index {index} is not a finite number. Correct or remove it."
    )
