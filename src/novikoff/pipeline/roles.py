"""Columns that are not learned from, but give each row a weight, a group or a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, UsageError
from novikoff.features import kinds
from novikoff.features.base import Floats, no_note
from novikoff.features.choices import ColumnName, Columns, find_column, find_columns
from novikoff.features.conventions import settled
from novikoff.features.spelling import distinct
from novikoff.features.styles import Style
from novikoff.files.blocks import Whole
from novikoff.files.sources import Source
from novikoff.files.table import Table
from novikoff.pipeline.folds import Folding


@dataclass(frozen=True)
class Roles:
    weight: Any = None  # each is a column's name or number, and after `found_in` its name
    group: Any = None
    time: Any = None

    @property
    def names(self) -> list[str]:
        return [name for name in vars(self).values() if name is not None]

    def found_in(self, source: Source) -> "Roles":
        given = {role: name for role, name in vars(self).items() if name is not None}
        if given and source.sparse:
            raise UsageError(f"--{min(given)} names a column, and a LIBSVM file has no names.")
        return Roles(
            **{role: find_column(given[role], source.names, f"--{role}") for role in given}
        )

    def set_aside(self, columns: Columns, source: Source, target: ColumnName | None) -> Columns:
        if not self.names:
            return columns
        if target is not None:
            self.refuse_among([find_column(target, source.names, "--target")], "the label")
        ignored = find_columns(columns.ignore, source.names, "--ignore")
        return replace(columns, ignore=ignored + self.names)

    def refuse_among(self, used: Sequence[str], use: str) -> None:
        for role, name in vars(self).items():
            if name is not None and name in used:
                raise UsageError(f"Column {name!r} is {use}, so it cannot be under --{role}.")

    def weights(self, table: Any) -> Floats | None:
        if self.weight is None:
            return None
        weights = Style().read(table, self.weight).values
        _require(table, self.weight, np.isfinite(weights) & (weights >= 0), "a weight of 0 or more")
        return weights

    def folding(self, table: Any, classes: NDArray[np.int32]) -> Folding:
        groups = None if self.group is None else _groups(table, self.group)
        return Folding(classes, groups, None if self.time is None else _times(table, self.time))


def _groups(table: Table, name: str) -> NDArray[np.intp]:
    texts, groups = distinct(table[name])
    if "" in texts:  # such a row is a group by itself
        alone = np.flatnonzero(groups == texts.index(""))[1:]
        groups[alone] = len(texts) + np.arange(len(alone))
    return groups


def _times(table: Table, name: str) -> Floats:
    styles = settled(Whole(table), {name: kinds.numeric_kind(table, name).style}, True, no_note)
    times = styles[name].read(table, name).values
    _require(table, name, np.isfinite(times), "a number or a date")
    return times


def _require(table: Table, name: str, holds: NDArray[np.bool_], wanted: str) -> None:
    if not holds.all():
        place = table.place(int(holds.argmin()))
        raise DataError(f"{place}: column {name!r} must hold {wanted}. Correct the cell.")
