import warnings
from pathlib import Path
from typing import Any

from novikoff.cli import tracing
from novikoff.cli.console import note, progress_bar
from novikoff.cli.options import COLUMNS, DATA, READING, TARGET
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Count, one_of, option, takes

PICTURES = (
    "overview",
    "boundary",
    "update",
    "mistakes",
    "loss",
    "bound",
    "weights",
    "confusion",
    "certificate",
    "labellings",
)


@takes(
    DATA,
    option(
        "--output -o",
        ".png, .svg or .pdf: a still. .gif: the run. .html: a page to step through.",
        "FILE",
        type=Path,
        required=True,
    ),
    TARGET,
    tracing.POSITIVE,
    option(
        "--picture",
        f"For a still: {', '.join(PICTURES)}.",
        "NAME",
        type=one_of(*PICTURES),
        default="overview",
    ),
    option("--step", "Draw the run just after update N.", "N", type=Count(0)),
    run=tracing.RUN,
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: str,
    output: Path,
    target: str | None,
    positive: str | None,
    picture: str,
    step: int | None,
    run: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Draw a run on two classes: a still, an animation, or a page to step through.

    Example: novikoff plot examples/textbook.csv -o textbook.html
    """
    from novikoff.show.picture_files import checked_suffix, save

    check_output(output, data)
    checked_suffix(output, picture, step)
    trace = tracing.traced(tracing.read(data, target, reading, columns), positive, run)
    with warnings.catch_warnings(record=True) as caught, progress_bar("Drawing"):
        save(trace, output, picture, step)
    # Matplotlib warns once for every letter that it has no font for.
    for text in dict.fromkeys(_plainly(str(warning.message)) for warning in caught):
        note(f"Note: {text}")
    note(f"Wrote {output}")


def _plainly(warning: str) -> str:
    if "missing from" in warning:
        return "No font here has all the letters of the names. Install one, such as Noto Sans CJK."
    return warning
