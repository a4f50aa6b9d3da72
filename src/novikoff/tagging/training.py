"""Passes over labelled sentences, and the temperature that turns scores into probabilities."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from novikoff.engine.shuffle import permute
from novikoff.engine.tagging.loop import FULL, Ledger, learn
from novikoff.engine.tagging.viterbi import Chain, Tokens
from novikoff.errors import DataError
from novikoff.limits import MAX_WEIGHTS
from novikoff.pipeline.calibration import fit_temperature
from novikoff.tagging.chains import label_scores, lattice_for, new_chain, padded, tokens_per_call
from novikoff.tagging.corpus import slices
from novikoff.tagging.spans import OUTSIDE, Tagset
from novikoff.training.driver import History, Position, drive
from novikoff.training.keep.average import averaged

Progress = Callable[[str, float, float], None]

_HELD_SHARE, _HELD_TOKENS = 5, 4000  # calibration takes one sentence in five, up to so many tokens
_NOT_MISSED = 12  # tokens in all for each one of those


class Earlier(NamedTuple):
    """The weights that training starts from."""

    weights: np.ndarray  # a row for each feature of the lexicon, from row 1
    transitions: np.ndarray
    columns: np.ndarray  # where each of their labels stands in the new tagset
    rows: np.ndarray  # the row of each feature of the new sentences; 0 if it has none


class Lesson(NamedTuple):
    """What to learn, and how."""

    tokens: Tokens
    labels: np.ndarray
    tagset: Tagset
    earlier: Earlier
    passes: int
    margin: float
    seed: int


class Trainer:
    """Weights in training. A feature gets its row when a mistake first moves it."""

    def __init__(self, lesson: Lesson, progress: Progress | None = None) -> None:
        self.history, self._lesson, self._progress = History(), lesson, progress
        tagset, (weights, transitions, columns, rows) = lesson.tagset, lesson.earlier
        self._used = len(weights)
        room = min(self._used + len(rows), MAX_WEIGHTS // padded(len(tagset)))
        self._chain = chain = new_chain(tagset, room)._replace(rows=rows.copy())
        chain.weights[: self._used, columns] = weights
        chain.transitions[np.ix_(columns, columns)] += transitions
        timed = np.zeros(chain.weights.shape, np.float32), np.zeros_like(chain.transitions)
        self._ledger = Ledger(*timed, np.zeros(room, np.int64))

    def train(self, sentences: np.ndarray, passes: int) -> Self:
        last = Position(self.history.passes + passes)
        for _ in drive(self.history, last, lambda _: [self._pass(sentences)], len(sentences)):
            pass
        return self

    def average(self) -> Chain:
        chain, ledger, used, visits = self._chain, self._ledger, self._used, self.history.visits
        return chain._replace(
            weights=averaged(chain.weights[:used], ledger.timed_steps[:used], visits),
            transitions=averaged(chain.transitions, ledger.timed_transitions, visits),
        )

    @property
    def origins(self) -> np.ndarray:
        """For each new row of weights, an entry of the tokens' features that has it."""
        return self._ledger.origins[len(self._lesson.earlier.weights) : self._used]

    def _pass(self, sentences: np.ndarray) -> int:
        tokens, labels, tagset, _, passes, margin, seed = self._lesson
        # Most tokens lie outside any span. With equal margins, too few spans would be found.
        outside = (tagset.roles[:-1] == OUTSIDE) & bool(tagset.scheme)
        margins = np.where(outside, margin / 3, margin).astype(np.float32)
        history, before = self.history, self.history.updates
        order = sentences[_permutation(len(sentences), seed, history.passes)]
        lattice = lattice_for(tokens, self._chain)
        work = self._chain, self._ledger, lattice, np.empty(len(lattice), np.uint32)
        for part in slices(np.diff(tokens.starts)[order], tokens_per_call(tagset)):
            updates, self._used = learn(
                tokens, labels, order[part], margins, history.visits, self._used, *work
            )
            if self._used == FULL:
                raise DataError(
                    f"With {len(tagset):,} labels, the tagger needs more than the limit of "
                    f"{MAX_WEIGHTS:,} weights. Use fewer labels or fewer sentences."
                )
            history.updates += updates
            history.visits += part.stop - part.start
            if self._progress:
                self._progress("Training", history.passes + part.stop / len(order), passes)
        return history.updates - before


def train(
    lesson: Lesson, calibrate: bool, progress: Progress | None
) -> tuple[Trainer, float | None]:
    """The finished run and, if asked for and if any sentence can be spared, a temperature."""
    lengths, run, passes = np.diff(lesson.tokens.starts), Trainer(lesson, progress), lesson.passes
    sentences = np.flatnonzero(lengths)
    if not calibrate or len(sentences) < _HELD_SHARE:
        return run.train(sentences, passes), None
    sample = sentences[_permutation(len(sentences), lesson.seed, passes)][::_HELD_SHARE]
    held = sample[: 1 + np.searchsorted(lengths[sample].cumsum(), _HELD_TOKENS)]
    others = np.setdiff1d(sentences, held, assume_unique=True)
    if passes > 1 and _NOT_MISSED * lengths[held].sum() < lengths.sum():
        # So few sentences can sit out half of the real run, which saves a trial run.
        temperature = _temperature(run.train(others, passes // 2).average(), lesson, held)
        return run.train(sentences, passes - passes // 2), temperature
    temperature = _temperature(Trainer(lesson).train(others, passes).average(), lesson, held)
    return run.train(sentences, passes), temperature


def _temperature(chain: Chain, lesson: Lesson, held: np.ndarray) -> float:
    tokens, bounds = lesson.tokens, [lesson.tokens.starts[i : i + 2] for i in held]
    scores = np.concatenate([label_scores(tokens._replace(starts=pair), chain) for pair in bounds])
    return fit_temperature(scores, np.concatenate([lesson.labels[a:b] for a, b in bounds]))


def _permutation(n: int, seed: int, pass_number: int) -> np.ndarray:
    permute(order := np.empty(n, np.uint32), seed, pass_number)
    return order
