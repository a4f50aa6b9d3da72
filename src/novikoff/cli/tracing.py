"""From a file to two classes and to a trace, for the commands that show or prove."""

import math
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from click import Argument

from novikoff.cli import learning_options as shared
from novikoff.cli.console import note, progress_bar
from novikoff.cli.options import DATA
from novikoff.cli.parsing import Bundle, Count, one_of, option
from novikoff.errors import UsageError

if TYPE_CHECKING:
    from novikoff.features.examples import Examples
    from novikoff.show.exercise import Exercise
    from novikoff.show.trace import Trace
    from novikoff.training.learner import Progress

DATA_UNLESS_RANDOM = Argument(["data"], required=False, help=DATA.help)
POSITIVE = option("--positive", "Set this class, as +1, against the rest.", "CLASS")


def _run(**given: Any) -> dict[str, Any]:
    """Keywords of `novikoff.trace`."""
    run = shared.settings_from(**given)
    if "kernel" in run:
        run.setdefault("form", "dual")
    if "start" in run:
        run["start"] = _numbers("--start", run["start"], float)
        if not all(map(math.isfinite, run["start"])):
            raise UsageError("--start takes finite numbers.")
    if "random" in run:
        shape = _numbers("--random", run["random"], float)
        if len(shape) > 3 or not all(count.is_integer() for count in shape[:2]):
            raise UsageError("--random takes the rows, columns and margin, such as 20,2,0.1.")
        rows, columns, margin = shape + [2, 0][len(shape) - 1 :]
        run["random"] = int(rows), int(columns), margin
    return run


RUN = Bundle(
    _run,
    {
        "The run (as in the textbook unless given)": [
            shared.FORM,
            option("--order", "cyclic, first, random, shuffle, or rows such as 1,3,3.", "ORDER"),
            shared.RATE,
            shared.MARGIN,
            shared.RULE,
            option(
                "--zero",
                "A score of 0 is a mistake for both classes, or it predicts -1.",
                type=one_of("mistake", "negative"),
            ),
            option("--start", "The first weights, then b, such as 1,0,-2.", "W,B"),
            shared.INTERCEPT,
            shared.PASSES,
            shared.MAX_UPDATES,
            option(
                "--seed random_state", "For a random order and random rows.", "N", type=Count(0)
            ),
            option("--float", "Compute in float64, and not with exact decimals.", is_flag=True),
            option(
                "--random",
                "In place of DATA: N separable rows of D columns, with a margin of at least M.",
                "N,D,M",
            ),
        ],
        shared.KERNEL_TITLE: shared.KERNELS,
    },
)


def read(data: str, target: str | None, reading: Any, columns: Any) -> "Examples":
    """The file's rows in their own units, with a word on how they were read."""
    from novikoff.features.examples import read_examples

    with progress_bar("Reading"):
        examples = read_examples(data, target, reading, columns)
    note(f"Read {examples.found}")
    for text in examples.notes:
        note(f"Note: {text}")
    return examples


def two_sides(examples: "Examples", positive: str | None) -> tuple[int, list[str]]:
    """The number of the class that is +1, and the names of the -1 and +1 sides."""
    from novikoff.features.base import listed

    classes = examples.classes
    if positive is None and len(classes) > 2:
        raise UsageError(f"Choose the class that is +1 with --positive: one of {listed(classes)}.")
    chosen = 1 if positive is None else int(examples.labels.number([positive])[0])
    if chosen < 0:
        raise UsageError(f"--positive: there is no class {positive!r}. Try {listed(classes)}.")
    return chosen, [classes[1 - chosen] if len(classes) == 2 else "the rest", classes[chosen]]


def explain_signs(classes: list[str]) -> None:
    """Of two classes with none chosen, say which became +1."""
    from novikoff.show.table import are_signs

    if not are_signs(classes) and classes != ["0", "1"]:
        note(
            f"Note: {classes[1]} is +1, since it sorts last. "
            f"To swap the signs, add --positive {shlex.quote(classes[0])}"
        )


def source(
    data: str | None, target: str | None, reading: Any, columns: Any, run: dict[str, Any]
) -> "Examples | None":
    """None for random rows."""
    if (data is None) != ("random" in run):
        raise UsageError("Name a file, or ask for random rows with --random, but not both.")
    return None if data is None else read(data, target, reading, columns)


def exercise(
    examples: "Examples | None", positive: str | None, run: dict[str, Any], test: Any = None
) -> "Exercise":
    from novikoff.show.exercise import Exercise, against_the_rest, exercise_of, with_options
    from novikoff.training import Options
    from novikoff.training.matrix import prepared

    if not run.get("order", "cyclic").isalpha():
        numbers = range(run["random"][0]) if examples is None else examples.rows.tolist()
        run = {**run, "order": _listed_rows(numbers, run["order"])}
    if examples is None:
        if positive is not None:
            raise UsageError("Random rows have the classes -1 and +1. Leave out --positive.")
        return exercise_of(None, None, **run)
    X, test = prepared(examples.X), test and (prepared(test[0]), test[1])
    rows = Exercise(X, examples.y, examples.classes, examples.features, Options(), test=test)
    if positive is not None:
        rows = against_the_rest(rows, two_sides(examples, positive)[0])
    elif len(rows.classes) == 2:
        explain_signs(rows.classes)
    return with_options(rows, **run)


@contextmanager
def training(examples: "Examples | None") -> Iterator["Progress | None"]:
    """Shows the progress, and names a faulty row by its place in the file."""
    from novikoff.pipeline.model import naming_rows

    naming = naming_rows(examples.table) if examples else nullcontext()
    with naming, progress_bar("Training") as bar:
        yield partial(bar, "Training") if bar else None


def traced(examples: "Examples | None", exercise: "Exercise") -> "Trace":
    """With rows counted from 1, as in the file."""
    from novikoff.show import trace

    with training(examples) as progress:
        run = trace.traced(exercise, progress)
    run.row_numbers = (examples.rows if examples else run.row_numbers) + 1
    return run


def _listed_rows(numbers: Iterable[int], text: str) -> list[int]:
    positions = {row + 1: position for position, row in enumerate(numbers)}
    try:
        return [positions[row] for row in _numbers("--order", text, int)]
    except KeyError as error:
        raise UsageError(f"--order: no row {error} has a label. Rows count from 1.") from None


def _numbers(option: str, text: str, kind: type) -> list[Any]:
    try:
        return [kind(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{option} takes numbers with commas between, not {text!r}.") from None
