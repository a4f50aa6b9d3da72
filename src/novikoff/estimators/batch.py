"""The batch perceptron as a scikit-learn classifier."""

from typing import Any

from novikoff.estimators.base import BasePerceptron


class BatchPerceptron(BasePerceptron):
    """Gradient descent on the perceptron loss: each step sums the corrections of all mistakes.

    The parameters and attributes are those of `Perceptron`, without `rule`, `order`,
    `random_state`, `keep="voted"`, the penalty and early stopping. A pass is one step, and counts
    as one update. An average is over the steps.

    Examples
    --------
    >>> model = BatchPerceptron().fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_, model.n_updates_
    (array([[3., 1.]]), array([-7.]), 12)
    """

    _form = "batch"

    def __init__(
        self,
        *,
        keep: str = "auto",
        max_iter: int | None = None,
        max_updates: int | None = None,
        eta0: float = 1.0,
        margin: float = 0.0,
        fit_intercept: bool = True,
        multiclass: str = "joint",
        class_weight: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        n_jobs: int | None = None,
        record: bool = False,
    ) -> None:
        self._store(locals())
