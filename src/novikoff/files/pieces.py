"""Text cut at line ends, for compiled parsers to take side by side."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from novikoff.limits import MAX_LINE_BYTES

PIECE_BYTES = 2**20  # for one call of a parser


def mapped(path: Path) -> mmap.mmap:
    """The file's bytes. The map closes itself when the last view of it is gone."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def batches(path: Path, start: int, size: int, quoted: bool = False) -> Iterator[bytes]:
    """Whole lines, about `size` bytes at a time. Copying them costs less than mapping them.

    If `quoted`, a batch goes on a little to close a quote that it would leave open.
    """
    with path.open("rb") as file:
        while True:
            length = file.seek(start + size) + len(file.readline(MAX_LINE_BYTES + 1)) - start
            file.seek(start)
            if not (text := file.read(length)):
                return
            if len(text) > MAX_LINE_BYTES and not text.endswith(b"\n"):  # lines may end in CR
                text = text[: text.rfind(b"\r", 0, -1) + 1 or None]
            elif quoted and _leaves_a_quote_open(text, 0, len(text)):
                more = file.read(PIECE_BYTES)
                text += more[: _closing(more, 0)]
            start += len(text)
            yield text


def cut(text: bytes | mmap.mmap, start: int, quoted: bool = False) -> list[np.ndarray]:
    """Pieces of whole lines, each of which ends in a line feed."""
    pieces = []
    while start < len(text):
        stop = text.find(b"\n", min(start + PIECE_BYTES, len(text) - 1)) + 1
        if stop and quoted and _leaves_a_quote_open(text, start, stop):
            stop = _closing(text, stop)
        if stop:
            pieces.append(np.frombuffer(text, np.uint8, stop - start, start))
        else:
            rest = text[start : start + PIECE_BYTES + MAX_LINE_BYTES + 1]  # any more is refused
            pieces.append(np.frombuffer(rest + b"\n", np.uint8))
        start = stop or len(text)
    return pieces


def _leaves_a_quote_open(text: bytes | mmap.mmap, start: int, stop: int) -> bool:
    if text.find(b'"', start, stop) < 0:
        return False
    return bool(np.count_nonzero(np.frombuffer(text, np.uint8, stop - start, start) == 34) % 2)


def _closing(text: bytes | mmap.mmap, start: int) -> int:
    """The end of the next line with an odd number of quotes, or `start` if there is none."""
    at = start
    while (quote := text.find(b'"', at)) >= 0 and (at := text.find(b"\n", quote) + 1):
        if text[quote:at].count(b'"') % 2:
            return at
    return start
