from pathlib import Path
from typing import Annotated, Any

import typer

from novikoff.cli.console import progress_bar, say_json, shown_notes
from novikoff.cli.learning_options import learning_options
from novikoff.cli.options import (
    AsJson,
    DataFiles,
    Target,
    column_options,
    panel,
    reading_options,
    with_options,
)
from novikoff.cli.outputs import check_output, checkpoint_for

_large = panel("Large data")


@with_options(learning=learning_options, columns=column_options, reading=reading_options)
def command(
    data: DataFiles,
    target: Target = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the model here.")
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Report the accuracy on this file too.", allow_dash=True),
    ] = None,
    cv: Annotated[
        int | None, typer.Option(metavar="K", help="Estimate the accuracy with K folds.")
    ] = None,
    stream: Annotated[
        bool | None,
        _large("Keep the rows on disk.", "--stream/--no-stream", show_default="past 512 MiB"),
    ] = None,
    cluster: Annotated[
        str | None, _large("A Dask scheduler, or local. Each file is a shard.", metavar="ADDRESS")
    ] = None,
    resume: Annotated[
        Path | None, _large("Go on from a model, or from MODEL.checkpoint.", metavar="MODEL")
    ] = None,
    as_json: AsJson = False,
    *,
    learning: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Train a model on a file, and report how well it does.

    Example: novikoff train flowers.csv --target species --cv 5 -o flowers.nvk
    """
    from novikoff.data.sources import paths_of

    inputs = [*paths_of(data), *paths_of(test)]
    check_output(output, *inputs)
    checkpoint = checkpoint_for(output, resume, *inputs)
    for path in set(paths_of(test)) - {"-"}:
        Path(path).stat()  # a mistyped name must not wait for the end of training
    with shown_notes(), progress_bar("Reading") as progress:
        from novikoff.cli.reports import training
        from novikoff.model.training import train

        settings = {**learning, **vars(columns), **vars(reading)}
        settings.update(stream=stream, cluster=cluster, resume=resume, checkpoint=checkpoint)
        model = train(data, target, cv=cv, progress=progress, **settings)
        if output:
            model.save(output)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        tested = model.evaluate(test, **vars(reading)) if test else None
    if as_json:
        say_json(training.as_json(model, tested))
    else:
        training.show(model, tested, output)
