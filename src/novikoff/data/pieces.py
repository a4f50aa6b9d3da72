"""Text cut at line ends, for compiled parsers to take side by side."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from novikoff.limits import MAX_LINE_BYTES

PIECE_BYTES = 2**20  # for one call of a parser


def mapped(path: Path, start: int = 0, size: int = 0) -> mmap.mmap:
    """The file's bytes, or some. The map closes itself when the last view of it is gone."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ, offset=start)


def mapped_batches(path: Path, start: int, size: int) -> Iterator[tuple[mmap.mmap, int]]:
    """Whole lines, about `size` bytes at a time: a map, and where in it they start."""
    end = path.stat().st_size
    with path.open("rb") as file:
        while start < end:
            stop = min(end, file.seek(start + size) + len(file.readline(MAX_LINE_BYTES + 1)))
            early = start % mmap.ALLOCATIONGRANULARITY
            yield mapped(path, start - early, stop - start + early), early
            start = stop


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
