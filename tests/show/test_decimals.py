"""Traces of short decimals against the same runs in fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novikoff import Perceptron, trace
from tests.samples import CORNERS, TEXTBOOK, XOR, seeds, storages

AND = CORNERS, [-1, -1, -1, 1]
PASSES = 4


def decimals(*typed):
    return st.sampled_from([Fraction(text) for text in typed])


rates = decimals("0.1", "0.3", "0.25", "1", "0.007", "2")
margins = decimals("0", "0", "0.1", "0.03", "0.0005")


def tenths(random, *shape):
    """Few distinct values, so that scores of exactly 0 abound."""
    unit = Fraction(1, int(random.choice([1, 10, 10, 20, 1000])))
    return random.integers(-3, 4, shape).astype(object) * unit


def data(seed, classes=2):
    random = np.random.default_rng(seed)
    n, d = random.integers(classes, 9), random.integers(1, 4)
    labels = random.permutation(np.r_[:classes, random.integers(classes, size=n - classes)])
    return tenths(random, n, d), labels, random


def by_hand(X, y, eta, w, b, is_wrong, batch=False, bias=1):
    """Each update's rows and scores, then w, b, the mistakes and the loss after it."""

    def mistakes(rows):
        return [i for i in rows if is_wrong(y[i], X[i] @ w + b) and eta[i]]

    every = range(len(y))
    for visited in ([every] if batch else [[i] for i in every]) * PASSES:
        if rows := mistakes(visited):
            scores = [X[i] @ w + b for i in rows]
            w = w + sum(eta[i] * y[i] * X[i] for i in rows)
            b = b + sum(eta[i] * y[i] * bias for i in rows)
            yield rows, scores, w, b, mistakes(every)


def rounded(values):
    return [float(value) for value in np.ravel(values)]


def agree(run, X, y, expected, weights=None):
    expected = list(expected)
    assert run.n_updates == len(expected)
    for step, (rows, scores, w, b, wrong) in zip(run.steps, expected, strict=True):
        assert (np.ravel(step.row).tolist(), rounded(step.score)) == (rows, rounded(scores))
        assert (rounded(step.coef), step.intercept) == (rounded(w), float(b))
        loss = -sum(y[i] * (X[i] @ w + b) * (1 if weights is None else weights[i]) for i in wrong)
        assert (step.mistakes, step.loss) == (len(wrong), float(loss))


@settings(max_examples=150)
@given(seeds, st.sampled_from(["primal", "batch", "dual"]), rates, margins, storages)
def test_a_trace_is_the_run_in_fractions(seed, form, rate, margin, store):
    X, labels, random = data(seed)
    y, bias = (2 * labels - 1).tolist(), int(random.random() < 0.8)
    w, b = np.split(tenths(random, X.shape[1] + 1) * int(random.random() < 0.5), [-1])
    w, weights = w * (form != "dual"), abs(tenths(random, len(y))) + 1 if seed % 3 == 0 else None
    run = trace(
        store(X.astype(float)),
        y,
        form,
        rate=float(rate),
        margin=float(margin),
        passes=PASSES,
        intercept=bool(bias),
        coef_init=None if form == "dual" else w.astype(float),
        intercept_init=b.astype(float),
        sample_weight=None if weights is None else weights.astype(float),
    )
    eta = [rate] * len(y) if weights is None else rate * weights
    expected = by_hand(X, y, eta, w, b[0], lambda y, f: y * f <= margin, form == "batch", bias)
    agree(run, X, y, expected, weights)


@given(seeds, st.sampled_from(["primal", "batch", "dual"]), rates)
def test_a_score_of_zero_can_predict_minus_one(seed, form, rate):
    X, labels, _ = data(seed)
    y = (2 * labels - 1).tolist()
    run = trace(X.astype(float), y, form, rate=float(rate), passes=PASSES, zero="negative")
    wrong = lambda y, f: (f > 0) != (y > 0)  # noqa: E731
    agree(run, X, y, by_hand(X, y, [rate] * len(y), X[0] * 0, 0, wrong, form == "batch"))


@pytest.mark.parametrize("order", ["first", "random", "shuffle"])
def test_with_that_convention_a_row_may_stay_on_the_line(order):
    run = trace(CORNERS, [-1, 1, 1, 1], order=order, intercept=False, zero="negative")
    assert run.converged and run.steps.scores(run.n_updates)[0] == 0
    assert "Not separable" not in run.to_text()


