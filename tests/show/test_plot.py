import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy import sparse

import novikoff
from novikoff import DataError, ModelError, UsageError, plot

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def run():
    return novikoff.trace(X, Y)


def parts(ax, name):
    return [artist for artist in ax.get_children() if artist.get_gid() == name]


def points(ax, name):
    return np.vstack([np.asarray(part.get_offsets()) for part in parts(ax, name)])


def line(ax, name="boundary"):
    return np.vstack(parts(ax, name)[0].get_segments())


def inside(ax, name, places):
    return parts(ax, name)[0].get_path().contains_points(places)


def noisy(rows, columns):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns))
    return values, values.sum(axis=1) + random.normal(size=rows) > 0


def test_the_textbook_boundary_and_margin(run):
    ax = plot.boundary(run)
    assert line(ax).sum(axis=1) == pytest.approx(3)
    assert sorted(line(ax, "margin 0.7071").sum(axis=1)) == pytest.approx([2, 2, 4, 4])
    assert inside(ax, "region 1", X).tolist() == [True, True, False]
    assert ax.get_title() == "After update 7 of 7: no mistakes\nx1 + x2 - 3 = 0"
    shapes = [len(parts(ax, f"class {label}")[0].get_paths()[0]) for label in (0, 1)]
    assert shapes[0] != shapes[1]


def test_zero_weights_have_no_line(run):
    ax = plot.boundary(run, step=4)
    assert not parts(ax, "boundary") and "w = 0" in ax.get_title()
    assert inside(ax, "region 0", X).all()
    assert points(ax, "mistakes").tolist() == X[:2]
    assert points(ax, "corrected").tolist() == X[2:]
    assert line(ax, "boundary before").sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("rows", [[[1], [3]], [[1, 0], [3, 0]]])
def test_one_column_and_vertical_lines(rows):
    run = novikoff.trace(rows, [0, 1])
    ax = plot.boundary(run)
    assert line(ax)[:, 0] == pytest.approx(-run.last.intercept / run.last.coef[0])
    assert sorted(line(ax)[:, 1]) == pytest.approx(ax.get_ylim())


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_many_columns_are_drawn_by_their_true_score(store):
    rows, y = noisy(200, 6)
    model = novikoff.Perceptron(max_iter=5).fit(rows, y)
    ax, w = plot.boundary(model, store(rows), y), model.coef_[0]
    drawn = points(ax, "class 1")
    assert drawn[:, 1] == pytest.approx(model.decision_function(rows)[y])
    assert abs(np.linalg.lstsq(rows[y], drawn[:, 0])[0] @ w) < 1e-9
    assert line(ax)[:, 1] == pytest.approx(0)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("main remaining direction", "score f(x)")


def test_kernel_regions_and_alphas():
    ax = plot.boundary(novikoff.trace(*XOR, "dual", kernel="poly", degree=2, gamma=1))
    assert inside(ax, "region 1", XOR[0]).tolist() == [False, True, True, False]
    (of_8, of_5), (of_6, _) = (parts(ax, f"class {label}")[0].get_sizes() for label in (0, 1))
    assert of_8 > of_6 > of_5


def test_many_classes_lie_in_the_regions_predicted(examples):
    wine = pd.read_csv(examples / "wine.csv")
    two, y = wine[["flavanoids", "color_intensity"]], wine["cultivar"]
    model = novikoff.Perceptron(max_iter=50).fit(two, y)
    ax = plot.boundary(model, two, y)
    found = np.array([inside(ax, f"region {label}", two.to_numpy()) for label in range(3)])
    assert (model.classes_[found.argmax(axis=0)] == model.predict(two)).all()
    assert ax.get_xlabel() == "flavanoids"

    rows = wine.drop(columns="cultivar")
    ax = plot.boundary(model.fit(rows, y), rows, y)
    heights = np.concatenate([points(ax, f"class {label}")[:, 1] for label in range(3)])
    assert (heights < 0).tolist() == (model.predict(rows) != y).tolist()


