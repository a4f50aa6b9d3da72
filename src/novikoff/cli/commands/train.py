from pathlib import Path
from typing import Any

from novikoff.cli.console import progress_bar, say_json, shown_notes
from novikoff.cli.learning_options import LEARNING
from novikoff.cli.options import AS_JSON, COLUMNS, DATA_FILES, READING, TARGET
from novikoff.cli.outputs import check_output, checkpoint_for
from novikoff.cli.parsing import Bundle, one_of, option, takes

_DECIDING = [
    option("--positive", "The class that scores, thresholds and AUC refer to.", "CLASS"),
    option("--precision", "Save a threshold that gives this precision.", "P", type=float),
    option("--recall", "Save a threshold that gives this recall.", "R", type=float),
    option("--cost", "Or one of least cost, given those of the two errors.", "FP,FN"),
]
_ACCURACY = [
    option("--tune", "Race many settings, and keep the best.", is_flag=True),
    option("--curves/--no-curves", "Learn a curve for each numeric column.", default=None),
    option("--pairs/--no-pairs", "Text gives pairs of words too, by default.", default=None),
    option("--characters/--no-characters", "Text gives runs of characters too.", default=None),
    option(
        "--scaling",
        "A scale for each column, one for all, or one if they share a unit.",
        type=one_of("each", "shared", "auto"),
    ),
]
_ROLES = [
    option("--weight", "Each row counts so many times.", "COLUMN"),
    option("--group", "Folds keep the rows of a group together.", "COLUMN"),
    option("--time", "Folds test on later rows than they learn from.", "COLUMN"),
]
_LARGE = [
    option(
        "--stream/--no-stream", "Keep the rows on disk.", default=None, show_default="past 512 MiB"
    ),
    option("--cluster", "A Dask scheduler, or local. Each file is a shard.", "ADDRESS"),
    option("--resume", "Go on from a model, or from MODEL.checkpoint.", "MODEL", type=Path),
]


@takes(
    DATA_FILES,
    TARGET,
    option("--output -o", "Save the model here.", "MODEL", type=Path),
    option("--test", "Judge the model on this file too.", "FILE", type=Path),
    option("--cv", "Judge it on unseen rows, with K folds.", "K", type=int),
    AS_JSON,
    deciding=Bundle(
        dict, {"Deciding between two classes": _DECIDING, "Columns that are not features": _ROLES}
    ),
    accuracy=Bundle(dict, {"More accuracy": _ACCURACY}),
    learning=LEARNING,
    large=Bundle(dict, {"Large data": _LARGE}),
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: tuple[str, ...],
    target: str | None,
    output: Path | None,
    test: Path | None,
    cv: int | None,
    as_json: bool,
    deciding: dict[str, Any],
    accuracy: dict[str, Any],
    learning: dict[str, Any],
    large: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Train a model on a file, and report how well it does.

    Example: novikoff train flowers.csv --target species --cv 5 -o flowers.nvk
    """
    from novikoff.files.sources import paths_of

    inputs = [*paths_of(data), *paths_of(test)]
    check_output(output, *inputs)
    checkpoint = checkpoint_for(output, large["resume"], *inputs)
    with shown_notes(), progress_bar("Reading") as progress:
        from novikoff.cli.reports import training
        from novikoff.pipeline.train import train

        settings = {**deciding, **accuracy, **learning, **large, **vars(columns), **vars(reading)}
        settings |= {"cv": cv, "test": test, "output": output, "checkpoint": checkpoint}
        model = train(data, target, progress=progress, **settings)
    if as_json:
        say_json(training.as_json(model))
    else:
        training.show(model, output)
