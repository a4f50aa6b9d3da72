"""The dual and batch forms, and the pocket and voted weights."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC

from benchmarks import data, peers
from benchmarks.race import Race, real_data
from novikoff import BatchPerceptron, DualPerceptron, Perceptron

SONAR_PASSES = 275_227
_PASSIVE_AGGRESSIVE = {"penalty": None, "learning_rate": "pa1"}


def races() -> Iterator[Race]:
    if folder := real_data():
        yield from _sonar(*data.sonar(folder))
        yield _mnist(*data.mnist(folder, "train", 10_000), *data.mnist(folder, "t10k"))
    for n, d in [(500, 4), (20_000, 50)]:
        yield from _beside_numpy(*data.dense(n, d))
    for X, y in (data.dense(100_000, 100), data.csr(300_000, 50_000)):
        yield from _other_steps(X, y)
    yield _budget(5_000)


def _sonar(X, y) -> Iterator[Race]:
    def same_plane(ours, peer) -> str:
        np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-6)
        assert (ours.n_iter_, ours.intercept_) == (SONAR_PASSES, peer.intercept_)
        return "equal weights, to rounding"

    for name, form, check, floor in [
        ("primal", Perceptron, peers.same_weights, 3),
        ("dual", DualPerceptron, same_plane, 18),
    ]:
        ours = partial(form(order="cyclic", keep="last", max_iter=300_000).fit, X, y)
        others = peers.scikit_learn(X, y, SONAR_PASSES, shuffle=False)
        yield Race(f"Sonar to convergence, {name}", ours, others, check, floor, 50)


def _mnist(X, y, X_test, y_test) -> Race:
    def error(model) -> float:
        return np.mean(model.fit(X, y).predict(X_test) != y_test)

    def both_errors(ours: float, theirs: float) -> str:
        assert ours < theirs + 0.003
        return f"test error {ours:.1%}, the peer's {theirs:.1%}"

    kernel = {"kernel": "poly", "degree": 5, "gamma": 1, "coef0": 0}
    ours = DualPerceptron(**kernel, margin=0.5, keep="averaged", max_iter=2)
    model, others = make_pipeline(Normalizer(), ours), {"SVC": partial(error, SVC())}
    work = "kernel fit and predict, 10,000 + 10,000 MNIST rows"
    return Race(work, partial(error, model), others, both_errors, 5, 20)


def _other_steps(X, y) -> Iterator[Race]:
    """In cyclic order and with no intercept, both sides follow the same rule."""

    def same_plane(ours, peer) -> str:
        np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-6)
        return "equal weights, to rounding"

    common = {"max_iter": 10, "fit_intercept": False, "eta0": 1.0, "alpha": 1e-6}
    perceptron = {"loss": "perceptron", "learning_rate": "constant"}
    for work, chosen, theirs in [
        ("L2 penalty", {"penalty": "l2"}, {"penalty": "l2", **perceptron}),
        ("L1 penalty", {"penalty": "l1"}, {"penalty": "l1", **perceptron}),
        ("passive-aggressive", {"rule": "passive-aggressive"}, _PASSIVE_AGGRESSIVE),
    ]:
        ours = partial(Perceptron(order="cyclic", keep="last", **common, **chosen).fit, X, y)
        peer = partial(SGDClassifier(shuffle=False, tol=None, **common, **theirs).fit, X, y)
        yield Race(f"{work}, {data.shape(X)}", ours, {"scikit-learn": peer}, same_plane)


def _budget(n: int) -> Race:
    """In linear time, ten fits on n rows take as long as one on ten times as many."""
    X, y = data.dense(10 * n, 20)
    model = partial(DualPerceptron, kernel="rbf", budget=300, keep="averaged", margin=2, max_iter=5)

    def ten_parts():
        return [model().fit(X[at : at + n], y[at : at + n]) for at in range(0, 10 * n, n)][-1]

    work, parts = f"kernel on a budget, {data.shape(X)}", {"itself, in ten parts": ten_parts}
    return Race(work, partial(model().fit, X, y), parts, partial(peers.as_accurate, X, y, within=0))


def _beside_numpy(X, labels) -> Iterator[Race]:
    y, rows = 2.0 * labels - 1, np.c_[X, np.ones(len(X))]

    def plane(model):
        model.fit(X, y)
        return np.r_[model.coef_[0], model.intercept_]

    def votes():
        return Perceptron(keep="voted", order="cyclic", max_iter=2).fit(X, y).decision_function(new)

    def agree(ours, theirs) -> str:
        np.testing.assert_allclose(ours, theirs, atol=1e-6)
        return "equal, to rounding"

    new = X[:2000]
    pocket = Perceptron(keep="pocket", order="cyclic", max_iter=1)
    for work, ours, plain in [
        ("batch, 100 steps", partial(plane, BatchPerceptron(keep="last", max_iter=100)), _batch),
        ("pocket, 1 pass", partial(plane, pocket), _pocket),
        ("voted, 2 passes and predict", votes, _voted),
    ]:
        yield Race(f"{work}, {data.shape(X)}", ours, {"NumPy": partial(plain, rows, y)}, agree)


def _batch(rows, y):
    w = np.zeros(rows.shape[1])
    for _ in range(100):
        w += (y * (y * (rows @ w) <= 0)) @ rows
    return w


def _pocket(rows, y):
    w = best = np.zeros(rows.shape[1])
    fewest = len(y)
    for x, sign in zip(rows, y, strict=True):
        if sign * (x @ w) <= 0:
            w = w + sign * x
            if (mistakes := np.count_nonzero(y * (rows @ w) <= 0)) < fewest:
                best, fewest = w, mistakes
    return best


def _voted(rows, y):
    vectors, survivals = [np.zeros(rows.shape[1])], [0]
    for _ in range(2):
        for x, sign in zip(rows, y, strict=True):
            if sign * (x @ vectors[-1]) <= 0:
                vectors.append(vectors[-1] + sign * x)
                survivals.append(0)
            survivals[-1] += 1
    return np.where(rows[:2000] @ np.transpose(vectors) > 0, 1.0, -1.0) @ survivals / (2 * len(y))