def test_a_crowd_is_drawn_whole_and_stays_small(tmp_path):
    run = novikoff.trace(*noisy(100_000, 2), max_iter=1)
    ax = plot.boundary(run)
    assert len(points(ax, "class 0")) + len(points(ax, "class 1")) == 100_000
    assert len(points(ax, "mistakes")) == run.last.mistakes
    ax.figure.savefig(tmp_path / "crowd.svg")
    assert (tmp_path / "crowd.svg").stat().st_size < 1_000_000


@pytest.mark.parametrize(("columns", "form"), [(2, "primal"), (5, "dual"), (5, "batch")])
def test_an_update_is_a_triangle_of_true_lengths(columns, form):
    run = novikoff.trace(*noisy(30, columns), form, max_iter=5)
    ax, (old, new) = plot.update(run, 3), (step.coef for step in run.steps[1:3])
    w, step, result = ax.collections
    assert [step.X, step.Y] == [w.U, w.V]
    assert np.ravel([w.U + step.U, w.V + step.V]) == pytest.approx(np.ravel([result.U, result.V]))
    lengths = [np.hypot(arrow.U, arrow.V)[0] for arrow in ax.collections]
    assert lengths == pytest.approx(np.linalg.norm([old, new - old, new], axis=1))


def test_curves(run):
    _, mistakes, loss = plot.overview(run)
    assert list(mistakes.lines[0].get_ydata()) == [3, 1, 1, 1, 2, 1, 1, 0]
    assert list(loss.lines[0].get_ydata()) == [0, 7, 4, 1, 4, 5, 2, 0]
    by_pass = plot.mistakes(novikoff.Perceptron(order="cyclic").fit(X, Y))
    assert list(by_pass.lines[0].get_ydata()) == [2, 1, 1, 2, 1, 0]


def test_a_long_curve_is_sampled_and_says_so():
    run = novikoff.trace(*noisy(100, 2), max_iter=100)
    ax = plot.loss(run)
    assert tuple(ax.lines[0].get_xydata()[-1]) == (run.n_updates, run.last.loss)
    assert ax.get_xlabel() == f"update (299 of {run.n_updates:,} shown)"


@pytest.mark.parametrize(("form", "allowed"), [("primal", 117), ("dual", 117), ("batch", 351)])
def test_the_run_stays_between_the_bounds_curves(form, allowed):
    ceiling, length, floor, part, meeting = plot.bound(novikoff.trace(X, Y, form, eta0=0.5)).lines
    k = length.get_xdata()
    assert (length.get_ydata() <= np.interp(k, *ceiling.get_data())).all()
    assert (part.get_ydata() >= np.interp(k, *floor.get_data()) - 1e-9).all()
    assert meeting.get_xdata()[0] == pytest.approx(allowed)


def test_the_widest_gap():
    ax = plot.certificate(novikoff.certify(X, Y), X, Y)
    assert sorted(line(ax, "edge of the gap").sum(axis=1)) == pytest.approx([2, 2, 6, 6])
    assert inside(ax, "region 1", [[2.5, 2.5], [3.5, 3.5]]).tolist() == [False, True]
    assert "2.828 wide" in ax.get_title()


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("columns", [1, 2, 7])
def test_a_conflicts_point_lies_in_its_hulls(columns, intercept):
    rows, y = noisy(200, columns)
    proof = novikoff.certify(rows, y, intercept)
    ax = plot.certificate(proof, rows, y)
    star = parts(ax, "common point")[0].get_xydata()[0, : min(2, columns)]
    assert len(ax.patches) == 1 + intercept
    for hull in ax.patches:
        corners = hull.get_xy()[:, : len(star)]
        apart = novikoff.certify([*corners, star], [0] * len(corners) + [1])
        assert not apart.separable or apart.gap < 1e-9
    assert len(points(ax, "conflict 0")) + len(points(ax, "conflict 1")) == len(proof.rows)


@pytest.mark.parametrize(("rows", "impossible"), [(XOR[0], [6, 9]), ([[0], [1], [2]], [2, 5])])
def test_impossible_labellings_are_marked(rows, impossible):
    axes = plot.labellings(rows).ravel()
    assert [k for k, ax in enumerate(axes) if ax.get_title() == "impossible"] == impossible
    assert [k for k, ax in enumerate(axes) if parts(ax, "common point")] == impossible


