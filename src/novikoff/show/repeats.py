"""The same run for many seeds, and how its results spread."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from novikoff.errors import UsageError
from novikoff.show import formats
from novikoff.show.blocks import Block, TextTable, counted
from novikoff.show.decimals import scaling_for
from novikoff.show.exercise import Exercise, exercise_of
from novikoff.show.trace import FORMATS
from novikoff.training.learner import Progress
from novikoff.training.seeds import can_run_quickly, quick_runs

MOST_RUNS = 1_000_000
_BINS, _BAR = 12, 40  # of a histogram: about so many lines at most, and the marks in the longest
_SCORES_AT_ONCE = 2**16
_RESULT = np.dtype([("updates", np.int64), ("converged", bool), ("test_error", np.float64)])


@dataclass(frozen=True, eq=False, repr=False)
class Repeats:
    """What `repeat` returns. Each array has an entry for each seed.

    Attributes
    ----------
    seeds, updates, converged : ndarray
    test_errors : ndarray or None
    """

    seeds: np.ndarray
    updates: np.ndarray
    converged: np.ndarray
    test_errors: np.ndarray | None

    @property
    def mean_updates(self) -> float:
        return float(self.updates.mean())

    @property
    def std_updates(self) -> float:
        return _spread(self.updates)

    @property
    def mean_test_error(self) -> float | None:
        return None if self.test_errors is None else float(self.test_errors.mean())

    def lines(self, format: str = "text") -> Iterator[str]:
        """A summary with histograms. CSV and JSON hold every run."""
        if format not in FORMATS:
            raise UsageError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
        if format == "csv":
            return self._csv()
        return (
            iter([self._json()]) if format == "json" else getattr(formats, format)(self._blocks())
        )

    def _columns(self) -> dict[str, list[Any]]:
        return {name: values.tolist() for name, values in vars(self).items() if values is not None}

    def _csv(self) -> Iterator[str]:
        columns = self._columns()
        yield ",".join(["seed", "updates", "converged", "test_error"][: len(columns)])
        yield from (",".join(map(json.dumps, run)) for run in zip(*columns.values(), strict=True))

    def _json(self) -> str:
        summary = {"mean_updates": self.mean_updates, "std_updates": self.std_updates}
        if self.test_errors is not None:
            summary["mean_test_error"] = float(self.test_errors.mean())
            summary["std_test_error"] = _spread(self.test_errors)
        return json.dumps({"runs": len(self.seeds), **summary, **self._columns()})

    def _blocks(self) -> Iterator[Block]:
        seeds = f"with the seeds {self.seeds[0]} to {self.seeds[-1]}"
        yield f"{counted(len(self.seeds), 'run')}, {seeds}. {self.converged.sum():,} converged."
        yield from _described("updates", self.updates, lambda count: f"{round(count, 2):,.10g}")
        if self.test_errors is not None:
            yield from _described("test error", self.test_errors, "{:.4g}".format)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return "\n".join(self.lines("html"))


def _spread(values: np.ndarray) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def _described(name: str, values: np.ndarray, figure: Callable[[Any], str]) -> Iterator[Block]:
    low, high = values.min().item(), values.max().item()
    if low == high:
        yield f"{name.capitalize()}: {figure(low)} in every run."
        return
    yield (
        f"{name.capitalize()}: mean {figure(values.mean())}, standard deviation "
        f"{figure(_spread(values))}, median {figure(np.median(values))}, "
        f"from {figure(low)} to {figure(high)}."
    )
    yield _histogram(values, figure)


def _histogram(values: np.ndarray, figure: Callable[[Any], str]) -> TextTable:
    """A few far values share the last line, or they would squeeze the others into the first."""
    low, bulk, high = np.quantile(values, [0, 0.95, 1], method="higher").tolist()
    top = bulk if 0 < 2 * (bulk - low) < high - low else high
    least = max((top - low) / _BINS, values.dtype.kind == "i")
    power = 10 ** math.floor(math.log10(least))
    width = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    places = np.floor((np.append(values, top) / width).round(9))  # 0.3 / 0.1 is just under 3
    first, beyond = int(places.min()), int(places[-1]) + 1
    counts = np.bincount(places[:-1].clip(max=beyond).astype(int) - first)
    bars = np.ceil(_BAR * counts / counts.max()).astype(int)
    lines = [
        [figure(at * width), figure((at + 1) * width) * (at < beyond), f"{count:,}", "#" * bar]
        for at, (count, bar) in enumerate(zip(counts, bars, strict=True), first)
    ]
    return TextTable(["from", "below", "runs", ""], lines, words=(3,))


def repeat(X: Any = None, y: Any = None, runs: int = 1000, **options: Any) -> Repeats:
    """The run that `trace` makes, for `seed` and the seeds after it.

    It takes the options of `trace`, but the order is "shuffle" by default. With `random`, each
    seed draws its own rows, and the order is "cyclic" by default. `keep` chooses the weights that
    are tested, such as "pocket".

    Examples
    --------
    >>> repeat([[3, 3], [4, 3], [1, 1]], [1, 1, -1], runs=4).updates.shape
    (4,)
    """
    if options.get("random") is None:
        return repeated(exercise_of(X, y, **{"order": "shuffle", **options}), runs)
    rest = {name: value for name, value in options.items() if name not in ("seed", "random_state")}
    first = exercise_of(X, y, **options)
    return repeated_on_new_rows(lambda seed: exercise_of(X, y, **rest, seed=seed), first, runs)


def repeated(exercise: Exercise, runs: int, progress: Progress | None = None) -> Repeats:
    options, seeds = exercise.options, _seeds(exercise, runs)
    if options.is_batch or options.order not in ("shuffle", "random"):
        raise UsageError(
            "Every seed would give the same run. Choose the order shuffle or random, in the "
            "primal or dual form, or use random rows."
        )
    return _gathered(exercise, seeds, _results(exercise, seeds, progress))


def repeated_on_new_rows(
    draw: Callable[[int], Exercise], first: Exercise, runs: int, progress: Progress | None = None
) -> Repeats:
    """`draw` makes the exercise for a seed."""
    seeds = _seeds(first, runs)
    results = np.empty(runs, _RESULT)
    for run, seed in enumerate(seeds.tolist()):
        results[run] = _results(draw(seed), seeds[run : run + 1])[0]
        if progress:
            progress(run + 1, runs)
    return _gathered(first, seeds, results)


def _seeds(exercise: Exercise, runs: int) -> np.ndarray:
    if not isinstance(runs, Integral) or not 1 <= runs <= MOST_RUNS:
        raise UsageError(f"The number of runs must be from 1 to {MOST_RUNS:,}, not {runs!r}.")
    first = exercise.options.random_state
    replace(exercise.options, random_state=first + int(runs) - 1)  # which checks the last seed
    return first + np.arange(runs)


def _gathered(exercise: Exercise, seeds: np.ndarray, results: np.ndarray) -> Repeats:
    errors = results["test_error"].copy() if exercise.test else None
    return Repeats(seeds, results["updates"].copy(), results["converged"].copy(), errors)


def _results(exercise: Exercise, seeds: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """Exact where a trace would be."""
    scaling = scaling_for(exercise)
    results = _run_all(scaling.runnable() if scaling else exercise, seeds, progress)
    if scaling:
        for run in np.flatnonzero(~scaling.holds_updates(results["updates"])):
            results[run] = _run(exercise, seeds[run])
    return results


def _run_all(exercise: Exercise, seeds: np.ndarray, progress: Progress | None) -> np.ndarray:
    results, left = np.empty(len(seeds), _RESULT), np.arange(len(seeds))
    if len(seeds) > 1 and can_run_quickly(exercise.learner(), exercise.block):
        quick = quick_runs(exercise.learner, exercise.block, len(seeds), exercise.ask_after)
        results["updates"], results["converged"] = quick.updates, quick.converged
        if exercise.test:
            results["test_error"] = _test_errors(*exercise.test, quick.coef, quick.intercept)
        left = np.flatnonzero(~quick.finished)
    for done, run in enumerate(left, 1):
        results[run] = _run(exercise, seeds[run])
        if progress:
            progress(done, len(left))
    return results


def _run(exercise: Exercise, seed: int) -> tuple[int, bool, float]:
    learner = exercise.learner(random_state=seed)
    learner.fit(*exercise.block, ask_after=exercise.ask_after)
    return learner.updates, learner.stop_reason == "converged", exercise.test_error(learner) or 0


@np.errstate(over="ignore", invalid="ignore")  # such a run is made again, and then says why
def _test_errors(X: Any, labels: np.ndarray, coef: np.ndarray, b: np.ndarray) -> np.ndarray:
    size = max(1, _SCORES_AT_ONCE // len(labels))
    parts = (slice(at, at + size) for at in range(0, len(b), size))
    wrong = ((X @ coef[part].T + b[part] > 0) != labels[:, None] for part in parts)
    return np.concatenate([some.mean(axis=0) for some in wrong])
