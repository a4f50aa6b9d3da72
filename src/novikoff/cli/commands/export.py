from pathlib import Path

from novikoff.cli.console import note
from novikoff.cli.options import MODEL_FILE
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import option, takes


@takes(
    MODEL_FILE, option("--output -o", "The ONNX file to write.", "FILE", type=Path, required=True)
)
def command(model_file: Path, output: Path) -> None:
    """Write a model of numeric and categorical columns as ONNX.

    Example: novikoff export flowers.nvk -o flowers.onnx
    """
    from novikoff.cli.models import load_model

    check_output(output, model_file)
    load_model(model_file).export(output)
    note(f"Wrote {output}")
