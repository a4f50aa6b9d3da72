"""Gallant's pocket: the weights with the fewest training mistakes so far."""

import math

import numpy as np

from novikoff.engine.rules import Joint
from novikoff.learning.loop import Loop
from novikoff.learning.planes import Planes


class Pocket:
    """Copies `live` into `best` whenever it does better. A tie keeps the earlier weights."""

    def __init__(self, loop: Loop, live: Planes, best: Planes, sparse: bool = False) -> None:
        self.loop, self.live, self.best = loop, live, best
        self.rows = np.arange(len(loop.task.labels), dtype=np.uint32)
        # Joint planes stand or fall together. Against the rest, each has a pocket of its own.
        self.together = isinstance(loop.rule, Joint) or len(live.b) == 1
        self.fewest = loop.mistakes_of(best.weights(sparse), self.rows, math.inf)

    def consider(self) -> None:
        limit = self.fewest.sum() if self.together else math.inf
        counts = self.loop.mistakes_of(self.loop.weights, self.rows, limit)
        if self.together and not counts.sum() < limit:
            return
        better = slice(None) if self.together else counts < self.fewest
        self.fewest[better] = counts[better]
        self.best.coef[better] = self.live.coef[better]
        self.best.b[better] = self.live.b[better]
