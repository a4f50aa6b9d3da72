from pathlib import Path
from typing import Annotated

import typer

from novikoff.cli.console import note
from novikoff.cli.options import ModelFile
from novikoff.cli.outputs import check_output


def command(
    model_file: ModelFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The ONNX file to write.")
    ],
) -> None:
    """Write a linear model on numeric and categorical columns as ONNX.

    Example: novikoff export flowers.nvk -o flowers.onnx
    """
    from novikoff.cli.models import load_model

    check_output(output, model_file)
    load_model(model_file).export(output)
    note(f"Wrote {output}")
