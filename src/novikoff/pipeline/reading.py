"""More rows for a model that exists, whose classes and choice of columns hold."""

from novikoff.errors import DataError, UsageError
from novikoff.features.base import listed
from novikoff.features.choices import ColumnName, Columns, find_column
from novikoff.features.dataset import Dataset, Read, class_counts, settled
from novikoff.features.inputs import require_same_kind
from novikoff.features.styles import Witness
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Source
from novikoff.pipeline.model import Model


def read_dataset_for(
    model: Model, source: Source, read: Read, target: ColumnName | None, columns: Columns
) -> Dataset:
    recipe, layout, label, text = model.recipe, model.layout, None, set()
    require_same_kind(source, layout)
    if any(vars(columns).values()):
        source.note("With --resume, the model's own choice of columns holds.")
    if layout and isinstance(recipe, TableRecipe):
        label = layout.label if target is None else find_column(target, source.names, "--target")
        if label in recipe.columns:
            raise UsageError(f"The model learns from {label!r}, so that cannot be the label.")
        if missing := [name for name in [*recipe.columns, label or ""] if name not in source.names]:
            raise DataError(
                f"{source.name} lacks the model's columns {listed(missing)}. Add or rename them."
            )
        text = {label or "", *recipe.text_columns}
    source.no_label = model.labels.no_label
    blocks, survey = settled(source, read, label, *read(label, text))
    if isinstance(recipe, TableRecipe):
        witness = Witness(recipe.numbers.styled, source.reading)
        for clues in blocks.map(witness.look_at, recipe.numbers.columns):
            witness.judge(clues)
    counts = class_counts(survey, model.labels)
    return Dataset(blocks, label, model.labels, counts, layout, {}, survey.extent)
