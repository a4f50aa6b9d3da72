import csv
import os
import random
import re

import numpy as np
import pytest

from novikoff.errors import DataError
from novikoff.files import pieces
from novikoff.files.blocks import joined
from novikoff.files.formats.delimited import Delimited
from novikoff.files.formats.plain import read_plain
from novikoff.files.formats.records import Dialect
from novikoff.files.sources import Reading, open_source

TABLE = b'1.5,ab,"-2e3"\r\n,"c,d",0.12345678901234567\n+7,"ab",.5\n"",,4'
NUMBER = re.compile(r"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?")
ROUNDS = int(os.environ.get("NOVIKOFF_FUZZ_ROUNDS", "3000"))


def by_hand(text):
    rows = list(csv.reader(text.removesuffix("\n").split("\n"), strict=True))
    assert all(NUMBER.fullmatch(a) and NUMBER.fullmatch(c) for a, _, c in rows)
    assert not any('"' in word or "\r" in word for _, word, _ in rows)
    return [[float(a or "nan"), word, float(c or "nan")] for a, word, c in rows]


def test_what_it_reads_is_right_and_the_rest_is_declined(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 30)
    rng, read = random.Random(0), 0
    for _ in range(ROUNDS):
        text = bytearray(TABLE)
        for _ in range(rng.randint(0, 2)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 2)] = bytes([rng.choice(b'019,\n\r".e-x ')])
        if columns := read_plain(b"title\n" + text, 6, Dialect(","), 3, {0, 2}):
            np.testing.assert_equal(
                list(map(list, zip(*columns, strict=True))), by_hand(text.decode())
            )
            read += 1
    assert ROUNDS / 3 < read < ROUNDS


def test_quotes_that_enclose_nothing_in_this_dialect_are_declined():
    assert read_plain(b'1,"a"\n', 0, Dialect(",", quoted=False), 2, {0}) is None


def test_a_table_as_r_writes_it_is_plain(tmp_path, monkeypatch):
    monkeypatch.delattr(Delimited, "_query")
    rows = "".join(f'"{i + 1}",{i}.5,"w, {i % 3}"\n' for i in range(20_000))
    (tmp_path / "r.csv").write_text(f'"","x","kind"\n{rows}')
    with open_source(tmp_path / "r.csv", Reading()) as source:
        table = source.read()
    assert table.names == ["x", "kind"]
    assert (table["x"][-1], table["kind"][-1]) == (19_999.5, "w, 1")


def test_many_different_words_are_declined():
    assert read_plain(b"".join(b"1,w%d\n" % i for i in range(500)), 0, Dialect(","), 2, {0}) is None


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
