import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from novikoff import BatchPerceptron, DualPerceptron, Perceptron
from tests.samples import TEXTBOOK, noisy

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FORMS = [Perceptron, BatchPerceptron, DualPerceptron]


def expected_failures(estimator):
    reason = "One step of weight 2 is not two steps of weight 1, unless steps are summed."
    kinds = () if isinstance(estimator, BatchPerceptron) else ("dense", "sparse")
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(
    [form() for form in FORMS] + [DualPerceptron(kernel="rbf"), Perceptron(keep="voted")],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", FORMS)
def test_column_names(form):
    check_dataframe_column_names_consistency(form.__name__, form())


@pytest.mark.parametrize("form", FORMS)
def test_pipeline_search_and_calibration(form):
    X, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), form())
    grid = {f"{form.__name__.lower()}__margin": [0, 20]}
    assert GridSearchCV(pipeline, grid).fit(X, y).best_score_ > 0.93
    chances = CalibratedClassifierCV(pipeline).fit(X, y).predict_proba(X)
    assert np.mean(chances.argmax(axis=1) == y) > 0.97


@pytest.mark.parametrize("library", [pd, pl])
def test_frames(library):
    frame = library.DataFrame({"a": [3, 4, 1], "b": [3.0, 3.0, 1.0], "y": ["yes", "yes", "no"]})
    model = Perceptron(order="cyclic").fit(frame[["a", "b"]], frame["y"])
    assert model.coef_.tolist() == [[1, 1]]
    # An old scikit-learn finds no names in a frame of a new Polars.
    if library is pd or hasattr(StandardScaler().fit(frame[["a", "b"]]), "feature_names_in_"):
        assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.predict(frame[["a", "b"]]).tolist() == ["yes", "yes", "no"]


@pytest.mark.parametrize("kind", [int, float, str, object])
@pytest.mark.parametrize("classes", [2, 5])
def test_labels_of_any_kind_and_a_rare_class(kind, classes):
    X, y = noisy(5000, 3, classes)
    y[1] = -1
    model, expected = (
        Perceptron(max_iter=2).fit(X, y.astype(kind)),
        Perceptron(max_iter=2).fit(X, y),
    )
    assert model.classes_.tolist() == np.arange(-1, classes).astype(kind).tolist()
    assert (model.predict(X) == expected.predict(X).astype(kind)).all()


def test_verbose(capsys):
    Perceptron(order="cyclic", verbose=1).fit(*TEXTBOOK)
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[0], lines[-1]) == (6, "Pass 1: 2 mistakes", "Pass 6: 0 mistakes")


def test_a_subclass_may_have_parameters_of_its_own():
    class Named(Perceptron):
        def __init__(self, name, degree=-1, order="cyclic"):
            super().__init__(order=order, eta0=2.0)
            self.name, self.degree = name, degree

    assert clone(Named("mine")).fit(*TEXTBOOK).coef_.tolist() == [[2, 2]]
