"""Fitting a model's probabilities and its threshold to the scores of unseen rows."""

from dataclasses import replace

import numpy as np

from novikoff.errors import DataError
from novikoff.features.dataset import Dataset
from novikoff.pipeline.calibration import by_class, fit_temperature, fit_temperature_and_shift
from novikoff.pipeline.decider import Decider
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.ranking import Ranking
from novikoff.pipeline.unseen import Unseen


def fit_decider(unseen: Unseen, data: Dataset, plan: Plan) -> Decider:
    used = unseen.weights > 0
    scores, classes, weights = unseen.scores[used], unseen.classes[used], unseen.weights[used]
    planes, positive = scores.shape[1], plan.positive_in(data.labels)
    if len(classes):
        weights = weights / weights.mean()
    # With class weights, the user wants the probabilities of a world where they are the counts.
    balance = plan.class_weights(data.counts)
    balanced = weights if balance is None else weights * balance[classes]
    if not len(classes):
        temperature, shift = 1.0, np.zeros(planes)
    elif plan.may_shift:
        # One number moves all classes by how common they are. One for each would fit noise.
        sizes = np.log(np.maximum(1, data.counts))
        direction = np.array([0.0, 1.0]) if planes == 1 else sizes - sizes.mean()
        temperature, shift = fit_temperature_and_shift(
            by_class(scores), classes, balanced, direction
        )
    else:
        temperature, shift = fit_temperature(by_class(scores), classes, balanced), np.zeros(planes)
    shift = np.array([_rounded(value) for value in shift[-planes:]])
    decider = Decider(shift, _rounded(temperature), positive, rows=len(data.blocks))
    if plan.aim is None:
        return decider
    ranking = Ranking.of(decider.scores(scores)[:, 0], classes == positive, weights)
    if not ranking.has_both:
        raise DataError("A threshold needs unseen rows of both classes, and these are too few.")
    return replace(decider, cutoff=_rounded(plan.aim.cutoff(ranking)), aim=plan.aim)


def _rounded(value: float) -> float:
    """The last digits depend on the processor."""
    return float(f"{value:.8g}") + 0.0
