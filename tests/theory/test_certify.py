import math
import subprocess
import sys
from dataclasses import fields, replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog, minimize
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.feature_extraction.text import HashingVectorizer

from novikoff.errors import DataError, UsageError
from novikoff.theory import Undecided, certify

TEXTBOOK = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
seeds = st.integers(0, 2**32)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def signs_of(y):
    return np.where(y == np.unique(y)[-1], 1, -1)


def fractions(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, dtype=float))


def assert_proved(certificate, X, y):
    """What a certificate claims, in plain rational arithmetic."""
    assert certificate.verify(X, y)
    signs = signs_of(y)
    if certificate.separable:
        X, w, b = fractions(X), fractions(certificate.coef), Fraction(certificate.intercept)
        lowest = (signs * (X @ w + b)).min()
        assert lowest > 0
        assert Fraction(certificate.margin) ** 2 * (w @ w + b * b) <= lowest**2
        squared_radius = (X * X).sum(axis=1).max() + certificate.fit_intercept
        assert certificate.radius == math.inf or Fraction(certificate.radius) ** 2 >= squared_radius
        assert certificate.mistake_bound >= squared_radius * (w @ w + b * b) / lowest**2
        return
    assert len(certificate.rows) <= X.shape[1] + 1 + certificate.fit_intercept
    assert (certificate.weights > 0).all()
    rows, weights = fractions(X[certificate.rows]), fractions(certificate.weights)
    signed = weights * signs[certificate.rows]
    assert (abs(signed @ rows) <= weights @ abs(rows) / 10**15).all()
    assert float(weights.sum()) == pytest.approx(1 + certificate.fit_intercept)
    if certificate.fit_intercept:
        assert abs(signed.sum()) < 1e-15


def sample(seed):
    """Small data with ties, repeated rows, zero rows and low rank."""
    rng = np.random.default_rng(seed)
    n, d = rng.choice([2, 3, 5, 8, 15, 40]), rng.choice([1, 2, 3, 5, 9])
    X = rng.choice(
        [
            rng.integers(-50, 50, (n, d)),
            rng.integers(-1, 3, (n, d)),
            rng.integers(-2, 3, (n, 2)) @ rng.integers(-3, 4, (2, d)),
            rng.integers(1, 9, (n, d)) * (rng.random((n, d)) < 0.3),
        ]
    ).astype(float)
    y = X @ rng.normal(size=d) + rng.normal() > 0
    y[rng.integers(n)] ^= rng.random() < 0.5
    y[0] ^= y.all() or not y.any()
    return X, y, rng


def signed_rows(X, y, fit_intercept=True):
    return signs_of(y)[:, None] * np.column_stack([X, np.full(len(X), float(fit_intercept))])


def linear_program_separates(X, y, fit_intercept=True):
    Z = signed_rows(X, y, fit_intercept)
    return linprog(np.zeros(Z.shape[1]), -Z, -np.ones(len(Z)), bounds=(None, None)).success


def planted(n, d, noise=0.0):
    rng = np.random.default_rng(n + d)
    X = rng.normal(size=(n, d))
    return X, (X @ rng.normal(size=d) > 0.5) ^ (rng.random(n) < noise)


def test_textbook():
    certificate = certify(*TEXTBOOK)
    assert_proved(certificate, *TEXTBOOK)
    assert certificate.optimal
    assert certificate.radius == pytest.approx(26**0.5, rel=1e-12)
    assert certificate.margin == pytest.approx(2**0.5 / 3, rel=1e-12)
    assert certificate.mistake_bound == pytest.approx(117, rel=1e-12)
    assert certificate.gap == pytest.approx(8**0.5, rel=1e-12)
    assert [*certificate.gap_coef, certificate.gap_intercept] == pytest.approx([0.5, 0.5, -2])
    assert "mistake bound 117." in str(certificate)


def test_equal_rows_with_opposite_labels():
    certificate = certify(column(0, 1, 1, 2), [0, 0, 1, 1])
    assert not certificate.separable
    assert certificate.rows.tolist() == [1, 2]
    assert certificate.exact


def test_xor():
    certificate = certify(*XOR)
    assert_proved(certificate, *XOR)
    assert certificate.point.tolist() == [0.5, 0.5]
    assert "rows 0, 1, 2, 3" in str(certificate)
    assert "rounding" not in str(certificate)


