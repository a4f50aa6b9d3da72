from typing import Any

from novikoff.cli import tracing
from novikoff.cli.console import progress_bar, say_blocks, say_json
from novikoff.cli.options import AS_JSON, COLUMNS, DATA, READING, TARGET
from novikoff.cli.parsing import option, takes


@takes(
    DATA,
    TARGET,
    option("--positive", "Set this class against the rest.", "CLASS", show_default="each in turn"),
    option(
        "--intercept/--no-intercept",
        "Without one, the hyperplane passes through the origin.",
        default=True,
    ),
    option("--effort", "The work allowed grows with its square.", "E", default=1.0),
    AS_JSON,
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: str,
    target: str | None,
    positive: str | None,
    intercept: bool,
    effort: float,
    as_json: bool,
    columns: Any,
    reading: Any,
) -> None:
    """Prove that a hyperplane separates the classes, or show rows that rule it out.

    Example: novikoff certify flowers.csv --target species --positive setosa
    """
    from novikoff.show import verdict
    from novikoff.theory import Undecided, certify

    examples = tracing.read(data, target, reading, columns)
    X, y, classes = examples.X, examples.y, examples.classes
    origin = verdict.Origin(
        examples.features, examples.rows, examples.place, lambda i: classes[y[i]], examples.cells
    )

    if positive is not None or len(classes) == 2:
        chosen, (other, name) = tracing.two_sides(examples, positive)
        with progress_bar("Certifying"):
            certificate = certify(X, y == chosen, intercept, effort=effort)
        if as_json:
            say_json(verdict.as_json(certificate, name, origin))
        else:
            rest = repr(other) if len(classes) == 2 else other
            sides = f"{name!r} (+1) against {rest} (-1)"
            say_blocks(verdict.verdict(certificate, sides, origin), left=5)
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
        say_blocks(verdict.summary(certificates), left=5)
    if failure:
        raise failure
