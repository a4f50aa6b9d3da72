from pathlib import Path
from typing import Any

from novikoff.atomic import atomic_write
from novikoff.cli.console import note, progress_bar, say_blocks, say_json, shown_notes
from novikoff.cli.options import AS_JSON, COLUMNS, DATA_FILES, READING, TARGET
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Count, option, takes


@takes(
    DATA_FILES,
    TARGET,
    option(
        "--top",
        "List only the K worst suspects.",
        "K",
        type=Count(min=0),
        show_default="20 on the screen, all in JSON and files",
    ),
    option("--output -o", "Write the suspects here, with their cells, as CSV.", "FILE", type=Path),
    option("--seed", "Deals the rows into folds.", "N", type=Count(min=0), default=0),
    AS_JSON,
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: tuple[str, ...],
    target: str | None,
    top: int | None,
    output: Path | None,
    seed: int,
    as_json: bool,
    columns: Any,
    reading: Any,
) -> None:
    """Find suspect labels, rows that contradict each other, and columns that leak the label.

    Example: novikoff audit customers.csv --target churned -o suspects.csv
    """
    from novikoff.cli.reports import audit as report
    from novikoff.features.labelled import read_labelled
    from novikoff.files.sources import paths_of
    from novikoff.pipeline.audit.auditing import SHOWN_SUSPECTS, audit_rows

    check_output(output, *paths_of(data))
    shown = SHOWN_SUSPECTS if top is None else top
    with shown_notes(), progress_bar("Reading") as progress:
        rows = read_labelled(data, target, reading, columns)
        found = audit_rows(rows, top if output or as_json else shown, seed, progress)
    if output:
        with atomic_write(output) as file:
            report.write_suspects(file, found, rows, note)
        note(f"Wrote {output}")
    if as_json:
        say_json(report.as_json(found, rows))
    else:
        say_blocks(report.blocks(found, rows, shown), left=6)
