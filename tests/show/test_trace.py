import csv
import io
import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from novikoff import BatchPerceptron, DataError, DualPerceptron, Perceptron, UsageError, trace
from tests import reference
from tests.samples import TEXTBOOK, XOR, labelled, noisy, plane, seeds, storages

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
PLANES = [(3, 3, 1), (2, 2, 0), (1, 1, -1), (0, 0, -2), (3, 3, -1), (2, 2, -2), (1, 1, -3)]


@pytest.mark.parametrize("form", ["primal", "dual"])
@pytest.mark.parametrize("order", ["cyclic", "first"])
def test_textbook(form, order):
    run = trace(*TEXTBOOK, form, order)
    assert [step.row for step in run.steps] == [0, 2, 2, 2, 0, 2, 2]
    assert [(*step.coef, step.intercept) for step in run.steps] == PLANES
    assert run.steps[-1].alpha.tolist() == [2, 0, 5]
    assert run.gram.tolist() == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert run.to_text().endswith("Novikoff's bound is 117 updates.\n\nHyperplane: x1 + x2 - 3 = 0")


@given(seeds, storages)
def test_each_step_is_that_of_the_reference(seed, store):
    X, y = labelled(seed, tenths=True)
    expected = reference.primal(X, y, reference.cyclic(len(y), 3), eta=0.3)
    steps = trace(store(X), y, eta0=0.3, max_iter=3, float=True).steps
    assert len(steps) == len(expected.rows)
    states = [(np.zeros(X.shape[1]), 0.0), *expected.updated]
    for number in np.random.default_rng(seed).permutation(len(steps)):
        step, row, (w, b) = steps[number], expected.rows[number], states[number + 1]
        wrong = reference.mistakes(X, y, w, b)
        assert (step.row, *step.coef, step.intercept, step.mistakes) == (row, *w, b, len(wrong))
        assert step.score == reference.dot(states[number][0], X[row]) + states[number][1]
        assert step.loss == pytest.approx(-y[wrong] @ (X[wrong] @ w + b), abs=1e-12)


@given(seeds, st.sampled_from([Perceptron, BatchPerceptron, DualPerceptron]))
def test_a_recorded_fit_ends_where_the_model_does(seed, form):
    X, y = labelled(seed, columns=4)
    model = form(keep="last", max_iter=3, record=True, warm_start=True, class_weight={1: 2})
    for _ in range(2):
        run = model.fit(X, y).trace_
        assert [*run.last.coef, run.last.intercept] == plane(model)


def test_a_trace_outlives_changes_to_the_data_and_pickling():
    X, y = TEXTBOOK[0].copy(), TEXTBOOK[1]
    run = trace(X, y)
    X[:] = 0
    run.steps[2]
    assert pickle.loads(pickle.dumps(run)).steps[4].coef.tolist() == [3, 3]


@given(seeds, st.sampled_from(["primal", "batch", "dual"]))
def test_no_run_passes_its_bound(seed, form):
    X, _ = labelled(seed, columns=4)
    X, y = np.vstack([X, X[:1] * 0 + 9, X[:1] * 0 - 9]), np.r_[X[:, 0] > 0, True, False]
    run = trace(X, y, form, "shuffle", max_iter=10**5, random_state=seed)
    assert run.converged
    assert run.n_updates <= run.bound


@pytest.mark.parametrize("options", [{"margin": 1}, {"coef_init": [1, 0]}, {"kernel": "rbf"}])
def test_the_bound_is_given_only_where_the_theorem_holds(options):
    assert trace(*TEXTBOOK, "dual" if "kernel" in options else "primal", **options).bound is None


def test_xor_ends_with_the_reason():
    text = trace(*XOR).to_text()
    assert "Not separable" in text
    assert "meet at (0.5, 0.5). That point lies between rows 1, 2 (+1)" in text
    assert "after update 4 they are what they were at the start" in text
    assert len(text.splitlines()) < 60


def test_a_long_run_keeps_only_rows_and_steps_and_shows_both_ends():
    X, y = noisy(1000, 30)
    trace(X, y, max_iter=1).to_text()  # compiling takes memory too
    tracemalloc.start()
    run = trace(X, y, max_iter=15_000)
    lines = run.to_text(steps=4).splitlines()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    last = run.n_updates
    assert last > 10**6
    assert peak < 16 * last + 1e7
    assert [line.split()[0] for line in lines[3:8]] == ["1", "2", "...", str(last - 1), str(last)]


def test_csv_and_json_hold_every_update_and_digit():
    X, y = noisy(100, 2)
    run = trace(X, y, max_iter=20)
    records, table = json.loads(run.to_json())["steps"], pd.read_csv(io.StringIO(run.to_csv()))
    assert len(records) == len(table) == run.n_updates > 40
    assert records[-1]["coef"] == run.last.coef.tolist()
    assert table[["w_x1", "w_x2"]].iloc[-1].tolist() == pytest.approx(run.last.coef, rel=1e-15)


