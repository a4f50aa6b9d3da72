"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeVar

from novikoff.errors import DataError
from novikoff.files.blocks import joined
from novikoff.files.columns import Typed
from novikoff.files.reading import Reading
from novikoff.files.table import Clues, Place, SparseTable, Table, is_text
from novikoff.files.totals import without_totals

T = TypeVar("T")

BLOCK_BYTES = 2**24
# The kinds of column that a user or a file can declare.
NUMERIC, CATEGORICAL, TEXT, ASIDE = "numeric", "categorical", "text", "ignore"


class NoRows(DataError):
    pass


class Source(ABC):
    """An open file or frame. It can be read any number of times.

    Columns named in `text` come as they were typed: `+1` and `007` stay as they are.
    """

    names: list[str]  # of the columns; empty for LIBSVM
    found: str  # one line on what was detected
    has_header: bool = True
    sparse: bool = False  # whether the tables are SparseTables
    size: int = 0  # roughly, the bytes of all rows when unpacked; 0 for a frame
    row_bytes: int = 0
    encoding: str | None = None  # of the text so far, unless it is Unicode
    label: str | None = None  # the column that the file itself calls the label
    no_label: Collection[str] = ()  # the spellings of a missing label, once a caller knows them
    bare_durations: bool = False  # as in Expected
    keep_totals: bool = False  # a caller that answers every row sets this

    def __init__(self, name: str, reading: Reading) -> None:
        self.name, self.reading = name, reading
        self.notes: list[str] = []  # what the user should know; reading may add more
        self.declared: dict[str, str] = {}  # the kinds that the file gives its columns
        self.strings: set[str] = set()  # the columns that it stores as text, whatever they spell

    @abstractmethod
    def read(self, text: Collection[str] = ()) -> Table | SparseTable:
        """All rows at once."""

    @abstractmethod
    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table | SparseTable]:
        """All rows in order, at most `rows` at a time. Each block's columns are typed anew."""

    def map_blocks(self, job: Callable[[Any], T]) -> Iterator[T]:
        """`job` on each block in turn. A reader may run it on the thread that made the block."""
        return map(job, self.blocks(self.block_rows))

    @property
    def block_row_bytes(self) -> int:
        return max(64, self.row_bytes, 8 * len(self.names))

    @property
    def block_rows(self) -> int:
        """How many rows to read at a time, so that memory stays bounded."""
        return max(1, BLOCK_BYTES // self.block_row_bytes)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def no_rows(self) -> NoRows:
        return NoRows(f"{self.name} has no rows of data. Check the file, --skip and --header.")


class TableSource(Source):
    """A source with named columns. A format need only give its rows."""

    @abstractmethod
    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        """The rows in tables of about that many, or with None, of any size."""

    def read(self, text: Collection[str] = ()) -> Table:
        return whole(lambda text: list(self._checked(None, text)), text)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table]:
        for table in self._checked(rows, text):
            yield from table.split(rows)

    def _checked(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        worded = {name for name, kind in self.declared.items() if kind in (CATEGORICAL, TEXT)}
        tables: Iterator[Table] = filter(len, self._tables(rows, {*text, *worded}))
        count = 0
        for table in tables if self.keep_totals else without_totals(tables, self.note):
            count += len(table)
            yield table
        if not count:
            raise self.no_rows()

    def _table(self, typed: Mapping[str, Typed], place: Place) -> Table:
        clues = {name: _clues(column, place) for name, column in typed.items() if column.mark}
        return Table({name: typed[name].column for name in self.names}, place, self.reading, clues)


def whole(read: Callable[[Collection[str]], list[Any]], text: Collection[str]) -> Any:
    """The parts that `read` gives, as one table. A column that is text in any is so in all."""
    parts = read(text)
    if len(parts) > 1 and isinstance(parts[0], Table):
        names = parts[0].names
        if mixed := [name for name in names if len({is_text(part[name]) for part in parts}) > 1]:
            del parts
            parts = read({*text, *mixed})
    return joined(parts)


def _clues(typed: Typed, place: Place) -> Clues:
    column, mark, sure, doubtful = typed
    against = {"," if mark == "." else ".": place(sure)} if sure >= 0 else {}
    if doubtful < 0:
        return Clues(against)
    return Clues(against, (place(doubtful), f"{column[doubtful]:.3f}".replace(".", mark)))
