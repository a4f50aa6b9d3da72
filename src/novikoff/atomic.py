"""Writing a file so that it is either whole or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` once the block ends without an error."""
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device, such as /dev/null or NUL, must be written to, never replaced.
        with _naming(path), Path(path).open("wb") as device:
            yield device
        return
    target = Path(path).resolve()
    draft = target.with_name(f".novikoff-{os.urandom(6).hex()}.tmp")
    try:
        with _naming(path, str(draft)):
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def _naming(path: str | os.PathLike[str], draft: str | None = None) -> Iterator[None]:
    """An error names the file that the user asked for."""
    try:
        yield
    except OSError as error:
        if error.filename in (None, draft):
            error.filename = os.fspath(path)
        raise
