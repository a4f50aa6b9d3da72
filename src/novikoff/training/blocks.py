"""Moved to driver.py and feeds/stream.py."""

from typing import Any

from novikoff.training import driver
from novikoff.training.feeds.stream import Streamed
from novikoff.training.feeds.stream import require_blockwise as require_blockwise


class Position(driver.Position):
    @classmethod
    def ahead_of(cls, learner: Any, passes: int) -> "Position":
        cap = learner.options.max_updates
        return cls(learner.passes + passes, cap and learner.updates + cap)


def train_on_blocks(learner: Any, position: Position, deal: Any, rows: int) -> Any:
    return learner.train(Streamed(deal, rows), position)
