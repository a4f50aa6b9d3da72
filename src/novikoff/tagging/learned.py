"""What a tagger has learned. Learning more makes a new one, so a failure leaves no trace."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from novikoff.engine.tagging.viterbi import Chain, Tokens
from novikoff.errors import DataError, ModelError
from novikoff.limits import MAX_TAGS
from novikoff.pipeline.calibration import probabilities
from novikoff.tagging.chains import best_labels, label_scores, new_chain, tokens_of, tokens_per_call
from novikoff.tagging.corpus import Corpus, cut, read_corpus, slices, starts_of
from novikoff.tagging.labels import training_labels
from novikoff.tagging.lexicon import KeyTable, Lexicon
from novikoff.tagging.spans import SCHEMES, Tagset
from novikoff.tagging.templates import templates_for
from novikoff.tagging.training import Earlier, Lesson, Progress, train
from novikoff.training import Snapshot
from novikoff.training.driver import History

_TOKENS_AT_ONCE = 2**16  # bounds the memory of a prediction
_PASSES, _MOST_PASSES = 10, 100
_VISITS = 200_000  # of tokens; small data gets more passes, until it has had so many
_MARGIN = 1.5  # times the features of a token, since that is how far an update moves a score


@dataclass(frozen=True)
class Learned:
    columns: int  # of a token
    lexicon: Lexicon
    tagset: Tagset
    chain: Chain
    history: History  # of the latest training
    temperature: float = 1.0
    calibrated_on: int = 0  # the tokens of the training that set the temperature

    @classmethod
    def blank(cls, corpus: Corpus, columns: int) -> Self:
        lexicon, tagset = Lexicon.empty(templates_for(corpus, columns)), Tagset([], None)
        return cls(columns, lexicon, tagset, new_chain(tagset, 1), History())

    @property
    def weights(self) -> np.ndarray:
        """A row for each number of the lexicon, and a column for each label."""
        return self.chain.weights[:, : len(self.tagset)]

    @property
    def transitions(self) -> np.ndarray:
        """From the row's label to the column's; 0 where that is illegal."""
        return np.nan_to_num(self.chain.transitions[:, : len(self.tagset)], neginf=0)

    def taught(
        self,
        corpus: Corpus,
        labels: Sequence[Any],
        passes: int | None,
        margin: float | None,
        seed: int,
        progress: Progress | None,
    ) -> "Learned":
        tagset, truth = training_labels(labels, corpus.starts, self.tagset)
        tokens, rows = self._training_tokens(corpus)
        if not len(tokens.features):
            raise DataError("The tokens have no features. Give each some, or give the words.")
        columns = np.array([tagset.names.index(name) for name in self.tagset.names], np.intp)
        per_token = len(tokens.features) / len(truth)
        lesson = Lesson(
            tokens,
            truth,
            tagset,
            Earlier(self.weights, self.transitions, columns, rows),
            passes or min(max(_PASSES, _VISITS // len(truth)), _MOST_PASSES),
            _MARGIN * per_token if margin is None else margin,
            seed,
        )
        run, temperature = train(lesson, len(truth) > self.calibrated_on, progress)
        calibration = self.temperature if self.calibrated_on else per_token, self.calibrated_on
        if temperature:
            calibration = temperature, len(truth)
        chain, origins, history = run.average(), run.origins, run.history
        del run, lesson, tokens  # the largest arrays, which would add to the peak below
        chain = chain._replace(rows=np.arange(len(chain.weights), dtype=np.uint32))
        lexicon = self.lexicon.extended(corpus, origins)
        return Learned(self.columns, lexicon, tagset, chain, history, *calibration)

    def _training_tokens(self, corpus: Corpus) -> tuple[Tokens, np.ndarray]:
        """All features, known or not, and each one's row of the present weights."""
        table, templates = KeyTable(), self.lexicon.templates
        tokens = tokens_of(corpus, table.features(corpus, templates, add=True), len(templates))
        return tokens, np.insert(self.lexicon.table.number(table.keys), 0, 0)

    def labels(self, sentences: Sequence[Any]) -> list[list[str]]:
        names, parts = np.array(self.tagset.names, object), self.apply(best_labels, sentences)
        return [each for found, starts in parts for each in cut(names[found].tolist(), starts)]

    def probabilities(self, sentences: Sequence[Any]) -> list[np.ndarray]:
        parts = self.apply(label_scores, sentences)
        return [p for s, starts in parts for p in cut(probabilities(s, self.temperature), starts)]

    def apply(
        self, answer: Callable[[Tokens, Chain], np.ndarray], sentences: Sequence[Any]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A few sentences at a time: the answer for each token, and where the sentences start."""
        most = min(_TOKENS_AT_ONCE, tokens_per_call(self.tagset))
        for part in slices(np.diff(starts_of(sentences)), most):
            corpus = read_corpus(sentences[part], self.columns, part.start)
            features = self.lexicon.table.features(corpus, self.lexicon.templates)
            tokens = tokens_of(corpus, features, len(self.lexicon.templates))
            yield answer(tokens, self.chain), corpus.starts

    def snapshot(self) -> Snapshot:
        meta = {"columns": self.columns, "labels": self.tagset.names, "scheme": self.tagset.scheme}
        meta |= {"temperature": self.temperature, "calibrated_on": self.calibrated_on}
        snapshot = Snapshot(meta, {"weights": self.weights[1:], "transitions": self.transitions})
        snapshot.put("lexicon", self.lexicon.snapshot())
        snapshot.put("history", self.history.snapshot())
        return snapshot

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        names, scheme = snapshot.meta["labels"], snapshot.meta["scheme"]
        columns, temperature = snapshot.count("columns"), float(snapshot.meta["temperature"])
        if not 0 < len(names) <= MAX_TAGS or names != sorted(set(map(str, names))):
            raise ModelError("Its labels are not distinct strings in order.")
        if scheme not in (None, *SCHEMES) or not 0 < temperature < np.inf:
            raise ModelError("Its scheme of labels or its temperature is impossible.")
        lexicon, n = Lexicon.restore(snapshot.part("lexicon"), columns), len(names)
        weights = snapshot.array("weights", np.float32, len(lexicon), n)
        tagset = Tagset(names, scheme)
        chain = new_chain(tagset, 1 + len(lexicon))
        chain.weights[1:, :n] = weights
        chain.transitions[:, :n] += snapshot.array("transitions", np.float32, n, n)
        history, seen = History.restore(snapshot.part("history")), snapshot.count("calibrated_on")
        return cls(columns, lexicon, tagset, chain, history, temperature, seen)
