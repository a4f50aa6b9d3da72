"""Going on from a saved model, or from the middle of a run."""

import os
from dataclasses import dataclass, replace

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.model import Model
from novikoff.saving.checkpoints import CHECKPOINT, unpack_checkpoint
from novikoff.saving.container import read_snapshot, restoring
from novikoff.training.blocks import Position


@dataclass(frozen=True, eq=False)
class Resumed:
    model: Model  # a copy, with the options to go on under
    position: Position | None = None  # if it is a checkpoint
    mark: str = ""

    @classmethod
    def of(cls, start: Model | str | os.PathLike[str], plan: Plan) -> "Resumed":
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

    def position_in(self, mark: str) -> Position | None:
        if self.position and mark != self.mark:
            raise DataError(
                "The checkpoint is not of a run on these rows. Give the same files as before, "
                "with --cluster if that run had it, or train anew without --resume."
            )
        return self.position


def _read(path: str | os.PathLike[str]) -> Resumed:
    kind, snapshot = read_snapshot(path)
    if kind not in ("Model", CHECKPOINT):
        raise ModelError(f"{path} holds a {kind}. --resume takes what `novikoff train` wrote.")
    with restoring(path):
        if kind == "Model":
            return Resumed(Model.restore(snapshot))
        model, position, mark = unpack_checkpoint(snapshot)
        return Resumed(Model.restore(model), position, mark)
