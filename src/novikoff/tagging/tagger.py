"""The tagger as users see it: sentences in, labels out."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.tagging.chains import best_labels
from novikoff.tagging.conll import FileColumns
from novikoff.tagging.corpus import as_lists, columns_of, read_corpus, starts_of
from novikoff.tagging.evaluation import TagEvaluation, compare
from novikoff.tagging.labels import number_labels
from novikoff.tagging.learned import Learned
from novikoff.tagging.segments import as_texts, characters, labelled_characters, words_of
from novikoff.tagging.spans import Tagset
from novikoff.tagging.training import Progress
from novikoff.training import Snapshot

Sentences = Iterable[Sequence[Any]]
Taggings = Iterable[Sequence[str]] | None


@dataclass(eq=False)
class Tagger:
    """Labels each token of a sentence, by the averaged structured perceptron (Collins, 2002).

    A token is a word; a tuple of a word and further columns; or its own features, as a dict or a
    list of strings. With `segment`, it learns from lists of words to split strings into words.

    `passes` is 10, or up to 100 on few tokens. The true labelling must win by `margin` for each
    token where a rival differs; that is 1.5 times the features of a token unless given.

    >>> tagger = Tagger().fit([["dogs", "bark"], ["cats", "purr"]], [["NOUN", "VERB"]] * 2)
    >>> tagger.predict([["rats", "bark"]])
    [['NOUN', 'VERB']]
    """

    passes: int | None = None
    margin: float | None = None
    seed: int = 0
    segment: bool = False

    def __post_init__(self) -> None:
        self._learned: Learned | None = None
        self.file_columns: FileColumns | None = None  # set by `novikoff train-tagger`

    def fit(
        self, sentences: Sentences, labels: Taggings = None, *, progress: Progress | None = None
    ) -> Self:
        """Learn from the start. `labels` has a list of strings for each sentence."""
        self._learned, self.file_columns = self._learn(None, sentences, labels, progress), None
        return self

    def partial_fit(
        self, sentences: Sentences, labels: Taggings = None, *, progress: Progress | None = None
    ) -> Self:
        """Go on from the present weights. New words and new labels are welcome."""
        self._learned = self._learn(self._learned, sentences, labels, progress)
        return self

    def predict(self, sentences: Sentences) -> list[list[str]]:
        """Each sentence's labels or, with `segment`, each string's words."""
        if not self.segment:
            return self.learned.labels(as_lists(sentences, "sentences"))
        texts = as_texts(sentences)
        return list(map(words_of, texts, self.learned.labels(characters(texts))))

    def predict_proba(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence, an array of its tokens or characters by `classes_`."""
        if self.segment:
            return self.learned.probabilities(characters(as_texts(sentences)))
        return self.learned.probabilities(as_lists(sentences, "sentences"))

    def evaluate(self, sentences: Sentences, labels: Taggings = None) -> TagEvaluation:
        sentences, labels = self._labelled(sentences, labels)
        starts = starts_of(sentences)
        names, true = number_labels(labels, starts, self.classes_)
        predicted = np.concatenate(
            [found for found, _ in self.learned.apply(best_labels, sentences)]
        )
        return compare(Tagset(names, self.learned.tagset.scheme), true, predicted, starts)

    def score(self, sentences: Sentences, labels: Taggings = None) -> float:
        """The share of tokens that get the right label."""
        return self.evaluate(sentences, labels).accuracy

    @property
    def learned(self) -> Learned:
        if self._learned is None:
            raise _NotFitted("This Tagger has learned nothing yet. Call fit first.")
        return self._learned

    @property
    def classes_(self) -> list[str]:
        return list(self.learned.tagset.names)

    # The names that programs for sklearn-crfsuite and scikit-learn call.

    def predict_single(self, sentence: Sequence[Any]) -> list[str]:
        return self.predict([sentence])[0]

    def predict_marginals(self, sentences: Sentences) -> list[list[dict[str, float]]]:
        names, arrays = self.classes_, self.predict_proba(sentences)
        return [[dict(zip(names, row, strict=True)) for row in p.tolist()] for p in arrays]

    def predict_marginals_single(self, sentence: Sequence[Any]) -> list[dict[str, float]]:
        return self.predict_marginals([sentence])[0]

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """Every weight that is not zero, by feature and label."""
        weights, labels = self.learned.weights, self.classes_
        names = list(map(self.learned.lexicon.name, range(1, len(weights))))
        return _by_pair(weights[1:], names, labels)

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """Every weight that is not zero, by label and next label."""
        return _by_pair(self.learned.transitions, self.classes_, self.classes_)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - asdict(self).keys():
            raise UsageError(f"A Tagger has {', '.join(asdict(self))}, but no {min(unknown)}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=not self.segment))

    def __sklearn_is_fitted__(self) -> bool:
        return self._learned is not None

    def snapshot(self) -> Snapshot:
        settings = dict(zip(asdict(self), self._settings(), strict=True))
        snapshot = Snapshot({"settings": settings, "file_columns": self.file_columns}, {})
        snapshot.put("learned", self.learned.snapshot())
        return snapshot

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        tagger = cls(*cls(**snapshot.meta["settings"])._settings())
        tagger._learned = Learned.restore(snapshot.part("learned"))
        if (columns := snapshot.meta["file_columns"]) is not None:
            tagger.file_columns = FileColumns.checked(*columns)
        return tagger

    def _learn(
        self,
        learned: Learned | None,
        sentences: Sentences,
        labels: Taggings,
        progress: Progress | None,
    ) -> Learned:
        passes, margin, seed, _ = self._settings()
        sentences, labels = self._labelled(sentences, labels)
        columns = learned.columns if learned else columns_of(next(chain.from_iterable(sentences)))
        corpus = read_corpus(sentences, columns)
        learned = learned or Learned.blank(corpus, columns)
        return learned.taught(corpus, labels, passes, margin, seed, progress)

    def _settings(self) -> tuple[int | None, float | None, int, bool]:
        passes, margin, seed = self.passes, self.margin, self.seed
        if not (passes is None or (isinstance(passes, Integral) and 1 <= passes < 2**31)):
            raise UsageError(f"passes must be a whole number from 1 to 2**31 - 1, not {passes!r}.")
        if not (margin is None or (isinstance(margin, Real) and 0 <= margin <= 1e9)):
            raise UsageError(f"margin must be a number from 0 to 1e9, not {margin!r}.")
        if not (isinstance(seed, Integral) and 0 <= seed < 2**63):
            raise UsageError(f"seed must be a whole number from 0 to 2**63 - 1, not {seed!r}.")
        margin = None if margin is None else float(margin)
        return passes and int(passes), margin, int(seed), bool(self.segment)

    def _labelled(self, sentences: Sentences, labels: Taggings) -> tuple[list[Any], list[Any]]:
        given = as_lists(sentences, "sentences")
        if self.segment and labels is not None:
            raise UsageError("With segment=True, give each sentence's words and no labels.")
        pair = labelled_characters(given) if self.segment else (given, as_lists(labels, "labels"))
        if not any(map(len, pair[0])):
            raise DataError("There are no tokens. Give at least one sentence that is not empty.")
        return pair


class _NotFitted(ModelError, AttributeError):
    """As an AttributeError, it lets `hasattr(tagger, "classes_")` answer."""


def _by_pair(
    weights: np.ndarray, rows: list[str], columns: list[str]
) -> dict[tuple[str, str], float]:
    i, j = weights.nonzero()
    pairs = ((rows[a], columns[b]) for a, b in zip(i.tolist(), j.tolist(), strict=True))
    return dict(zip(pairs, weights[i, j].tolist(), strict=True))
