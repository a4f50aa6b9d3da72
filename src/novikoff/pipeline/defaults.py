"""The settings that `train` picks where the user has not.

With a margin, the averaged perceptron comes close to a support vector machine whose C is about
passes / margin. So the two are chosen together, and the margin follows the size of the rows.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Matrix, Recipe, listed
from novikoff.features.design import AUTO, EACH, Design
from novikoff.features.labels import Labels
from novikoff.features.table import TableRecipe
from novikoff.pipeline.roles import Roles
from novikoff.pipeline.thresholds import Aim
from novikoff.training import Options
from novikoff.training.kernels import Kernel, gamma_for
from novikoff.training.stopping import ACCURATE_PASSES, passes_for_accuracy
from novikoff.training.weighting import balanced

# In units of the mean squared row norm. Text has many more features than rows, and overfits sooner.
MARGIN, TEXT_MARGIN = 2.0, 8.0
_LEAST_KERNEL_MARGIN = 0.25
_GAMMA_ROWS, _NARROWING = 5000, 1.5
# A kernel gets a budget past so many rows. Wide ones, such as pictures, need more support rows.
BUDGET, _MOST_EXACT_ROWS, _MOST_EXACT_WIDE_ROWS, _WIDE = 500, 25_000, 100_000, 500
_LEAST_ODDS, _MOST_BOOST = 1 / 6, 30  # of the rarer of two classes, in training
_LARGE = 2**22  # cells


@dataclass(frozen=True)
class Plan:
    chosen: dict[str, Any]  # the fields of Options that the user set
    textbook: bool
    scale: bool
    class_weight: str | None
    positive: str | None = None
    aim: Aim | None = None
    roles: Roles = field(default_factory=Roles)
    designed: dict[str, Any] = field(default_factory=dict)  # the fields of Design that were set
    tune: bool = False
    # Multiples of the defaults, which mean the same on a sample as on all rows.
    gamma_factor: float = 1.0
    margin_factor: float = 1.0

    def __post_init__(self) -> None:
        if self.class_weight not in (None, "balanced"):
            raise UsageError(f"--class-weight must be 'balanced', not {self.class_weight!r}.")
        kernel = self.fixed().kernel  # wrong options are refused before any data is read
        if kernel not in ("linear", "poly", "rbf"):
            raise UsageError(f"--kernel must be 'linear', 'poly' or 'rbf', not {kernel!r}.")
        if self.tune and self.textbook:
            raise UsageError("--textbook leaves nothing for --tune to choose. Give one of them.")
        if self.design.scaling != EACH and not self.scale and "scaling" in self.designed:
            raise UsageError("--scaling says how to scale, so it cannot go with unscaled columns.")
        if kernel == "linear" and (unused := self.chosen.keys() & {"degree", "gamma", "coef0"}):
            raise UsageError(f"--{min(unused)} belongs to a kernel. Add --kernel poly or rbf.")

    @property
    def design(self) -> Design:
        """To a kernel, a faint pixel at the edge must not count as much as one in the middle."""
        has_kernel = self.chosen.get("kernel", "linear") != "linear"
        return Design(**{"scaling": AUTO if has_kernel else EACH, **self.designed})

    def on_a_budget(self) -> "Plan":
        """With the default budget, if it has a kernel and its other choices allow one."""
        if self.fixed().kernel != "linear" and not self.textbook:
            with suppress(UsageError):
                return replace(self, chosen={"budget": BUDGET, **self.chosen})
        return self

    def varied(
        self, kernel: str, designed: dict[str, Any], gamma_factor: float, margin_factor: float
    ) -> "Plan | None":
        """With these where the user has not chosen. None if that rules the kernel out."""
        try:
            return replace(
                self,
                chosen=self.chosen if kernel == "linear" else {**self.chosen, "kernel": kernel},
                designed={**designed, **self.designed},
                tune=False,
                gamma_factor=1 if "gamma" in self.chosen else gamma_factor,
                margin_factor=1 if "margin" in self.chosen else margin_factor,
            )
        except UsageError:
            return None

    @property
    def is_exact(self) -> bool:
        """Whether the run is the plain algorithm, whose weights and predictions must stand."""
        return self.textbook or self.chosen.get("margin") == 0

    @property
    def may_shift(self) -> bool:
        return not self.is_exact and self.chosen.get("fit_intercept", True)

    def positive_in(self, labels: Labels) -> int:
        if len(labels) > 2 and (self.positive is not None or self.aim):
            raise UsageError(
                f"--positive and thresholds are for two classes, and there are {len(labels):,}."
            )
        if self.positive is None:
            return 1
        if (number := int(labels.number([self.positive])[0])) < 0:
            raise UsageError(
                f"--positive: there is no class {self.positive!r}. "
                f"The classes are {listed(labels.names)}."
            )
        return number

    def wishes(self) -> dict[str, Any]:
        """What a checkpoint must keep, since the model in it does not show these yet."""
        aim, roles = self.aim and asdict(self.aim), asdict(self.roles)
        return {"textbook": self.textbook, "positive": self.positive, "aim": aim, "roles": roles}

    def granting(self, wishes: dict[str, Any]) -> "Plan":
        """With earlier wishes, where there are no new ones."""
        return replace(
            self,
            textbook=self.textbook or bool(wishes["textbook"]),
            positive=self.positive or wishes["positive"],
            aim=self.aim or (wishes["aim"] and Aim(**wishes["aim"])),
            roles=self.roles if self.roles.names else Roles(**wishes["roles"]),
        )

    def insisted(self) -> dict[str, Any]:
        """The options that the user asked for, by name or through `textbook`."""
        style = {"order": "cyclic", "keep": "last", "margin": 0.0} if self.textbook else {}
        return {**style, **self.chosen}

    def fixed(self) -> Options:
        """The options that do not depend on the data."""
        form = "dual" if self.chosen.keys() & {"kernel", "budget"} else "primal"
        return Options(**{"form": form, "keep": "averaged", **self.insisted()})

    def options(self, X: Matrix, recipe: Recipe, n_classes: int, rows: int) -> Options:
        """X may be a sample of so many rows."""
        options = self.fixed()
        if self.textbook:
            return options
        planes = 1 if n_classes == 2 else n_classes
        if rows > (_MOST_EXACT_ROWS if X.shape[1] < _WIDE else _MOST_EXACT_WIDE_ROWS):
            options = self.on_a_budget().fixed()
        passes = options.max_iter or passes_for_accuracy(X, planes, options, rows)
        options = replace(options, max_iter=passes)
        if options.kernel == "rbf" and "gamma" not in self.chosen:
            options = replace(options, gamma=_gamma(X, rows, self.gamma_factor))
        if "margin" in self.chosen:
            return options
        has_text = isinstance(recipe, TableRecipe) and bool(recipe.words)
        steps = TEXT_MARGIN if has_text and options.kernel == "linear" else MARGIN
        return replace(options, margin=_margin(X, options, steps, self.margin_factor))

    def dtype(self, cells: int) -> DTypeLike:
        """Standardised values lose nothing of use in float32, and a pass reads half the memory."""
        halve = self.scale and cells > _LARGE and self.fixed().form == "primal"
        return np.float32 if halve else np.float64

    def class_weights(self, counts: NDArray[np.integer]) -> NDArray[np.float64] | None:
        return None if self.class_weight is None else balanced(counts)

    def step_weights(self, counts: NDArray[np.integer]) -> NDArray[np.float64] | None:
        """Where one class is very rare, the fewest errors come from ignoring it, which ranks the
        rows poorly. So its steps are larger, and the shift of the scores later makes up for that.
        """
        if self.class_weight or self.roles.weight or not self.may_shift or len(counts) > 2:
            return self.class_weights(counts)
        boost = np.clip(_LEAST_ODDS * counts.max() / np.maximum(1, counts), 1, _MOST_BOOST)
        return boost if boost.max() > 1 else None


def _gamma(X: Matrix, rows: int, factor: float) -> float:
    """One over the columns' summed variance, and more for many rows, which lie closer together."""
    X = X[:: 1 + X.shape[0] // _GAMMA_ROWS].astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(X, np.ndarray):
            spread = X.var(axis=0).sum()
        else:
            spread = X.multiply(X).sum() / X.shape[0] - np.square(X.mean(axis=0)).sum()
    if not np.isfinite(spread):
        raise DataError("The variance of the columns overflows. Try --scale, or give --gamma.")
    factor *= _NARROWING if rows > _GAMMA_ROWS else 1
    return float(f"{factor / (spread if spread > 1e-300 else 1):.3g}")


def _margin(X: Matrix, options: Options, steps: float, factor: float) -> float:
    # A short run could not reach the full margin.
    least = 1.0 if options.kernel == "linear" else _LEAST_KERNEL_MARGIN
    steps = factor * max(
        least, steps * min(1.0, (options.max_iter or ACCURATE_PASSES) / ACCURATE_PASSES)
    )
    margin = steps * options.eta0 * (_squared_norm(X, options) + options.fit_intercept)
    if not np.isfinite(margin):
        raise DataError("The scores overflow. Try --scale, or a lower --rate or --degree.")
    return float(f"{margin:.2g}")  # so that it prints as it is, and is the same on every machine


def _squared_norm(X: Matrix, options: Options) -> float:
    """K(x, x) for a row of average size: how far a row's own update moves its score."""
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    with np.errstate(over="ignore"):
        row = np.sqrt([[np.einsum("i,i", values, values, dtype=np.float64) / X.shape[0]]])
    return abs(Kernel.of(options, gamma_for(options, X)).table(row, row, np.arange(1)).item())
