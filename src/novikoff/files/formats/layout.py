"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from novikoff.errors import DataError
from novikoff.files.cells import MARKS, MISSING, is_number, is_word
from novikoff.files.formats.records import Record
from novikoff.files.formats.sniffing import usual_width, without_remarks
from novikoff.files.reading import Expected, Reading

_MOST_UNIT_ROWS = 3
BOM = "\ufeff"  # which stays before each header when files are joined
# How a database's shell ends a table, and how DOS ended a file.
_ENDING = re.compile(r"\(\d+ rows?(?: affected)?\)|\d+ rows? (?:selected|in set).*|\+[-+]+|\x1a")


@dataclass(frozen=True)
class Layout:
    width: int
    header: list[str] | None
    first_line: int  # of the data
    numeric: frozenset[int]  # the columns that hold numbers in the head
    short_header: bool = False  # whether it names only the later columns
    odd_cells: frozenset[str] = frozenset()  # which a model takes in place of a number

    def words_among_numbers(self, record: Record) -> int:
        cells = [record.cells[i] for i in self.numeric]
        return sum(is_word(cell) and not self.is_odd_cell(cell) for cell in cells)

    def is_odd_cell(self, cell: str) -> bool:
        return cell.strip().casefold() in self.odd_cells

    def looks_like_names(self, record: Record) -> bool:
        return 2 * self.words_among_numbers(record) >= len(self.numeric) > 0

    def ends_table(self, record: Record) -> bool:
        return len(record.cells) < self.width and bool(_ENDING.fullmatch(_joined(record)))

    def is_header(self, record: Record) -> bool:
        """A header of numbers alone could well be a row, too."""
        cells = [cell.strip() for cell in record.cells[: self.width]]
        cells[0] = cells[0].removeprefix(BOM).strip('"') if BOM in cells[0] else cells[0]
        return self.width > 1 and cells == self.header and any(map(is_word, cells))

    def is_comment(self, record: Record) -> bool:
        """A row can start with # too: a colour, a hashtag or #N/A."""
        if not record.starts_with_hash:
            return False
        if not record.fits(self.width) or self.looks_like_names(record):
            return True
        return 0 in self.numeric and is_word(record.cells[0])


def find_layout(at: str, head: list[Record], reading: Reading, expected: Expected | None) -> Layout:
    """`at` is the start of a place in a message, such as "iris.csv, line"."""
    records = [record for record in head if not record.is_blank]
    body = without_remarks(records)
    width = usual_width([record for record in body if len(record.cells) > 1] or body)
    fitting = [record for record in body if record.fits(width)]
    if not (expected and len(expected.names) - width in (0, 1)):
        # Some programs end every row with a separator.
        while not any(len(r.cells) >= width and r.cells[width - 1].strip() for r in body):
            width -= 1
    odd_cells = expected.odd_cells if expected else frozenset()
    shape = Layout(width, None, 0, _numeric_columns(fitting, width), odd_cells=odd_cells)

    header, guessing = reading.header, reading.skip is None
    if guessing and header is not False:
        top = _top_row(records, shape)
    else:  # the user has said what comes first
        top = next((r for r in body if r.fits(width) or not guessing), body[0])
        if not top.fits(width):
            raise wrong_width(f"{at} {top.line}", top, width)
    above = [record for record in records if record.line < top.line]
    below = [record for record in fitting if record.line > top.line]
    names = [cell.strip() for cell in top.cells[:width]]
    if header is None:
        if above and (odd := _odd_header(above[-1], top, below, shape)):
            return Layout(width, odd, top.line, shape.numeric, short_header=not odd[0])
        header = _is_header(at, top, below, shape, expected)
    if not header and expected and guessing and reading.header is None:
        # With no header to sit above, a row of few cells is no title: it wants its prediction.
        top = next((r for r in head if r.fits(width) and not shape.is_comment(r)), top)
        above = [record for record in above if record.line < top.line]
    for record in above:
        if _is_broken_row(record, shape, last=record is above[-1] and not header):
            raise wrong_width(f"{at} {record.line}", record, width)
    if not header:
        return Layout(width, None, top.line, shape.numeric)
    following = [record for record in records if record.line > top.line]
    for record in following[:-1][:_MOST_UNIT_ROWS] if guessing else ():
        if not _is_units(record, following, shape):
            break
        top = record
    return Layout(width, names, top.line + max(1, len(top.spanned)), shape.numeric)


