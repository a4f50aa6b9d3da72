"""The one way in: a path, `-` or a frame becomes a Source of tables.

Each reader is imported when it is needed, because some take a second to load.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from novikoff.data.files import File, open_file
from novikoff.data.reading import Expected, Reading, Source
from novikoff.errors import UsageError

__all__ = ["Expected", "Reading", "Source", "open_source"]

_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_LABEL = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_LIBSVM_ROW = re.compile(rf"{_LABEL}(?:,\d+)*\s+(?:qid|-?\d+):[^\s,;:]*(?:\s+[^\s:]+:|$)")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*["}]')


@contextmanager
def open_source(
    source: Any, reading: Reading | None = None, expected: Expected | None = None
) -> Iterator[Source]:
    """Open a path, `-` for standard input, or a pandas, Polars or Arrow table."""
    reading = reading or Reading()
    if isinstance(source, str | os.PathLike):
        with open_file(source) as file:
            yield _reader(file, reading, expected)
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        from novikoff.data.formats.columnar import Frame

        yield Frame(source, reading, expected)
    else:
        raise UsageError(
            f"Data must be a path or a pandas, Polars or Arrow table, not {type(source).__name__}. "
            "For arrays, use novikoff.Perceptron."
        )


def _reader(file: File, reading: Reading, expected: Expected | None) -> Source:
    kind = reading.format or ("csv" if reading.delimiter else _find_format(file, reading))
    if kind not in ("parquet", "xlsx", "libsvm"):
        file.decode(reading.encoding)
        if not (reading.format or reading.delimiter):  # UTF-16 shows its format only now
            kind = _find_format(file, reading)
    if kind == "libsvm":
        from novikoff.data.libsvm import Libsvm

        return Libsvm(file, reading)
    if kind == "xlsx":
        from novikoff.data.formats.workbook import Workbook

        return Workbook(file, reading, expected)
    if kind == "csv":
        from novikoff.data.formats.delimited import Delimited

        return Delimited(file, reading, expected)
    from novikoff.data.formats.columnar import JsonLines, Parquet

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
