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
    option("--effort", "More allows a longer search, and gives closer figures.", "E", default=1.0),
    option("--best-margin/--no-best-margin", "If separable, seek the best margin.", default=True),
    option("--bounds/--no-bounds", "If not, bound the fewest errors.", default=True),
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
    best_margin: bool,
    bounds: bool,
    as_json: bool,
    columns: Any,
    reading: Any,
) -> None:
    """Prove that a hyperplane separates the classes, or show rows that rule it out.

    Example: novikoff certify flowers.csv --target species --positive setosa
    """
    from novikoff.pipeline.audit.certifying import Question
    from novikoff.pipeline.audit.sources import positive_class
    from novikoff.show import verdict
    from novikoff.theory import Undecided

    question = Question(intercept, effort, best_margin, bounds)
    examples = tracing.read(data, target, reading, columns)
    y, classes = examples.y, examples.classes
    origin = verdict.Origin(
        examples.features, examples.rows, examples.place, lambda i: classes[y[i]], examples.cells
    )

    if positive is not None or len(classes) == 2:
        chosen = positive_class(examples, positive)
        with progress_bar("Certifying"):
            found = question.ask(examples.X, y == chosen)
        if as_json:
            say_json(verdict.as_json(found, classes[chosen], origin))
        else:
            rest = repr(classes[1 - chosen]) if len(classes) == 2 else "the rest"
            sides = f"{classes[chosen]!r} (+1) against {rest} (-1)"
            say_blocks(verdict.verdict(found, sides, origin), left=5)
        return

    with progress_bar("Certifying") as progress:
        verdicts = question.ask_of_each(examples, progress)
    if as_json:
        say_json(verdict.summary_as_json(verdicts, origin))
    else:
        say_blocks(verdict.summary(verdicts), left=6)
    if undecided := [name for name, found in verdicts.items() if found is None]:
        raise Undecided(
            f"Could not prove whether the class {undecided[0]!r} is separable from the rest. "
            "Try a higher effort, or fewer rows or columns."
        )
