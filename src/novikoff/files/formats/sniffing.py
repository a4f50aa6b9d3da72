"""Which delimiter a file uses, judged from its first lines.

DuckDB's sniffer cannot do this job: it splits `1,5;2,5` at the commas, knows no runs of spaces,
and answers one over-long row by reading the file as a single column.
"""

from collections import Counter
from collections.abc import Iterable

from novikoff.files.cells import is_number
from novikoff.files.formats.records import WHOLE_LINE, Dialect, Record
from novikoff.files.reading import DELIMITERS, SPACES, Expected

HEAD_ROWS = 1_000
_HEAD_CHARACTERS = 2**16


def head_of(lines: Iterable[str]) -> list[str]:
    """Enough lines to judge by, however wide they are."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += 0 if line.startswith("#") else len(line)
        if size > _HEAD_CHARACTERS * (1 if len(head) >= 20 else 16):
            break
        if len(head) >= HEAD_ROWS and size > HEAD_ROWS:
            break
    return head


def without_remarks(records: Iterable[Record]) -> list[Record]:
    filled = [record for record in records if not record.is_blank]
    return [record for record in filled if not record.starts_with_hash] or filled


def usual_width(records: list[Record]) -> int:
    """The commonest number of cells. A tie goes to the earlier row, unless that is a title."""
    counts = Counter(len(record.cells) for record in records)
    return max(counts, key=lambda width: (counts[width], width > 1), default=0)


def find_dialect(head: list[str], delimiter: str | None, expected: Expected | None) -> Dialect:
    dialect = Dialect(delimiter or _find_delimiter(head, expected))
    if dialect.delimiter == "\t":  # where quotes stand bare in some rows, they enclose none
        rows = [line for line in head if line.strip() and not line.startswith("#")]
        if len({row.count("\t") for row in rows}) == 1 and any(map(dialect.has_bare_quotes, rows)):
            one_to_a_line = len(list(dialect.records(rows))) == len(rows)
            return Dialect("\t", quoted=not one_to_a_line)
    return dialect


def _find_delimiter(head: list[str], expected: Expected | None) -> str:
    """The one that gives most rows the same width; of those, the one that gives most numbers."""
    if expected and head and head[0].strip().strip('"') in expected.names:
        return WHOLE_LINE
    text, scores = "".join(head), {}
    for delimiter in DELIMITERS.values():  # a tie goes to the first
        if delimiter not in text:
            continue
        records = without_remarks(Dialect(delimiter).records(head))
        width = usual_width([record for record in records if len(record.cells) > 1])
        rows = [record.cells[:width] for record in records if record.fits(width)]
        split = sum(len(record.cells) > 1 for record in records)
        if width < 2 or 2 * split < len(records) or (delimiter == SPACES and 2 * len(rows) < split):
            continue
        numbers = sum(map(is_number, rows[-1]))
        sentence = delimiter == SPACES and width - numbers > 1
        if (sentence or width > 2) and _is_lone_feature(rows[0], expected):
            continue
        scores[delimiter] = (len(rows) / len(records), -1 if sentence else numbers / width)
    return max(scores, key=scores.__getitem__, default=WHOLE_LINE)


def _is_lone_feature(cells: list[str], expected: Expected | None) -> bool:
    """Whether the model takes a single column, and these cells are no header."""
    if expected is None or len(expected.names) != 2:
        return False
    return not any(cell.strip() in expected.names for cell in cells)
