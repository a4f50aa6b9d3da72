"""What the three estimators share."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import fields
from functools import cache, wraps
from inspect import signature
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np
from numpy import ndarray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from novikoff.errors import DataError, ModelError
from novikoff.estimators import inputs, stored
from novikoff.theory.rows import unmasked
from novikoff.training import Learner, Options, Snapshot, new_learner, restore_learner
from novikoff.training.classes import find_classes
from novikoff.training.learner import Progress
from novikoff.training.matrix import STORED_TYPES, Matrix
from novikoff.training.weighting import row_weights

if TYPE_CHECKING:
    from novikoff.theory import Certificate

_SHORT_OF_THE_AIM = ("not_separable", "max_iter", "max_updates")


def _all_or_nothing(method: Callable[..., Any]) -> Callable[..., Any]:
    """After an error or Ctrl-C, the estimator is as it was."""

    @wraps(method)
    def guarded(self: Any, *arguments: Any, **keywords: Any) -> Any:
        before = self.__dict__.copy()
        try:
            return method(self, *arguments, **keywords)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded


@cache
def _option_names(estimator: type) -> set[str]:
    """The parameters that steer training. Those that a subclass adds are its own affair."""
    ours = next(kind for kind in estimator.__mro__ if "_form" in vars(kind))
    return signature(ours).parameters.keys() & {field.name for field in fields(Options)}


class BasePerceptron(ClassifierMixin, BaseEstimator):
    _form: ClassVar[str]
    _learner: Learner
    _options_hold = False  # whether no parameter was set since the learner's options were made
    _one_row: tuple[int, int] | None = None  # the shape of a row that may skip the usual checks
    classes_: np.ndarray
    class_weight: Any
    warm_start: bool
    verbose: int

    def _store(self, parameters: dict[str, Any]) -> None:
        """Keep the constructor's parameters as given: scikit-learn checks them only in `fit`."""
        self.__dict__.update(parameters)
        del self.__dict__["self"]

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == name.strip("_"):
            self._options_hold = False
        elif name in ("classes_", "feature_names_in_"):
            self._one_row = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        coef_init: Any = None,
        intercept_init: Any = None,
    ) -> Self:
        """Train until a pass is clean or a limit is reached. `stop_reason_` says which.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        sample_weight : array of shape (n_samples,), optional
            Scales each row's step. Rows of weight 0 are ignored.
        coef_init, intercept_init : arrays shaped as `coef_` and `intercept_`, optional
            The weights to start from, in place of zeros or of a warm start.
        """
        self._fit(X, y, sample_weight, coef_init, intercept_init)
        options, fell_short = self._learner.options, self.stop_reason_ in _SHORT_OF_THE_AIM
        if fell_short and options.keep in ("auto", "last") and not options.penalty:
            from novikoff.estimators.advice import why_not_converged

            warnings.warn(why_not_converged(self._learner), ConvergenceWarning, stacklevel=2)
        return self

    @_all_or_nothing
    def _fit(self, X: Any, y: Any, sample_weight: Any, coef: Any, intercept: Any) -> None:
        warm = self.warm_start and self.__sklearn_is_fitted__() and coef is intercept is None
        X = self._matrix(X, reset=not warm)
        labels = self._take_labels(inputs.as_labels(y, X.shape[0]), None, fresh=not warm)
        if len(self.classes_) < 2:
            raise DataError(f"y has only one class, {self.classes_[0]}. A classifier needs two.")
        weights = row_weights(sample_weight, self.class_weight, self.classes_, labels, True)
        learner = self._learner = copy.deepcopy(self._learner) if warm else self._learner
        learner.start_from(coef, intercept)
        self.__dict__.pop("trace_", None)
        if learner.options.record:
            from novikoff.show.trace import recorded_fit

            names = getattr(self, "feature_names_in_", None)
            data = X, labels, weights, self.classes_, names
            self.trace_ = recorded_fit(learner, *data, self._progress())
        else:
            learner.fit(X, labels, weights, self._progress())

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Visit the rows once, in the order given.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.
        classes : array, optional
            Every class that will ever appear. Without it, new classes may appear in any call.
        """
        one_row = type(X) is ndarray and X.shape == self._one_row and X.dtype in STORED_TYPES
        if not (one_row and sample_weight is None and self._learn_one(X, y, classes)):
            self._partial_fit(X, y, classes, sample_weight)
        return self

    def _learn_one(self, X: np.ndarray, y: Any, classes: Any) -> bool:
        """Returns False, with nothing done, if there is more to do than a visit."""
        if classes is not None and not (self._closed and np.array_equal(classes, self.classes_)):
            return False
        label = self._numbers.get(inputs.as_labels(y, 1).item())
        if label is None or self.class_weight is not None or not self._options_hold:
            return False
        return self._learner.learn_one(X, label)

    @_all_or_nothing
    def _partial_fit(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        fresh = not self.__sklearn_is_fitted__()
        X = self._matrix(X, reset=fresh)
        labels = self._take_labels(inputs.as_labels(y, X.shape[0]), classes, fresh)
        weights = row_weights(sample_weight, self.class_weight, self.classes_, labels, False)
        self._learner.partial_fit(X, labels, weights)
        self.__dict__.pop("trace_", None)

    def decision_function(self, X: Any) -> np.ndarray:
        """Each row's score: shape (n_samples,) for two classes, else (n_samples, n_classes)."""
        return self._fitted().scores(self._matrix(X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class. Of two classes, the later one if the score is above 0."""
        if type(X) is ndarray and X.shape == self._one_row and X.dtype in STORED_TYPES:
            return self._answers[self._learner.predict_one(X)].copy()
        numbers = self._fitted().predict(self._matrix(X, reset=False))
        return self.classes_.take(numbers)

    def _set_classes(self, classes: np.ndarray) -> None:
        """With what single rows need: each class's number, and each number's prediction."""
        self.classes_, self._answers = classes, list(classes[:, None])
        self._numbers = {label: number for number, label in enumerate(classes.tolist())}
        self._one_row = None if hasattr(self, "feature_names_in_") else (1, self.n_features_in_)

    def _matrix(self, X: Any, reset: bool) -> Matrix:
        # scikit-learn's checks take far longer than learning from a row does. The loop itself
        # finds values that are not finite.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf"
        if plain and "feature_names_in_" not in self.__dict__:
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        X = unmasked(X)
        formats = ["csr", "csc", "bsr", "coo"]  # `prepared` checks these before it converts them
        return validate_data(
            self, X, reset=reset, accept_sparse=formats, dtype=STORED_TYPES, ensure_all_finite=False
        )

    def _take_labels(self, y: np.ndarray, declared: Any, fresh: bool) -> np.ndarray:
        """Return y as class numbers, and make the learner ready for them and for the options."""
        known: Any = None if fresh else self.classes_
        self._closed: bool = not fresh and self._closed
        if declared is not None and not (self._closed and np.array_equal(declared, known)):
            declared = inputs.declared_classes(declared)
            merged = declared if known is None else find_classes(declared, known)[0]
            if len(merged) > len(declared) or (self._closed and len(merged) > len(self.classes_)):
                raise DataError(f"classes={declared} differs from the earlier classes, {known}.")
            known, self._closed = declared, True
        classes, labels = find_classes(y, known)
        if self._closed and classes is not known:
            raise DataError(
                f"The label {np.setdiff1d(classes, known).tolist()[0]!r} is not among the classes "
                f"given, {known}. Add it to them, or leave `classes` out to let the model grow."
            )

        if fresh:
            self._learner = new_learner(self._options(), self.n_features_in_, len(classes))
        else:
            if not self._options_hold:
                self._learner = self._learner.with_options(self._options())
            if len(classes) > len(self.classes_):
                places = np.searchsorted(classes, self.classes_)
                self._learner = self._learner.with_classes(places, len(classes))
        self._options_hold = True
        self._set_classes(classes)
        return labels

    def _options(self) -> Options:
        chosen = {name: getattr(self, name) for name in _option_names(cast(Any, type(self)))}
        if not isinstance(seed := chosen.get("random_state", 0), Integral):
            chosen["random_state"] = check_random_state(seed).randint(2**31 - 1)
        return Options(form=self._form, **chosen)

    def _progress(self) -> Progress | None:
        if not self.verbose:
            return None
        learner, shown = self._learner, self._learner.passes

        def show_new_passes(*_: float) -> None:
            nonlocal shown
            while shown < learner.passes:
                mistakes, shown = learner.mistakes[shown - learner.passes], shown + 1
                print(f"Pass {shown}: {mistakes} mistake{'s' * (mistakes != 1)}")

        return show_new_passes

    def _fitted(self) -> Learner:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._learner

    def __sklearn_is_fitted__(self) -> bool:
        return "_learner" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def coef_(self) -> np.ndarray:
        """The kept weights, read-only: shape (1, n_features), or (n_classes, n_features)."""
        if self._fitted().options.kernel != "linear":
            raise AttributeError("Only a linear kernel has coef_. See alpha_.")
        return self._learner.hyperplanes()[0]

    @property
    def intercept_(self) -> np.ndarray:
        """The kept intercepts, read-only: shape (1,), or (n_classes,)."""
        return self._fitted().intercepts()

    @property
    def n_iter_(self) -> int:
        """The passes made, a clean one included."""
        return self._fitted().passes

    @property
    def n_updates_(self) -> int:
        return self._fitted().updates

    @property
    def mistakes_(self) -> list[int]:
        """The mistakes in each pass; after many calls of `partial_fit`, in the latest ones."""
        return self._fitted().mistakes.copy()

    @property
    def stop_reason_(self) -> str:
        """One of "converged", "not_separable", "max_iter", "max_updates" and "early_stopping"."""
        return self._fitted().stop_reason

    @property
    def converged_(self) -> bool:
        return self.stop_reason_ == "converged"

    @property
    def certificate_(self) -> "Certificate | None":
        """The proof that the fit asked for, if it did."""
        return self._fitted().certificate

    def snapshot(self) -> Snapshot:
        """The state that `novikoff.save` writes."""
        learner, names = self._fitted(), getattr(self, "feature_names_in_", None)
        snapshot = Snapshot({}, {})
        snapshot.put("learner", learner.snapshot())
        snapshot.meta.update(
            parameters=stored.pack_parameters(self.get_params(), learner.options.random_state),
            classes=stored.pack_classes(self.classes_),
            closed=self._closed,
            feature_names=None if names is None else names.tolist(),
        )
        return snapshot

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        """The estimator that gave this snapshot."""
        meta, learner = snapshot.meta, restore_learner(snapshot.part("learner"))
        estimator = cls(**stored.unpack_parameters(meta["parameters"]))
        estimator._learner, estimator._closed = learner, bool(meta["closed"])
        estimator.n_features_in_ = learner.n_features
        if meta["feature_names"] is not None:
            names = np.array(meta["feature_names"], object).reshape(learner.n_features)
            estimator.feature_names_in_ = names
        estimator._set_classes(stored.unpack_classes(meta["classes"]))
        if learner.options.form != cls._form or learner.n_classes != len(estimator.classes_):
            raise ModelError("The weights do not match the classes or the form.")
        return estimator
