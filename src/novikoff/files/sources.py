"""The one way in: a path, `-` or a frame becomes a Source of tables.

Each reader is imported when it is needed, because some take a second to load.
"""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from novikoff.errors import DataError, UsageError
from novikoff.files.opening import File, open_file
from novikoff.files.reading import Expected, Reading, Source

__all__ = ["Expected", "Reading", "Source", "open_source", "paths_of"]

_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_LABEL = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_LIBSVM_ROW = re.compile(rf"{_LABEL}(?:,\d+)*\s+(?:qid|-?\d+):[^\s,;:]*(?:\s+[^\s:]+:|$)")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*["}]')


@contextmanager
def open_source(
    source: Any, reading: Reading | None = None, expected: Expected | None = None
) -> Iterator[Source]:
    """Open a path, a pattern, a list of those, `-`, or a pandas, Polars or Arrow table."""
    reading = reading or Reading()
    if isinstance(source, Source):
        yield source
    elif paths := paths_of(source):
        with _open_path(paths[0], reading, expected) as first:
            if len(paths) == 1:
                yield first
            else:
                from novikoff.files.several import Several

                yield Several(first, paths, lambda path, like: _open_path(path, reading, like))
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        from novikoff.files.formats.columnar import Frame

        yield Frame(source, reading, expected)
    else:
        raise UsageError(
            f"Data must be a path or a pandas, Polars or Arrow table, not {type(source).__name__}. "
            "For arrays, use novikoff.Perceptron."
        )


def paths_of(source: Any) -> list[str]:
    """The files that `source` names, if any. A pattern gives its matches in sorted order."""
    given = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | os.PathLike) for name in given):
        return []
    paths = []
    for name in map(os.fspath, given):
        if glob.escape(name) == name or Path(name).exists():
            paths.append(name)
        elif matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
            paths += matches
        else:
            raise DataError(f"Cannot read {name}: no file has that name or matches that pattern.")
    if "-" in paths and len(paths) > 1:
        raise UsageError("Standard input cannot be one of several files. Pipe them all in.")
    return paths


@contextmanager
def _open_path(path: str, reading: Reading, expected: Expected | None) -> Iterator[Source]:
    with open_file(path) as file:
        source = _reader(file, reading, expected)
        if not source.size:
            head = file.head()
            source.size = file.path.stat().st_size
            source.row_bytes = len(head) // max(1, head.count(b"\n"), head.count(b"\r"))
        yield source


def _reader(file: File, reading: Reading, expected: Expected | None) -> Source:
    kind = reading.format or ("csv" if reading.delimiter else _find_format(file, reading))
    if kind not in ("parquet", "xlsx", "libsvm"):
        file.decode(reading.encoding)
        if not (reading.format or reading.delimiter):  # UTF-16 shows its format only now
            kind = _find_format(file, reading)
    if kind == "libsvm":
        from novikoff.files.formats.libsvm import Libsvm

        return Libsvm(file, reading)
    if kind == "xlsx":
        from novikoff.files.formats.workbook import Workbook

        return Workbook(file, reading, expected)
    if kind == "csv":
        from novikoff.files.formats.delimited import Delimited

        return Delimited(file, reading, expected)
    from novikoff.files.formats.columnar import JsonLines, Parquet

    return (Parquet if kind == "parquet" else JsonLines)(file, reading, expected)


def _find_format(file: File, reading: Reading) -> str:
    """By content: names such as a9a.t and train.txt say nothing."""
    head = file.head()
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    text = head.decode("utf-8-sig", errors="replace")
    lines = [line.partition("#")[0].strip() for line in text.splitlines()[reading.skip :]]
    if any(_JSON_START.match(line) for line in [text.lstrip(), *lines[:3]]):
        return "jsonl"
    telling = [line for line in lines if line and not re.fullmatch(_LABEL, line)]
    if not telling:  # labels alone could be a table of one column
        return "libsvm" if file.name.endswith((".libsvm", ".svm")) else "csv"
    rows = sum(_LIBSVM_ROW.match(line) is not None for line in telling)
    return "libsvm" if 2 * rows >= len(telling) else "csv"
