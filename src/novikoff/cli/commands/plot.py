import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from novikoff.cli import tracing
from novikoff.cli.console import note, progress_bar
from novikoff.cli.options import COLUMNS, READING, TARGET
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Count, one_of, option, takes
from novikoff.errors import UsageError

PICTURES = (
    "overview",
    "boundary",
    "update",
    "mistakes",
    "loss",
    "bound",
    "weights",
    "confusion",
    "certificate",
    "labellings",
)
OF_A_MODEL = ("roc", "precision-recall", "reliability", "curves")


@takes(
    tracing.DATA_UNLESS_RANDOM,
    option(
        "--output -o",
        ".png, .svg or .pdf: a still. .gif: the run. .html: a page to step through.",
        "FILE",
        type=Path,
        required=True,
    ),
    TARGET,
    tracing.POSITIVE,
    option(
        "--picture",
        f"For a still: {', '.join(PICTURES + OF_A_MODEL)}.",
        "NAME",
        type=one_of(*PICTURES, *OF_A_MODEL),
        default="overview",
    ),
    option("--step", "Draw the run just after update N.", "N", type=Count(0)),
    option(
        "--model model_file",
        "Draw this model's curves or weights, or judge it on DATA: roc, precision-recall, "
        "reliability or confusion.",
        "MODEL",
        type=Path,
    ),
    option("--top", "Draw a model's N strongest curves or weights.", "N", type=Count(1)),
    run=tracing.RUN,
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: str | None,
    output: Path,
    target: str | None,
    positive: str | None,
    picture: str,
    step: int | None,
    model_file: Path | None,
    top: int | None,
    run: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Draw a run on two classes: a still, an animation, or a page. Or draw a model.

    Example: novikoff plot examples/textbook.csv -o textbook.html
    """
    from novikoff.show.picture_files import checked_suffix, save

    check_output(output, data, model_file)
    if top and not (picture == "curves" or (picture == "weights" and model_file)):
        raise UsageError("--top is for --picture curves, and for --picture weights with --model.")
    if model_file or picture in OF_A_MODEL:
        from novikoff.cli.reports.pictures import draw_model

        if step is not None or any(value is not False for value in run.values()):
            raise UsageError("A model's picture takes no options of a run.")
        chosen = target, positive, columns, reading, top
        draw: Callable[[], None] = partial(draw_model, picture, output, model_file, data, *chosen)
    else:
        checked_suffix(output, picture, step)
        examples = tracing.source(data, target, reading, columns, run)
        draw = partial(save, _two_class_trace(examples, positive, run), output, picture, step)
    with warnings.catch_warnings(record=True) as caught, progress_bar("Drawing"):
        draw()
    # Matplotlib warns once for every letter that it has no font for.
    for text in dict.fromkeys(_plainly(str(warning.message)) for warning in caught):
        note(f"Note: {text}")
    note(f"Wrote {output}")


def _two_class_trace(examples: Any, positive: str | None, run: dict[str, Any]) -> Any:
    if examples:
        tracing.two_sides(examples, positive)  # which asks for a choice among more
    trace = tracing.traced(examples, tracing.exercise(examples, positive, run))
    if trace.float_note:
        note(f"Note: {trace.float_note}")
    return trace


def _plainly(warning: str) -> str:
    if "missing from" in warning:
        return "No font here has all the letters of the names. Install one, such as Noto Sans CJK."
    return warning
