"""What a user can choose about training, checked once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from novikoff.engine.rules import RULES
from novikoff.engine.rules.rule import LearningRule
from novikoff.errors import UsageError

FORMS = ("primal", "batch", "dual")
KEEPS = ("auto", "last", "averaged", "pocket", "voted")
ORDERS = ("shuffle", "cyclic", "first", "random")
KERNELS = ("linear", "poly", "rbf", "precomputed")
PENALTIES = ("l2", "l1", "elasticnet")
_LARGEST_COUNT = 2**63 - 1


@dataclass(frozen=True)
class Options:
    """The estimators' parameters, which docs/python.md explains."""

    form: str = "primal"
    keep: str = "auto"
    order: str | Sequence[int] = "shuffle"
    max_iter: int | None = None
    max_updates: int | None = None
    eta0: float = 1.0
    margin: float = 0.0
    fit_intercept: bool = True
    multiclass: str = "joint"
    random_state: int = 0
    n_jobs: int | None = None
    record: bool = False
    kernel: str | Callable[..., Any] = "linear"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 1.0
    cache_size: float = 200.0
    budget: int | None = None
    rule: str | LearningRule = "perceptron"
    penalty: str | None = None
    alpha: float = 0.0001
    l1_ratio: float = 0.15
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5

    def __post_init__(self) -> None:
        self._choice("form", FORMS)
        self._choice("keep", KEEPS[:-1] if self.is_batch else KEEPS)
        if not isinstance(self.rule, LearningRule):
            self._choice("rule", tuple(RULES))
        self._choice("multiclass", ("joint", "ovr"))
        if isinstance(self.order, str):
            self._choice("order", ORDERS)
        else:
            self._list_of_rows()
        if not callable(self.kernel):
            self._choice("kernel", KERNELS)
        if isinstance(self.gamma, str):
            self._choice("gamma", ("scale", "auto"))
        else:
            self._number("gamma", "a number above 0", lambda value: value > 0)
        self._number("eta0", "a number above 0", lambda value: value > 0)
        self._number("cache_size", "a number of megabytes above 0", lambda value: value > 0)
        self._number("margin", "a number of 0 or more", lambda value: value >= 0)
        self._number("coef0", "a finite number", lambda _: True)
        self._number("alpha", "a number of 0 or more", lambda value: value >= 0)
        self._number("l1_ratio", "a number from 0 to 1", lambda value: 0 <= value <= 1)
        self._number("validation_fraction", "between 0 and 1", lambda value: 0 < value < 1)
        self._count("n_iter_no_change", 1)
        self._count("degree", 0)
        self._count("random_state", 0)
        for name in ("max_iter", "max_updates", "budget"):
            if getattr(self, name) is not None:
                self._count(name, 1)
        if self.n_jobs is not None:
            self._require("n_jobs", isinstance(self.n_jobs, Integral) and self.n_jobs != 0,
                          "None, or a whole number other than 0", int)  # fmt: skip
        for name in ("fit_intercept", "record", "early_stopping"):
            is_flag = isinstance(getattr(self, name), bool | np.bool_)
            self._require(name, is_flag, "True or False", bool)
        if self.penalty is not None:
            self._choice("penalty", PENALTIES)
        self._refuse_clashes()

    @property
    def learning_rule(self) -> LearningRule:
        return RULES[self.rule] if isinstance(self.rule, str) else self.rule

    @property
    def is_dual(self) -> bool:
        return self.form == "dual"

    @property
    def is_batch(self) -> bool:
        return self.form == "batch"

    @property
    def l1_share(self) -> float:
        return {"l1": 1.0, "elasticnet": self.l1_ratio}.get(self.penalty or "", 0.0)

    def visits_in_pass(self, rows: int) -> int:
        """As an average counts them. A batch step is one visit."""
        return 1 if self.is_batch else rows

    @property
    def keeps_average(self) -> bool:
        return self.keep not in ("last", "pocket")

    @property
    def seeks_mistakes(self) -> bool:
        """Whether the order goes straight to a mistake, so that every visit is an update."""
        return self.order in ("first", "random")

    def _refuse_clashes(self) -> None:
        if (self.kernel != "linear" or self.budget) and not self.is_dual:
            needy = "A budget" if self.kernel == "linear" else "A kernel"
            raise UsageError(f"{needy} needs the dual form, not the {self.form} one.")
        if self.is_batch and not self.learning_rule.fixed_step:
            raise UsageError("This rule sizes each step for one row, so it has no batch form.")
        # Under a penalty or a budget, the weights are no longer the sum of the logged steps.
        either = {
            f"keep {self.keep!r}": self.keep in ("pocket", "voted"),
            "an order that picks the rows": self.order not in ("shuffle", "cyclic"),
            "record": self.record,
        }
        clashes = {
            "penalty": {
                f"the {self.form} form": self.form != "primal",
                "a rule that sizes its own steps": not self.learning_rule.fixed_step,
            },
            "budget": {"a precomputed kernel": self.kernel == "precomputed"},
        }
        for name in filter(lambda name: getattr(self, name), clashes):
            for other, is_chosen in (clashes[name] | either).items():
                if is_chosen:
                    raise UsageError(f"A {name} does not go with {other}. Leave one of them out.")

    def _require(self, name: str, holds: bool, wanted: str, plain: Callable[[Any], Any]) -> None:
        """Check one option, and store it as a plain type, ready for JSON and for compiled code."""
        value = getattr(self, name)
        if not holds:
            raise UsageError(f"{name} must be {wanted}, not {value!r}.")
        object.__setattr__(self, name, plain(value))

    def _choice(self, name: str, choices: tuple[str, ...]) -> None:
        value = getattr(self, name)
        wanted = "one of " + ", ".join(map(repr, choices))
        self._require(name, isinstance(value, str) and value in choices, wanted, str)

    def _number(self, name: str, wanted: str, allowed: Callable[[Any], bool]) -> None:
        value = getattr(self, name)
        holds = isinstance(value, Real) and math.isfinite(value) and allowed(value)
        self._require(name, holds, wanted, float)

    def _count(self, name: str, least: int) -> None:
        value = getattr(self, name)
        holds = isinstance(value, Integral) and least <= int(value) <= _LARGEST_COUNT
        self._require(name, holds, f"a whole number from {least} to 2**63 - 1", int)

    def _list_of_rows(self) -> None:
        rows = self.order.tolist() if isinstance(self.order, np.ndarray) else self.order
        holds = isinstance(rows, Sequence) and all(
            isinstance(row, Integral) and not isinstance(row, bool) and int(row) >= 0
            for row in rows
        )
        wanted = f"one of {', '.join(map(repr, ORDERS))}, or a list of row numbers from 0"
        self._require("order", holds, wanted, lambda rows: tuple(map(int, rows)))
