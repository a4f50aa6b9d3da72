"""DuckDB, kept offline and told to take paths and names as they are."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from novikoff.limits import MAX_ROWS
from novikoff.threads import thread_count


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",  # or it would spill into the working folder
        "threads": thread_count(),
    }
    with duckdb.connect(config=settings) as database:
        database.execute("SET enable_progress_bar = false")
        # From a mere sample of a pandas object column, it would round a late 1.6 to 2.
        database.execute(f"SET pandas_analyze_sample = {MAX_ROWS}")
        try:
            yield database
        except RuntimeError as error:  # which is how DuckDB reports Ctrl-C
            if str(error) != "Query interrupted":
                raise
            database.interrupt()  # or closing would wait for the query's threads to finish it
            raise KeyboardInterrupt from None


def exact_path(path: Path) -> str:
    """DuckDB takes a path as a pattern, and a relative one perhaps as a URL."""
    return glob.escape(str(path.resolve()))


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_number(expression: str) -> str:
    """With no NULL, the result is a plain array and not a masked one."""
    return f"coalesce(CAST({expression} AS DOUBLE), 'nan'::DOUBLE)"


def as_text(expression: str) -> str:
    return f"coalesce(CAST({expression} AS VARCHAR), '')"
