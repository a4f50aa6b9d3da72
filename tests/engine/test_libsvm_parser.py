"""The compiled parser against Python's own `float` and a few plain lines."""

import math
import os
import random
import re
import struct
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest

from novikoff.engine.parsers.libsvm import UNREAD, count_marks, parse
from novikoff.engine.parsers.pairs import PAIRS

MAX_INDEX = 1000
NUMBER = rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
ROUNDS = int(os.environ.get("NOVIKOFF_FUZZ_ROUNDS", 10_000))


def compiled_rows(data):
    """[(line, label, [(index, value), ...]), ...], or the bad line; and the count left unread."""
    text = np.frombuffer(data, np.uint8)
    line_count, colons = count_marks(text)
    assert (line_count, colons) == (data.count(b"\n"), data.count(b":"))
    labels, lines, ends = (np.empty(line_count, kind) for kind in (float, np.int64, np.int64))
    indices, values = np.empty(colons, np.int32), np.empty(colons)
    fault, rows, *_ = parse(
        text, MAX_INDEX, np.empty(1, PAIRS), labels, lines, ends, indices, values
    )
    if fault >= 0:
        return data.count(b"\n", 0, fault), 0
    bounds, unread = [0, *ends[:rows]], 0
    for numbers in (labels[:rows], values[: bounds[-1]]):
        for i in np.flatnonzero(np.isnan(numbers)):
            numbers[i] = float(
                re.compile(NUMBER).match(data, numbers.view(np.int64)[i] - UNREAD)[0]
            )
            unread += 1
    pairs = list(zip(indices.tolist(), values.tolist(), strict=True))
    return [(lines[i], labels[i], pairs[bounds[i] : bounds[i + 1]]) for i in range(rows)], unread


def plain_rows(data):
    rows = []
    for number, line in enumerate(data.split(b"\n")):
        row, _, comment = line.partition(b"#")
        words = re.findall(rb"[^ \t\r]+", row)
        if words[1:] and re.fullmatch(rb"qid:\d+", words[1]):
            del words[1]
        pairs = [re.fullmatch(rb"(\d{1,18}):(%b)" % NUMBER, word) for word in words[1:]]
        valid = all(pair and int(pair[1]) <= MAX_INDEX for pair in pairs)
        if not valid or (words and not re.fullmatch(NUMBER, words[0])):
            return number
        if b"\r" in comment.rstrip(b" \t\r"):
            return number
        if words:
            rows.append((number, float(words[0]), [(int(p[1]), float(p[2])) for p in pairs]))
    return rows


def read_exactly(numbers):
    """Asserts that every bit is right. Returns the share that was left to Python."""
    rows, unread = compiled_rows("".join(f"{n} 1:{n}\n" for n in numbers).encode())
    expected = [float(number).hex() for number in numbers]
    assert [float(label).hex() for _, label, _ in rows] == expected
    assert [pairs[0][1].hex() for *_, pairs in rows] == expected  # most go another way than labels
    return unread / 2 / len(numbers)


def any_floats(count):
    generator = random.Random(0)
    floats = (struct.unpack("d", generator.randbytes(8))[0] for _ in range(count))
    return [value for value in floats if math.isfinite(value)]


@pytest.mark.parametrize("spelling", ["{!r}", "{:.17g}", "{:.18e}", "{:.6g}", "{:+.15E}"])
def test_floats_of_any_size_are_exact_and_rarely_left_to_python(spelling):
    assert read_exactly([spelling.format(value) for value in any_floats(ROUNDS)]) < 0.01


@pytest.mark.parametrize("spelling", ["{!r}", "{:.17f}", "{:.18e}", "{:.3f}"])
def test_everyday_numbers_never_leave_the_compiled_loop(spelling):
    values = [*np.random.default_rng(0).normal(size=ROUNDS).tolist(), 0.0, 0.5, 1.0, -3.0, 0.25]
    assert read_exactly([spelling.format(value) for value in values]) == 0


@pytest.mark.parametrize("digits", [17, 18, 19, 20, 60])
def test_numbers_near_the_midpoint_of_two_floats(digits):
    values = any_floats(ROUNDS // 5) + [2.0**53 + 2 * i for i in range(50)]
    midpoints = ((Decimal(x) + Decimal(math.nextafter(x, 0))) / 2 for x in values)
    read_exactly([f"{midpoint:.{digits - 1}e}" for midpoint in midpoints])


@pytest.mark.parametrize("places", [0, 1, 6, 7, 8, 13, 14, 15, 16, 17, 20, 21, 22, 23])
def test_plain_decimals_of_every_length_near_midpoints(places):
    generator = random.Random(places)
    values = [generator.uniform(-1, 1) * 10 ** generator.randint(-9, 9) for _ in range(ROUNDS // 5)]
    midpoints = ((Decimal(x) + Decimal(math.nextafter(x, 0))) / 2 for x in values)
    read_exactly([f"{midpoint:.{places}f}" for midpoint in midpoints])


def test_indices_of_every_length():
    indices = [f"{index:0{width}}" for width in range(1, 19) for index in (0, 7, 42, MAX_INDEX)]
    data = "".join(f"1 {index}:2\t{index}:-3.5 \r\n" for index in indices * 9).encode()
    assert compiled_rows(data)[0] == plain_rows(data)


def test_edges_of_the_range():
    edges = """0 -0 -0.0 .5 5. 0e999 1e22 1e23 9007199254740993 9007199254740992.5 4.9e-324 2.4e-324
        2.2250738585072011e-308 2.2250738585072014e-308 1.7976931348623157e308
        1.7976931348623159e308
        1e-400 1e400 18446744073709551615 18446744073709551616 9999999999999999999 1e0000000000001
        0.000000000000000000000000000001234567 0000000000000000000000012 1e18446744073709551617
        0.99999999999999999 1.9999999999999999 -0.000 -.5 +1.5 1234567 -1234567.5 12345678.5"""
    read_exactly(edges.split() * 2)


def test_fuzz():
    generator, outcomes = random.Random(1), set()
    seed = b"+1 qid:7 1:0.5 3:-2e-3\t20:0.12345678901234567 # a:b\r\n\n-1\n2.5 0:1 999:.5E+2\n"
    scraps = [*(bytes([c]) for c in b"019 \t\r\n:#.eE+-qid\0\xff"), b"qid:", b"12345678", b"nan"]
    for _ in range(ROUNDS):
        data = bytearray(seed)
        for _ in range(generator.randint(1, 4)):
            at = generator.randrange(len(data))
            data[at : at + generator.randint(0, 3)] = generator.choice(scraps)
        # Pairs near the end of the text are read one by one, and the others many at a time.
        below = b"\n1 2:3" * generator.choice([0, 5, 20])
        data = bytes(data[: generator.randint(0, 2 * len(data))]) + below + b"\n"
        rows, _ = compiled_rows(data)
        assert rows == plain_rows(data), data
        outcomes.add(type(rows))
    assert outcomes == {list, int}


def test_fuzz_stays_within_its_arrays(tmp_path):
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = f"import runpy; runpy.run_path({__file__!r})['test_fuzz']()"
    subprocess.run([sys.executable, "-c", script], env=checked, check=True)
