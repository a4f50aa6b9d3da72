"""From what the user named to a plain file on disk: pipes, compression and encodings end here."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from novikoff.errors import DataError
from novikoff.limits import MAX_LINE_BYTES

_UNSPELLABLE = re.compile(r"[\\\ud800-\udfff]")
_CHUNK = 2**18
_NUMBER = re.compile(rb"(?<![\x80-\xff])[\d.]+|[\d.]++(?![\x80-\xff])")  # and not in a character
_PACKERS: dict[str, tuple[bytes, Callable[[Path], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh[1-9]1AY", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
# What shows that a zip archive is a format of its own: a workbook, or NumPy's arrays.
_CONTAINED = re.compile(r"\[Content_Types]\.xml|xl/.*|mimetype|.*\.npy")


class File:
    """The user's own file wherever that will do, and otherwise a temporary copy."""

    def __init__(self, source: str | os.PathLike[str], cleanup: ExitStack) -> None:
        self.name, self.path, self._cleanup = os.fspath(source), Path(source), cleanup
        self.traits: list[str] = []  # what was undone to get the plain file
        self.encoding: str | None = None  # that it was decoded from
        if source == "-":
            self.name = "standard input"
            self._copy(sys.stdin.buffer)
        elif not self.path.is_file() or _UNSPELLABLE.search(self.path.resolve().as_posix()):
            # A pipe can be read only once, and DuckDB cannot open files with some names.
            with self.path.open("rb") as pipe:
                self._copy(pipe)
        for packer, (signature, opener) in _PACKERS.items():
            if re.match(signature, self.head()):
                self._unpack(packer, partial(opener, self.path))
        if self.head().startswith(b"PK\3\4") and zipfile.is_zipfile(self.path):
            self._unzip()

    @cached_property
    def _scratch(self) -> tuple[Path, ExitStack]:
        """A folder that goes with the file, and what to close first, as Windows insists."""
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="novikoff-"))
        return Path(folder), self._cleanup.enter_context(ExitStack())

    def closing(self, reader: Any) -> Any:
        """Something that holds the file open. It is closed before a temporary copy is removed."""
        (self._scratch[1] if "_scratch" in vars(self) else self._cleanup).callback(reader.close)
        return reader

    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(2**16)

    def chunks(self) -> Iterator[bytes]:
        file = self.closing(self.path.open("rb"))
        with file:
            yield from iter(partial(file.read, _CHUNK), b"")

    def lines(self) -> Iterator[str]:
        """The lines of a decoded file, with their endings."""
        file = self.closing(self.path.open(encoding="utf-8-sig", newline=""))
        with file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise line_too_long(self.name, number)
                yield line

    def decode(self, encoding: str | None, likely: Callable[[], str | None] | None = None) -> None:
        """Make the file UTF-8. `likely` is asked for the encoding of text that is not Unicode."""
        if self.encoding:
            return
        if encoding is None:
            if (sample := self.foreign_sample()) is None:
                return
            wide = b"\0" in sample
            encoding = (likely() if likely and not wide else None) or guess_encoding(sample)
            if encoding is None:
                raise DataError(
                    f"{self.name} is not text, and of no format that novikoff knows. If it is "
                    "text, give --encoding."
                )
        self.traits.append(encoding)
        self.encoding, chunks, line = encoding, self.chunks(), 1
        with self._replacement() as copy:
            try:
                for text in codecs.iterdecode(chunks, encoding):
                    copy.write(text.encode())
                    line += text.count("\n")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                raise DataError(
                    f"{self.name}, line {line}: the text is not {encoding}. Give the right "
                    "--encoding, or save the file as UTF-8."
                ) from None

    def foreign_sample(self) -> bytes | None:
        """A part that shows the encoding, unless that is UTF-8. It may lie far below the head."""
        if b"\0" in (head := self.head()):  # UTF-16, or no text at all
            return head
        decoder, chunk = codecs.getincrementaldecoder("utf-8")(), b""
        try:
            for chunk in self.chunks():
                decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            # Repeats, numbers and plain cells would drown the few characters that tell.
            cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", _NUMBER.sub(b"", chunk)))
            return b"\n".join(cell for cell in cells if not cell.isascii()) + b"\n"
        return None

    def _unzip(self) -> None:
        try:
            archive = zipfile.ZipFile(self.path)
        except _DAMAGE as error:
            raise self._damaged("zip", error) from None
        with archive:
            if any(map(_CONTAINED.fullmatch, archive.namelist())):
                return
            hidden = re.compile(r"(^|/)(\.|__MACOSX/)|/$")
            members = [name for name in archive.namelist() if not hidden.search(name)]
            if len(members) != 1:
                raise DataError(
                    f"{self.name} is a zip archive of {len(members):,} files. Unpack it, and "
                    "name those that hold the data."
                )
            self._unpack("zip", partial(archive.open, members[0]))

    def _unpack(self, packer: str, opener: Callable[[], Any]) -> None:
        self.traits.append(packer)
        try:
            with opener() as packed:
                self._copy(packed)
        except (*_DAMAGE, OSError) as error:
            if getattr(error, "errno", None):  # such as a full disk
                raise
            raise self._damaged(packer, error) from None

    def _damaged(self, packer: str, error: Exception) -> DataError:
        return DataError(f"{self.name} is a damaged {packer} file ({error}). Copy it again.")

    def _copy(self, stream: Any) -> None:
        with self._replacement() as copy:
            shutil.copyfileobj(stream, copy, _CHUNK)

    @contextmanager
    def _replacement(self) -> Iterator[IO[bytes]]:
        with tempfile.NamedTemporaryFile(dir=self._scratch[0], delete=False) as copy:
            yield copy
        self.path = Path(copy.name)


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


def guess_encoding(sample: bytes) -> str | None:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"]


def line_too_long(name: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line} is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB. "
        "Check that the file has one row on each line."
    )
