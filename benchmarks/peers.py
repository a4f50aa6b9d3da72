"""Other libraries' perceptrons, and checks that they did the same work as ours."""

from functools import partial

import numpy as np
from sklearn import linear_model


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


def as_accurate(X, y, ours, peer, within: float = 0.15) -> str:
    """On noisy data, the accuracy of a perceptron's last weights swings from row to row."""
    ours, theirs = (np.mean(model.predict(X) == np.asarray(y)) for model in (ours, peer))
    assert ours > theirs - within, (ours, theirs)
    return f"accuracy {ours:.1%}, the peer's {theirs:.1%}"


def same_rule_or_as_accurate(X, y, ours, peer) -> str:
    """scikit-learn follows our rule only on dense float64 rows in cyclic order."""
    alike = isinstance(X, np.ndarray) and X.dtype == np.float64 and ours.keep == "last"
    if alike and isinstance(peer, linear_model.Perceptron) and not peer.shuffle:
        return same_weights(ours, peer)
    return as_accurate(X, y, ours, peer)
