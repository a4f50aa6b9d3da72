"""Corrections: the smallest change to a model that gets a few more rows right.

Going on with the first run would not do, since an average over a million visits barely notices
fifty more. So passive-aggressive steps start from the kept weights. The old rows are not at hand,
so the change is held to what would cost them little.
"""

from dataclasses import replace

import numpy as np
import scipy  # which loads scipy.sparse only when it is used
from numpy.typing import NDArray

from novikoff.engine.rules.passive_aggressive import NAME as PASSIVE_AGGRESSIVE
from novikoff.errors import ModelError
from novikoff.features.base import Matrix, Note, counted
from novikoff.features.table import TableRecipe
from novikoff.pipeline.corrections import Corrections
from novikoff.pipeline.decider import Decider
from novikoff.pipeline.rehearsal import stand_ins, with_new_planes
from novikoff.training import Learner, Options

_LEAD = 1.0  # in log odds, that a corrected row is to have
_MOST_DRIFT = 0.4  # in log odds: how far the score of an ordinary old row may move
# Two texts of a class share few words, so a new class needs more to reach beyond its own rows.
_NEW_TEXT_CLASS_LEAD = 6.0
_PASSES, _TRIES, _ROUNDS = 50, 16, 6
_ANY_STEP = 1e100
_SAME_OPTIONS = ("form", "kernel", "degree", "gamma", "coef0", "budget", "cache_size", "n_jobs")
_PRIOR_ROWS = 10  # how many new rows it takes to show that a feature is common
_NEW_FEATURE_SIZE = 0.01  # beside that of a rare old one
_PROBES, _MOST_TURNED = 500, 0.05  # a kernel model's own rows, and the share that may change class


def corrected(
    learner: Learner, decider: Decider, new: Corrections, note: Note
) -> tuple[Learner, Decider, NDArray[np.bool_]]:
    """Also which of the rows are now right."""
    X, classes, n_classes = new.X, new.classes, len(new.labels)
    if learner.options.keep == "voted":
        raise ModelError("A voted model has no one set of weights to correct. Train without that.")
    # A model of a handful of rows has a huge temperature, and steps of that size would erase it.
    unit = min(decider.temperature or np.inf, _typical_score(learner, X[:, new.old_features]))
    kept = replace(learner.options, form="primal" if learner.is_linear else "dual")
    same = {name: getattr(kept, name) for name in _SAME_OPTIONS}
    # An intercept is part of every row's score, so it is the dearest weight to change.
    start = learner.restarted(
        Options(rule=PASSIVE_AGGRESSIVE, keep="last", max_iter=_PASSES, fit_intercept=False, **same)
    )
    offset = decider.shift - decider.sign * decider.cutoff
    start.start_from(None, learner.intercepts() + offset)
    start = start.with_features(new.old_features, X.shape[1])
    if n_classes > learner.n_classes:
        if decider.aim:
            note("A threshold is for two classes, so the model now predicts the likeliest.")
        # Two classes part into planes of opposite sign, which doubles their distance.
        doubling = 2 if learner.n_planes == 1 else 1
        start, unit = start.with_classes(new.old_classes, n_classes), unit * doubling
        temperature = decider.temperature and decider.temperature * doubling
        decider = Decider(np.zeros(n_classes), temperature, rows=decider.rows)
    corrector = _Corrector(new, unit, start.is_linear)
    # A new class must win some ground from the old ones.
    if (is_new := ~np.isin(classes, new.old_classes)).any():
        if start.is_linear and (old_rows := stand_ins(new.recipe, X)) is not None:
            coef, intercept = (weights / unit for weights in start.hyperplanes())
            coef, intercept = with_new_planes(coef, intercept, X[is_new], classes[is_new], old_rows)
            start.start_from(coef * unit, intercept * unit)
        else:
            has_text = isinstance(new.recipe, TableRecipe) and new.recipe.words
            lead = _NEW_TEXT_CLASS_LEAD if has_text else _LEAD
            start = _with_ground(start, X[is_new], classes[is_new], lead * unit)
    result = corrector.within_drift(start, X, classes).restarted(kept)
    if n_classes == learner.n_classes:
        result.start_from(None, learner.intercepts())
    history = learner.state.history
    result.state.history = replace(history, visits=0, mistakes=list(history.mistakes))
    right = decider.classes(decider.scores(result.scores(X, exact=True))) == classes
    if not right.all():
        note(
            f"The model is still wrong on {counted(int((~right).sum()), 'row')} (the first: "
            f"{new.rows.place(int(right.argmin()))}). To fit all, it would have to forget what it "
            "learned before. If their labels are right, train anew on the old rows and these."
        )
    return result, decider, right


