"""Single columns that give the label away.

Each column alone predicts every row's class from the other rows that have the same value, or the
nearest ones. A leak does that far better than the other columns. Where several do it well and none
stands out, the data is simply easy.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats, Matrix, Note, Recipe, listed, no_note
from novikoff.features.spelling import distinct
from novikoff.features.table import TableRecipe
from novikoff.files.table import SparseTable, Table

SAMPLE_ROWS, SCREEN_ROWS = 4000, 300  # the few best on the small sample go on to the large one
FINALISTS = 12
FEWEST_ROWS, FEWEST_OF_A_CLASS, MOST_CLASSES = 30, 5, 50
NEIGHBOURS = 5  # on each side of a number
# Errors are given as parts of those that guessing makes, with every class counting alike.
MOST_ERRORS_OF_A_LEAK, OF_AN_EASY_COLUMN, OF_A_COPY = 0.25, 0.15, 0.02
LEAD = 2.5  # times the errors of a leak, that the next best column makes at least
MOST_LEAKS = 1 / 3  # of the columns; more of them are the data's own nature


class Giveaway(NamedTuple):
    column: str
    accuracy: float  # from this column alone: the mean over the classes


@dataclass(frozen=True)
class Giveaways:
    leaks: list[Giveaway]
    easy: list[Giveaway]  # the other columns that tell the class nearly alone
    best_other: Giveaway | None  # of the columns that are no leak


class _Trial(NamedTuple):
    column: str
    error: float  # 1 is as bad as guessing
    variance: float
    few_values: bool


def find_giveaways(
    recipe: Recipe, table: Table | SparseTable, classes: NDArray[np.integer]
) -> Giveaways | None:
    """Among the columns that the recipe uses. None if the rows are too few to tell."""
    rows = _even_sample(classes, SAMPLE_ROWS)
    present, sampled = np.unique(classes[rows], return_inverse=True)
    if len(rows) < FEWEST_ROWS or len(present) < 2:
        return None
    names, values, numeric = _columns(recipe, table.take(rows), sampled)
    few, count = _even_sample(sampled, SCREEN_ROWS), len(names)
    finalists = np.argsort(-_purity(values[few], sampled[few]), kind="stable")[:FINALISTS]
    trials = [_tried(names[j], values[:, j], j < numeric, sampled) for j in finalists]
    trials.sort(key=lambda trial: trial.error)

    ends = range(1, min(len(trials), 1 + max(1, int(MOST_LEAKS * count))))
    leading = max((end for end in ends if _stands_out(trials[end - 1], trials[end])), default=0)
    # A few values that match the classes are the label in other words, however easy the rest is.
    copies = [t for t in trials if t.few_values and t.error <= OF_A_COPY and count > 1]
    leaks = [t for t in trials if t in trials[:leading] or t in copies]
    others = [t for t in trials if t not in leaks]

    def told(trials: list[_Trial]) -> list[Giveaway]:
        return [Giveaway(t.column, 1 - t.error * (1 - 1 / len(present))) for t in trials]

    easy = [t for t in others if t.error <= OF_AN_EASY_COLUMN]
    return Giveaways(told(leaks), told(easy), told(others)[0] if others else None)


def warn_of_leaks(
    recipe: Recipe, table: Table | SparseTable, classes: NDArray[np.integer], note: Note
) -> None:
    """For `train`. It looks at a few thousand of the rows at most."""
    if isinstance(recipe, TableRecipe) and len(recipe.columns) < 2:
        return
    if (found := find_giveaways(recipe, table, classes)) and found.leaks:
        note(leak_warning(found, can_ignore=isinstance(table, Table)))


def leak_warning(found: Giveaways, can_ignore: bool) -> str:
    names, worst = listed(leak.column for leak in found.leaks), found.leaks[-1].accuracy
    one = len(found.leaks) == 1
    claim = f"Column {names} alone gives" if one else f"Columns {names} each give"
    other = found.best_other
    against = f", where the next best column has {other.accuracy:.1%}" if other else ""
    they_are, them = ("it is", "it") if one else ("they are", "them")
    return (
        f"{claim} the label away: {worst:.1%} right, averaged over the classes{against}. "
        f"If {they_are} known only once the label is, leave {them} out"
        f"{' with --ignore' * can_ignore}, or the accuracy will not hold in use."
    )


def _stands_out(trial: _Trial, following: _Trial) -> bool:
    beyond_chance = following.error - trial.error > 2 * (trial.variance + following.variance) ** 0.5
    return beyond_chance and trial.error <= min(MOST_ERRORS_OF_A_LEAK, following.error / LEAD)


def _even_sample(classes: NDArray[np.integer], size: int) -> NDArray[np.intp]:
    """In random order, the same number of rows from each class, or all that it has."""
    random, counts = np.random.default_rng(0), np.bincount(classes)
    largest = np.argsort(-counts, kind="stable")[:MOST_CLASSES]
    chosen = largest[counts[largest] >= FEWEST_OF_A_CLASS]
    parts = [
        random.choice(
            np.flatnonzero(classes == each), min(counts[each], size // len(chosen)), False
        )
        for each in chosen
    ]
    return random.permutation(np.concatenate([np.empty(0, np.intp), *parts]))


def _columns(
    recipe: Recipe, table: Table | SparseTable, classes: NDArray[np.intp]
) -> tuple[list[str], Floats, int]:
    """Their names, a number for each row and column, and how many columns come first as numeric."""
    if isinstance(table, SparseTable):
        # A feature that most rows of every class lack tells little, and there may be millions.
        used = np.unique(table.X.indices)
        shares = _shares(table.X[:, used], classes).max(axis=1)
        common = np.union1d(used[shares >= 0.5], used[np.argsort(-shares)[:FINALISTS]])
        return list(map(str, common)), table.X[:, common].toarray(), len(common)
    assert isinstance(recipe, TableRecipe)
    numeric = len(recipe.numbers.columns)
    parts: list[np.ndarray] = []
    if numeric:
        parts.append(recipe.numbers.encode(table, np.float64)[:, :numeric])
    parts += [distinct(table[part.column])[1] for part in recipe.categories]
    parts += [_telling_words(part.encode(table, no_note), classes) for part in recipe.words]
    return recipe.columns, np.column_stack(parts).astype(np.float64, copy=False), numeric


def _shares(X: Matrix, classes: NDArray[np.intp]) -> Floats:
    """Features x classes: the share of the class's rows that hold the feature."""
    members = np.equal.outer(classes, np.arange(classes.max() + 1))
    return (X != 0).T @ (members / members.sum(axis=0))


