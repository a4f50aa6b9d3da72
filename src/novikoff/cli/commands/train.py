from pathlib import Path
from typing import Annotated, Any

import typer

from novikoff.cli.console import progress_bar, say_json, shown_notes
from novikoff.cli.learning_options import learning_options
from novikoff.cli.options import AsJson, Data, Target, column_options, reading_options, with_options
from novikoff.cli.outputs import check_output


@with_options(learning=learning_options, columns=column_options, reading=reading_options)
def command(
    data: Data,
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
    as_json: AsJson = False,
    *,
    learning: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Train a model on a file, and report how well it does.

    Example: novikoff train flowers.csv --target species --cv 5 -o flowers.nvk
    """
    check_output(output, data, test)
    if test is not None and str(test) != "-":
        test.stat()  # a mistyped name must not wait for the end of training
    with shown_notes(), progress_bar("Reading") as progress:
        from novikoff.cli.reports import training
        from novikoff.model.training import train

        settings = {**learning, **vars(columns), **vars(reading)}
        model = train(data, target, cv=cv, progress=progress, **settings)
        if output:
            model.save(output)
        tested = model.evaluate(test, **vars(reading)) if test else None
    if as_json:
        say_json(training.as_json(model, tested))
    else:
        training.show(model, tested, output)
