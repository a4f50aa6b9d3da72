import json
import re

import pytest

from novikoff.theory import sample_size, vc_bound


def numbers(line):
    return [float(number) for number in re.findall(r"[-+]?[\d.]+", line)]


@pytest.mark.parametrize("d", [1, 2, 3, 10])
def test_the_printed_numbers_prove_both_halves(cli, d):
    status, out, _ = cli("vc", d)
    assert status == 0
    assert f"VC dimension {d + 1}." in out
    planes = [numbers(line) for line in out.splitlines() if line.startswith(("-1", "+1"))]
    assert len({tuple(plane) for plane in planes}) == min(16, 2 ** (d + 1))
    for plane in planes:
        labels, coef, intercept = plane[: d + 1], plane[d + 1 : -1], plane[-1]
        assert [weight + intercept for weight in [0, *coef]] == labels
    points = [numbers(line) for line in out.splitlines() if line.startswith("(")]
    assert len(points) == d + 2
    assert all(point[-2] * point[-1] > 0 for point in points)
    for j in range(d + 1):
        assert sum(point[-2] * [*point[:d], 1][j] for point in points) == 0


def test_json(cli):
    result = json.loads(cli("vc", 2, "-n", 5000, "--epsilon", 0.2, "--delta", 0.1, "--json").out)
    assert result["vc_dimension"] == 3
    assert result["bound"] == vc_bound(5000, 3, 0.1)
    assert result["sample_size"] == sample_size(3, 0.2, 0.1)


def test_a_huge_dimension_with_few_samples(cli):
    status, out, _ = cli("vc", 10**12, "--samples", 100)
    assert status == 0
    assert "says nothing" in out


@pytest.mark.parametrize("arguments", [[0], ["x"], [3, "--delta", 2], [3, "--epsilon", "nan"]])
def test_bad_usage(cli, arguments):
    assert cli("vc", *arguments)[:2] == (2, "")