def _telling_words(X: Matrix, classes: NDArray[np.intp]) -> Floats:
    """Which of a few words each text holds: for each class, the word that marks it best."""
    if not X.shape[1]:
        return np.zeros(len(classes))
    shares = _shares(X, classes)
    marks = np.unique((shares - shares.mean(axis=1, keepdims=True)).argmax(axis=0))
    return (X[:, marks] != 0) @ 2.0 ** np.arange(len(marks))


def _purity(values: Floats, classes: NDArray[np.intp]) -> Floats:
    """For all columns at once: how often a row has the class of the next in the column's order."""
    ranked = classes.astype(np.uint8)[np.argsort(np.ascontiguousarray(values.T))]
    agreeing = ranked[:, 1:] == ranked[:, :-1]
    return (agreeing / np.bincount(classes)[ranked[:, 1:]]).sum(axis=1)


def _tried(column: str, values: Floats, ordered: bool, classes: NDArray[np.intp]) -> _Trial:
    """Each row gets the class that the other rows with its value vote for."""
    order = np.argsort(values, kind="stable")
    values, classes = values[order], classes[order]
    starts, stops = np.searchsorted(values, values), np.searchsorted(values, values, "right")
    different = int(np.count_nonzero(starts == np.arange(len(values))))
    if ordered:  # a value that few rows share borrows its neighbours
        places, rare = np.arange(len(values)), stops - starts <= NEIGHBOURS
        starts = np.where(rare, np.maximum(0, places - NEIGHBOURS), starts)
        stops = np.where(rare, np.minimum(len(values), places + NEIGHBOURS + 1), stops)
    sizes = np.bincount(classes)
    members = np.eye(len(sizes), dtype=np.int32)[classes]
    before = np.vstack([0 * members[:1], members.cumsum(axis=0)])
    votes = (before[stops] - before[starts] - members) / sizes
    if ordered:  # at the edge of a class the neighbours tie, and the nearest decides
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        votes += members[np.where(gaps[:-1] <= gaps[1:], places - 1, places + 1)] / sizes / 2
    missed = np.bincount(classes, votes.argmax(axis=1) != classes) / sizes
    error, variance = missed.sum(), (missed * (1 - missed) / sizes).sum()
    guessing = len(sizes) - 1
    return _Trial(
        column,
        min(1.0, float(error) / guessing),
        variance / guessing**2,
        different <= len(sizes) + 1,
    )
