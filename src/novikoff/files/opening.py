"""From what the user named to a plain file on disk: pipes, gzip and encodings end here."""

import codecs
import gzip
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from novikoff.errors import DataError
from novikoff.limits import MAX_LINE_BYTES

_UNSPELLABLE = re.compile(r"[\\\ud800-\udfff]")
_CHUNK = 2**18
_OTHER_ARCHIVES = (b"BZh91AY", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a")


class File:
    """The user's own file wherever that will do, and otherwise a temporary copy."""

    def __init__(self, source: str | os.PathLike[str], cleanup: ExitStack) -> None:
        self.name, self.path, self._cleanup = os.fspath(source), Path(source), cleanup
        self.traits: list[str] = []  # what was undone to get the plain file
        self._decoded = False
        if source == "-":
            self.name = "standard input"
            self._copy(sys.stdin.buffer)
        elif not self.path.is_file() or _UNSPELLABLE.search(self.path.resolve().as_posix()):
            # A pipe can be read only once, and DuckDB cannot open files with some names.
            with self.path.open("rb") as pipe:
                self._copy(pipe)
        if self.head().startswith(b"\x1f\x8b"):
            self._unzip()
        if self.head().startswith(_OTHER_ARCHIVES):
            raise DataError(f"{self.name} is compressed, and not with gzip. Unpack it first.")

    @cached_property
    def scratch(self) -> Path:
        """A folder that is removed when the file is closed."""
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="novikoff-")))

    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(2**16)

    def lines(self) -> Iterator[str]:
        """The lines of a decoded file, with their endings."""
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise line_too_long(self.name, number)
                yield line

    def decode(self, encoding: str | None) -> None:
        """Make the file UTF-8."""
        if self._decoded:
            return
        if encoding is None:
            if (sample := self._sample_if_not_utf8()) is None:
                return
            import chardet

            era = chardet.EncodingEra.MODERN_WEB
            guess = chardet.detect(sample, encoding_era=era, prefer_superset=True)
            if (encoding := guess["encoding"]) is None:
                raise DataError(
                    f"{self.name} is not text, Parquet or a workbook. If it is text, give "
                    "--encoding."
                )
        self.traits.append(encoding)
        self._decoded = True
        original, line = self.path, 1
        with self._replacement() as copy:
            try:
                for text in codecs.iterdecode(_chunks(original), encoding):
                    copy.write(text.encode())
                    line += text.count("\n")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                raise DataError(
                    f"{self.name}, line {line}: the text is not {encoding}. Give the right "
                    "--encoding, or save the file as UTF-8."
                ) from None

    def _sample_if_not_utf8(self) -> bytes | None:
        """The part to show chardet, which may lie far below a head of plain ASCII."""
        if b"\0" in (head := self.head()):  # UTF-16, or no text at all
            return head
        decoder, chunk = codecs.getincrementaldecoder("utf-8")(), b""
        try:
            for chunk in _chunks(self.path):
                decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return b"\n".join(line for line in chunk.splitlines() if not line.isascii()) + b"\n"
        return None

    def _unzip(self) -> None:
        self.traits.append("gzip")
        try:
            with gzip.open(self.path) as packed:
                self._copy(packed)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DataError(
                f"{self.name} is a damaged gzip file ({error}). Copy it again."
            ) from None

    def _copy(self, stream: Any) -> None:
        with self._replacement() as copy:
            shutil.copyfileobj(stream, copy, _CHUNK)

    @contextmanager
    def _replacement(self) -> Iterator[IO[bytes]]:
        with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as copy:
            yield copy
        self.path = Path(copy.name)

    def piece(self, lines: Iterable[str]) -> Path:
        """Some lines as a file of their own, for DuckDB. The next piece takes its place."""
        path = self.scratch / "piece"
        path.write_bytes("".join(lines).encode())
        return path

    def holds(self, mark: bytes) -> bool:
        return any(mark in chunk for chunk in _chunks(self.path))


@contextmanager
def open_file(source: str | os.PathLike[str]) -> Iterator[File]:
    with ExitStack() as cleanup:
        try:
            file = File(source, cleanup)
        except OSError as error:
            raise DataError(f"Cannot read {os.fspath(source)}: {error.strerror}.") from error
        if not file.head():
            raise DataError(f"{file.name} is empty. Check the step that wrote it.")
        yield file


def line_too_long(name: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line} is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB. "
        "Check that the file has one row on each line."
    )


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")
