"""Each row's class probabilities, from perceptrons that never saw its label.

A hyperplane and an RBF kernel both give their opinion, and the two are mixed in the proportion
that predicts best. On a curved boundary, a hyperplane alone would accuse the rows that it cuts off.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats, Matrix, Recipe
from novikoff.features.labelled import Labelled
from novikoff.features.table import TableRecipe
from novikoff.pipeline.decider_fit import fit_decider
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.folds import Fold, Folding, Mask
from novikoff.pipeline.unseen import FOLDS, Unseen, out_of_fold
from novikoff.training import new_learner
from novikoff.training.matrix import Block

Progress = Callable[[str, float, float], None]

KERNEL_SETTINGS = {"kernel": "rbf", "max_iter": 20}
KERNEL_ROWS = 3000  # that a kernel learns from, at most; scoring a row costs as many products
REPEATED_ROWS, MOST_REPEATS = 5000, 3  # few rows are dealt into folds again, which steadies them
CALIBRATION_SCORES = 2**20
LEAST_GAIN = 4.0  # in log likelihood, over the classes' shares alone; more than luck gives


@dataclass(frozen=True)
class Jury:
    data: Labelled
    recipe: Recipe
    X: Matrix
    seed: int
    progress: Progress | None

    def chances(self) -> Floats:
        """Rows x classes."""
        classes, recipe = self.data.classes, self.recipe
        linear = self._opinion("Judging with a hyperplane", {}, len(classes))
        if isinstance(recipe, TableRecipe) and len(recipe.words) == len(recipe.columns):
            return linear  # words leave nothing for a kernel to bend
        curved = self._opinion("Judging with a kernel", KERNEL_SETTINGS, KERNEL_ROWS)
        one, other = of_own_class(linear, classes), of_own_class(curved, classes)
        share = max(np.linspace(0, 1, 11), key=lambda s: _likelihood((1 - s) * one + s * other))
        return (1 - share) * linear + share * curved

    def _opinion(self, stage: str, settings: dict[str, Any], most_rows: int) -> Floats:
        X, classes, count = self.X, self.data.classes, len(self.data.dataset.labels)
        random = np.random.default_rng(self.seed)

        def thinned(rows: Mask) -> Mask:
            kept = rows.copy()
            kept[random.permutation(np.flatnonzero(rows))[most_rows:]] = False
            return kept

        def announced(folds: list[Fold]) -> Iterator[Fold]:
            for done, fold in enumerate(folds):
                if self.progress:
                    self.progress(stage, done, len(folds))
                yield fold._replace(learned=thinned(fold.learned))

        # This learner only sets the options and the scale of its twins in the folds.
        plan = Plan({**settings, "random_state": self.seed}, False, True, None)
        some = thinned(np.ones(len(classes), bool))
        known = X if some.all() else X[some]
        options = plan.options(known, self.recipe, count, known.shape[0])
        learner = new_learner(options, X.shape[1], count)
        learner.fit(known, classes[some], None)

        repeats = int(np.clip(REPEATED_ROWS // len(classes), 1, MOST_REPEATS))
        seeds = range(self.seed, self.seed + repeats)
        folds = [fold for seed in seeds for fold in Folding(classes).folds(FOLDS, seed)]
        unseen = out_of_fold(learner, Block(X, classes, None), None, announced(folds), True)
        tested = np.concatenate([np.flatnonzero(fold.tested) for fold in folds])
        scores = np.zeros((len(classes), learner.n_planes))
        np.add.at(scores, tested, unseen.scores / repeats)

        sample = random.permutation(len(classes))[: CALIBRATION_SCORES // count]
        unseen = Unseen(scores[sample], classes[sample], np.ones(len(sample)))
        decider = fit_decider(unseen, self.data.dataset, plan)
        return decider.probabilities(decider.scores(scores))


def of_own_class(chances: Floats, classes: NDArray[np.int32]) -> Floats:
    return chances[np.arange(len(classes)), classes]


def beats_guessing(chances: Floats, classes: NDArray[np.int32]) -> bool:
    shares = np.bincount(classes) / len(classes)
    return _likelihood(of_own_class(chances, classes)) - _likelihood(shares[classes]) > LEAST_GAIN


def _likelihood(chances: Floats) -> float:
    return float(np.log(chances + 1e-300).sum())
