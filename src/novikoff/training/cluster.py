"""Moved to feeds/cluster.py and feeds/connecting.py."""

from typing import Any

from novikoff.training.feeds import cluster
from novikoff.training.feeds.cluster import require_mixable as require_mixable
from novikoff.training.feeds.connecting import connected as connected


class Shards(cluster.Shards):
    def default_rounds(self) -> int:
        return int(min(200, max(10, 2 * 10**7 // self._counts.sum(axis=1).max())))

    def train(self, learner: Any, position: Any) -> Any:
        return learner.train(self, position)
