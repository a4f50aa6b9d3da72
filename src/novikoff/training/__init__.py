"""The three forms as plain Python drivers of the compiled loop."""

from novikoff.errors import ModelError
from novikoff.training.batch import Batch
from novikoff.training.dual import Dual
from novikoff.training.learner import Learner
from novikoff.training.options import Options
from novikoff.training.primal import Primal
from novikoff.training.snapshot import Snapshot

__all__ = ["Learner", "Options", "Snapshot", "new_learner", "restore_learner"]

_FORMS: dict[str, type[Learner]] = {"primal": Primal, "batch": Batch, "dual": Dual}


def new_learner(options: Options, n_features: int, n_classes: int) -> Learner:
    return _FORMS[options.form](options, n_features, n_classes)


def restore_learner(snapshot: Snapshot) -> Learner:
    """The learner that gave this snapshot. Nothing in it is trusted."""
    try:
        options = Options(**snapshot.meta["options"])
        learner = new_learner(options, snapshot.count("features"), snapshot.count("classes"))
        learner.restore(snapshot)
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"The stored weights are damaged: {error}") from error
    return learner
