import numpy as np
import pytest

from novikoff.files.table import Table


@pytest.fixture(scope="session")
def table():
    """Make a table from lists: one that holds a str becomes a text column."""

    def make(**columns):
        typed = {
            name: np.array([cell or "" for cell in cells], object)
            if any(isinstance(cell, str) for cell in cells)
            else np.array(cells, float)
            for name, cells in columns.items()
        }
        return Table(typed, lambda row: f"line {row + 2}")

    return make


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write
