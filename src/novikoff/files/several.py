"""Several files with the same columns, read as one. Only two are open at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from novikoff.errors import DataError
from novikoff.files.reading import Expected
from novikoff.files.source import NoRows, Source, T, whole
from novikoff.files.table import SparseTable, Table

Opener = Callable[[str, Expected | None], AbstractContextManager[Source]]


class Several(Source):
    def __init__(self, first: Source, paths: list[str], open_one: Opener) -> None:
        super().__init__(f"{first.name} and {len(paths) - 1:,} more", first.reading)
        self._first, self._paths, self._open = first, paths, open_one
        self.names, self.found, self.sparse = first.names, first.found, first.sparse
        self.notes, self.declared, self.strings = first.notes, first.declared, first.strings
        self.has_header, self.label, self.encoding = first.has_header, first.label, first.encoding
        stored = [Path(path).stat().st_size for path in paths]
        self.size = max(sum(stored), first.size * sum(stored) // max(1, stored[0]))
        self.row_bytes = first.row_bytes

    @property
    def block_rows(self) -> int:
        return self._first.block_rows

    def read(self, text: Collection[str] = ()) -> Table | SparseTable:
        def parts(text: Collection[str]) -> list[Any]:
            return list(self._each(lambda source: iter([in_order(source.read(text), self.names)])))

        return whole(parts, text)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table | SparseTable]:
        blocks = self._each(lambda source: source.blocks(rows, text))
        return (in_order(block, self.names) for block in blocks)

    def map_blocks(self, job: Callable[[Any], T]) -> Iterator[T]:
        return self._each(lambda source: source.map_blocks(lambda b: job(in_order(b, self.names))))

    def _each(self, read: Callable[[Source], Iterator[T]]) -> Iterator[T]:
        """A part may be empty, as long as another is not."""
        filled = False
        for number, path in enumerate(self._paths):
            with suppress(NoRows), self._opened(number, path) as source:
                source.keep_totals, source.declared = self.keep_totals, self.declared
                yield from read(source)
                filled, self.encoding = True, self.encoding or source.encoding
                for note in source.notes:
                    self.note(note)
        if not filled:
            raise self.no_rows()

    @contextmanager
    def _opened(self, number: int, path: str) -> Iterator[Source]:
        if not number:
            yield self._first
            return
        with self._open(path, like(self._first)) as source:
            require_columns(source, self.names, self._first.name)
            yield source


def like(first: Source) -> Expected | None:
    """What to expect of the files after the first, which need not repeat its header."""
    layout = Expected(first.names, None, first.has_header, first.encoding, first.bare_durations)
    return None if first.sparse else layout


def require_columns(source: Source, names: list[str], first: str) -> None:
    if odd := set(source.names) ^ set(names):
        raise DataError(
            f"{source.name} ({source.found}) and {first} do not have the same columns: only one "
            f"has {min(odd)!r}. Give files that are parts of one table. If one holds the labels "
            "of the other, join them into one file first."
        )


def in_order(table: Table | SparseTable, names: list[str]) -> Table | SparseTable:
    if isinstance(table, SparseTable):
        return table
    return replace(table, columns={name: table[name] for name in names})
