"""Several files with the same columns, read as one. Only two are open at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from novikoff.errors import DataError
from novikoff.files.blocks import joined
from novikoff.files.reading import Expected, Source, T
from novikoff.files.table import SparseTable, Table, is_text

Opener = Callable[[str, Expected | None], AbstractContextManager[Source]]


class Several(Source):
    def __init__(self, first: Source, paths: list[str], open_one: Opener) -> None:
        self._first, self._paths, self._open = first, paths, open_one
        self.name, self.notes = f"{first.name} and {len(paths) - 1:,} more", first.notes
        self.names, self.found, self.sparse = first.names, first.found, first.sparse
        self.has_header, self.decimal = first.has_header, first.decimal
        stored = [Path(path).stat().st_size for path in paths]
        self.size, self.row_bytes = first.size * sum(stored) // max(1, stored[0]), first.row_bytes

    @property
    def block_rows(self) -> int:
        return self._first.block_rows

    def read(self, text: Collection[str] = ()) -> Table | SparseTable:
        parts = [in_order(source.read(text), self.names) for source in self._sources()]
        tables = [part for part in parts if isinstance(part, Table)]
        mixed = {name for name in self.names if len({is_text(part[name]) for part in tables}) > 1}
        return self.read({*text, *mixed}) if mixed else joined(parts)

    def blocks(self, rows: int, text: Collection[str] = ()) -> Iterator[Table | SparseTable]:
        for source in self._sources():
            yield from (in_order(block, self.names) for block in source.blocks(rows, text))

    def map_blocks(self, job: Callable[[Any], T]) -> Iterator[T]:
        for source in self._sources():
            yield from source.map_blocks(lambda block: job(in_order(block, self.names)))

    def _sources(self) -> Iterator[Source]:
        self._first.na_column = self.na_column
        yield self._first
        for path in self._paths[1:]:
            with self._open(path, like(self._first)) as source:
                require_columns(source, self.names, self._first.name)
                source.na_column = self.na_column
                yield source
                for note in source.notes:
                    self.note(note)


def like(first: Source) -> Expected | None:
    """What to expect of the files after the first, which need not repeat its header."""
    return None if first.sparse else Expected(first.names, None, first.has_header, first.decimal)


def require_columns(source: Source, names: list[str], first: str) -> None:
    if odd := set(source.names) ^ set(names):
        raise DataError(
            f"{source.name} ({source.found}) and {first} do not have the same columns: only one "
            f"has {min(odd)!r}. Give files that are parts of one table."
        )


def in_order(table: Table | SparseTable, names: list[str]) -> Table | SparseTable:
    if isinstance(table, SparseTable):
        return table
    return replace(table, columns={name: table[name] for name in names})
