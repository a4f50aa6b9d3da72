"""From a file to two classes and to a trace, for the commands that show or prove."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from novikoff.cli import learning_options as shared
from novikoff.cli.console import note, progress_bar
from novikoff.cli.parsing import Bundle, Count, option
from novikoff.errors import UsageError

if TYPE_CHECKING:
    from novikoff.features.examples import Examples
    from novikoff.show.trace import Trace

POSITIVE = option("--positive", "Set this class, as +1, against the rest.", "CLASS")


def _run(form: str | None, **given: Any) -> dict[str, Any]:
    """Fields of `Options`, and `start`."""
    return shared.settings_from(form=form or ("dual" if given["kernel"] else "primal"), **given)


RUN = Bundle(
    _run,
    {
        "The run (as in the textbook unless given)": [
            shared.FORM,
            option(
                "--order",
                "cyclic, first, random, shuffle, or rows such as 1,3,3.",
                "ORDER",
                default="cyclic",
            ),
            shared.RATE,
            shared.MARGIN,
            option("--start", "The first weights, then b, such as 1,0,-2.", "W,B"),
            shared.INTERCEPT,
            shared.PASSES,
            shared.MAX_UPDATES,
            option("--seed random_state", "For a random order.", "N", type=Count(0)),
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


def traced(examples: "Examples", positive: str | None, run: dict[str, Any]) -> "Trace":
    from novikoff.pipeline.model import naming_rows
    from novikoff.show.trace import Trace
    from novikoff.training import Options, new_learner
    from novikoff.training.stopping import FEWEST_PASSES

    (chosen, sides), X, run = two_sides(examples, positive), examples.X, dict(run)
    start = _numbers("--start", run.pop("start"), float) if "start" in run else None
    if not run["order"].isalpha():
        run["order"] = _listed_rows(examples, run["order"])
    learner = new_learner(Options(**run, keep="last", record=True), X.shape[1], 2)
    if start:
        if len(start) != X.shape[1] + 1 or run["form"] == "dual":
            raise UsageError(f"--start takes {X.shape[1]} weights, then b, and not the dual form.")
        if not all(map(math.isfinite, start)):
            raise UsageError("--start takes finite numbers.")
        learner.start_from(start[:-1], start[-1])
    with naming_rows(examples.table), progress_bar("Training") as bar:
        progress = partial(bar, "Training") if bar else None
        labels = examples.y == chosen
        trace = Trace(learner, X, labels, None, sides, examples.features, progress, FEWEST_PASSES)
    trace.row_numbers = examples.rows + 1
    return trace


def _listed_rows(examples: "Examples", text: str) -> list[int]:
    positions = {row + 1: position for position, row in enumerate(examples.rows.tolist())}
    try:
        return [positions[row] for row in _numbers("--order", text, int)]
    except KeyError as error:
        raise UsageError(f"--order: no row {error} has a label. Rows count from 1.") from None


def _numbers(option: str, text: str, kind: type) -> list[Any]:
    try:
        return [kind(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{option} takes numbers with commas between, not {text!r}.") from None
