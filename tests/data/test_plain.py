import os
import random
import re

import numpy as np

from novikoff.data import pieces
from novikoff.data.formats.plain import read_plain

TABLE = b"1.5,ab,-2e3\r\n,cd,0.12345678901234567\n+7,ab,.5\n3,,4"
NUMBER = re.compile(r"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?")
ROUNDS = int(os.environ.get("NOVIKOFF_FUZZ_ROUNDS", "3000"))


def by_hand(text):
    rows = [line.removesuffix("\r").split(",") for line in text.removesuffix("\n").split("\n")]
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
        if columns := read_plain(b"title\n" + text, 6, ",", 3, {0, 2}):
            np.testing.assert_equal(
                list(map(list, zip(*columns, strict=True))), by_hand(text.decode())
            )
            read += 1
    assert ROUNDS / 3 < read < ROUNDS


def test_many_different_words_are_declined():
    assert read_plain(b"".join(b"1,w%d\n" % i for i in range(500)), 0, ",", 2, {0}) is None
