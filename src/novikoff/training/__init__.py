"""Training. A `Learner` has the driver run one of three forms over a feed of rows."""

from novikoff.training.learner import Learner, new_learner, restore_learner
from novikoff.training.options import Options
from novikoff.training.snapshot import Snapshot

__all__ = ["Learner", "Options", "Snapshot", "new_learner", "restore_learner"]
