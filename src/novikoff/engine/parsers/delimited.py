"""The loop that reads regular delimited text: every line is a row, or lies inside quotes."""

from typing import Any

import numpy as np
from numpy import ndarray, uint64

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.parsers.decimals import ZERO, Text, byte, is_digit, read_marked_decimal

TAB, LINE_FEED, RETURN, SPACE, QUOTE = b'\t\n\r "'
IRREGULAR = -1
SURE, DOUBTFUL, WORD = range(3)  # the lines of `firsts`
RECENT_WORDS = 2**10


@compiled
def parse_rows(
    text: Text,
    delimiter: int,
    quoted: bool,
    marks: ndarray,
    missing: ndarray,
    cells: ndarray,
    lines: ndarray,
    row: int,
    firsts: ndarray,
    words: ndarray,
    recent: ndarray,
) -> int:
    """Fill `cells[column, row]` and `lines[row]` from this row on, a row for each line.

    A space as the delimiter means any run of spaces and tabs. `lines` gets the number of lines
    that start there: 0 for a blank one, and more than 1 if quotes hold a line break.

    `marks` has each column's decimal mark, or 0 for text. Text goes into `words`, each ended by a
    zero, and the cell gets its number; `recent` finds most repeats. `missing` has the spellings
    of a missing number, a byte for each letter. `firsts` gets each column's first row with a sure
    decimal mark, with a doubtful one, and with a word among numbers.

    Returns the bytes of `words` in use, or IRREGULAR if the text needs a closer look.
    """
    at, used, count, last = 0, 0, 0, len(marks) - 1
    runs = delimiter == SPACE
    while at < len(text):
        if byte(text, at + (byte(text, at) == RETURN)) == LINE_FEED:
            at, row = at + 1 + (byte(text, at) == RETURN), row + 1
            continue
        breaks = 0
        for column in range(last + 1):
            start = at = _past_blanks(text, at, runs)
            enclosed = byte(text, at) == QUOTE and quoted
            at += enclosed
            value, end, mark = np.nan, -1, marks[column]
            if mark:
                value, end, whole_end = read_marked_decimal(text, at, mark)
                if end >= 0 and byte(text, whole_end) == mark:
                    kind = DOUBTFUL if _is_doubtful(text, at, whole_end, end) else SURE
                    firsts[kind, column] = min(firsts[kind, column], row)
            if value != value or end < 0 or not _ends_cell(byte(text, end), delimiter, enclosed):
                end, size, key, more = _copy_word(
                    text, at, delimiter, quoted, enclosed, words, used
                )
                if end < 0 or (runs and end == start):
                    return IRREGULAR
                breaks += more
                if mark:
                    value = np.nan
                    if not _is_among(key, size, missing):
                        firsts[WORD, column] = min(firsts[WORD, column], row)
                else:
                    slot = key * uint64(0x9E3779B97F4A7C15) >> uint64(54)
                    if not _repeats(words, recent[slot, 0], used, size):
                        recent[slot, 0], recent[slot, 1] = used, count
                        used, count = used + size + 1, count + 1
                    value = float(recent[slot, 1])
            cells[column, np.uintp(row)] = value
            at = _past_delimiter(text, end + enclosed, delimiter, column == last)
            if at < 0:
                return IRREGULAR
        lines[row] = 1 + breaks
        row += 1 + breaks
    return used


@inlined
def _past_blanks(text: Text, at: int, tabs_too: bool) -> int:
    while byte(text, at) == SPACE or (tabs_too and byte(text, at) == TAB):
        at += 1
    return at


@inlined
def _ends_cell(character: int, delimiter: int, enclosed: bool) -> bool:
    if enclosed:
        return character == QUOTE
    ends_line = (character == LINE_FEED) | (character == RETURN)
    return (character == delimiter) | ends_line | ((character == TAB) & (delimiter == SPACE))


@inlined
def _past_delimiter(text: Text, at: int, delimiter: int, is_last: bool) -> int:
    """Where the next cell or row starts, or -1. A row may end in spare delimiters."""
    if byte(text, at) == delimiter and not is_last:
        return at + 1
    after = _past_blanks(text, at, delimiter == SPACE)
    if not is_last:
        return after + (delimiter != SPACE) if _parts(text, at, after, delimiter) else -1
    while byte(text, after) == delimiter:
        after += 1
    after += byte(text, after) == RETURN
    return after + 1 if byte(text, after) == LINE_FEED else -1


@inlined
def _parts(text: Text, at: int, after: int, delimiter: int) -> bool:
    return after > at if delimiter == SPACE else byte(text, after) == delimiter


@inlined
def _is_doubtful(text: Text, at: int, whole_end: int, end: int) -> bool:
    """True of 1.234, but not of 0.234, 1.23 or 1234.567."""
    if end - whole_end != 4:
        return False
    at += not is_digit(byte(text, at))  # a sign
    no_exponent = is_digit(byte(text, end - 2)) and is_digit(byte(text, end - 3))
    return no_exponent and 1 <= whole_end - at <= 3 and byte(text, at) != ZERO


@inlined
def _copy_word(
    text: Text, at: int, delimiter: int, quoted: bool, enclosed: bool, words: ndarray, to: int
) -> tuple[int, int, Any, int]:
    """Where the cell ends (or -1), its size, its last eight bytes and its line breaks."""
    size, key, breaks = 0, uint64(0), 0
    while at < len(text):
        character = byte(text, at)
        if _ends_cell(character, delimiter, enclosed):
            if not enclosed or byte(text, at + 1) != QUOTE:
                words[to + size] = 0
                return at, size, key, breaks
            at += 1
        elif character == 0 or (character == QUOTE and quoted):
            break
        elif character == LINE_FEED:
            breaks += 1
        elif character == RETURN and byte(text, at + 1) != LINE_FEED:
            break
        words[to + size] = character
        at, size, key = at + 1, size + 1, key << uint64(8) | uint64(character)
    return -1, size, key, breaks


@inlined
def _is_among(key: Any, size: int, spellings: ndarray) -> bool:
    found = False
    for spelling in range(len(spellings)):
        found |= spellings[spelling] == key
    return found and size <= 8


@inlined
def _repeats(words: ndarray, earlier: int, start: int, size: int) -> bool:
    if earlier < 0:
        return False
    at = 0
    while at <= size and words[earlier + at] == words[start + at]:
        at += 1
    return at > size
