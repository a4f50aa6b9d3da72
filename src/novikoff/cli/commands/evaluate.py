from pathlib import Path
from typing import Any

from novikoff.cli.console import say_json, shown_notes
from novikoff.cli.options import AS_JSON, DATA_FILES, MODEL_FILE, READING
from novikoff.cli.parsing import option, takes


@takes(
    MODEL_FILE,
    DATA_FILES,
    option("--target -t", "The label.", "COLUMN", show_default="as in training"),
    AS_JSON,
    reading=READING,
)
def command(
    model_file: Path, data: tuple[str, ...], target: str | None, as_json: bool, reading: Any
) -> None:
    """Compare a model's predictions with the labels in a file.

    Example: novikoff evaluate flowers.nvk more-flowers.csv
    """
    from novikoff.cli.models import load_model_or_tagger
    from novikoff.cli.reports import evaluation
    from novikoff.pipeline.model import Model

    if not isinstance(model := load_model_or_tagger(model_file), Model):
        from novikoff.cli import tagging

        tagging.evaluate(model, data, target, reading, as_json)
        return
    with shown_notes():
        result = model.evaluate(data, target, **vars(reading))
    if as_json:
        say_json(evaluation.as_json(result))
    else:
        evaluation.show(result)