@given(seeds, rates, decimals("1", "0.5", "0.1"), decimals("1", "0", "0.3"))
def test_a_polynomial_kernel_is_exact(seed, rate, gamma, coef0):
    X, labels, _ = data(seed)
    X = X * 100 if abs(X).max() < 0.01 else X  # or the squares would not be short
    y, K = 2 * labels - 1, (gamma * X @ X.T + coef0) ** 2
    options = {"rate": float(rate), "gamma": float(gamma), "coef0": float(coef0)}
    run = trace(X.astype(float), y, kernel="poly", degree=2, passes=PASSES, **options)
    alpha, b, expected = np.zeros(len(y), object), 0, []
    for i in list(range(len(y))) * PASSES:
        if y[i] * (score := (alpha * y) @ K[i] + b) <= 0:
            alpha[i], b = alpha[i] + rate, b + rate * int(y[i])
            expected.append((i, float(score), rounded(alpha), float(b)))
    assert [(s.row, s.score, s.alpha.tolist(), s.intercept) for s in run.steps] == expected
    assert rounded(run.gram) == rounded(K)


@given(
    seeds, st.sampled_from(["primal", "dual"]), st.sampled_from(["joint", "ovr"]), rates, storages
)
def test_more_than_two_classes(seed, form, multiclass, rate, store):
    X, y, _ = data(seed, classes=3)
    W, b, expected = np.zeros((3, X.shape[1]), object), np.zeros(3, object), []

    def corrections(i):
        scores, own = W @ X[i] + b, int(y[i])
        if multiclass == "ovr":
            return [[c] for c in range(3) if (scores[c] if c == own else -scores[c]) <= 0]
        rival = max((c for c in range(3) if c != own), key=scores.__getitem__)
        return [[own, rival]] * int(scores[own] <= scores[rival])

    for i in list(range(len(y))) * PASSES:
        for moved in corrections(i):
            scores = rounded(W @ X[i] + b)
            for c in moved:
                step = rate if c == y[i] else -rate
                W[c], b[c] = W[c] + step * X[i], b[c] + step
            wrong = sum(bool(corrections(row)) for row in range(len(y)))
            expected.append((i, moved, scores, rounded(W), rounded(b), wrong))
    options = {"multiclass": multiclass, "rate": float(rate), "passes": PASSES}
    steps = trace(store(X.astype(float)), y, form, **options).steps
    found = [
        (s.row, s.moved, s.score, rounded(s.coef), rounded(s.intercept), s.mistakes) for s in steps
    ]
    assert found == expected


@given(seeds, st.sampled_from(["primal", "batch"]), rates)
def test_the_note_names_the_update_at_which_float64_parts(seed, form, rate):
    X, y, _ = data(seed)
    exact, floats = (
        trace(X.astype(float), y, form, rate=float(rate), passes=PASSES, float=flag)
        for flag in (False, True)
    )
    paths = [[step.row for step in run.steps] + [None] for run in (exact, floats)]
    differ = [k for k, (a, b) in enumerate(zip(*paths, strict=False), 1) if a != b]
    if differ:
        assert f"update {differ[0]} differ" in exact.float_note
    else:
        assert exact.float_note is None


def test_the_and_gate_takes_eighteen_updates_by_hand():
    exact, floats = trace(*AND, rate=0.1), trace(*AND, rate=0.1, float=True)
    assert (exact.n_updates, floats.n_updates) == (18, 8)
    assert "has 8 updates: --float shows it" in exact.to_text()
    model = Perceptron(eta0=0.1, order="cyclic", record=True).fit(*AND)
    assert model.trace_.to_csv() == floats.to_csv()


def test_no_rounding_error_is_shown():
    assert "e-" not in trace(*TEXTBOOK, rate=0.1).to_csv()
    assert "e-" in trace(*TEXTBOOK, rate=0.1, float=True).to_csv()
    intercepts = {step.intercept for step in trace(*XOR, kernel="rbf", rate=0.1, margin=0.7).steps}
    assert intercepts <= {-0.1, 0, 0.1}


def test_sums_that_outgrow_float64_are_not_passed_off_as_exact():
    X, y = [[1.000001], [1.000002], [1.000003]], [1, -1, 1]
    assert "float64" not in trace(X, y, passes=10).to_text()
    long = trace(X, y, passes=10_000)
    assert "too long to stay exact" in long.float_note
    assert long.last.coef == trace(X, y, passes=10_000, float=True).last.coef
