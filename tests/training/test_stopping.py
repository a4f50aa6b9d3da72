import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import ConvergenceWarning

from novikoff import BatchPerceptron, DualPerceptron, Perceptron
from novikoff.training import Options
from novikoff.training.stopping import default_passes, passes_for_accuracy
from tests.samples import CORNERS, XOR, noisy, plane

forms = pytest.mark.parametrize("form", [Perceptron, BatchPerceptron, DualPerceptron])


def one_warning(model, X, y, **more):
    with pytest.warns(ConvergenceWarning) as caught:
        model.fit(X, y, **more)
    assert len(caught) == 1
    return str(caught[0].message)


@forms
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y"), [(CORNERS, [1, 1, 1, 0]), (CORNERS, [0, 0, 0, 1]), ([[10], [11]], [0, 1])]
)
def test_a_plateau_does_not_stop_training(form, X, y):
    model = form().fit(X, y)
    assert (model.stop_reason_, model.score(X, y)) == ("converged", 1)


def test_ten_and_eleven():
    model = Perceptron(order="cyclic").fit([[10], [11]], [-1, 1])
    assert (model.n_updates_, plane(model)) == (445, [2, -21])


@forms
@pytest.mark.parametrize("data", [XOR, noisy(3000, 10), load_iris(return_X_y=True)])
def test_a_hopeless_fit_ends_with_the_proof(form, data):
    model = form()
    assert "Not separable" in one_warning(model, *data)
    assert (model.stop_reason_, model.converged_) == ("not_separable", False)
    assert model.n_iter_ >= 10
    assert model.certificate_.verify(*data)


def test_a_hard_fit_says_that_it_is_separable():
    X, y = load_breast_cancer(return_X_y=True)
    model = Perceptron()
    assert "is separable, but narrowly" in one_warning(model, X, y)
    assert model.stop_reason_ == "max_iter"
    assert ((X @ model.certificate_.coef + model.certificate_.intercept > 0) == y).all()


def test_given_passes_are_all_made():
    model = Perceptron(max_iter=2000)
    assert "Raise max_iter" in one_warning(model, *XOR)
    assert (model.stop_reason_, model.n_iter_, model.certificate_) == ("max_iter", 2000, None)


def test_rows_of_no_weight_prove_nothing():
    X, y = np.array([[0], [1000], [1001], [1001]]), [1, 0, 1, 0]
    assert Perceptron(keep="averaged").fit(X, y, [0, 1, 1, 0]).certificate_.separable
    model = Perceptron(keep="averaged").fit(X, y, [0, 1, 1, 1])
    assert model.certificate_.rows.tolist() == [2, 3]


def test_without_an_intercept_the_question_differs():
    model = Perceptron(fit_intercept=False, keep="averaged").fit([[1], [2]], [0, 1])
    assert model.stop_reason_ == "not_separable"


def test_batch_steps_on_a_few_wide_rows_are_counted_by_their_weights():
    X = sparse.eye_array(3, 2**24, format="csr")
    assert default_passes(X, 1, Options(form="batch")) < 20


@pytest.mark.parametrize(
    "costly", [{"keep": "pocket"}, {"keep": "voted"}, {"form": "dual", "kernel": "rbf"}]
)
def test_passes_follow_a_cost_that_grows_with_the_square_of_the_rows(costly):
    X, options = np.ones((100, 20)), Options(**costly)
    assert passes_for_accuracy(X, 1, options) == passes_for_accuracy(X, 1, Options()) == 50
    assert passes_for_accuracy(X, 1, Options(), rows=200_000) == 10
    assert passes_for_accuracy(X, 1, options, rows=200_000) <= 2


def test_advice_names_what_stood_in_the_way():
    X, y = [[0], [1]], [0, 1]
    message = one_warning(Perceptron(margin=1e12, max_updates=5000), X, y)
    assert "is separable" in message
    assert "Lower margin" in message
    assert "raise max_updates" in message
    assert "bound" not in message
