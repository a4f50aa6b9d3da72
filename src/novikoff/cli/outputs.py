"""Writing files without harm."""

import os
import re
import tempfile
from pathlib import Path

from novikoff.errors import UsageError

_SIGNED_NUMBER_OR_SIGNS = re.compile(r"[-+](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?|[-+]+")


def check_output(output: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before the work starts, an output that cannot be written or is one of the inputs."""
    if output is None:
        return
    if str(output) == "-":
        raise UsageError("This output cannot go to standard output. Name a file.")
    if output.is_dir():
        raise UsageError(f"The output {str(output)!r} is a folder. Name a file.")
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {str(output.parent)!r} for the output. Create it.")
    if output.exists() and not output.is_file():  # a pipe or a device
        return
    try:
        tempfile.TemporaryFile(dir=output.resolve().parent).close()
    except OSError as error:
        raise UsageError(
            f"Cannot write {str(output)!r} in its folder: {error.strerror}. Choose another folder."
        ) from None
    if not output.exists():
        return
    for source in inputs:
        if source == "-":
            same = os.path.samestat(os.fstat(0), output.stat())
        else:
            same = source is not None and Path(source).exists() and output.samefile(source)
        if same:
            raise UsageError(f"The output {str(output)!r} is also an input. Choose another name.")


def checkpoint_for(output: Path | None, resume: Path | None, *inputs: str) -> Path | None:
    """Where a long run is saved on its way to `output`. Another run's checkpoint is kept safe."""
    if output is None or (output.exists() and not output.is_file()):
        return None
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    check_output(checkpoint, *inputs)
    if checkpoint.exists() and not (resume and resume.exists() and checkpoint.samefile(resume)):
        raise UsageError(
            f"An earlier run left {str(checkpoint)!r}. Finish that run by adding "
            f"--resume {checkpoint}, or delete the file."
        )
    return checkpoint


def inert(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula.

    >>> [inert(cell) for cell in ("=1+1", "-1", "+1", "+", "<=50K")]
    ["'=1+1", '-1', '+1', '+', '<=50K']
    """
    if cell.lstrip().startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER_OR_SIGNS.fullmatch(
        cell
    ):
        return "'" + cell
    return cell
