"""What the user says about columns, and which columns are meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from novikoff.errors import UsageError
from novikoff.features.base import listed
from novikoff.features.spelling import folded

ColumnName = str | int  # a name, else a number from 1
ColumnNames = ColumnName | Sequence[ColumnName]


@dataclass(frozen=True)
class Columns:
    """Overrides of the guess at what each column holds."""

    ignore: ColumnNames = ()
    numeric: ColumnNames = ()
    categorical: ColumnNames = ()
    text: ColumnNames = ()

    def kinds(self, names: Sequence[str]) -> dict[str, str]:
        """For each column that was mentioned, the field that mentions it."""
        kinds: dict[str, str] = {}
        for kind, wanted in vars(self).items():
            for name in find_columns(wanted, names, f"--{kind}"):
                if kinds.setdefault(name, kind) != kind:
                    raise UsageError(
                        f"Column {name!r} is under both --{kinds[name]} and --{kind}. Choose one."
                    )
        return kinds


def find_columns(wanted: ColumnNames | None, names: Sequence[str], option: str) -> list[str]:
    """Like `find_column`, for several. One entry may list them with commas."""
    entries = [wanted] if isinstance(wanted, str | int) else [] if wanted is None else wanted
    return [
        find_column(part, names, option)
        for entry in map(str, entries)
        for part in ([entry] if match_column(entry, names) else entry.split(","))
    ]


def find_column(wanted: ColumnName, names: Sequence[str], option: str) -> str:
    """The column with this name, else with this number from 1."""
    wanted = str(wanted).strip()
    if name := match_column(wanted, names):
        return name
    if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    close = get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {listed(names, 20)}."
    raise UsageError(
        f"{option}: there is no column {wanted!r}. {hint} "
        f"Give a name, or a number from 1 to {len(names)}."
    )


def match_column(wanted: str, names: Sequence[str]) -> str | None:
    """The column with this name, else the only one that differs just in case or spaces."""
    if wanted in names:
        return wanted
    alike = [name for name in names if folded(name) == folded(wanted)]
    return alike[0] if len(alike) == 1 else None
