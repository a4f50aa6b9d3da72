"""Other libraries' perceptrons, and checks that they did the same work as ours."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone

from novikoff.training import Options
from novikoff.training.orders import RowOrder


def scikit_learn(X, y, passes: int, shuffle: bool, sample_weight=None, **options) -> dict:
    """At each thread setting that can matter."""

    def fit(n_jobs: int):
        settings = {"max_iter": passes, "tol": None, "shuffle": shuffle, "n_jobs": n_jobs}
        return linear_model.Perceptron(**settings, **options).fit(X, y, sample_weight=sample_weight)

    if len(np.unique(y[:1000])) == 2:
        return {"scikit-learn": partial(fit, 1)}
    return {"scikit-learn": partial(fit, 1), "scikit-learn, threads": partial(fit, -1)}


class Mlpack:
    """It has the joint rule and the cyclic order only."""

    def __init__(self, X, y, passes: int) -> None:
        import mlpack

        self.call = mlpack.perceptron
        self.model = self.call(training=X, labels=y, max_iterations=passes)["output_model"]

    def predict(self, X):
        return self.call(input_model=self.model, test=X)["predictions"]


def same_weights(ours, peer) -> str:
    np.testing.assert_array_equal(ours.coef_, peer.coef_)
    np.testing.assert_array_equal(ours.intercept_, peer.intercept_)
    return "equal weights"


def as_accurate(X, y, ours, peer, within: float = 0.003) -> str:
    ours, theirs = (np.mean(model.predict(X) == np.asarray(y)) for model in (ours, peer))
    assert ours >= theirs - within, (ours, theirs)
    return f"accuracy {ours:.1%}, the peer's {theirs:.1%}"


def same_updates(X, y, sample_weight, ours, peer) -> str:
    """On noisy data the last weights swing by ten points, so accuracy would prove nothing.

    scikit-learn follows our rule on dense float64 rows in cyclic order. In any other race it is
    run again, untimed, on float64 rows in our order.
    """
    last = ours if ours.keep == "last" else clone(ours).set_params(keep="last")
    if last is not ours:
        assert last.fit(X, y, sample_weight).mistakes_ == ours.mistakes_
    if isinstance(X, np.ndarray) and X.dtype == np.float64 and not peer.shuffle:
        return same_weights(last, peer)
    # As a column of ones, the intercept takes whole steps on sparse rows too.
    y, ones = np.asarray(y), np.ones((len(y), 1))
    X = sparse.hstack([X, ones], "csr") if sparse.issparse(X) else np.hstack([X, ones])
    again = linear_model.Perceptron(shuffle=False, fit_intercept=False, n_jobs=-1)
    order = RowOrder(Options(order=ours.order), len(y))
    for rows in map(order.of_pass, range(peer.n_iter_)):
        weights = None if sample_weight is None else sample_weight[rows]
        again.partial_fit(X[rows], y[rows], ours.classes_, weights)
    np.testing.assert_array_equal(np.c_[last.coef_, last.intercept_], again.coef_)
    return "equal weights on the same order"


def same_joint_rule(X, y, ours, peer: Mlpack) -> str:
    """mlpack numbers the classes as they appear, and starts by giving every row the first.

    So ours is run again, untimed, with those numbers, from the first row that both get wrong.
    """
    classes = y[np.sort(np.unique(y, return_index=True)[1])]
    again, numbers = clone(ours), np.argsort(classes)[y]
    for start in [int(np.argmax(numbers > 0))] + [0] * (ours.n_iter_ - 1):
        again.partial_fit(X[start:], numbers[start:], ours.classes_)
    np.testing.assert_array_equal(classes[again.predict(X)], np.ravel(peer.predict(X)))
    return "equal predictions from the same start"
