"""`train` as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Floats, listed
from novikoff.features.choices import ColumnName, ColumnNames, find_columns
from novikoff.pipeline.train import train


@dataclass(eq=False, repr=False)
class TableClassifier(ClassifierMixin, BaseEstimator):
    """A perceptron that learns from raw columns: numbers, categories, dates and free text.

    X is a pandas, Polars or Arrow table, a list of dicts, an array or a list of texts. The
    parameters are those of `novikoff.train`, and None leaves the choice to it.

    Attributes
    ----------
    model_ : Model
        What `train` gave. It can be saved, inspected and served.
    classes_ : array
    """

    _: KW_ONLY
    positive: Any = None
    precision: float | None = None
    recall: float | None = None
    cost: Sequence[float] | None = None
    weight: ColumnName | None = None
    group: ColumnName | None = None
    time: ColumnName | None = None
    tune: bool = False
    textbook: bool = False
    curves: bool | None = None
    pairs: bool | None = None
    characters: bool | None = None
    scale: bool | None = None
    scaling: str | None = None
    class_weight: str | None = None
    form: str | None = None
    rule: str | None = None
    keep: str | None = None
    order: str | None = None
    passes: int | None = None
    max_updates: int | None = None
    rate: float | None = None
    margin: float | None = None
    intercept: bool | None = None
    multiclass: str | None = None
    seed: int | None = None
    threads: int | None = None
    kernel: str | None = None
    degree: int | None = None
    gamma: float | None = None
    coef0: float | None = None
    cache_size: float | None = None
    budget: int | None = None
    penalty: str | None = None
    alpha: float | None = None
    l1_ratio: float | None = None
    early_stopping: bool | None = None
    validation_fraction: float | None = None
    n_iter_no_change: int | None = None
    ignore: ColumnNames | None = None
    numeric: ColumnNames | None = None
    categorical: ColumnNames | None = None
    text: ColumnNames | None = None
    # The spellings of scikit-learn, whose tools set some of these by name.
    max_iter: int | None = None
    eta0: float | None = None
    fit_intercept: bool | None = None
    random_state: int | None = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, settings, label = _as_table(X), self.get_params(), getattr(y, "name", None)
        names = list(
            map(str, table[0] if isinstance(table, list) else nw.from_native(table).columns)
        )
        check_classification_targets(y := column_or_1d(y))
        label = _unused(label if label and isinstance(label, str) else "label", names)
        added = {label: y}
        if sample_weight is not None:
            if self.weight is not None:
                raise UsageError("Give the column `weight` or sample_weight, not both.")
            settings["weight"] = _unused("sample_weight", [*names, label])
            added[settings["weight"]] = column_or_1d(sample_weight, dtype=np.float64)
        settings["categorical"] = [*find_columns(self.categorical, names, "categorical"), label]
        model, classes = train(_with_columns(table, added), label, **settings), np.unique(y)
        numbers = model.labels.number(list(map(str, classes.tolist())))
        if sorted(numbers) != list(range(len(classes))):
            raise DataError(
                f"Some of the classes {listed(map(str, classes), 10)} differ only in spelling, or "
                "read as missing. Rename them."
            )
        self.model_, self.classes_, self._numbers = model, classes, numbers
        self.n_features_in_, self.feature_names_in_ = len(names), np.array(names, object)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        scores = self._scores(X)
        return self.classes_[np.argsort(self._numbers)[self.model_.decider.classes(scores)]]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, in the order of `classes_`."""
        scores = self._scores(X)
        return self.model_.decider.probabilities(scores)[:, self._numbers]

    def decision_function(self, X: Any) -> Floats:
        """A score for each class. Two have one score, above 0 where the later is predicted."""
        scores, decider = self._scores(X), self.model_.decider
        if len(self.classes_) > 2:
            return scores[:, self._numbers]
        return (scores[:, 0] - decider.cutoff) * (1 if self._numbers[1] == decider.positive else -1)

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        scores = self.model_.scores(_as_table(X))
        return scores.reshape(len(scores), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _as_table(X: Any) -> Any:
    """A frame or a list of dicts."""
    if nw.dependencies.is_into_dataframe(X):
        return X
    rows = np.asarray(X, object)
    if rows.ndim not in (1, 2) or not rows.size:
        raise UsageError("X must be a frame, a list of dicts, a dense array or a list of texts.")
    if isinstance(rows.flat[0], Mapping):
        return rows.tolist()
    rows = rows.reshape(len(rows), -1)
    names = [f"column{j + 1}" for j in range(rows.shape[1])]
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]


def _with_columns(table: Any, columns: dict[str, NDArray[Any]]) -> Any:
    for name, values in columns.items():
        if len(values) != len(table):
            raise DataError(f"X has {len(table):,} rows, but {name} has {len(values):,}.")
        if isinstance(table, list):
            table = [{**row, name: cell} for row, cell in zip(table, values.tolist(), strict=True)]
        else:
            frame = nw.from_native(table, eager_only=True)
            series = nw.new_series(name, values.tolist(), backend=frame.implementation)
            table = frame.with_columns(series).to_native()
    return table


def _unused(name: str, taken: list[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name
