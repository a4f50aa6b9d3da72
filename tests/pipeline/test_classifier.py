import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import novikoff
from novikoff.pipeline.classifier import TableClassifier


@pytest.fixture
def fruit(examples):
    frame = pd.read_csv(examples / "fruit.csv").sample(frac=1, random_state=0)
    return frame.drop(columns="fruit"), frame.fruit


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_it_gives_the_model_of_train(fruit, convert):
    X, y = convert(fruit[0].reset_index(drop=True)), fruit[1]
    fitted = pickle.loads(pickle.dumps(TableClassifier(passes=7).fit(X, y)))
    model = novikoff.train(fruit[0].assign(fruit=y), passes=7)
    assert (fitted.predict_proba(X) == model.predict_proba(X)).all()
    assert fitted.predict(X).tolist() == model.predict(X).tolist()
    assert fitted.model_.layout.label == "fruit"


def test_it_takes_dicts_arrays_and_texts(fruit, examples):
    X, y, reviews = *fruit, pd.read_csv(examples / "reviews.csv")
    wanted = TableClassifier().fit(X, y).predict_proba(X)
    for rows in (X.to_dict("records"), X.to_numpy()):
        assert (TableClassifier().fit(rows, y.tolist()).predict_proba(rows) == wanted).all()
    fitted = TableClassifier().fit(reviews.review, reviews.iloc[:, -1])
    assert fitted.predict(["great", "poor"]).tolist() == ["good", "bad"]


def test_it_works_in_searches_and_folds(fruit):
    X, y = fruit
    assert cross_val_score(TableClassifier(), X, y, cv=3).mean() > 0.8
    grid = {"margin": [0.5, 8], "kernel": [None, "rbf"]}
    search = GridSearchCV(
        TableClassifier(), grid, cv=2, scoring="neg_log_loss", error_score="raise"
    )
    assert search.fit(X, y).best_score_ > -0.6
    assert list(X) == ["id", "weight_g", "width_cm", "colour"]


@pytest.mark.parametrize("classes", [["9", "10"], [False, True], [1.0, -1.0], ["NA", "x"]], ids=str)
@pytest.mark.parametrize("positive", [0, 1])
def test_answers_follow_the_order_and_type_of_the_given_classes(fruit, classes, positive):
    X, y = fruit[0], np.array(classes)[(fruit[1] == "lemon") * 1]
    fitted = TableClassifier(positive=classes[positive]).fit(X, y)
    predicted = fitted.predict(X)
    assert predicted.dtype == y.dtype and np.mean(predicted == y) > 0.9
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == predicted).all()
    assert (fitted.classes_[(fitted.decision_function(X) > 0) * 1] == predicted).all()


def test_sample_weights_count_and_are_no_feature(fruit):
    X, y = fruit
    fitted = TableClassifier().fit(X, y, sample_weight=y != "apple")
    assert "apple" not in fitted.predict(X)
    assert not any("sample" in name for name in fitted.model_.weights().features)


def test_it_must_be_fitted_on_as_many_labels_as_rows(fruit):
    with pytest.raises(NotFittedError):
        TableClassifier().predict(fruit[0])
    with pytest.raises(novikoff.DataError, match="60 rows, but fruit has 59"):
        TableClassifier().fit(fruit[0], fruit[1][1:])
