"""A distinct name for every column."""

from collections.abc import Sequence

from novikoff.errors import DataError
from novikoff.files.cells import unquoted
from novikoff.files.reading import Expected
from novikoff.files.source import Source
from novikoff.limits import MAX_COLUMNS

# What pandas calls its index when it saves a table or has loaded such a file, and what Dask does.
ROW_COUNTERS = ("", "Unnamed: 0", "__index_level_0__", "__null_dask_index__")


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise DataError(
            f"{name} has {width:,} columns, past the limit of {MAX_COLUMNS:,}. "
            "Save data this wide in LIBSVM format."
        )


def column_names(
    source: Source, width: int, header: Sequence[str] | None, expected: Expected | None
) -> list[str]:
    check_width(source.name, width)
    known = set(expected.names if expected else ())
    header = header and [name if name in known else unquoted(name) for name in header]
    if expected and not (header and (expected.has_header or set(header) & known)):
        return _by_position(source, width, expected)
    names: dict[str, None] = {}
    for number, given in enumerate(header or [""] * width, 1):
        name = given or f"column{number}"
        while name in names:
            name += f"_{number}"
        if given and name != given:
            source.note(f"{source.name}: {given!r} names two columns. The later is now {name!r}.")
        names[name] = None
    return list(names)


def _by_position(source: Source, width: int, expected: Expected) -> list[str]:
    features = [name for name in expected.names if name != expected.label]
    if width not in (len(features), len(expected.names)):
        if expected.label is None:  # a later part of the same table, whose reader will say more
            return [f"column{number}" for number in range(1, width + 1)]
        raise DataError(
            f"{source.name} has {width} columns, but the model takes {len(features)}, or "
            f"{len(expected.names)} with the label. Without names in both files, columns are "
            "matched by position: give them as in the training file."
        )
    if source.has_header != expected.has_header:
        source.note(
            f"Only one of {source.name} and the training file has a header, so columns are "
            "matched by position."
        )
    return features if width == len(features) else list(expected.names)
