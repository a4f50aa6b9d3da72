"""Going on from a saved model, or from the middle of a run."""

import os
from dataclasses import dataclass, replace

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.model import Model
from novikoff.saving.checkpoints import CHECKPOINT, unpack_checkpoint
from novikoff.saving.container import read_snapshot, restoring
from novikoff.training.driver import Position


@dataclass(frozen=True, eq=False)
class Resumed:
    model: Model  # a copy, with the options to go on under
    plan: Plan  # the user's, with what the model settles
    rows: int  # that it was trained on; 0 for a checkpoint
    wants_more: bool  # whether the user asks for a threshold or a positive class
    position: Position | None  # if it is a checkpoint
    mark: str

    @classmethod
    def of(cls, start: Model | str | os.PathLike[str], plan: Plan) -> "Resumed":
        """From a `Model`, or the path of a model or a checkpoint."""
        wants_more = bool(plan.aim or plan.positive)
        if isinstance(start, Model):
            model, position, mark = Model.restore(start.snapshot()), None, ""
        else:
            model, position, mark, plan = _read(start, plan)
        learner, decider = model.learner, model.decider
        options = replace(learner.options, **plan.insisted())
        class_weight = plan.class_weight or model.class_weight
        if options.form != learner.options.form:
            raise UsageError("--form cannot change in the middle of a run. Train anew.")
        same = replace(options, n_jobs=learner.options.n_jobs) == learner.options
        if position and not (same and class_weight == model.class_weight):
            raise UsageError(
                f"{start} is a checkpoint, and its run must end as it began. Give the same "
                "learning options as before, or none."
            )
        model.learner, model.class_weight = learner.with_options(options), class_weight
        settled = {name: getattr(options, name) for name in ("form", "margin", "fit_intercept")}
        plan = replace(
            plan,
            chosen=plan.chosen | settled,
            scale=model.recipe.is_scaled,
            class_weight=class_weight,
            positive=plan.positive or (None if decider.positive else model.labels.names[0]),
            aim=plan.aim or decider.aim,
        )
        per_pass = learner.state.history.visits // max(1, learner.passes)
        rows = 0 if position else decider.rows or max(1, per_pass)
        return cls(model, plan, rows, wants_more, position, mark)

    def has_few(self, rows: int) -> bool:
        return 2 * rows < self.rows

    def keeps_decider(self, rows: int) -> bool:
        """A few more rows tell less about probabilities than the earlier ones did."""
        calibrated = self.model.decider.temperature is not None
        return self.has_few(rows) and calibrated and not self.wants_more

    def position_in(self, mark: str) -> Position | None:
        if self.position and mark != self.mark:
            raise DataError(
                "The checkpoint is not of a run on these rows. Give the same files as before, "
                "with --cluster if that run had it, or train anew without --resume."
            )
        return self.position


def _read(path: str | os.PathLike[str], plan: Plan) -> tuple[Model, Position | None, str, Plan]:
    kind, snapshot = read_snapshot(path)
    if kind not in ("Model", CHECKPOINT):
        raise ModelError(f"{path} holds a {kind}. --resume takes what `novikoff train` wrote.")
    with restoring(path):
        if kind == "Model":
            return Model.restore(snapshot), None, "", plan
        model, position, mark, wishes = unpack_checkpoint(snapshot)
        return Model.restore(model), position, mark, plan.granting(wishes)
