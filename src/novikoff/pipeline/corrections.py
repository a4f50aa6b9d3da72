"""Reading the rows of an update, with whatever classes, categories and words they bring."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError
from novikoff.features.base import Matrix, Recipe, counted, listed
from novikoff.features.choices import ColumnName
from novikoff.features.dataset import classes_of
from novikoff.features.inputs import Input
from novikoff.features.labels import MISSING, Labels, could_be_classes, look_alikes
from novikoff.features.survey import label_cells, no_label_note
from novikoff.features.table import TableRecipe
from novikoff.files.blocks import joined
from novikoff.files.table import SparseTable, Table
from novikoff.training.matrix import stacked

MAX_CORRECTIONS = 100_000


class Corrections(NamedTuple):
    recipe: Recipe
    labels: Labels
    old_features: NDArray[np.intp]  # the new place of each
    old_classes: NDArray[np.int32]
    rows: Table | SparseTable  # for their places
    X: Matrix
    classes: NDArray[np.int32]


def read_corrections(
    data: Input, target: ColumnName | None, recipe: Recipe, labels: Labels
) -> Corrections:
    label, blocks, texts = data.find_label(target), [], dict[str, None]()
    for block in data.blocks([label] if label else []):
        if not (labelled := classes_of(block, label, labels) != MISSING).all():
            data.note(no_label_note(int((~labelled).sum()), block.place(int(labelled.argmin()))))
        if labelled.any():
            blocks.append(block.take(labelled))
            texts |= dict.fromkeys(label_cells(blocks[-1], label)[0])
        if (rows := sum(map(len, blocks))) > MAX_CORRECTIONS:
            raise DataError(
                f"An update takes at most {MAX_CORRECTIONS:,} rows, and {data.name} has more. "
                "Train anew on the old rows and these, or go on with `train --resume`."
            )
    if not blocks:
        raise DataError(f"{data.name} has no rows with a label to learn from.")
    grown, old_classes = labels.extended(texts)
    if new := [name for name in grown.names if name not in labels.names]:
        _check_new_classes(data.name, new, labels, rows)
        data.note(f"Added {counted(len(new), 'class')}: {listed(new)}.")
    old_features = np.arange(recipe.width)
    for block in blocks:
        recipe, places = _extended(recipe, block)
        old_features = places[old_features]
    X = stacked([recipe.apply(block, np.float64, data.note) for block in blocks])
    classes = np.concatenate([classes_of(block, label, grown) for block in blocks])
    return Corrections(recipe, grown, old_features, old_classes, joined(blocks), X, classes)


def _extended(recipe: Any, block: Any) -> tuple[Recipe, NDArray[np.intp]]:
    if isinstance(recipe, TableRecipe):
        return recipe.extended(block)
    indices = np.union1d(recipe.indices, block.X.indices).astype(np.int32)
    places = np.searchsorted(indices, recipe.indices)
    if len(indices) == recipe.width:
        return recipe, places
    centre, scale = np.zeros(len(indices)), np.full(len(indices), np.median(recipe.scale))
    centre[places], scale[places] = recipe.scaling()
    base = min(recipe.index_base, block.index_base)
    return replace(recipe, index_base=base, indices=indices, centre=centre, scale=scale), places


def _check_new_classes(name: str, new: list[str], labels: Labels, rows: int) -> None:
    if pairs := look_alikes(new, labels.names):
        odd, usual = pairs[0]
        raise DataError(f"{name}: the label {odd!r} looks like a slip for {usual!r}. Correct it.")
    if len(new) > len(labels) and not could_be_classes(new, rows):
        raise DataError(
            f"{name} has {len(new):,} new labels in {counted(rows, 'row')}, such as {listed(new)}. "
            f"The model's classes are {listed(labels.names)}. Choose the label with --target."
        )
