import warnings
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from novikoff.cli import tracing
from novikoff.cli.console import note, progress_bar
from novikoff.cli.options import Data, Target, column_options, reading_options, with_options
from novikoff.cli.outputs import check_output

Picture = Literal[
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
]


@with_options(run=tracing.run_options, columns=column_options, reading=reading_options)
def command(
    data: Data,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".png, .svg or .pdf: a still. .gif: the run. .html: a page to step through.",
        ),
    ],
    target: Target = None,
    positive: tracing.Positive = None,
    picture: Annotated[
        Picture,
        typer.Option(metavar="NAME", help=f"For a still: {', '.join(get_args(Picture))}."),
    ] = "overview",
    step: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Draw the run just after update N."),
    ] = None,
    *,
    run: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Draw a run on two classes: a still, an animation, or a page to step through.

    Example: novikoff plot examples/textbook.csv -o textbook.html
    """
    from novikoff.show.pictures.files import checked_suffix, save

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
