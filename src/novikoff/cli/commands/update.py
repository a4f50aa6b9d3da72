from pathlib import Path
from typing import Any

from novikoff.cli.console import say_fields, say_json, shown_notes
from novikoff.cli.options import AS_JSON, DATA_FILES, MODEL_FILE, READING
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import option, takes


@takes(
    MODEL_FILE,
    DATA_FILES,
    option("--output -o", "Save the new model here.", "NEW", type=Path, required=True),
    option("--target -t", "The label.", "COLUMN", show_default="as in training"),
    AS_JSON,
    reading=READING,
)
def command(
    model_file: Path,
    data: tuple[str, ...],
    output: Path,
    target: str | None,
    as_json: bool,
    reading: Any,
) -> None:
    """Teach a model a few rows: corrections, and new classes, categories or words.

    Example: novikoff update flowers.nvk corrections.csv -o flowers-2.nvk
    """
    from novikoff.cli.models import load_model_or_tagger
    from novikoff.cli.reports.evaluation import share
    from novikoff.files.sources import paths_of
    from novikoff.pipeline.model import Model

    check_output(output, *paths_of(data))
    if not isinstance(old := load_model_or_tagger(model_file), Model):
        from novikoff.cli import tagging

        tagging.update(old, data, target, reading, output, as_json)
        return
    with shown_notes():
        new = old.update(data, target, **vars(reading))
    new.save(output)
    report, added = new.report, new.recipe.width - old.recipe.width
    assert report
    if as_json:
        counts = {"rows": report.rows, "features": new.recipe.width, "new_features": added}
        results = {"classes": new.labels.names, "train_accuracy": report.train_accuracy}
        say_json({**counts, **results, "notes": report.notes})
    else:
        say_fields(
            [
                ("Features", f"{new.recipe.width:,}, with {added:,} new"),
                ("Accuracy", f"{share(report.train_accuracy, report.rows)} on these rows"),
                ("Saved", str(output)),
            ]
        )