@pytest.mark.parametrize(
    ("values", "gap"),
    [
        ((0, 1e-10), 1e-10),
        ((1, 1 + 2**-40), 2**-40),
        *[(start + np.arange(4), 1) for start in (1.7e9, 1.7e12, 1.7e15)],
        ((1e-300, 2e-300), 1e-300),
        ((1e300, 2e300), 1e300),
        ((-1e308, 1e308), sys.float_info.max),
        ((0, 1e-320), 1e-320),
    ],
)
def test_thin_far_tiny_and_huge_gaps(values, gap):
    X, y = column(*values), np.arange(len(values)) >= len(values) / 2
    certificate = certify(X, y)
    assert certificate.separable
    assert_proved(certificate, X, y)
    assert certificate.gap == pytest.approx(gap, rel=1e-3, abs=0)


def test_the_best_margin_of_timestamps():
    certificate = certify(1.7e9 + column(0, 1, 2, 3), [0, 0, 1, 1])
    assert certificate.optimal
    assert certificate.margin == pytest.approx(1 / math.hypot(2, 3.4e9 + 3), rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0.1, 0.3], [0.3, 0.1], [0.2, 0.2]], [1, 1, 0]),
        ([[1000.1, 0.7], [1000.3, 0.1], [1000.2, 0.4]], [1, 1, 0]),
        ([[0.3], [0.1 + 0.2]], [0, 1]),
    ],
)
def test_a_gap_within_rounding_is_no_gap(X, y):
    certificate = certify(X, y)
    assert not certificate.separable
    assert_proved(certificate, np.array(X), np.array(y))
    assert certificate.exact is False
    assert "counts as no gap" in str(certificate)
    assert not replace(certificate, exact=True).verify(X, y)


def test_iris():
    X, y = load_iris(return_X_y=True)
    certificate = certify(X[50:], y[50:])
    assert not certificate.separable
    assert_proved(certificate, X[50:], y[50:])
    assert replace(certificate, rows=certificate.rows + 50).verify(X, y)


def test_breast_cancer():
    X, y = load_breast_cancer(return_X_y=True)
    certificate = certify(X, y)
    assert_proved(certificate, X, y)
    assert certificate.optimal
    assert 1e16 < certificate.mistake_bound < 2e16


@pytest.mark.parametrize("digit", range(10))
def test_digits(digit):
    X, y = load_digits(return_X_y=True)
    certificate = certify(X, y == digit)
    assert certificate.separable == (digit < 8)
    assert certificate.verify(X, y == digit)


@pytest.mark.parametrize(
    ("path", "delimiter", "margin", "radius"),
    [
        ("ntu/hw1_15_train.dat", None, 0.0664580, 2.0505300),
        ("tables/sonar.all-data", ",", 0.00107931, 4.05347),
    ],
)
def test_known_margins(real_data, path, delimiter, margin, radius):
    table = np.loadtxt(real_data / path, dtype=str, delimiter=delimiter)
    certificate = certify(table[:, :-1].astype(float), table[:, -1])
    assert certificate.margin == pytest.approx(margin, rel=5e-6)
    assert certificate.radius == pytest.approx(radius, rel=5e-6)


@given(seeds, st.booleans())
def test_verdicts_match_a_linear_program_on_small_integers(seed, fit_intercept):
    X, y, _ = sample(seed)
    certificate = certify(X, y, fit_intercept)
    assert certificate.separable == linear_program_separates(X, y, fit_intercept)
    assert_proved(certificate, X, y)
    assert certificate.optimal or certificate.exact


