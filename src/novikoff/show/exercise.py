"""What is to be run: the rows, the options and the start, checked and under one set of names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from novikoff.engine.rules.zero_is_negative import ZERO_IS_NEGATIVE
from novikoff.errors import DataError, UsageError
from novikoff.show.random_rows import check_shape, separable_rows
from novikoff.theory.rows import as_labels, finite_matrix
from novikoff.training import Learner, Options, new_learner
from novikoff.training.classes import class_numbers, find_classes
from novikoff.training.driver import NO_CAP
from novikoff.training.matrix import Block, Matrix, prepared
from novikoff.training.stopping import FEWEST_PASSES
from novikoff.training.weighting import row_weights

FRESH_ROWS = 1000  # on which a run on random rows is tested
_SPELLINGS = {  # the command's, and the estimators'
    "passes": "max_iter",
    "seed": "random_state",
    "rate": "eta0",
    "intercept": "fit_intercept",
}


@dataclass(frozen=True, eq=False)
class Exercise:
    X: Matrix
    labels: np.ndarray  # class numbers; of two classes, 1 is the positive one
    classes: list[Any]
    features: list[str]
    options: Options
    weights: np.ndarray | None = None
    coef: np.ndarray | None = None  # at the start, a line for each plane
    intercept: np.ndarray | None = None
    test: tuple[Matrix, np.ndarray] | None = None  # rows, and class numbers or -1
    in_floats: bool = False
    ask_after: int = FEWEST_PASSES  # passes, after which a run asks whether it is hopeless

    @property
    def block(self) -> Block:
        return Block(self.X, self.labels, self.weights)

    @property
    def zero_is_negative(self) -> bool:
        return self.options.rule == ZERO_IS_NEGATIVE

    def learner(self, **changes: Any) -> Learner:
        learner = new_learner(replace(self.options, **changes), self.X.shape[1], len(self.classes))
        learner.start_from(self.coef, self.intercept)
        return learner

    def test_error(self, learner: Learner) -> float | None:
        return float(np.mean(learner.predict(self.test[0]) != self.test[1])) if self.test else None


def exercise_of(X: Any, y: Any, **given: Any) -> Exercise:
    """From the arguments of `trace`."""
    names, positive, test = (
        given.pop(name, None) for name in ("feature_names", "positive", "test")
    )
    if (shape := given.pop("random", None)) is not None:
        if not (X is None and y is None and test is None):
            raise UsageError("Random rows bring their own test rows. Leave out the other data.")
        X, y, test = _random_data(shape, given.get("seed", given.get("random_state", 0)))
    elif X is None or y is None:
        raise UsageError("Give X and y, or random=(rows, columns, margin).")
    names = getattr(X, "columns", None) if names is None else names
    X = prepared(finite_matrix(X))
    classes, labels = find_classes(as_labels(y, X.shape[0]))
    weighing = given.pop("sample_weight", None), given.pop("class_weight", None)
    weights = row_weights(*weighing, classes, labels, whole=True)
    test = None if test is None else _test_rows(test, X.shape[1], classes)
    features = feature_list(names, X.shape[1])
    rows = Exercise(X, labels, classes.tolist(), features, Options(), weights, test=test)
    if positive is not None:
        if positive not in rows.classes:
            raise UsageError(f"positive must be one of {rows.classes}, not {positive!r}.")
        rows = against_the_rest(rows, rows.classes.index(positive))
    return with_options(rows, **given)


def feature_list(names: Any, width: int) -> list[str]:
    if names is None:
        return [f"x{j + 1}" for j in range(width)]
    if len(names) != width:
        raise UsageError(f"There are {len(names)} feature names for {width} columns.")
    return list(map(str, names))


def _random_data(shape: Any, seed: int) -> tuple[Any, Any, Any]:
    if not isinstance(shape, Sequence) or len(shape) != 3:
        raise UsageError(f"random takes (rows, columns, margin), not {shape!r}.")
    check_shape(*shape)
    rows, columns, margin = shape
    X, y = separable_rows(
        rows + FRESH_ROWS, columns, margin, Options(random_state=seed).random_state
    )
    return X[:rows], y[:rows], (X[rows:], y[rows:])


def _test_rows(test: Any, width: int, classes: np.ndarray) -> tuple[Matrix, np.ndarray]:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise UsageError("test takes a pair: the rows to test on, and their labels.")
    X = prepared(finite_matrix(test[0]))
    if X.shape[1] != width:
        raise DataError(f"The test rows have {X.shape[1]} columns, not {width}.")
    return X, class_numbers(classes, as_labels(test[1], X.shape[0]))


def against_the_rest(rows: Exercise, chosen: int) -> Exercise:
    """With this class as +1, and all the others as -1."""
    two = len(rows.classes) == 2
    classes = [rows.classes[1 - chosen] if two else "the rest", rows.classes[chosen]]

    def sides(labels: np.ndarray) -> np.ndarray:
        return np.where((labels < 0) & two, -1, labels == chosen).astype(np.int32)

    test = rows.test and (rows.test[0], sides(rows.test[1]))
    return replace(rows, labels=sides(rows.labels), classes=classes, test=test)


def with_options(rows: Exercise, **given: Any) -> Exercise:
    if len(rows.classes) < 2:
        raise DataError(f"A trace needs two or more classes, but every row is {rows.classes[0]!r}.")
    if rows.test and (rows.test[1] < 0).all():
        raise DataError(f"No test row has one of the classes {rows.classes}. Check its labels.")
    coef, intercept = given.pop("coef_init", None), given.pop("intercept_init", None)
    start, zero, in_floats = (
        given.pop("start", None),
        given.pop("zero", None),
        given.pop("float", 0),
    )
    options = _options(given)
    if start is not None:
        coef, intercept = _split_start(start, rows, options)
    learner = new_learner(options, rows.X.shape[1], len(rows.classes))
    learner.start_from(coef, intercept)  # which checks them
    exercise = replace(
        rows,
        options=options,
        coef=None if coef is None else learner.weights.coef,
        intercept=None if intercept is None else learner.weights.b,
        in_floats=bool(in_floats),
    )
    return exercise if zero in (None, "mistake") else _with_negative_zero(exercise, zero)


def _options(given: dict[str, Any]) -> Options:
    chosen = {_SPELLINGS.get(name, name): value for name, value in given.items()}
    if unknown := chosen.keys() - vars(Options()).keys():
        raise UsageError(f"There is no option {min(unknown)!r}. See help(novikoff.trace).")
    if len(chosen) < len(given):
        raise UsageError("An option is given under both of its names, such as rate and eta0.")
    linear = chosen.get("kernel", "linear") == "linear"
    form = chosen.pop("form", None) or ("primal" if linear else "dual")
    return Options(**{"keep": "last", "order": "cyclic", **chosen, "form": form})


def _split_start(start: Any, rows: Exercise, options: Options) -> tuple[Any, Any]:
    values, width = np.asarray(start, np.float64), rows.X.shape[1]
    if options.is_dual or len(rows.classes) > 2:
        raise UsageError("A start is for two classes, in the primal or the batch form.")
    if values.shape != (width + 1,) or not np.isfinite(values).all():
        raise UsageError(f"The start must be {width + 1} finite numbers: the weights, then b.")
    return values[:-1], values[-1]


def _with_negative_zero(exercise: Exercise, zero: Any) -> Exercise:
    options = exercise.options
    if zero != "negative":
        raise UsageError(f"zero must be 'mistake' or 'negative', not {zero!r}.")
    if len(exercise.classes) > 2 or options.margin or options.rule != Options().rule:
        raise UsageError("A score of 0 can be negative only for two classes and the plain rule.")
    # With no intercept, rows that are not separable may yet be learned, with some scores at 0.
    ask_after = exercise.ask_after if options.fit_intercept else NO_CAP
    return replace(exercise, options=replace(options, rule=ZERO_IS_NEGATIVE), ask_after=ask_after)
