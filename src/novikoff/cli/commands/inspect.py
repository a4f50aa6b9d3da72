from typing import Annotated

import typer

from novikoff.cli.console import say_json
from novikoff.cli.options import AsJson, ModelFile


def command(
    model_file: ModelFile,
    top: Annotated[
        int,
        typer.Option(metavar="N", min=1, help="Show the N strongest weights; --json has them all."),
    ] = 30,
    as_json: AsJson = False,
) -> None:
    """Show a model's settings, its columns, and its weights in the data's own units.

    Example: novikoff inspect flowers.nvk
    """
    from novikoff.cli.models import load_model
    from novikoff.cli.reports import inspection

    model = load_model(model_file)
    if as_json:
        say_json(inspection.as_json(model))
    else:
        inspection.show(model, top)
