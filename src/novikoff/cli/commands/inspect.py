from pathlib import Path

from novikoff.cli.console import say_json
from novikoff.cli.options import AS_JSON, MODEL_FILE
from novikoff.cli.parsing import Count, option, takes


@takes(
    MODEL_FILE,
    option(
        "--top",
        "Show the N strongest weights and curves; --json has them all.",
        "N",
        type=Count(1),
        default=30,
    ),
    AS_JSON,
)
def command(model_file: Path, top: int, as_json: bool) -> None:
    """Show a model's settings, its columns, and its weights and curves in the data's own units.

    Example: novikoff inspect flowers.nvk
    """
    from novikoff.cli.models import load_model_or_tagger
    from novikoff.cli.reports import inspection
    from novikoff.pipeline.model import Model

    if not isinstance(model := load_model_or_tagger(model_file), Model):
        from novikoff.cli.reports.tagger import show_weights

        show_weights(model, top, as_json)
    elif as_json:
        say_json(inspection.as_json(model))
    else:
        inspection.show(model, top)