def test_confusion_has_true_classes_as_lines(examples):
    early = novikoff.Perceptron(order="cyclic", max_updates=1, keep="last", record=True).fit(X, Y)
    for ax in plot.confusion(early, X, Y), plot.confusion(early.trace_):
        cells = {text.xy: text.get_text() for text in ax.texts}
        assert cells == {(0, 0): "0", (1, 0): "1", (0, 1): "0", (1, 1): "2"}
    result = novikoff.train(examples / "wine.csv").evaluate(examples / "wine.csv")
    counts = [int(text.get_text()) for text in plot.confusion(result).texts]
    assert counts == result.confusion.ravel().tolist()


def test_weights_come_strongest_first(examples):
    ax = plot.weights(novikoff.trace([[1, -5, 2], [-1, 5, -2]], [1, 0]), top=2)
    assert [bar.get_width() for bar in ax.patches] == [-5, 2]
    assert [name.get_text() for name in ax.get_yticklabels()] == ["x2", "x3"]
    ax = plot.weights(novikoff.train(examples / "wine.csv"), top=5)
    strength = np.abs(ax.images[0].get_array()).max(axis=1).tolist()
    assert len(strength) == 5 and strength == sorted(strength, reverse=True)


@pytest.mark.parametrize(
    "name", ["boundary", "update", "weights", "confusion", "bound", "overview"]
)
def test_names_stay_text_and_nothing_is_clipped(name):
    names = [r"$\nonsense{$ <b>", "a long name " * 20]
    run = novikoff.trace(X, [names[1], names[1], names[0]], feature_names=names)
    figure = np.ravel(getattr(plot, name)(run))[0].get_figure(root=True)
    FigureCanvasAgg(figure).draw()  # read as mathematics, the first name would raise
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01


def test_given_axes_are_used_and_settings_are_left_alone(run, tmp_path):
    settings, ax = dict.copy(matplotlib.rcParams), Figure().subplots()
    assert plot.boundary(run, ax=ax) is ax
    plot.save(run, tmp_path / "run.png")
    assert dict.copy(matplotlib.rcParams) == settings and not pyplot.get_fignums()


def test_the_animation_has_a_frame_for_each_update(run, tmp_path):
    plot.save(run, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 8
        blue = []
        for number in range(1, 8):
            gif.seek(number)
            colour = gif.convert("RGB").getpixel((500, 300))  # right of all the rows
            blue.append(colour[2] > colour[0])
    assert blue == [True, True, True, False, True, True, True]


@pytest.mark.parametrize(
    ("draw", "error", "words"),
    [
        (lambda run: plot.boundary(run, step=8), UsageError, "from 0 to 7"),
        (lambda run: plot.update(run, 0), UsageError, "from 1 to 7"),
        (lambda _: plot.boundary(novikoff.Perceptron().fit(X, Y)), UsageError, "X and y"),
        (lambda _: plot.loss(novikoff.Perceptron().fit(X, Y)), UsageError, "record=True"),
        (lambda _: plot.bound(novikoff.trace(*XOR)), DataError, "separable"),
        (lambda _: plot.update(novikoff.trace(*XOR, "dual", kernel="rbf")), UsageError, "no w"),
        (lambda _: plot.weights(novikoff.trace(*XOR, "dual", kernel="rbf")), ModelError, "kernel"),
        (lambda _: plot.certificate(novikoff.certify(X, Y), *XOR), UsageError, "no certificate"),
        (lambda _: plot.boundary(novikoff.trace(X, [0, 1, 2])), UsageError, "two classes"),
        (lambda _: plot.labellings(np.eye(3)), DataError, "two columns"),
    ],
)
def test_what_cannot_be_drawn_is_explained(run, draw, error, words):
    with pytest.raises(error, match=words):
        draw(run)


def test_without_the_extra_the_error_gives_the_command():
    code = "import sys, novikoff; sys.modules['matplotlib'] = None; novikoff.plot"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[plot]"' in ended.stderr.splitlines()[-1]
