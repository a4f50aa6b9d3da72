"""The loop that reads plain delimited text: numbers and a few different words, a row a line."""

import numpy as np
from numpy import ndarray

from novikoff.engine.jit import compiled, inlined
from novikoff.engine.parsers.decimals import Text, byte, read_decimal

LINE_FEED, RETURN, QUOTE = b'\n\r"'
NOT_PLAIN = -1


@compiled
def parse_plain(
    text: Text,
    delimiter: int,
    quoted: bool,
    is_number: ndarray,
    cells: ndarray,
    row: int,
    words: ndarray,
) -> int:
    """Fill `cells[column, row]` from this row on, one row for each line of `text`.

    If `quoted`, a cell may stand in double quotes. A column that is not of numbers gets the place
    of each cell in `words`, whose lines are (start, stop) in `text`. Returns the number of words,
    or NOT_PLAIN at anything unusual.
    """
    at, known, last = 0, 0, len(is_number) - 1
    while at < len(text):
        for column in range(last + 1):
            enclosed = False
            if byte(text, at) == QUOTE and quoted:
                enclosed, at = True, at + 1
            if is_number[column]:
                value, end = read_decimal(text, at)
                if end < 0:
                    end, value = at, np.nan  # right for an empty cell; any other fails below
                elif np.isnan(value):
                    return NOT_PLAIN
            else:
                end = _word_end(text, at, QUOTE if enclosed else delimiter)
                place = _find_word(text, at, end, words, known)
                if place == len(words):
                    return NOT_PLAIN
                words[place, 0], words[place, 1] = at, end
                value, known = float(place), max(known, place + 1)
            if enclosed:
                if byte(text, end) != QUOTE:
                    return NOT_PLAIN
                end += 1
            end += column == last and byte(text, end) == RETURN
            if byte(text, end) != (LINE_FEED if column == last else delimiter):
                return NOT_PLAIN
            cells[column, np.uintp(row)], at = value, end + 1
        row += 1
    return known


@inlined
def _word_end(text: Text, at: int, delimiter: int) -> int:
    while byte(text, at) != delimiter and byte(text, at) not in (LINE_FEED, RETURN, QUOTE):
        at += 1
    return at


@inlined
def _find_word(text: Text, start: int, stop: int, words: ndarray, known: int) -> int:
    """The word's place among those known, or the next free one."""
    for place in range(known):
        other, at = words[place, 0], start
        if words[place, 1] - other == stop - start:
            while at < stop and byte(text, at) == byte(text, other + at - start):
                at += 1
            if at == stop:
                return place
    return known
