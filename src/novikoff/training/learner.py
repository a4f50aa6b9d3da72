"""A model in training: what the estimators, the pipeline and the traces all call."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy import ascontiguousarray

from novikoff.errors import ModelError, UsageError
from novikoff.training import stopping
from novikoff.training.driver import NO_CAP, Advance, Position, drive
from novikoff.training.feeds.memory import InMemory, visit_once
from novikoff.training.loop import Listener
from novikoff.training.matrix import Block, Matrix
from novikoff.training.options import Options
from novikoff.training.predictor import Predictor
from novikoff.training.single import OneRowLoop
from novikoff.training.snapshot import Snapshot
from novikoff.training.state import State
from novikoff.training.validation import Validation

if TYPE_CHECKING:
    from novikoff.theory import Certificate

Progress = Callable[[float, int], None]  # is told the passes done and the passes planned
_FLOAT64 = np.dtype(np.float64)


class Feed(Protocol):
    """Labelled rows, wherever they are kept."""

    rows: int  # those of weight 0 do not count

    def default_passes(self, state: State) -> int: ...
    def advancing(self, state: State, position: Position) -> AbstractContextManager[Advance]: ...
    def certificate(self, state: State) -> "Certificate | None": ...


def _view(path: str) -> Any:
    return property(attrgetter(path))


class Learner:
    """Labels are class numbers from 0. Of two classes, class 1 is the positive one."""

    options = _view("state.options")
    n_features = _view("state.n_features")
    n_classes = _view("state.n_classes")
    n_planes = _view("state.n_planes")
    is_linear = _view("state.is_linear")
    weights = _view("state.weights")
    kept = _view("state.kept")
    support = _view("state.support")
    kernel = _view("state.kernel")
    certificate = _view("state.certificate")
    snapshot = _view("state.snapshot")
    passes = _view("state.history.passes")
    updates = _view("state.history.updates")
    mistakes = _view("state.history.mistakes")
    stop_reason = _view("state.history.stop_reason")

    def __init__(self, state: State) -> None:
        self.state = state

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self.state,)

    def start_from(self, coef: Any, intercept: Any) -> None:
        """Begin with these weights in place of zeros. None leaves that part as it is."""
        self._forget_derived()
        self.state.start_from(coef, intercept)

    def fit(
        self,
        X: Matrix,
        labels: np.ndarray,
        row_weights: np.ndarray | None = None,
        progress: Progress | None = None,
        ask_after: int | None = None,
        listen: Listener | None = None,
    ) -> None:
        """Train on rows in memory, going on from the present state. `listen` is given the log."""

        def report(done: float) -> None:
            if progress:
                progress(done, planned)

        validation, history = None, self.state.history
        if pauses := self.options.early_stopping:
            validation = Validation(self.state, Block(X, labels, row_weights))
            row_weights = validation.row_weights
        feed = InMemory(X, labels, row_weights, pauses=pauses, report=report, listen=listen)
        position, before = self.plan(feed, ask_after), self.passes
        planned = position.last_pass - before
        for _ in self.train(feed, position):
            report(self.passes - before)
            if validation and self.passes < position.last_pass and validation.has_stalled():
                history.stop_reason, position.last_pass = "early_stopping", self.passes

    def plan(self, feed: Feed, ask_after: int | None = None) -> Position:
        """How far the next run goes.

        Without `max_iter`, a linear run asks for a certificate on the way: after `ask_after`
        passes, if that is given.
        """
        options, done = self.options, self.passes
        passes = options.max_iter or feed.default_passes(self.state)
        position = Position(done + passes, options.max_updates)
        if position.update_cap:
            position.update_cap += self.updates
        ends_otherwise = options.max_iter or options.early_stopping or options.penalty
        if options.kernel == "linear" and not ends_otherwise:
            position.proof_pass = done + (ask_after or stopping.passes_before_proof(passes))
        return position

    def train(self, feed: Feed, position: Position | None = None) -> Iterator[None]:
        """Run to the end. At each pause, the learner can predict, or be saved with the position."""
        state, position = self.state, position or self.plan(feed)
        # An average covers the passes that were asked for, but not those of a default.
        visits_per_pass = state.options.visits_in_pass(feed.rows) if state.options.max_iter else 0

        def is_hopeless() -> bool:
            state.certificate = feed.certificate(state)
            return bool(state.certificate and not state.certificate.separable)

        state.certificate = None if self.passes < position.last_pass else state.certificate
        settles = not state.options.penalty  # a penalty moves the weights in a clean pass too
        with feed.advancing(state, position) as advance:
            for _ in drive(state.history, position, advance, visits_per_pass, is_hopeless, settles):
                self._forget_derived()
                yield
        self._forget_derived()

    def partial_fit(
        self, X: Matrix, labels: np.ndarray, row_weights: np.ndarray | None = None
    ) -> None:
        """Visit the rows once, as given. An error changes nothing."""
        state, history = self.state, self.state.history
        needs_all = {
            "keep='pocket'": state.pocket,
            "A precomputed kernel": state.options.kernel == "precomputed",
            "early_stopping": state.options.early_stopping,
        }
        for needy in filter(needs_all.get, needs_all):
            raise UsageError(f"{needy} needs all rows at once. Call fit, not partial_fit.")
        X, visits = state.checked(X), history.visits
        history.update_cap = state.options.max_updates or NO_CAP
        self._forget_derived()
        if history.capped:
            history.stop_reason = "max_updates"
            return
        with state.undone_on_error(X):
            mistakes = visit_once(state, Block(X, labels, row_weights))
        history.add_call(mistakes, visits)
        state.certificate = None

    def learn_one(self, X: np.ndarray, label: int) -> bool:
        """A quick `partial_fit` for an array of shape (1, n_features) and of a stored type.

        Returns False, with nothing done, if the usual way is needed.
        """
        if not (self._one_row_loop and self._one_row_loop.visit(X, label)):
            return False
        self.state.certificate = None
        self.__dict__.pop("_predictor", None)
        return True

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        """The kept weights `coef[plane, feature]` and `intercept[plane]`, read-only."""
        return self._predictor.hyperplanes

    def intercepts(self) -> np.ndarray:
        return self._predictor.intercepts

    def scores(self, X: Matrix, exact: bool = False) -> np.ndarray:
        """One score for each row, or with more than two classes one for each class.

        With `exact`, a hyperplane's score is that of plain arithmetic, to the last digit.
        """
        return self._predictor.scores(X, exact)

    def predict(self, X: Matrix) -> np.ndarray:
        return self._predictor.predict(X)

    def predict_one(self, X: np.ndarray) -> int:
        """`predict` for an array of shape (1, n_features) and of a stored type."""
        number = self._predictor.classify_row(ascontiguousarray(X, _FLOAT64))
        return number if number >= 0 else int(self.predict(X)[0])

    def with_options(self, options: Options) -> "Learner":
        """The same weights, not copied, to go on under these options."""
        return Learner(self.state.with_options(options))

    def with_classes(self, places: np.ndarray, n_classes: int) -> "Learner":
        """A learner of more classes, in which the present class c is class `places[c]`."""
        return Learner(self.state.with_classes(places, n_classes))

    def with_features(self, places: np.ndarray, n_features: int) -> "Learner":
        """A learner of more features, in which the present feature j is feature `places[j]`."""
        return Learner(self.state.with_features(places, n_features))

    def restarted(self, options: Options) -> "Learner":
        """A new run under these options, which starts from the kept weights."""
        return Learner(self.state.restarted(options))

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.state)

    @cached_property
    def _one_row_loop(self) -> OneRowLoop | None:
        return OneRowLoop(self.state) if OneRowLoop.suits(self.state) else None

    def _forget_derived(self) -> None:
        self.__dict__ = {"state": self.state}


def new_learner(options: Options, n_features: int, n_classes: int) -> Learner:
    return Learner(State(options, n_features, n_classes))


def restore_learner(snapshot: Snapshot) -> Learner:
    """The learner that gave this snapshot. Nothing in it is trusted."""
    try:
        return Learner(State.restore(snapshot))
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"The stored weights are damaged: {error}") from error
