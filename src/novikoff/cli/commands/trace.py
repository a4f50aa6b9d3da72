from typing import Any

from novikoff.cli import tracing
from novikoff.cli.console import say
from novikoff.cli.options import COLUMNS, DATA, READING_WITHOUT_FORMAT, TARGET
from novikoff.cli.parsing import Count, one_of, option, takes


@takes(
    DATA,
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
    columns=COLUMNS,
    reading=READING_WITHOUT_FORMAT,
)
def command(
    data: str,
    target: str | None,
    positive: str | None,
    table_format: str,
    steps: int,
    as_json: bool,
    run: dict[str, Any],
    columns: Any,
    reading: Any,
) -> None:
    """Show every update of a run on two classes, as a table.

    Example: novikoff trace examples/textbook.csv --form dual --format latex
    """
    trace = tracing.traced(tracing.read(data, target, reading, columns), positive, run)
    for line in trace.lines("json" if as_json else table_format, steps or None):
        say(line)
