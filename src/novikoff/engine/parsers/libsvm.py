"""The loop that reads LIBSVM text: `label [qid:N] index:value ... [# comment]` on each line."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.parsers.decimals import Text, byte, read_decimal, read_digits
from novikoff.engine.parsers.pairs import COLON, PAST_THE_LAST, read_pairs
from novikoff.engine.simd.bits import float_from_bits

TAB, LINE_FEED, RETURN, SPACE, HASH, Q, I, D = b"\t\n\r #qid"  # noqa: E741

# A number too hard for the loop is stored as a NaN whose low bits say where its text starts.
UNREAD = 0x7FF8 << 48


@compiled
def count_marks(text: Text) -> tuple[int, int]:
    """Line feeds and colons: there are no more rows and values than these."""
    lines = colons = 0
    for start in range(0, len(text), 2**15):
        few_lines = few_colons = np.uint16(0)  # narrow sums fill a vector register best
        for at in range(start, min(start + 2**15, len(text))):
            few_lines = np.uint16(few_lines + (byte(text, at) == LINE_FEED))
            few_colons = np.uint16(few_colons + (byte(text, at) == COLON))
        lines += int(few_lines)
        colons += int(few_colons)
    return lines, colons


@inlined
def _is_blank(character: int) -> bool:
    return (character == SPACE) | (character == TAB) | (character == RETURN)


@inlined
def _ends_row(character: int) -> bool:
    return (character == LINE_FEED) | (character == HASH)


@inlined
def _skip_blanks(text: Text, at: int) -> int:
    while _is_blank(byte(text, at)):
        at += 1
    return at


@inlined
def _skip_query_id(text: Text, at: int) -> int:
    is_qid = byte(text, at) == Q and byte(text, at + 1) == I and byte(text, at + 2) == D
    if is_qid and byte(text, at + 3) == COLON:
        _, end = read_digits(text, at + 4, uint64(0))
        if end > at + 4:
            return _skip_blanks(text, end)
    return at


@inlined
def _read_number(text: Text, at: int) -> tuple[float, int]:
    """A number that fills the rest of its word, and where the next word starts; else -1."""
    value, end = read_decimal(text, at)
    if end < 0:
        return value, -1
    if byte(text, end) == SPACE:
        end += 1
    elif not (_ends_row(byte(text, end)) or _is_blank(byte(text, end))):
        return value, -1
    if np.isnan(value):
        value = float_from_bits(UNREAD | at)
    return value, _skip_blanks(text, end)


@inlined
def _read_pair(text: Text, at: int) -> tuple[int, float, int]:
    """Any `index:value`, and where the next word starts; else -1."""
    index, colon = read_digits(text, at, uint64(0))
    if not (byte(text, colon) == COLON and 0 < colon - at < 19):
        return 0, 0.0, -1
    value, end = _read_number(text, colon + 1)
    return int(np.int64(index)), value, end


@compiled
def parse(
    text: Text,
    max_index: int,
    room: NDArray[np.void],
    labels: NDArray[np.float64],
    lines: NDArray[np.int64],
    ends: NDArray[np.int64],
    indices: NDArray[np.int32],
    values: NDArray[np.float64],
) -> tuple[int, int, bool, bool]:
    """Fill the arrays, sized by `count_marks`. `text` must end in a line feed.

    `room` holds one record of PAIRS. For each row: its label, its line from 0, and where its values
    end. Returns where the first bad word starts (or -1), the number of rows, whether every row's
    indices rise, and whether any number is UNREAD.
    """
    at = line = row = 0
    count = k = uint64(0)
    pairs, rising, unread = room[0], True, False
    pairs.colons[0], pairs.starts[0] = -1, PAST_THE_LAST
    while at < len(text):
        at = _skip_blanks(text, at)
        if not _ends_row(byte(text, at)):
            label, end = _read_number(text, at)
            if end < 0:
                return at, row, rising, unread
            unread |= np.isnan(label)
            at, previous = _skip_query_id(text, end), -1
            while not _ends_row(byte(text, at)):
                while pairs.colons[k] < at and pairs.starts[k] != PAST_THE_LAST:
                    k += uint64(1)
                if pairs.colons[k] < at:
                    read_pairs(text, at, pairs)
                    k = uint64(0)
                first = count
                while pairs.starts[k] == at and pairs.indices[k] <= max_index:
                    end = pairs.stops[k]
                    if byte(text, end) == SPACE:
                        end += 1
                    elif byte(text, end) != LINE_FEED and byte(text, end) != RETURN:
                        break
                    index = indices[count] = pairs.indices[k]
                    values[count] = pairs.values[k]
                    rising &= index > previous
                    at, previous, count, k = end, index, count + uint64(1), k + uint64(1)
                if count > first:
                    at = _skip_blanks(text, at)
                    continue
                index, value, end = _read_pair(text, at)
                if end < 0 or index > max_index:
                    return at, row, rising, unread
                indices[count], values[count] = index, value
                rising &= index > previous
                unread |= np.isnan(value)
                at, previous, count = end, index, count + uint64(1)
            labels[row], lines[row], ends[row] = label, line, count
            row += 1
        while byte(text, at) != LINE_FEED:  # a comment
            if byte(text, at) == RETURN and byte(text, _skip_blanks(text, at)) != LINE_FEED:
                return at, row, rising, unread  # it would hide the next row
            at = _skip_blanks(text, at) if byte(text, at) == RETURN else at + 1
        at, line = at + 1, line + 1
    return -1, row, rising, unread