@given(seeds, st.sampled_from([0, 10, 40]), st.sampled_from([0, 40, 900]))
def test_no_scale_offset_or_storage_changes_the_verdict(seed, offset_bits, scale_bits):
    X, y, rng = sample(seed)
    expected = linear_program_separates(X, y)
    offsets = rng.integers(0, 2 ** (offset_bits * 3 // 4), X.shape[1])
    moved = np.ldexp(X + offsets, rng.integers(-scale_bits, scale_bits + 1, X.shape[1]))
    for stored in (moved, sparse.csr_matrix(moved)):
        certificate = certify(stored, y)
        assert certificate.separable == expected
        assert certificate.verify(stored, y)
        assert_proved(certificate, moved, y)


@pytest.mark.parametrize(("n", "d"), [(6, 2), (30, 4), (5, 9), (1500, 3)])
def test_margin_and_gap_match_a_quadratic_program(n, d):
    X, y = planted(n, d)
    y[0] ^= y.all() or not y.any()
    X += 2
    Z, certificate = signed_rows(X, y), certify(X, y)
    constraint = {"type": "ineq", "fun": lambda v: Z @ v - 1, "jac": lambda v: Z}

    def shortest(counted):
        start = 2 * np.append(certificate.coef, certificate.intercept)
        scale = start @ start
        found = minimize(
            lambda v: v[:counted] @ v[:counted] / scale, start, constraints=constraint, tol=1e-15
        )
        return np.linalg.norm(found.x[:counted])

    assert certificate.margin == pytest.approx(1 / shortest(d + 1), rel=1e-5)
    assert certificate.gap == pytest.approx(2 / shortest(d), rel=1e-5)


@given(seeds)
def test_the_widest_hyperplane_runs_along_the_middle_of_the_gap(seed):
    X, y, _ = sample(seed)
    certificate = certify(X, y)
    assume(certificate.separable)
    scores = X @ certificate.gap_coef + certificate.gap_intercept
    assert (scores[~y].max(), scores[y].min()) == pytest.approx((-1, 1))
    assert certificate.gap == pytest.approx(2 / np.linalg.norm(certificate.gap_coef))


@given(seeds, st.booleans())
def test_no_run_from_zero_exceeds_the_bound(seed, fit_intercept):
    X, y, rng = sample(seed)
    certificate = certify(X, y, fit_intercept)
    Z = signed_rows(X, y, fit_intercept)
    w, updates = np.zeros(Z.shape[1]), 0
    while updates < 2000 and len(mistakes := np.flatnonzero(Z @ w <= 0)):
        w += Z[rng.choice(mistakes)]
        updates += 1
    assert updates <= certificate.mistake_bound if certificate.separable else updates == 2000


def test_the_bound_is_reached_by_orthogonal_rows():
    certificate = certify(np.eye(7), np.arange(7) % 2, fit_intercept=False)
    assert 7 <= certificate.mistake_bound < 7 + 1e-9


@given(seeds)
def test_a_tampered_certificate_fails(seed):
    X, y, _ = sample(seed)
    real = certify(X, y)
    if real.separable:
        changes = {
            "separable": False,
            "coef": -real.coef,
            "intercept": real.intercept + 3,
            "margin": real.margin * 1.001,
            "radius": real.radius * 0.999,
            "mistake_bound": real.mistake_bound * 0.999,
            "gap": real.gap * 1.001,
            "gap_coef": real.gap_coef * np.nan,
        }
        assert not real.verify(X, ~y)
        assert not real.verify(np.hstack([X, X]), y)
    else:
        changes = {
            "separable": True,
            "rows": real.rows - len(X),
            "weights": real.weights * np.linspace(1, 1.001, len(real.rows)),
            "point": real.point + 0.001,
        }
        assert not real.verify(X + 1e-9 * y[:, None], y)
        assert not real.verify(X, np.zeros(len(y)))
    for name, value in changes.items():
        assert not replace(real, **{name: value}).verify(X, y), name


def test_negative_weights_prove_nothing():
    X, y = column(0, 1, 2), [0, 0, 1]
    forged = replace(
        certify(X, [0, 1, 0]), weights=np.array([-1.0, 2, 1]), point=np.array([2.0]), exact=None
    )
    assert not forged.verify(X, y)


def test_verify_is_not_misled_by_rounding():
    real = certify([[1.0, 1, 1], [-1, -1, -1]], [1, 0])
    ones = np.ones(3)
    claim = replace(real, coef=ones, gap_coef=ones, intercept=0.0, gap_intercept=0.0)
    claim = replace(claim, margin=0.0, gap=0.0, radius=math.inf, mistake_bound=math.inf)
    assert claim.verify([[1.0, 1, 1], [-1, -1, -1]], [1, 0])
    # Summed left to right the first row scores 0.5, but truly it scores -0.5.
    assert not replace(claim, intercept=0.5).verify([[1e17, -1, -1e17], [-1, -1, -1]], [1, 0])


def test_a_zero_row_alone_rules_out_a_plane_through_the_origin():
    certificate = certify([[1, 2], [0, 0], [-1, 1]], [1, 1, 0], fit_intercept=False)
    assert certificate.rows.tolist() == [1]
    assert "origin" in str(certificate)


@pytest.mark.parametrize("noise", [0, 0.001, 0.05])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
def test_many_rows_in_any_storage(dtype, noise):
    X, _ = planted(6000, 12)
    X = (X * 30 + 128).clip(0, 255).round().astype(dtype)
    y = (X @ np.linspace(-1, 1, 12) > 0.1) ^ (np.random.default_rng(0).random(6000) < noise)
    X.setflags(write=False)
    one, other = certify(X, y), certify(sparse.csr_array(X), y)
    assert one.separable == other.separable == (noise == 0)
    assert one.verify(X, y) and other.verify(X, y)
    assert one.margin == pytest.approx(other.margin)


def text(rows=1500):
    rng = np.random.default_rng(0)
    X = sparse.random_array((rows, 200_000), density=6e-5, rng=rng, format="csr")
    return X, rng.random(rows) < 0.3


def test_wide_rows():
    X, y = text()
    certificate = certify(X, y)
    assert certificate.separable and certificate.optimal and certificate.verify(X, y)
    # With so few shared columns, every row is on the margin, which linear equations then give.
    Z = sparse.diags_array(signs_of(y) * 1.0) @ sparse.hstack([X, np.ones((len(y), 1))])
    weights = np.linalg.solve((Z @ Z.T).toarray(), np.ones(len(y)))
    assert certificate.margin == pytest.approx(weights.sum() ** -0.5, rel=1e-3)


@pytest.mark.parametrize("shares", [[1.0], [0.25, 0.25, 0.5]])
def test_a_conflict_among_wide_rows(shares):
    X, y = text()
    mixed = np.flatnonzero(y)[: len(shares)]
    X, y = sparse.vstack([X, sparse.csr_array([shares]) @ X[mixed]]), np.append(y, False)
    certificate = certify(X, y)
    assert certificate.rows.tolist() == [*mixed, 1500]
    assert certificate.verify(X, y)


def test_real_text(real_data):
    lines = (real_data / "text/SMSSpamCollection").read_text("utf-8").splitlines()[:2000]
    y, messages = zip(*(line.split("\t", 1) for line in lines), strict=True)
    X = HashingVectorizer().transform(messages)
    certificate = certify(X, y)
    assert certificate.separable and certificate.optimal and certificate.verify(X, y)


def test_little_effort_gives_up_alike_dense_and_sparse():
    X, y = planted(3000, 120)
    for stored in (X, sparse.csr_array(X)):
        with pytest.raises(Undecided, match="effort"):
            certify(stored, y, effort=0.01)
    assert certify(X, y).separable


def test_little_effort_finds_a_conflict_in_many_noisy_rows():
    X, y = planted(100_000, 20, noise=0.05)
    assert_proved(certify(X, y, effort=0.003), X, y)


def test_figures_stay_true_when_the_work_runs_out():
    X, y = planted(300, 10)
    best, early = certify(X + 5, y), []
    for effort in np.geomspace(0.001, 0.01, 40):
        try:
            certificate = certify(X + 5, y, effort=effort)
        except Undecided:
            continue
        assert certificate.verify(X + 5, y)
        assert certificate.gap <= best.gap * (1 + 1e-9)
        early += [certificate] * (not certificate.optimal)
    assert "better ones may exist" in str(early[0])


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1.5, 2], [b"a", b"b"]])
def test_the_later_label_is_positive(labels):
    assert certify(column(0, 1), labels).coef[0] > 0
    assert certify(column(0, 1), labels[::-1]).coef[0] < 0


