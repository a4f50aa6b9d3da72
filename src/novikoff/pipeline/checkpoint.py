"""Going on from a saved model, or from the middle of a run."""

import hashlib
import os
import time
from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.features import kinds
from novikoff.features.base import Matrix, listed
from novikoff.features.choices import ColumnName, Columns, find_column
from novikoff.features.inputs import require_same_kind
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Source
from novikoff.pipeline.file import load, read_snapshot, write_snapshot
from novikoff.pipeline.model import Model
from novikoff.pipeline.plan import Plan
from novikoff.training import Snapshot
from novikoff.training.blocks import Position

SECONDS_BETWEEN = 60.0
_KIND = "Checkpoint"


class Checkpoints:
    """Saves a run now and then. When it does so has no bearing on the model."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path, self._saved = path, time.monotonic()

    def consider(self, model: Model, position: Position, mark: str) -> None:
        if self._path is None or time.monotonic() - self._saved < SECONDS_BETWEEN:
            return
        snapshot = Snapshot({**asdict(position), "fingerprint": mark}, {})
        snapshot.put("model", model.snapshot())
        write_snapshot(_KIND, snapshot, self._path)
        self._saved = time.monotonic()


def fingerprint(store: str, sizes: list[int], sample: Matrix, labels: Counter[str]) -> str:
    """Tells whether a checkpoint's position still means the same rows."""
    digest = hashlib.sha256(repr((store, sizes, sorted(labels.items()))).encode())
    values = sample.ravel() if isinstance(sample, np.ndarray) else sample.data
    digest.update(values[:: 1 + len(values) // 2**16].tobytes())
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Resumed:
    model: Model  # a copy, with the options to go on under
    position: Position | None = None  # if it is a checkpoint
    mark: str = ""

    @classmethod
    def of(cls, start: Any, plan: Plan) -> "Resumed":
        """From a `Model`, or the path of a model or a checkpoint."""
        resumed = cls(Model.restore(start.snapshot())) if isinstance(start, Model) else _read(start)
        model = resumed.model
        options = replace(model.learner.options, **plan.insisted())
        class_weight = plan.class_weight or model.class_weight
        if options.form != model.learner.options.form:
            raise UsageError("--form cannot change in the middle of a run. Train anew.")
        same = replace(options, n_jobs=model.learner.options.n_jobs) == model.learner.options
        if resumed.position and not (same and class_weight == model.class_weight):
            raise UsageError(
                f"{start} is a checkpoint, and its run must end as it began. Give the same "
                "learning options as before, or none."
            )
        model.learner, model.class_weight = model.learner.with_options(options), class_weight
        return resumed

    def columns_in(
        self, source: Source, target: ColumnName | None, columns: Columns
    ) -> tuple[str | None, dict[str, str]]:
        """The label, and the columns that the recipe wants as text."""
        recipe, layout = self.model.recipe, self.model.layout
        require_same_kind(source, layout)
        if any(vars(columns).values()):
            source.note("With --resume, the model's own choice of columns holds.")
        if not (layout and isinstance(recipe, TableRecipe)):
            return None, {}
        label = layout.label if target is None else find_column(target, source.names, "--target")
        if label in recipe.columns:
            raise UsageError(f"The model learns from {label!r}, so that cannot be the label.")
        if missing := [name for name in [*recipe.columns, label or ""] if name not in source.names]:
            raise DataError(
                f"{source.name} lacks the model's columns {listed(missing)}. Add or rename them."
            )
        return label, dict.fromkeys(recipe.text_columns, kinds.TEXT)

    def position_in(self, source: Source, mark: str) -> Position | None:
        if self.position and mark != self.mark:
            raise DataError(
                f"The checkpoint is not of a run on {source.name}. Give the same files as before, "
                "with --cluster if that run had it, or train anew without --resume."
            )
        return self.position


def _read(path: str | os.PathLike[str]) -> Resumed:
    kind, snapshot = read_snapshot(path)
    if kind == "Model":
        return Resumed(load(path))
    if kind != _KIND:
        raise ModelError(f"{path} holds a {kind}. --resume takes what `novikoff train` wrote.")
    try:
        cap = snapshot.meta["update_cap"] and snapshot.count("update_cap")
        position = Position(
            snapshot.count("last_pass"), cap, snapshot.count("blocks"), snapshot.count("mistakes")
        )
        return Resumed(
            Model.restore(snapshot.part("model")), position, snapshot.meta["fingerprint"]
        )
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is not a valid checkpoint. Train anew.") from error