def wrong_width(place: str, record: Record, width: int) -> DataError:
    return DataError(
        f"{place} has {len(record.cells)} cell{'s' * (len(record.cells) != 1)}, but the table has "
        f"{width} columns. Correct the row, and put quotes around text that holds the delimiter. "
        "If the table was misread, give --delimiter or --skip."
    )


def _numeric_columns(rows: list[Record], width: int) -> frozenset[int]:
    """Judged by the later rows, which are clear of titles, and not by repeats of a header."""
    rows = [row for row in rows if row.cells != rows[0].cells] or rows
    sample = rows[len(rows) // 2 :][-max(5, 2_000 // width) :]
    numeric = set()
    for i in range(width):
        cells = [record.cells[i] for record in sample]
        if sum(map(is_number, cells)) > 4 * sum(map(is_word, cells)):
            numeric.add(i)
    return frozenset(numeric)


def _filled(record: Record) -> list[str]:
    return [cell for cell in map(str.strip, record.cells) if cell]


def _joined(record: Record) -> str:
    return " ".join(_filled(record))


def _is_like_the_rest(record: Record, rows: list[Record], shape: Layout) -> bool:
    """Whether it is data despite words such as ND among the numbers: its categories recur."""
    later = [row for row in rows if row.line > record.line and row.cells != record.cells]
    later = [row for row in later if row.fits(shape.width)]
    others = [i for i in range(shape.width) if i not in shape.numeric and record.cells[i].strip()]
    columns = {i: Counter(row.cells[i].strip() for row in later) for i in others}
    recur = [c[record.cells[i].strip()] > 0 for i, c in columns.items() if 2 * len(c) <= len(later)]
    if recur:
        return all(recur)
    words = [i for i in shape.numeric if is_word(record.cells[i])]
    return bool(words) and all(any(r.cells[i] == record.cells[i] for r in later) for i in words)


def _top_row(records: list[Record], shape: Layout) -> Record:
    """The header if there is one, else the first row of data. Titles lie above it."""
    fitting = [record for record in records if record.fits(shape.width)]
    headings: list[Record] = []
    for record in fitting:
        full = 2 * len(_filled(record)) > shape.width or not record.cells[0].strip()
        if shape.looks_like_names(record):
            if headings and _is_data(record, fitting, shape):
                break
            if full and not record.cells[0].lstrip().startswith("# "):
                headings.append(record)
        elif full and not shape.is_comment(record):
            break
    lines = {record.line for record in records}
    if headings:  # group names and units have gaps and repeats; a title has a gap below it
        return max(headings, key=lambda row: (len(set(_filled(row))), row.line + 1 in lines))
    rows = [record for record in fitting if not shape.is_comment(record)]
    return next((row for row in rows if not _is_padded_title(row, shape)), (rows or fitting)[0])


def _is_data(record: Record, rows: list[Record], shape: Layout) -> bool:
    """Under a header, a row that starts with a number is no better header."""
    return is_number(record.cells[0]) or _is_like_the_rest(record, rows, shape)


def _is_padded_title(record: Record, shape: Layout) -> bool:
    """A spreadsheet saves a title with enough separators to fill its row."""
    alone = shape.width > 1 and _filled(record) == [record.cells[0].strip()]
    return alone and is_word(record.cells[0])


def _is_broken_row(record: Record, shape: Layout, last: bool) -> bool:
    """Whether a line above the table is more likely part of it than a title."""
    if record.starts_with_hash or record.fits(shape.width):
        return False
    cells = _filled(record)
    numbers = sum(is_number(cell) for cell in cells)
    near_miss = last and len(cells) > 1 and abs(len(record.cells) - shape.width) == 1
    return near_miss or 2 * numbers > len(cells)


def _is_units(record: Record, rows: list[Record], shape: Layout) -> bool:
    if not _joined(record).strip("-=+|: "):  # a rule under the header, or "no unit"
        return not any(map(shape.is_odd_cell, record.cells))
    if len(shape.numeric) < 2 or not record.fits(shape.width):
        return False
    numbers = any(is_number(cell) for cell in record.cells)
    names = shape.looks_like_names(record) and not numbers
    return names and not _is_like_the_rest(record, rows, shape)


def _odd_header(
    record: Record, top: Record, below: list[Record], shape: Layout
) -> list[str] | None:
    """NumPy writes its header as a comment, and R gives no name to the first column."""
    names = [cell.strip() for cell in record.cells]
    if record.starts_with_hash:
        names[0] = names[0].lstrip("# ")
        names = names if names[0] else names[1:]
    elif len(names) > 1 and all(names) and len(set(names)) == len(names):
        names.insert(0, "")
    adjacent = record.line + 1 == top.line or not record.starts_with_hash
    if len(names) != shape.width or not adjacent or any(map(is_number, names)):
        return None
    if shape.numeric:
        fits = shape.looks_like_names(Record(record.line, names))
        return names if fits and not shape.words_among_numbers(top) else None
    # Among words alone, the first row must be like the others.
    repeats = any(row.cells[i] == top.cells[i] for row in below for i in range(shape.width))
    recurs = any(name in row.cells for row in (top, *below) for name in filter(None, names))
    return names if repeats and not recurs else None


def _is_header(
    at: str, top: Record, below: list[Record], shape: Layout, expected: Expected | None
) -> bool:
    cells = [cell.strip() for cell in top.cells[: shape.width]]
    if expected and expected.has_header and _names_expected(cells, expected):
        return True
    if shape.looks_like_names(top):
        has_numbers = any(is_number(cells[i]) for i in shape.numeric)
        return not (has_numbers and _is_like_the_rest(top, below, shape))
    others = [row for row in below if row.cells != top.cells]
    recurs = len(others) < len(below)
    if 20 * len(others) > 19 * len(below):  # files that were joined keep their headers
        below = others
    columns = [Counter(row.cells[i].strip() for row in below) for i in range(shape.width)]
    numbers = [cell for cell in cells if is_number(cell)]
    words = [i for i, cell in enumerate(cells) if cell and cell not in numbers]
    recurring = sum(cells[i] in columns[i] for i in words)
    # A word that never recurs, above a column whose values do, is that column's name.
    naming = sum(
        cells[i] not in columns[i] and 2 * len(columns[i]) <= len(below) > 3 for i in words
    )
    if recurring and naming < max(2, recurring):
        return False
    if not shape.numeric:
        plain = not numbers and all(len(cell) < 60 and cell not in MISSING - {""} for cell in cells)
        return plain and (bool(naming) or not expected)
    if expected and not expected.has_header:
        return False
    if shape.words_among_numbers(top):
        if _count_up(numbers):
            return True
        raise DataError(
            f"{at} {top.line} has both words and numbers above columns of numbers. Give --header "
            "if it names the columns, or --no-header if it is data."
        )
    if words:
        counts = len(numbers) > 1 and _count_up(numbers)
        return len(below) >= 10 and naming + counts > 1
    # pandas numbers its columns from 0. With only two, that could well be a row.
    counted = _filled(top) == [str(i) for i in range(len(numbers))]
    fractions = any(mark in cell for cell in columns[0] + columns[-1] for mark in MARKS)
    return counted and bool(below) and not recurs and (len(numbers) > 2 or fractions)


def _count_up(numbers: list[str]) -> bool:
    """True of 1, 2, 3 and of years such as 2010, 2015, 2020."""
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    are_years = all(1800 < int(number) < 2200 for number in numbers)
    return steps <= {1} or (are_years and min(steps) > 0)


def _names_expected(cells: list[str], expected: Expected) -> bool:
    known = {name.casefold() for name in expected.names}
    matches = [cell for cell in cells if cell.casefold() in known]
    if any(not is_number(cell) for cell in matches):
        return 2 * len(matches) >= min(len(cells), len(known))
    features = [name for name in expected.names if name != expected.label]
    return [cell for cell in cells if cell] in (features, list(expected.names))
