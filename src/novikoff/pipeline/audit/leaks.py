"""Single columns that give the label away.

Each column alone predicts every row's class from the other rows that have the same value, or the
nearest ones. A leak does that far better than the other columns. Where several do it well and none
stands out, the data is simply easy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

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
    few = _even_sample(sampled, SCREEN_ROWS)
    screened, count = [], 0
    for column in _columns(recipe, table.take(rows), sampled):
        screened.append((_tried(*column, sampled, few).error, count, column))
        screened, count = sorted(screened)[:FINALISTS], count + 1
    trials = [_tried(*column, sampled, slice(None)) for _, _, column in screened]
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
    return (
        f"{claim} the label away: {worst:.1%} right{against}. If {'it is' if one else 'they are'} "
        f"not known until the label is, the accuracy will not hold in use. Leave "
        f"{'it' if one else 'them'} out{' with --ignore' * can_ignore} in that case."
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
) -> Iterator[tuple[str, NDArray[Any], bool]]:
    """Each column's name, a number for each row, and whether those numbers have an order."""
    if isinstance(table, SparseTable):
        # A feature that few rows hold can tell little, and there may be millions of those.
        indices, counts = np.unique(table.X.indices, return_counts=True)
        common = indices[counts >= np.bincount(classes).min() / 2]
        for index, values in zip(common, table.X[:, common].T.tocsr(), strict=True):
            yield str(index), values.toarray().ravel(), True
    elif isinstance(recipe, TableRecipe):
        if recipe.numbers.columns:
            numbers = recipe.numbers.encode(table, np.float64).T
            for name, values in zip(recipe.numbers.columns, numbers, strict=False):
                yield name, values, True
        for part in recipe.categories:
            yield part.column, distinct(table[part.column])[1], False
        for words in recipe.words:
            yield words.column, _telling_words(words.encode(table, no_note), classes), False


def _telling_words(X: Matrix, classes: NDArray[np.intp]) -> Floats:
    """Which of a few words each text holds: for each class, the word that marks it best."""
    if not X.shape[1]:
        return np.zeros(len(classes))
    held, members = X.sign(), np.equal.outer(classes, np.arange(classes.max() + 1))
    shares = held.T @ (members / members.sum(axis=0))
    marks = np.unique((shares - shares.mean(axis=1, keepdims=True)).argmax(axis=0))
    return held[:, marks] @ 2.0 ** np.arange(len(marks))


def _tried(
    column: str, values: NDArray[Any], ordered: bool, classes: NDArray[np.intp], rows: Any
) -> _Trial:
    """Each of these rows gets the class that the other rows with its value vote for."""
    order = np.argsort(values[rows], kind="stable")
    values, classes = values[rows][order], classes[rows][order]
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
