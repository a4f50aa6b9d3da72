from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from novikoff.cli import tracing
from novikoff.cli.console import note, say
from novikoff.cli.options import COLUMNS, READING_WITHOUT_FORMAT, TARGET
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Bundle, Count, one_of, option, takes
from novikoff.errors import UsageError

if TYPE_CHECKING:
    from novikoff.show.exercise import Exercise

EXPERIMENT = Bundle(
    dict,
    {
        "Experiments": [
            option(
                "--repeat", "Run for N seeds, by default in shuffled order.", "N", type=Count(1)
            ),
            option("--test", "Measure the error on this file.", "FILE"),
            option(
                "--keep",
                "The weights to test.",
                type=one_of("last", "pocket", "averaged"),
                default="last",
            ),
            option("--multiclass", "For more than two classes.", type=one_of("joint", "ovr")),
            option("--save-rows", "Write the rows of --random as CSV.", "FILE", type=Path),
        ]
    },
)


@takes(
    tracing.DATA_UNLESS_RANDOM,
    TARGET,
    tracing.POSITIVE,
    option(
        "--format table_format",
        "CSV and JSON always hold every update.",
        type=one_of("text", "markdown", "latex", "html", "csv", "json"),
        default="text",
    ),
    option(
        "--steps", "Show N updates, from both ends. 0 shows all.", "N", type=Count(0), default=40
    ),
    option("--json as_json", "Short for --format json.", is_flag=True),
    run=tracing.RUN,
    experiment=EXPERIMENT,
    columns=COLUMNS,
    reading=READING_WITHOUT_FORMAT,
)
def command(
    data: str | None,
    target: str | None,
    positive: str | None,
    table_format: str,
    steps: int,
    as_json: bool,
    run: dict[str, Any],
    experiment: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Show every update of a run as a table, or repeat the run for many seeds.

    Example: novikoff trace examples/textbook.csv --form dual --format latex
    """
    from novikoff.show import repeats

    runs, test, saved = experiment["repeat"], experiment["test"], experiment["save_rows"]
    _check(data, experiment)
    run |= {"keep": experiment["keep"], "multiclass": experiment["multiclass"] or "joint"}
    examples = tracing.source(data, target, reading, columns, run)
    if examples and runs:
        run.setdefault("order", "shuffle")
    test = examples and test and examples.like(test, reading)
    exercise = tracing.exercise(examples, positive, run, test)
    table_format = "json" if as_json else table_format
    lines: Iterator[str]
    if runs:
        with tracing.training(examples) as progress:
            if examples:
                found = repeats.repeated(exercise, runs, progress)
            else:
                found = repeats.repeated_on_new_rows(
                    partial(_seeded, run), exercise, runs, progress
                )
        lines = found.lines(table_format)
    else:
        lines = tracing.traced(examples, exercise).lines(table_format, steps or None)
    if saved:
        _save_rows(exercise, saved)
    for line in lines:
        say(line)


def _check(data: str | None, experiment: dict[str, Any]) -> None:
    if experiment["test"] and not data:
        raise UsageError("--test goes with a file. Random rows are tested on more of their kind.")
    if experiment["keep"] != "last" and data and not experiment["test"]:
        raise UsageError("--keep chooses the weights to test. Add --test FILE.")
    if experiment["save_rows"] and (data or experiment["repeat"]):
        raise UsageError("--save-rows writes the rows of one run with --random.")
    check_output(experiment["save_rows"])


def _seeded(run: dict[str, Any], seed: int) -> "Exercise":
    return tracing.exercise(None, None, {**run, "random_state": seed})


def _save_rows(exercise: "Exercise", path: Path) -> None:
    import numpy as np

    from novikoff.atomic import atomic_write

    table = np.column_stack([exercise.X, 2 * exercise.labels - 1])
    with atomic_write(path) as file:
        np.savetxt(
            file, table, "%.15g", ",", header=",".join([*exercise.features, "y"]), comments=""
        )
    note(f"Wrote {path}")
