"""Bringing the content of an older file up to the present format, one version at a time."""

from novikoff.training import Snapshot

FORMAT_VERSION = 2


def migrate(kind: str, snapshot: Snapshot, version: int) -> None:
    for step in _STEPS[version - 1 :]:
        step(kind, snapshot)


def _from_version_1(kind: str, snapshot: Snapshot) -> None:
    if kind == "Model":
        snapshot.meta["decider"] = None  # it has no probabilities, and so no threshold


_STEPS = (_from_version_1,)