def _with_ground(start: Learner, X: Matrix, classes: NDArray[np.int32], lead: float) -> Learner:
    """Planes for new classes. The old planes stay, and so do the choices among those classes."""
    options = replace(start.options, margin=lead, eta0=_ANY_STEP)
    is_new = np.isin(np.arange(start.n_classes), classes)[:, None]
    learner = start.restarted(options)
    for _ in range(_ROUNDS if start.is_linear else 1):  # each makes half of the way that is left
        learner.fit(X, classes)
        if start.is_linear:
            coef = np.where(is_new, learner.hyperplanes()[0], start.hyperplanes()[0])
            learner = start.restarted(options)
            learner.start_from(coef, None)
    return learner


def _typical_score(learner: Learner, X: Matrix) -> float:
    if learner.options.margin or not learner.is_linear:
        return learner.options.margin or learner.options.eta0
    terms = scipy.sparse.csr_matrix(X).power(2) @ learner.hyperplanes()[0].T ** 2
    return float(np.sqrt(terms.mean())) or learner.options.eta0


class _Corrector:
    """They go mostly into rare and new features, where they disturb the fewest old rows."""

    def __init__(self, new: Corrections, unit: float, is_linear: bool) -> None:
        X, old = new.X, new.old_features
        rows = scipy.sparse.csr_matrix(X)
        squares, count = rows.multiply(rows), X.shape[0] - 1 + _PRIOR_ROWS
        # A feature's mean square over all rows, judged from the new ones. Its largest value is left
        # out, since every feature of a row occurs at least once.
        sums = np.ravel(squares.sum(axis=0)) - np.ravel(squares.max(axis=0).toarray())
        rare = squares.sum() / X.shape[0] / X.shape[1] or 1.0
        sizes = np.full(X.shape[1], rare * _NEW_FEATURE_SIZE)
        sizes[old] = (sums[old].clip(0) + _PRIOR_ROWS * rare) / count
        sizes[new.recipe.scaling()[0] != 0] = 1.0  # standardised
        self._means = np.zeros(X.shape[1])
        self._means[old] = np.where(sums > 0, np.ravel(rows.sum(axis=0)) / count, 0.0)[old]
        self._old, self._unit, self._sizes = old, unit, sizes
        self._reach = sizes**-0.5 if is_linear else None

    def within_drift(self, start: Learner, X: Matrix, classes: NDArray[np.int32]) -> Learner:
        """With smaller and smaller steps, until the old rows would keep their scores."""
        rate, tried = np.inf, start
        for _ in range(_TRIES):
            tried = self.taken(start, X, classes, rate)
            if self._is_mild(start, tried):
                return tried
            rate = self._unit / self._gain(start, X) if rate == np.inf else rate / 2
        return start

    def taken(self, start: Learner, X: Matrix, classes: NDArray[np.int32], rate: float) -> Learner:
        options = replace(start.options, margin=_LEAD * self._unit, eta0=min(rate, _ANY_STEP))
        learner, reach = start.restarted(options), self._reach
        if reach is None:
            learner.fit(X, classes)
            return learner
        before = start.hyperplanes()[0]
        learner.start_from(before / reach, None)
        learner.fit(self._reached(X), classes)
        change = (learner.hyperplanes()[0] - before / reach) * reach
        learner = start.restarted(options)
        learner.start_from(before + change, None)
        return learner

    def _reached(self, X: Matrix) -> Matrix:
        return X * self._reach if isinstance(X, np.ndarray) else X.multiply(self._reach).tocsr()

    def _gain(self, start: Learner, X: Matrix) -> float:
        """How far a step of 1 moves the score of its own row, roughly."""
        if self._reach is None:
            return float(np.abs(start.kernel.table(X[:1], X[:1], np.arange(1))).item()) or 1.0
        rows = scipy.sparse.csr_matrix(self._reached(X))
        return float(rows.multiply(rows).sum() / X.shape[0]) or 1.0

    def _is_mild(self, start: Learner, end: Learner) -> bool:
        if self._reach is None:  # a kernel model holds the old rows that are nearest to a boundary
            probes = start.support.rows[:: 1 + start.support.rows.shape[0] // _PROBES]
            return bool(np.mean(end.predict(probes) != start.predict(probes)) <= _MOST_TURNED)
        change = (end.hyperplanes()[0] - start.hyperplanes()[0])[:, self._old]
        means = self._means[self._old]
        spread = (self._sizes[self._old] - means**2).clip(0)
        # The mean square change in the distance between two classes' scores.
        square = np.mean(change**2 @ spread + (change @ means) ** 2) * min(2, start.n_planes)
        return bool(square <= (_MOST_DRIFT * self._unit) ** 2)
