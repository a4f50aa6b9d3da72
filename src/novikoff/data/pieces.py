"""Text cut at line ends, for compiled parsers to take side by side."""

import mmap
from pathlib import Path

import numpy as np

from novikoff.engine.decimals import Text
from novikoff.limits import MAX_LINE_BYTES

PIECE_BYTES = 2**20  # for one call of a parser


def mapped(path: Path) -> mmap.mmap:
    """The file's bytes. The map closes itself when the last view of it is gone."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def cut(text: bytes | mmap.mmap, start: int) -> list[Text]:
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
