import numpy as np
import pytest

from novikoff.files.table import Table


@pytest.fixture(scope="session")
def table():
    """Make a table from lists: one that holds a str becomes a text column."""

    def make(**columns):
        typed = {
            name: np.array(cells, object if any(isinstance(c, str) for c in cells) else float)
            for name, cells in columns.items()
        }
        return Table(typed, lambda row: f"line {row + 2}")

    return make
