"""The pocket: after each update, count the wrong predictions and keep the best weights."""

import math

import numpy as np

from novikoff.engine.pocket import Pocket, consider
from novikoff.engine.rules import perceptron
from novikoff.engine.storage.rows import Weights
from novikoff.training.loop import Loop


def pocket_for(loop: Loop, best: Weights, joint: bool, by_feature: bool = False) -> Pocket:
    """A pocket that holds these weights, judged on the loop's rows."""
    # Joint planes stand or fall together. Against the rest, each has a pocket of its own.
    counts = np.empty(1 if joint else len(best.b))
    rule = perceptron.RULE.made(joint, 0.0, loop.rule.first_class)
    rows = np.arange(len(loop.task.labels), dtype=np.uint32)
    pocket = Pocket(rule, best, by_feature, rows, np.full_like(counts, math.inf), counts)
    end = consider(loop.rows, loop.task, loop.work._replace(weights=best), pocket)
    if end < len(rows):
        raise loop.explain(end)
    return pocket
