"""From the scores of a learner to a model's scores, probabilities and classes."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import ModelError
from novikoff.features.base import Floats, require
from novikoff.pipeline.calibration import by_class, probabilities
from novikoff.pipeline.thresholds import Aim
from novikoff.training import Snapshot


@dataclass(frozen=True, eq=False)
class Decider:
    """Scores are rows x planes: one column for two classes, else one for each class."""

    shift: Floats  # added to the learner's scores, so that even odds lie at equal scores
    temperature: float | None = None  # None for a model from before there were probabilities
    positive: int = 1  # of two classes, the one that a high score speaks for
    cutoff: float = 0.0  # the score above which that class is predicted
    aim: Aim | None = None  # what the cutoff was chosen for
    rows: int = 0  # that the model was trained on

    @classmethod
    def plain(cls, planes: int) -> "Decider":
        return cls(np.zeros(planes))

    @property
    def sign(self) -> float:
        return 1.0 if self.positive else -1.0

    @property
    def threshold(self) -> float | None:
        """The cutoff as a probability of the positive class."""
        if self.aim is None:
            return None
        return float(self.probabilities(np.array([[self.cutoff]]))[0, self.positive])

    def scores(self, learned: Floats) -> Floats:
        return self.sign * (learned.reshape(-1, len(self.shift)) + self.shift) + 0.0

    def classes(self, scores: Floats) -> NDArray[np.intp]:
        if scores.shape[1] > 1:
            return scores.argmax(axis=1)
        return np.where(scores[:, 0] > self.cutoff, self.positive, 1 - self.positive)

    def class_of(self, scores: list[float]) -> int:
        """The same for one row."""
        if len(scores) > 1:
            return scores.index(max(scores))
        return self.positive if scores[0] > self.cutoff else 1 - self.positive

    def probabilities(self, scores: Floats) -> Floats:
        """Rows x classes."""
        return probabilities(by_class(self.sign * scores), self.known_temperature())

    def known_temperature(self) -> float:
        if self.temperature is None:
            raise ModelError(
                "This model is from a file of format version 1, which holds no probabilities. "
                "To get them, train it again with `novikoff train`."
            )
        return self.temperature

    def snapshot(self) -> Snapshot:
        meta = {name: value for name, value in vars(self).items() if name != "shift"}
        return Snapshot({**meta, "aim": self.aim and asdict(self.aim)}, {"shift": self.shift})

    @classmethod
    def restore(cls, snapshot: Snapshot, planes: int) -> "Decider":
        meta = snapshot.meta
        temperature, positive, cutoff = (
            meta["temperature"],
            snapshot.count("positive"),
            meta["cutoff"],
        )
        aim = None if meta["aim"] is None else Aim(**meta["aim"])
        require(
            (_is_finite(temperature) and temperature > 0) or temperature is None, "probabilities"
        )
        require(positive == 1 or (positive, planes) == (0, 1), "classes")
        require(_is_finite(cutoff) and (aim is None or (temperature and planes == 1)), "thresholds")
        shift = snapshot.array("shift", np.float64, planes)
        return cls(shift, temperature, positive, cutoff, aim, snapshot.count("rows"))


def _is_finite(value: Any) -> bool:
    return isinstance(value, float) and math.isfinite(value)
