import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from novikoff.atomic import atomic_write
from novikoff.cli.console import shown_notes
from novikoff.cli.options import DataFiles, ModelFile, reading_options, with_options
from novikoff.cli.outputs import check_output


@with_options(reading=reading_options)
def command(
    model_file: ModelFile,
    data: DataFiles,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
    ] = None,
    scores: Annotated[bool, typer.Option("--scores", help="Add the scores.")] = False,
    copy: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMNS", help="Copy these columns of DATA, such as an id."),
    ] = None,
    *,
    reading: Any,
) -> None:
    """Write a CSV with a prediction for each row.

    Example: novikoff predict flowers.nvk new-flowers.csv -o predictions.csv
    """
    from novikoff.cli.models import load_model
    from novikoff.cli.reports.predictions import write_predictions
    from novikoff.data.sources import paths_of

    output = None if str(output) == "-" else output
    check_output(output, model_file, *paths_of(data))
    model = load_model(model_file)
    with shown_notes(), atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        write_predictions(file, model, data, reading, copy or [], scores)
