from typing import Annotated, Any

import typer

from novikoff.cli.console import say_json, shown_notes
from novikoff.cli.options import AsJson, DataFiles, ModelFile, reading_options, with_options


@with_options(reading=reading_options)
def command(
    model_file: ModelFile,
    data: DataFiles,
    target: Annotated[
        str | None,
        typer.Option(
            "--target", "-t", metavar="COLUMN", help="The label.", show_default="as in training"
        ),
    ] = None,
    as_json: AsJson = False,
    *,
    reading: Any,
) -> None:
    """Compare a model's predictions with the labels in a file.

    Example: novikoff evaluate flowers.nvk more-flowers.csv
    """
    from novikoff.cli.models import load_model
    from novikoff.cli.reports import evaluation

    with shown_notes():
        result = load_model(model_file).evaluate(data, target, **vars(reading))
    if as_json:
        say_json(evaluation.as_json(result))
    else:
        evaluation.show(result)
