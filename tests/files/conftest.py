import pytest

from novikoff.files.sources import Reading, open_source


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="data"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def columns_of():
    """A source's columns as lists, with None for NaN or empty. Its blocks must give the same."""

    def listed(table):
        return {n: [v if v == v != "" else None for v in table[n].tolist()] for n in table.names}

    def read(source, expected=None, text=(), **options):
        with open_source(source, Reading(**options), expected) as opened:
            table = opened.read(text)
            worded = [name for name in table.names if table[name].dtype == object]
            size = max(2, len(table) // 2)
            blocks = list(opened.blocks(size, worded))
            assert max(map(len, blocks)) <= size
            joined = {n: [v for block in blocks for v in listed(block)[n]] for n in table.names}
            assert joined == listed(table)
            assert blocks[-1].place(len(blocks[-1]) - 1) == table.place(len(table) - 1)
        return joined

    return read
