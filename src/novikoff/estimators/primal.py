"""The primal perceptron as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any

from novikoff.estimators.base import BasePerceptron


class Perceptron(BasePerceptron):
    """The perceptron: for each mistake, w += eta y x and b += eta y.

    Parameters
    ----------
    rule : {"perceptron", "passive-aggressive"}
        "passive-aggressive": the smallest step, at most `eta0`, that brings y f(x) up to `margin`,
        or up to 1 if that is 0.
    keep : {"auto", "last", "averaged", "pocket", "voted"}
        Which weights predict. "auto": the last if training converged, else the averaged ones.
        "averaged": their mean after each row visit. "pocket": those with the fewest wrong
        predictions. "voted": every weight vector votes by how long it survived.
    order : {"shuffle", "cyclic", "first", "random"} or list of rows
        "shuffle": a new permutation each pass. "first" and "random": the first current mistake,
        or a uniform draw from them. A list: visit those rows, then go on cyclically.
    max_iter : int or None
        The number of passes. None: at least 10, and more while a fixed amount of work lasts.
    max_updates : int or None
        A cap on the updates.
    eta0 : float
        The learning rate.
    margin : float
        A row is a mistake if y f(x) <= margin.
    fit_intercept : bool
    multiclass : {"joint", "ovr"}
        "joint": move the true class up and its best rival down. "ovr": each against the rest.
    random_state : int, RandomState or None
    penalty : {None, "l2", "l1", "elasticnet"}
        Shrinks the weights at every visit, as in scikit-learn. "l1" sets many of them to 0.
    alpha, l1_ratio : float
        The strength of the penalty, and the share of L1 in "elasticnet".
    early_stopping : bool
        Whether to hold rows out, and stop once the accuracy on them no longer rises.
    validation_fraction, n_iter_no_change : float, int
        The share of those rows, and the passes to wait for a rise.
    class_weight : dict, "balanced" or None
        Scales the steps of each class's rows.
    warm_start : bool
        Whether `fit` goes on from where the last call stopped.
    verbose : int
        Whether to print each pass's mistakes.
    n_jobs : int or None
        Threads. None uses the cores where it pays. Results never depend on it.
    record : bool
        Whether `fit` keeps its run as `trace_`. For two classes.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_, n_updates_, mistakes_, converged_, stop_reason_,
    certificate_, trace_

    Examples
    --------
    >>> model = Perceptron(order="cyclic").fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_, model.n_updates_
    (array([[1., 1.]]), array([-3.]), 7)
    """

    _form = "primal"

    def __init__(
        self,
        *,
        rule: Any = "perceptron",
        keep: str = "auto",
        order: str | Sequence[int] = "shuffle",
        max_iter: int | None = None,
        max_updates: int | None = None,
        eta0: float = 1.0,
        margin: float = 0.0,
        fit_intercept: bool = True,
        multiclass: str = "joint",
        random_state: Any = 0,
        penalty: str | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        n_jobs: int | None = None,
        record: bool = False,
    ) -> None:
        self._store(locals())