def test_names_stay_text():
    names = ["<script>$a_b%</script>", "=1|*x*\\\n\x1b"]
    run = trace(pd.DataFrame(TEXTBOOK[0], columns=names), ["<i>", "<i>", "&"])
    for page in (
        run._repr_html_(),
        MarkdownIt("js-default", {"html": True}).render(run.to_markdown()),
    ):
        assert "&lt;script&gt;$a_b%&lt;/script&gt; + =1|*x*\\" in page
        assert "<i>" not in page
        assert "<table" in page
    assert r"\textless{}script\textgreater{}\$a\_b\%" in run.to_latex()
    assert r"*x*\textbackslash{}" in run.to_latex()
    assert "\x1b" not in run.to_text()
    assert next(csv.reader(io.StringIO(run.to_csv())))[3:5] == [f"w_{name}" for name in names]


@pytest.mark.parametrize(
    ("coef", "intercept", "expected"),
    [([-1, 0], 0, "-x1 = 0"), ([0.5, -2], 3, "0.5 x1 - 2 x2 + 3 = 0"), ([0, 1], -1, "x2 - 1 = 0")],
)
def test_equations(coef, intercept, expected):
    X = 100 * np.array([coef, np.negative(coef)])
    run = trace(X, [1, 0], coef_init=coef, intercept_init=intercept)
    assert run.to_text().endswith(f"Hyperplane: {expected}")


def test_bad_requests():
    with pytest.raises(DataError, match="two or more classes"):
        trace(TEXTBOOK[0], [1, 1, 1])
    with pytest.raises(UsageError, match="no option 'speed'"):
        trace(*TEXTBOOK, speed=1)
    with pytest.raises(UsageError, match="both of its names"):
        trace(*TEXTBOOK, rate=1, eta0=2)
    with pytest.raises(UsageError, match="only for two classes"):
        trace(TEXTBOOK[0], [0, 1, 2], zero="negative")
    with pytest.raises(UsageError, match="positive must be"):
        trace(*TEXTBOOK, positive=2)


def test_latex_writes_powers_of_ten_in_the_equation_but_not_in_names():
    run = trace(*TEXTBOOK, eta0=1e-5, feature_names=["x1", "size2"])
    five = r" \times 10^{-5}"
    assert run.to_latex().endswith(rf"$1{five} x_{{1}} + 1{five} \,\mbox{{size2}} - 3{five} = 0$")


def test_rows_that_are_all_ignored_do_not_pass_for_converged():
    with pytest.raises(DataError, match="weight of zero"):
        trace(*TEXTBOOK, sample_weight=0)


def test_a_limit_met_by_the_last_update_is_no_failure():
    run = trace(*TEXTBOOK, max_updates=7)
    assert (run.converged, run.stop_reason) == (True, "converged")
    assert "Converged after 7 updates" in run.to_text()
    assert "a longer run converges" in trace(*TEXTBOOK, max_updates=6).to_text()


@given(seeds, st.sampled_from(["primal", "dual"]))
def test_passive_aggressive_steps_come_from_the_log(seed, form):
    X, y = labelled(seed, columns=4)
    run = trace(X, y, form, rule="passive-aggressive", rate=0.2, passes=2)
    w, b = np.zeros(X.shape[1]), 0.0
    for step in run.steps:
        x, sign = X[step.row], y[step.row]
        eta = min(0.2, (1 - sign * (w @ x + b)) / (x @ x + 1))
        w, b = w + eta * sign * x, b + eta * sign
        assert [step.rate, *step.coef, step.intercept] == pytest.approx([eta, *w, b])
        assert step.mistakes == np.sum(y * (X @ w + b) < 1 - 1e-9)
    assert run.bound is None and " eta " in run.to_text() and ",eta," in run.to_csv()


@given(seeds, st.sampled_from([Perceptron, BatchPerceptron, DualPerceptron]), st.booleans())
def test_a_recorded_fit_of_many_classes_ends_where_the_model_does(seed, form, joint):
    X, y = labelled(seed, classes=3, columns=4)
    multiclass = "joint" if joint else "ovr"
    model = form(keep="last", max_iter=3, record=True, multiclass=multiclass).fit(X, y)
    run = model.trace_
    assert run.last.coef.tolist() == model.coef_.tolist()
    assert run.last.intercept.tolist() == model.intercept_.tolist()
    assert run.n_updates == model.n_updates_ == len(json.loads(run.to_json())["steps"])
    table = pd.read_csv(io.StringIO(run.to_csv()))
    assert table["b_2"].iloc[-1] == model.intercept_[2] and len(table) == run.n_updates
    assert "Score of 2: " in run.to_text()


def test_the_names_of_many_classes_stay_text():
    run = trace(np.eye(3), ["<b>|", "$a_b%", "苹果\n"])
    for page in (run.to_html(), MarkdownIt("js-default", {"html": True}).render(run.to_markdown())):
        assert "&lt;b&gt;| up</" in page and "<b>" not in page
    assert r"& \$a\_b\% down &" in run.to_latex() and "$$" not in run.to_latex()
    assert r"Score of \$a\_b\%: " in run.to_latex()
    header, *lines = run.to_text().split("\n\n")[1].splitlines()
    assert {cell_len(line) for line in lines[::2]} == {len(header)}
