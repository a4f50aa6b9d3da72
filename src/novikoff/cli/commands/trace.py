from typing import Annotated, Any, Literal

import typer

from novikoff.cli import tracing
from novikoff.cli.console import say
from novikoff.cli.options import (
    Data,
    Target,
    column_options,
    reading_options_without_format,
    with_options,
)


@with_options(
    run=tracing.run_options, columns=column_options, reading=reading_options_without_format
)
def command(
    data: Data,
    target: Target = None,
    positive: tracing.Positive = None,
    table_format: Annotated[
        Literal["text", "markdown", "latex", "html", "csv", "json"],
        typer.Option("--format", help="CSV and JSON always hold every update."),
    ] = "text",
    steps: Annotated[
        int, typer.Option(metavar="N", min=0, help="Show N updates, from both ends. 0 shows all.")
    ] = 40,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    *,
    run: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Show every update of a run on two classes, as a table.

    Example: novikoff trace examples/textbook.csv --form dual --format latex
    """
    trace = tracing.traced(tracing.read(data, target, reading, columns), positive, run)
    for line in trace.lines("json" if as_json else table_format, steps or None):
        say(line)