@pytest.mark.parametrize("data", [TEXTBOOK, XOR])
def test_fields_are_plain(data):
    certificate = certify(*data)
    kinds = {type(getattr(certificate, field.name)) for field in fields(certificate)}
    assert kinds <= {bool, float, np.ndarray, type(None)}


def test_repeated_sparse_entries_add_up_and_are_left_as_given():
    X = sparse.csr_matrix(([1.0, 1.0, 2.0], [0, 0, 0], [0, 2, 3]))
    assert not certify(X, [0, 1]).separable
    assert X.nnz == 3


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 1], [2, np.nan]], [0, 1], "Row 1 holds nan in column 1"),
        (sparse.csr_array([[0, np.inf], [2, 0]]), [0, 1], "Row 0 holds inf in column 1"),
        ([0, 1], [0, 1], "reshape"),
        (np.empty((0, 2)), [], "rows and columns"),
        ([["a"], ["b"]], [0, 1], "real numbers"),
        ([[1j], [2]], [0, 1], "real numbers"),
        ([[1], [2, 3]], [0, 1], "real numbers"),
        (sparse.csr_matrix(([1.0, 1], [0, 5], [0, 1, 2]), shape=(2, 2)), [0, 1], "indices"),
        (column(0, 1), [0, 1, 1], "one label for each"),
        (column(0, 1), [1, 1], "only one class"),
        (column(0, 1, 2), [0, 1, 2], "3 classes"),
        (column(0, 1), [0, np.nan], "Row 1 has no label"),
        (column(0, 1), ["a", None], "cannot be sorted"),
    ],
)
def test_bad_data(X, y, message):
    with pytest.raises(DataError, match=message):
        certify(X, y)


@pytest.mark.parametrize("effort", [0, -1, math.nan, math.inf, "high"])
def test_bad_effort(effort):
    with pytest.raises(UsageError, match="effort"):
        certify(*XOR, effort=effort)


def test_a_plain_proof_imports_nothing_heavy():
    code = (
        "import sys, novikoff.theory as t; t.certify([[0], [1]], [0, 1]);"
        "print({'numba', 'sklearn', 'scipy.optimize', 'flint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
