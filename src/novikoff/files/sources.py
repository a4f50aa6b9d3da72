"""The one way in: a path, `-`, a frame or a list of dicts becomes a Source of tables.

Each reader is imported when it is needed, because some take a second to load.
"""

import glob
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from novikoff.errors import DataError, UsageError
from novikoff.files.detection import binary_format, text_format
from novikoff.files.opening import File, guess_encoding, open_file
from novikoff.files.reading import Expected, Reading
from novikoff.files.source import Source

__all__ = ["Expected", "Reading", "Source", "open_source", "paths_of"]

_READERS = {
    "csv": ("delimited", "Delimited"),
    "orange": ("orange", "Orange"),
    "arff": ("arff", "Arff"),
    "fasttext": ("fasttext", "FastText"),
    "json": ("objects", "read_json"),
    "jsonl": ("objects", "JsonLines"),
    "xlsx": ("workbook", "Workbook"),
    "parquet": ("parquet", "Parquet"),
    "NumPy": ("arrays", "read_numpy"),
    "MATLAB": ("arrays", "read_matlab"),
}
_SAMPLED_FILES = 16  # that have a say in the encoding


@contextmanager
def open_source(
    source: Any, reading: Reading | None = None, expected: Expected | None = None
) -> Iterator[Source]:
    """Open a path, a pattern, a folder, a list of those, `-`, a frame or a list of dicts."""
    reading = reading or Reading()
    if isinstance(source, Source):
        yield source
    elif paths := paths_of(source):
        known = expected and expected.encoding
        opener = partial(_open_path, reading, cache(lambda: known or _shared_encoding(paths)))
        with opener(paths[0], expected) as first:
            if len(paths) == 1:
                yield first
            else:
                from novikoff.files.several import Several

                yield Several(first, paths, opener)
    elif isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        from novikoff.files.formats.objects import Dicts

        yield Dicts(source, reading, expected)
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        from novikoff.files.formats.frames import DataFrame

        yield DataFrame(source, reading, expected)
    else:
        raise UsageError(
            "Data must be a path, a pandas, Polars or Arrow table, or a list of dicts, not "
            f"{type(source).__name__}. For arrays, use novikoff.Perceptron."
        )


def paths_of(source: Any) -> list[str]:
    """The files that `source` names, if any. A pattern or a folder gives them in sorted order."""
    given = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | os.PathLike) for name in given):
        return []
    paths = []
    for name in map(os.fspath, given):
        name = name if Path(name).exists() else os.path.expanduser(name)  # noqa: PTH111
        if Path(name).is_dir():
            paths += _parquet_parts(name)
        elif glob.escape(name) == name or Path(name).exists():
            paths.append(name)
        elif matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
            paths += matches
        else:
            raise DataError(f"Cannot read {name}: no file has that name or matches that pattern.")
    if "-" in paths and len(paths) > 1:
        raise UsageError("Standard input cannot be one of several files. Pipe them all in.")
    return paths


def _parquet_parts(folder: str) -> list[str]:
    """Spark and Dask also leave files such as _SUCCESS, and Dask counts its parts unpadded."""
    parts = [
        path
        for path in Path(folder).rglob("*")
        if path.suffix in (".parquet", ".parq", ".pq") and path.is_file() and path.stat().st_size
        if not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
    ]
    if not parts:
        raise DataError(
            f"Cannot read {folder}: it is a folder, and holds no Parquet files. Name a file, or "
            f"give a pattern such as '{Path(folder, '*.csv')}'."
        )
    return [str(path) for path in sorted(parts, key=lambda p: (p.parent, len(p.name), p.name))]


def _shared_encoding(paths: list[str]) -> str | None:
    """One guess for all the files that are not Unicode. A lone file makes its own."""
    samples = []
    for path in paths[:_SAMPLED_FILES] if len(paths) > 1 else ():
        if Path(path).is_file():  # a pipe cannot be read twice
            with open_file(path) as file:
                samples.append(file.foreign_sample())
    sample = b"".join(sample for sample in samples if sample and b"\0" not in sample)
    return guess_encoding(sample) if sample else None


@contextmanager
def _open_path(
    reading: Reading, likely: Callable[[], str | None], path: str, expected: Expected | None
) -> Iterator[Source]:
    with open_file(path) as file:
        source = _reader(file, reading, expected, likely)
        if file.encoding and not file.encoding.lower().startswith("utf"):
            source.encoding = file.encoding
        if not source.size:
            head = file.head()
            source.size = file.path.stat().st_size
            source.row_bytes = len(head) // max(1, head.count(b"\n"), head.count(b"\r"))
        yield source


def _reader(
    file: File, reading: Reading, expected: Expected | None, likely: Callable[[], str | None]
) -> Source:
    told = reading.format or (reading.delimiter and "csv")
    kind = told or binary_format(file) or text_format(file, reading.skip)
    if kind not in ("libsvm", "parquet", "xlsx", "NumPy", "MATLAB"):
        file.decode(reading.encoding, likely)
        if file.encoding and not told:  # UTF-16 shows its format only now
            kind = text_format(file, reading.skip)
    if kind == "libsvm":
        from novikoff.files.formats.libsvm import Libsvm

        return Libsvm(file, reading)
    module, reader = _READERS[kind]
    return getattr(import_module(f"novikoff.files.formats.{module}"), reader)(
        file, reading, expected
    )
