"""How well a tagger's labels agree with the true ones."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from novikoff.tagging.spans import Tagset


class Matches(NamedTuple):
    """Counts of spans or of tokens. A ratio of none to none is 0."""

    true: int
    predicted: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.true)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.true + self.predicted)


@dataclass(frozen=True)
class TagEvaluation:
    """A span is right only if its type, its first token and its last token all are."""

    tokens: int
    accuracy: float
    labels: dict[str, Matches]  # tokens, by label
    spans: Matches | None  # None unless the labels mark spans
    types: dict[str, Matches]  # spans, by type


def compare(
    tagset: Tagset, true: np.ndarray, predicted: np.ndarray, starts: np.ndarray
) -> TagEvaluation:
    right, names = true[true == predicted], np.array(tagset.names, object)
    labels = _by_name(names[true], names[predicted], names[right])
    spans, types = None, {}
    if tagset.scheme:
        wanted, found = tagset.spans(true, starts), tagset.spans(predicted, starts)
        groups = wanted, found, wanted & found
        spans = Matches(*map(len, groups))
        types = _by_name(*([kind for kind, _, _ in group] for group in groups))
    return TagEvaluation(len(true), len(right) / len(true), labels, spans, types)


def _by_name(*groups: Iterable[str]) -> dict[str, Matches]:
    true, predicted, right = map(Counter, groups)
    return {
        name: Matches(true[name], predicted[name], right[name]) for name in sorted(true | predicted)
    }
