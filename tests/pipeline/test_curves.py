"""Models with curves, a shared scale or runs of characters, in use and on show."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib import dates, pyplot
from matplotlib.figure import Figure
from matplotlib.path import Path

import novikoff
from novikoff import ModelError, TableClassifier, UsageError, plot
from novikoff.show.pictures.scene import scene_of
from novikoff.show.pictures.subject import of_estimator
from novikoff.show.pictures.view import view_of

START = np.datetime64("2020-01-01")
DESIGNS = pytest.mark.parametrize("design", [{"curves": True}, {"scaling": "shared"}], ids=str)


def visits(classes=2, rows=600, seed=0):
    """No straight line tells these classes apart."""
    random = np.random.default_rng(seed)
    day, age = random.integers(1200, size=rows), random.uniform(18, 90, rows).round(1)
    risk = np.sin(day / 190) + np.abs(age - 50) / 20 + random.normal(0, 0.1, rows)
    rank = risk.argsort().argsort() * classes // rows
    plan, noise = random.choice(["basic", "full"], rows), random.lognormal(0, 2, rows).round(3)
    columns = {"noise": noise, "day": (START + day).astype(str), "age": age, "plan": plan}
    return pd.DataFrame({**columns, "y": np.array(list("abcdefghi"))[rank]})


def pixels(rows=300, seed=0):
    X = np.random.default_rng(seed).integers(5, 256, (rows, 4))
    return pd.DataFrame(X, columns=list("abcd")).assign(y=np.where(X[:, 0] > X[:, 1], "l", "r"))


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def test_an_average_row_has_no_shares_under_a_shared_scale():
    told = novikoff.train(pixels(), scaling="shared").explain(
        pixels()[list("abcd")].mean().to_dict()
    )
    assert list(told.shares.values()) == pytest.approx([0] * 4, abs=1e-9)


@pytest.mark.parametrize(("classes", "settings"), [(2, {}), (2, {"positive": "a"}), (3, {})])
def test_what_inspect_shows_adds_up_to_the_score(cli, tmp_path, classes, settings):
    model, new = novikoff.train(visits(classes), curves=True, **settings), visits(classes, 50, 1)
    new.loc[0, "age"] = 200
    model.save(path := tmp_path / "a.nvk")
    shown = json.loads(cli("inspect", path, "--json").out)
    assert list(shown["curves"])[-1] == "noise" and len(shown["weights"]) == 2
    total = np.array([shown["weights"][f"plan={plan}"] for plan in new.plan]) + shown["intercept"]
    for column, curve in shown["curves"].items():
        kind = "datetime64[D]" if column == "day" else float
        values, knots = (np.array(v, kind).astype(float) for v in (new[column], curve["knots"]))
        lines = np.atleast_2d(np.transpose(curve["heights"]))
        total += np.transpose([np.interp(values, knots, line) for line in lines]).squeeze()
    np.testing.assert_allclose(total, model.scores(new), atol=1e-9)


@pytest.mark.parametrize("classes", [2, 6])
def test_inspect_writes_dates_as_dates_and_fits_the_page(cli, tmp_path, classes):
    novikoff.train(frame := visits(classes), curves=True).save(path := tmp_path / "a.nvk")
    text = cli("inspect", path, "--top", 2).out.partition("What each column adds")[2]
    assert frame.day.min() in text and frame.day.max() in text
    assert "2 strongest of 3 curves" in text and "noise" not in text and " to " not in text
    assert max(map(len, text.splitlines())) <= 100


def test_knots_are_told_apart():
    seconds = np.arange(60) % 6
    columns = {"at": [f"2024-05-01 10:00:0{s}" for s in seconds], "stamp": 1.7e9 + seconds}
    frame = pd.DataFrame({**columns, "wait": [f"0:0{s}:30" for s in seconds], "y": seconds % 2})
    weights = novikoff.train(frame, curves=True, numeric="wait").weights()
    last = {column: curve.labels()[-1] for column, curve in weights.curves.items()}
    assert last == {"at": "2024-05-01T10:00:05", "stamp": "1700000005", "wait": "0:05:30"}
    assert "0:05:30" in weights._repr_html_()


def test_percentages_and_dates_that_stand_for_never():
    frame = visits()
    frame["rate"] = [f"{n % 51}%" for n in range(len(frame))]
    frame["day"] = np.where(frame.y == "a", "2020-01-01", "9999-12-31")
    model = novikoff.train(frame, "y", curves=True, numeric="day")
    assert model.weights().curves["rate"].labels()[-1] == "50%"
    day, rate = plot.curves(model, columns=["day", "rate"])
    day.figure.draw_without_rendering()
    assert "1970" in [label.get_text() for label in day.get_xticklabels()]
    assert rate.xaxis.get_major_formatter()(0.2) == "20%"


def test_inspect_names_a_shared_scale(cli, tmp_path):
    frame, path = pixels(), tmp_path / "a.nvk"
    (model := novikoff.train(frame, scaling="shared")).save(path)
    assert "5 becomes 0, and 255 becomes 1" in cli("inspect", path).out
    shown = json.loads(cli("inspect", path, "--json").out)
    by_hand = frame[list("abcd")] @ pd.Series(shown["weights"]) + shown["intercept"]
    np.testing.assert_allclose(by_hand, model.scores(frame))
    novikoff.train(frame.assign(b=frame.a[::-1].to_numpy()), ignore="c,d").save(path)
    assert json.loads(cli("inspect", path, "--json").out)["shared_scale"] is None


def test_runs_of_characters_are_counted_and_not_listed(cli, examples, tmp_path):
    model = novikoff.train(examples / "reviews.csv", characters=True)
    model.save(path := tmp_path / "a.nvk")
    text = cli("inspect", path).out
    assert "character runs" in text and "great" in text and "#" not in text
    assert "#" not in model.weights()._repr_html_()
    names = [label.get_text() for label in plot.weights(model, 1000).get_yticklabels()]
    assert "review: great" in names and "#" not in "".join(names)


@pytest.mark.parametrize("classes", [2, 3])
def test_explanations_add_up_and_follow_the_curves(classes):
    model = novikoff.train(frame := visits(classes), curves=True)
    age = model.weights().curves["age"]
    for record in frame.drop(columns="y")[:10].to_dict("records"):
        told = model.explain(record)
        assert told.base + sum(told.shares.values()) == pytest.approx(told.score)
        line = age.heights["abc".index(told.prediction) if classes > 2 else 0]
        assert told.shares["age"] == pytest.approx(np.interp(record["age"], age.knots, line))


@DESIGNS
@pytest.mark.parametrize("settings", [{}, {"kernel": "rbf", "budget": 50}], ids=str)
def test_saving_and_single_records(tmp_path, design, settings):
    model, new = novikoff.train(visits(), **design, **settings), visits(2, 40, 1)
    new.loc[0, "age"] = np.nan
    model.save(tmp_path / "a.nvk")
    loaded = novikoff.load(tmp_path / "a.nvk")
    np.testing.assert_array_equal(loaded.scores(new), model.scores(new))
    chances = [list(loaded.predict_proba_one(row).values()) for row in new.to_dict("records")]
    np.testing.assert_allclose(chances, model.predict_proba(new))
    assert list(map(loaded.predict_one, new.to_dict("records"))) == model.predict(new).tolist()


@DESIGNS
def test_an_update_keeps_what_was_learned(design):
    model, others = novikoff.train(pixels(), **design), pixels(seed=1)
    doubtful = others.iloc[np.abs(model.scores(others)).argsort()[:1]]
    doubtful = doubtful.assign(y=np.where(model.predict(doubtful) == "l", "r", "l"))
    updated = model.update(doubtful)
    assert updated.predict(doubtful).tolist() == doubtful.y.tolist()
    assert np.mean(updated.predict(others) == model.predict(others)) > 0.95


@DESIGNS
def test_resuming_keeps_the_features(design):
    first = novikoff.train(pixels(), passes=3, **design)
    second = novikoff.train(pixels(seed=1).replace(255, 900), resume=first, passes=3)
    assert second.recipe.feature_names() == first.recipe.feature_names()
    np.testing.assert_array_equal(second.recipe.scaling(), first.recipe.scaling())
    assert second.learner.passes == 6 and second.evaluate(pixels(seed=2)).accuracy > 0.85


@DESIGNS
def test_a_stream_learns_the_same(tmp_path, design):
    pixels().to_csv(path := tmp_path / "a.csv", index=False)
    settings = {"order": "cyclic", "passes": 3, "margin": 1, **design}
    whole, streamed = (novikoff.train(path, stream=s, **settings) for s in (False, True))
    np.testing.assert_allclose(streamed.scores(path), whole.scores(path), atol=1e-3)
    assert np.mean(streamed.predict(path) == whole.predict(path)) > 0.98


def test_the_picture_shows_the_curves_in_the_columns_own_units():
    frame = visits(3)
    model = novikoff.train(frame, curves=True)
    day, noise = plot.curves(model, columns=["day", "noise"])
    curves = model.weights().curves
    drawn = [line for line in day.lines if line.get_gid() == "curve"]
    np.testing.assert_array_equal([line.get_ydata() for line in drawn], curves["day"].heights)
    assert str(dates.num2date(drawn[0].get_xdata()[0]).date()) == frame.day.min()
    day.figure.draw_without_rendering()
    assert "2021" in [label.get_text() for label in day.get_xticklabels()]
    assert noise.get_xlabel() == f"goes on to {frame.noise.max()}"
    assert noise.get_xlim()[1] < frame.noise.max() / 2 and noise.get_ylim() == day.get_ylim()
    assert plot.curves(model, 1, axes=Figure().subplots())[0].get_legend()


def test_many_classes_are_shaded():
    model = novikoff.train(visits(9), curves=True)
    (ax,) = plot.curves(model, columns="age")
    heights = model.weights().curves["age"].heights
    np.testing.assert_allclose(
        ax.images[0].get_array()[:, [0, -1]], heights[:, [0, -1]], atol=0.05 * np.ptp(heights)
    )


def test_pictures_that_cannot_be_drawn():
    model = novikoff.train(frame := pixels(), curves=True)
    with pytest.raises(ModelError, match="--curves"):
        plot.curves(novikoff.train(frame))
    with pytest.raises(ModelError, match="Draw its curves"):
        plot.weights(model)
    with pytest.raises(UsageError, match="'y' has no curve"):
        plot.curves(model, columns=["y"])
    with pytest.raises(UsageError, match="4 axes"):
        plot.curves(model, axes=Figure().subplots(2))
    with pytest.raises(UsageError, match="TableClassifier"):
        plot.boundary(model, frame[["a", "b"]], frame.y)
    assert not pyplot.get_fignums()


def test_the_command_draws_curves_and_weights(cli, tmp_path):
    data, model, still = tmp_path / "a.csv", tmp_path / "a.nvk", tmp_path / "a.svg"
    visits().to_csv(data, index=False)
    cli("train", data, "--curves", "-o", model)
    for source, picture, words in [
        ([data], "curves", "the strongest 2 of 3"),
        (["--model", model], "curves", "score for b"),
        (["--model", model], "weights", "besides the curves"),
    ]:
        assert cli("plot", *source, "--picture", picture, "--top", 2, "-o", still).status == 0
        assert words in still.read_text("utf-8")
    assert (
        "takes no DATA"
        in cli("plot", data, "--model", model, "--picture", "curves", "-o", still).err
    )
    assert "needs DATA" in cli("plot", "--model", model, "--picture", "roc", "-o", still).err
    assert "--top is for" in cli("plot", data, "--top", 2, "-o", still).err


@DESIGNS
@pytest.mark.parametrize("decision", [{}, {"positive": "l", "recall": 0.99}], ids=str)
def test_a_boundary_encloses_the_rows_predicted(design, decision):
    X, y = pixels()[["a", "b"]], pixels().y
    fitted = TableClassifier(**design, **decision).fit(X, y)
    subject = of_estimator(fitted, X, y, None)
    rings = scene_of(subject, view_of(subject)).regions[1]
    inside = sum(Path(ring).contains_points(X) for ring in rings) % 2
    assert np.mean(inside == (fitted.predict(X) == "r")) >= 0.99
