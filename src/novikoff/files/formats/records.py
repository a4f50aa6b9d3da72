"""Lines of delimited text, split into cells. The compiled reader follows this grammar."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from novikoff.files.reading import SPACES
from novikoff.limits import MAX_LINE_BYTES

WHOLE_LINE = "\0"  # the delimiter of a file with one column


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]
    spanned: Sequence[str] = ()  # its lines, if it has several

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))

    @property
    def starts_with_hash(self) -> bool:
        return self.cells[0].lstrip().startswith("#")

    def fits(self, width: int) -> bool:
        """Whether it has that many cells, or more only through separators at its end."""
        return len(self.cells) >= width and not any(map(str.strip, self.cells[width:]))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True  # whether double quotes can enclose a cell

    def records(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Record]:
        """A quote that does not enclose a whole cell is an ordinary character."""
        lines, number = iter(lines), first_line
        ahead: deque[str] = deque()
        separator = None if self.delimiter == SPACES else self.delimiter
        while line := ahead.popleft() if ahead else next(lines, ""):
            taken = [line]
            if not (self.quoted and '"' in line):
                cells = line.rstrip("\r\n").split(separator)
            else:
                if line.count('"') % 2:
                    size = len(line)
                    while size < MAX_LINE_BYTES and (
                        more := ahead.popleft() if ahead else next(lines, "")
                    ):
                        taken.append(more)
                        size += len(more)
                        if more.count('"') % 2:
                            break
                    if not self._is_one_record(taken):
                        ahead.extendleft(reversed(taken[1:]))
                        taken = [line]
                matches = self._matches(self._with_doubled_quotes("".join(taken)))
                cells = [bare or enclosed.replace('""', '"') for enclosed, bare in matches]
            yield Record(number, cells, taken if len(taken) > 1 else ())
            number += len(taken)

    def has_bare_quotes(self, text: str) -> bool:
        return any('"' in bare for _, bare in self._matches(text))

    def _with_doubled_quotes(self, text: str) -> str:
        """Spark, MySQL and R put a backslash before a quote within a cell."""
        if '\\"' not in text or not self.has_bare_quotes(text):
            return text
        doubled = re.sub(r'\\([\\"])', lambda found: found[1].replace('"', '""'), text)
        return text if self.has_bare_quotes(doubled) else doubled

    def _is_one_record(self, lines: list[str]) -> bool:
        text = "".join(lines)
        # Writers of tab-separated text seldom quote: lines that could each be a row are rows.
        widths = {line.count("\t") + 1 for line in lines}
        if self.delimiter == "\t" and widths == {len(self._matches(text))}:
            return False
        return not self.has_bare_quotes(text)

    def _matches(self, text: str) -> list[tuple[str, str]]:
        return self._cell.findall(text.rstrip("\r\n"))

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        enclosed = r'"((?:[^"]++|"")*+)"'
        if self.delimiter == SPACES:
            return re.compile(rf"{enclosed}(?!\S)|(\S+)")
        stop = re.escape(self.delimiter)
        return re.compile(rf"(?<![^{stop}])(?: *{enclosed} *(?![^{stop}])|([^{stop}]*))")
