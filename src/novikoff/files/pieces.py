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


def batches(path: Path, start: int, size: int) -> Iterator[bytes]:
    """Whole lines, about `size` bytes at a time. Copying them costs less than mapping them."""
    with path.open("rb") as file:
        while True:
            length = file.seek(start + size) + len(file.readline(MAX_LINE_BYTES + 1)) - start
            file.seek(start)
            if not (text := file.read(length)):
                return
            start += len(text)
            yield text


def cut(text: bytes | mmap.mmap, start: int) -> list[np.ndarray]:
    """Pieces of whole lines, each of which ends in a line feed."""
    pieces = []
    while start < len(text):
        stop = text.find(b"\n", min(start + PIECE_BYTES, len(text) - 1)) + 1
        if stop:
            pieces.append(np.frombuffer(text, np.uint8, stop - start, start))
        else:
            rest = text[start : start + PIECE_BYTES + MAX_LINE_BYTES + 1]  # any more is refused
            pieces.append(np.frombuffer(rest + b"\n", np.uint8))
        start = stop or len(text)
    return pieces
