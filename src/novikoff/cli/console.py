"""What the commands print: results on standard output, notes and progress on standard error."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len

# Control characters, line separators, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Users' text, with nothing left in it that a terminal would obey or fail to encode."""
    escaped = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
    encoding = sys.stdout.encoding or "utf-8"
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def say(text: object = "") -> None:
    """Print one line of a result, at once: a pipe found closed only at exit would be noisy."""
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(result: Any) -> None:
    print(json.dumps(result, indent=2, allow_nan=False), flush=True)


def say_table(rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print aligned columns: the first `left` of them to the left, the others to the right."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [row[j] + gap if j < left else gap + row[j] for j, gap in enumerate(gaps)]
        say("  ".join(padded).rstrip())


def say_blocks(blocks: Iterable[str | Iterable[Sequence[object]]], left: int = 1) -> None:
    """Print lines and tables."""
    for block in blocks:
        say(block) if isinstance(block, str) else say_table(block, left)


def say_fields(fields: Iterable[tuple[str, str]]) -> None:
    for name, text in fields:
        say(f"{name:<10}{text}")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Note: " if record.levelno > logging.INFO else "") + record.getMessage())


@contextmanager
def shown_notes() -> Iterator[None]:
    """Print what the library logs."""
    log, handler = logging.getLogger("novikoff"), _Notes()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress_bar(stage: str) -> Iterator[Callable[[str, float, float], None] | None]:
    """On a terminal, a function of the stage, the work done and the work planned."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(stage, total=None)

        def show(stage: str, done: float, planned: float) -> None:
            bar.update(task, description=stage, completed=done, total=planned)

        yield show
