"""Single records, explanations, and the further columns of `predict`."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import novikoff
from novikoff import DataError, ModelError, UsageError

NUMBERS = st.floats(-1e6, 1e6) | st.integers(-9, 9) | st.sampled_from([None, "", "NA", " 2.5", 999])
RECORDS = st.fixed_dictionaries(
    {
        "x": NUMBERS,
        "age": NUMBERS,
        "day": st.dates().map(str).filter(lambda day: "19" < day < "21") | st.none(),
        "colour": st.sampled_from(["red", "RED ", "blue", "mauve", "NA", None, 3, np.nan]),
        "remark": st.lists(st.sampled_from(["good", "Bad", "w1", "w2", "好", "new", "!"])).map(
            " ".join
        ),
    }
)


def mixed(classes):
    random, rows = np.random.default_rng(0), 400
    y = random.integers(classes, size=rows)
    words = random.integers(40, size=(rows, 5))
    return pd.DataFrame(
        {
            "x": random.normal(y),
            "age": np.where(random.random(rows) < 0.05, 999, random.normal(40, 5, rows).round()),
            "day": (pd.Timestamp("2020") + pd.to_timedelta(words[:, 0] * 9, "D")).astype(str),
            "colour": np.array(["red", "blue", "green", "red"])[y + random.integers(2, size=rows)],
            "remark": [
                " ".join([["good", "bad", "!"][c], *(f"w{w}" for w in ws)])
                for c, ws in zip(y, words, strict=True)
            ],
            "label": y,
        }
    )


@pytest.fixture(scope="module", params=["two", "three", "dense", "dense three", "kernel"])
def model(request):
    settings = {
        "two": {"positive": 0, "recall": 0.9},
        "three": {},
        "dense": {"ignore": "colour,remark"},
        "dense three": {"ignore": "colour,remark"},
        "kernel": {"kernel": "rbf", "passes": 2},
    }
    return novikoff.train(mixed(2 + ("three" in request.param)), **settings[request.param])


@given(st.lists(RECORDS, min_size=2, max_size=3))
def test_one_record_gets_the_answer_of_a_batch(model, records):
    assert list(map(model.predict_one, records)) == model.predict(records).tolist()
    alone = [list(model.predict_proba_one(record).values()) for record in records]
    slack = 0 if model.learner.is_linear else 1e-9
    np.testing.assert_allclose(alone, model.predict_proba(records), rtol=slack)


def test_threads_share_a_fresh_model(model):
    records = mixed(2).to_dict("records")
    fresh = novikoff.Model.restore(model.snapshot())
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fresh.predict_one, records)) == model.predict(records).tolist()


def test_the_shares_and_the_base_add_up_to_the_score(model):
    records = mixed(2)[:20].to_dict("records")
    if not model.learner.is_linear:
        with pytest.raises(ModelError, match="no single set of weights"):
            model.explain(records[0])
        return
    for record, scores in zip(records, model.scores(records), strict=True):
        prediction, score, base, shares = model.explain(record)
        assert (prediction, score) == (model.predict_one(record), np.max(scores))
        assert base + sum(shares.values()) == pytest.approx(score)


def test_a_model_of_one_text_takes_a_string_and_names_even_its_rare_words(examples):
    frame = pd.read_csv(examples / "reviews.csv")
    frame.loc[len(frame)] = ["simply marvellous", "good"]
    model = novikoff.train(frame)
    assert model.predict_one("Great!") == model.predict_one({"review": "Great!"}) == "good"
    shares = model.explain("marvellous but poor").shares
    assert shares["review: marvellous"] > 0 > shares["review: poor"]


def test_a_category_is_measured_against_the_commonest(examples):
    model = novikoff.train(examples / "payments.csv", positive="fraud")
    shares = model.explain(
        {"amount": 9, "account_days": 9, "channel": "web", "abroad": "no"}
    ).shares
    weight = dict(zip(model.weights().features, model.weights().coef[0], strict=True))
    assert (shares["abroad"], shares["channel"]) == (
        0,
        weight["channel=web"] - weight["channel=shop"],
    )


def test_a_libsvm_record_maps_indices_to_values(examples):
    model = novikoff.train(examples / "textbook.svm", textbook=True)
    assert [model.predict_one(row) for row in ({1: 3, "2": 3}, {2: 1, 9: 5}, {})] == [1, -1, -1]
    assert model.explain({1: 4, 2: 3})[1:] == (4, -3, {"1": 4, "2": 3})
    with pytest.raises(DataError, match="LIBSVM indices"):
        model.predict_one({"x": 1})


def test_a_bad_record_gets_the_error_of_a_batch(examples):
    model, row = (
        novikoff.train(examples / "fruit.csv"),
        {"weight_g": 1, "width_cm": 1, "colour": ""},
    )
    with pytest.raises(DataError, match="lacks the model's column 'colour'"):
        model.predict_one({"weight_g": 1, "width_cm": 1})
    with pytest.raises(DataError, match="'width_cm'"):
        model.predict_one(row | {"width_cm": "wide"})
    with pytest.raises(DataError, match="infinite"):
        model.predict_one(row | {"width_cm": np.inf})
    with pytest.raises(UsageError, match="not a str"):
        model.predict_one("a lemon")


def test_predict_adds_probabilities_the_likeliest_classes_and_reasons(cli, examples, tmp_path):
    path, data = tmp_path / "model.nvk", examples / "fruit-test.csv"
    model = novikoff.train(examples / "fruit.csv", output=path)
    written = cli("predict", path, data, "--proba", "--top", 2, "--explain").out
    result = pd.read_csv(io.StringIO(written), float_precision="round_trip")
    chances = result[["proba_apple", "proba_lemon", "proba_orange"]].to_numpy()
    assert (chances == model.predict_proba(data)).all()
    assert (result.top1 == result.prediction).all()
    assert (result.top2 == model.classes[chances.argsort()[:, 1]]).all()
    assert (result.top2_proba == np.sort(chances)[:, 1]).all()
    shares = model.explain(pd.read_csv(data).to_dict("records")[0]).shares
    assert result.explanation[0].startswith(max(shares, key=shares.get))
