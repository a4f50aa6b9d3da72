from typing import Annotated, Any

import typer

from novikoff.cli.console import note, progress_bar, say, say_json, say_table
from novikoff.cli.options import (
    AsJson,
    Data,
    Target,
    column_options,
    reading_options,
    with_options,
)
from novikoff.errors import UsageError


@with_options(reading=reading_options, columns=column_options)
def command(
    data: Data,
    target: Target = None,
    positive: Annotated[
        str | None,
        typer.Option(
            metavar="CLASS", help="Set this class against the rest.", show_default="each in turn"
        ),
    ] = None,
    intercept: Annotated[
        bool, typer.Option(help="Without one, the hyperplane passes through the origin.")
    ] = True,
    effort: Annotated[
        float, typer.Option(metavar="E", help="The work allowed grows with its square.")
    ] = 1.0,
    as_json: AsJson = False,
    *,
    reading: Any,
    columns: Any,
) -> None:
    """Prove that a hyperplane separates the classes, or show rows that rule it out.

    Example: novikoff certify flowers.csv --target species --positive setosa
    """
    from novikoff.model.examples import read_examples
    from novikoff.show import verdict
    from novikoff.theory import Undecided, certify

    examples = read_examples(data, target, reading, columns)
    note(examples.found)
    for text in examples.notes:
        note(f"Note: {text}")
    X, y, classes = examples.X, examples.y, examples.classes
    origin = verdict.Origin(
        examples.features, examples.rows, examples.place, lambda i: classes[y[i]], examples.cells
    )

    if positive is not None or len(classes) == 2:
        chosen = 1 if positive is None else _class_number(examples, positive)
        rest = repr(classes[1 - chosen]) if len(classes) == 2 else "the rest"
        certificate = certify(X, y == chosen, intercept, effort=effort)
        if as_json:
            say_json(verdict.as_json(certificate, classes[chosen], origin))
        else:
            sides = f"{classes[chosen]!r} (+1) against {rest} (-1)"
            _say(verdict.verdict(certificate, sides, origin))
        return

    certificates: dict[str, Any] = dict.fromkeys(classes)
    failure = None
    with progress_bar("Certifying") as progress:
        for number, name in enumerate(classes):
            if progress:
                progress("Certifying", number, len(classes))
            try:
                certificates[name] = certify(X, y == number, intercept, effort=effort)
            except Undecided as error:
                failure = Undecided(f"Class {name!r}: {error}")
    if as_json:
        say_json(verdict.summary_as_json(certificates, origin))
    else:
        _say(verdict.summary(certificates))
    if failure:
        raise failure


def _class_number(examples: Any, name: str) -> int:
    from novikoff.data.recipe.base import listed

    number = int(examples.labels.number([name])[0])
    if number < 0:
        raise UsageError(f"--positive: there is no class {name!r}. Try {listed(examples.classes)}.")
    return number


def _say(blocks: Any) -> None:
    for block in blocks:
        say(block) if isinstance(block, str) else say_table(block, left=5)
