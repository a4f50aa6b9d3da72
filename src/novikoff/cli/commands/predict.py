import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from novikoff.atomic import atomic_write
from novikoff.cli.console import shown_notes
from novikoff.cli.options import DATA_FILES, MODEL_FILE, READING
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Count, option, takes


@takes(
    MODEL_FILE,
    DATA_FILES,
    option("--output -o", "Write here, not to standard output.", "FILE", type=Path),
    option("--scores", "Add the scores.", is_flag=True),
    option("--proba", "Add each class's probability.", is_flag=True),
    option("--top", "Add the K likeliest classes, with their probabilities.", "K", type=Count(1)),
    option("--explain", "Add what pushed each row most toward its class.", is_flag=True),
    option("--copy", "Copy these columns of DATA, such as an id.", "COLUMNS", multiple=True),
    option(
        "--formula-guard/--no-formula-guard guard",
        "Put a ' before text that a spreadsheet would run.",
        default=True,
    ),
    reading=READING,
)
def command(
    model_file: Path,
    data: tuple[str, ...],
    output: Path | None,
    scores: bool,
    proba: bool,
    top: int | None,
    explain: bool,
    copy: tuple[str, ...],
    guard: bool,
    reading: Any,
) -> None:
    """Write a CSV with a prediction for each row.

    Example: novikoff predict flowers.nvk new-flowers.csv -o predictions.csv
    """
    from novikoff.cli.models import load_model_or_tagger
    from novikoff.cli.reports.predictions import Extras, write_predictions
    from novikoff.files.sources import paths_of
    from novikoff.pipeline.model import Model

    output = None if str(output) == "-" else output
    check_output(output, model_file, *paths_of(data))
    model = load_model_or_tagger(model_file)
    extras = Extras(scores, proba, top, explain)
    with shown_notes(), atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if isinstance(model, Model):
            write_predictions(file, model, data, reading, list(copy), extras, guard)
        else:
            from novikoff.cli import tagging

            tagging.predict(file, model, data, reading, copy=copy, **extras._asdict())
