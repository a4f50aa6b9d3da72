"""The compiled reader of delimited text gives what the one in Python does."""

import os
import random

import numpy as np
import pytest

from novikoff.errors import DataError
from novikoff.files import pieces
from novikoff.files.blocks import joined
from novikoff.files.formats import delimited
from novikoff.files.formats.grid import CellGrid
from novikoff.files.sources import Reading, open_source

ROUNDS = int(os.environ.get("NOVIKOFF_FUZZ_ROUNDS", "600"))
NUMBERS = ["1.5", "-2e3", "7", ".5", "1.234", "0.12345678901234567", "1" * 25, "NA", "", "?"]
WORDS = ["ab", "é", '"c,d"', '"say ""hi"""', '"two\nlines"', "NA", "", " pad ", "1"]
SCRAPS = [*'019,;\t\n\r".e-x #\0\xa0', '""', "\r\n"]


def outcome(path, rows):
    """All that a caller can learn from the file."""
    try:
        with open_source(path) as source:
            table = joined(list(source.blocks(rows, source.names))) if rows else source.read()
            places = list(map(table.place, range(len(table))))
            return table.columns, places, source.notes, {} if rows else table.clues
    except DataError as error:
        return str(error)


def test_both_readers_agree_on_scrambled_tables(monkeypatch, saved):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 30)
    by_line, tables_of = [], CellGrid._tables_of
    monkeypatch.setattr(CellGrid, "_tables_of", lambda *a: by_line.append(1) or tables_of(*a))
    rng, compiled = random.Random(0), 0
    for _ in range(ROUNDS):
        delimiter, mark = rng.choice(",,;\t| "), rng.choice("..,")
        numbers = [n.replace(".", mark) for n in NUMBERS if delimiter != " " or n]
        numbers = [f'"{n}"' if delimiter in n or rng.random() < 0.1 else n for n in numbers]
        words = WORDS if delimiter != " " else WORDS[:4]
        rows = [[rng.choice(cells) for cells in (numbers, words, numbers)] for _ in range(8)]
        text = "".join(delimiter.join(row) + "\n" for row in [["a", "b", "c"], *rows])
        for _ in range(rng.choice([0, 0, 1, 2])):
            at = rng.randrange(6, len(text))
            text = text[:at] + rng.choice(SCRAPS) + text[at + rng.randint(0, 2) :]
        path, rows = saved(text), rng.choice([None, None, 3])
        monkeypatch.setattr(delimited, "SMALL_BYTES", 2**60)
        expected = outcome(path, rows)
        monkeypatch.setattr(delimited, "SMALL_BYTES", 0)
        by_line.clear()
        np.testing.assert_equal(outcome(path, rows), expected, repr(text))
        compiled += not by_line and not isinstance(expected, str)
    assert ROUNDS / 3 < compiled < ROUNDS


@pytest.mark.parametrize(
    ("row", "last"),
    [
        ('"{i}",{i}.5,"w, {i}"', [19_999.5, "w, 19999"]),
        ("{i},NA,w", [np.nan, "w"]),
    ],
    ids=["as R writes it", "missing numbers"],
)
def test_usual_tables_need_no_python(row, last, saved, monkeypatch):
    monkeypatch.delattr(CellGrid, "_tables_of")
    rows = "".join(row.format(i=i) + "     \n" for i in range(1, 20_000))
    with open_source(saved(f'"","x","kind"\n0,1,w\n{rows}')) as source:
        table = source.read()
    np.testing.assert_equal([table["x"][-1], table["kind"][-1]], last)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("late", ["", "\n", '7,"a\nb"\n', "7,a\r8,b\r", "# remark\n"])
def test_blocks_go_on_rightly_from_the_first_line_that_is_not_plain(tmp_path, late, end):
    path, half = tmp_path / "table.csv", "".join(f"{i}.5,w{i % 9}{end}" for i in range(20_000))
    text = f"\ufeffTitle{end}x,kind{end}{half}{late}{half}"
    path.write_bytes(text.encode())
    with open_source(path, Reading()) as source:
        whole, blocks = source.read(), list(source.blocks(3000))
        assert max(map(len, blocks)) <= 3000
        np.testing.assert_equal(joined(blocks).columns, whole.columns)
        for table in (whole, joined(blocks)):
            assert table.place(19_999) == f"{path}, line 20002"
            assert table.place(len(table) - 1) == f"{path}, line {len(text.splitlines())}"
    path.write_bytes(f"{text}1,a,too many{end}".encode())
    fault = pytest.raises(DataError, match=f"line {len(text.splitlines()) + 1} ")
    with open_source(path, Reading()) as source, fault:
        list(source.blocks(3000))
