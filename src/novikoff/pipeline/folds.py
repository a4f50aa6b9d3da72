"""Dividing rows into folds, so that each row can be scored by weights that never saw it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Floats

Mask = NDArray[np.bool_]


class Fold(NamedTuple):
    learned: Mask
    tested: Mask


@dataclass(frozen=True, eq=False)
class Folding:
    """What decides the folds of some rows."""

    classes: NDArray[np.int32]
    groups: NDArray[np.intp] | None = None  # numbers from 0; a group's rows stay together
    times: Floats | None = None  # a fold learns only from rows before those that it tests

    def folds(self, count: int, seed: int) -> list[Fold]:
        """Fewer than `count`, if there are too few rows, groups or different times."""
        if self.times is not None:
            folds = self._later_rows(self.times, count)
        else:
            if self.groups is None:
                numbers = stratified_folds(self.classes, count, seed)
            else:
                numbers = self._folds_of_groups(self.groups, count, seed)
            folds = (Fold(numbers != fold, numbers == fold) for fold in range(count))
        return [fold for fold in folds if fold.learned.any() and fold.tested.any()]

    def _folds_of_groups(self, groups: NDArray[np.intp], count: int, seed: int) -> NDArray[np.intp]:
        """Groups are dealt out in turn, by their rarest class and then by their size."""
        sizes, rarity = np.bincount(groups), np.argsort(np.argsort(np.bincount(self.classes)))
        rarest = np.full(len(sizes), len(rarity))
        np.minimum.at(rarest, groups, rarity[self.classes])
        return stratified_folds(rarest * (sizes.max() + 1) - sizes, count, seed)[groups]

    def _later_rows(self, times: Floats, count: int) -> Iterator[Fold]:
        """Of `count` + 1 periods, each but the first is tested."""
        starts = times
        if self.groups is not None:  # a group belongs to the period of its first row
            firsts = np.full(self.groups.max() + 1, np.inf)
            np.minimum.at(firsts, self.groups, times)
            starts = firsts[self.groups]
        cuts = np.sort(starts)[np.arange(1, count + 1) * len(starts) // (count + 1)]
        edges = np.append(np.unique(cuts), np.inf)
        for start, stop in pairwise(edges):
            yield Fold(times < start, (start <= starts) & (starts < stop))


def stratified_folds(classes: NDArray[np.integer], count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold: the rows of each class are shuffled, then dealt out in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty_like(shuffled)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds
