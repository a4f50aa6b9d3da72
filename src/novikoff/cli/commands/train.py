from pathlib import Path
from typing import Any

from novikoff.cli.console import progress_bar, say_json, shown_notes
from novikoff.cli.learning_options import LEARNING
from novikoff.cli.options import AS_JSON, COLUMNS, DATA_FILES, READING, TARGET
from novikoff.cli.outputs import check_output, checkpoint_for
from novikoff.cli.parsing import Bundle, option, takes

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
    option("--test", "Report the accuracy on this file too.", "FILE", type=Path),
    option("--cv", "Estimate the accuracy with K folds.", "K", type=int),
    AS_JSON,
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
    for path in set(paths_of(test)) - {"-"}:
        Path(path).stat()  # a mistyped name must not wait for the end of training
    with shown_notes(), progress_bar("Reading") as progress:
        from novikoff.cli.reports import training
        from novikoff.pipeline.train import train

        settings = {**learning, **large, **vars(columns), **vars(reading)}
        model = train(data, target, cv=cv, checkpoint=checkpoint, progress=progress, **settings)
        if output:
            model.save(output)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        tested = model.evaluate(test, **vars(reading)) if test else None
    if as_json:
        say_json(training.as_json(model, tested))
    else:
        training.show(model, tested, output)
