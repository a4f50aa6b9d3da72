"""A run in the middle: the model so far, its position, and a mark of its rows."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from novikoff.features.base import Matrix
from novikoff.saving.container import write_snapshot
from novikoff.training import Snapshot
from novikoff.training.driver import Position

SECONDS_BETWEEN = 60.0
CHECKPOINT = "Checkpoint"  # as the kind of a file


class Checkpoints:
    """Saves a run now and then. When it does so has no bearing on the model."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path, self._saved = path, time.monotonic()

    def consider(
        self, model: Callable[[], Snapshot], position: Position, mark: str, wishes: dict[str, Any]
    ) -> None:
        if time.monotonic() - self._saved < SECONDS_BETWEEN:
            return
        snapshot = Snapshot({**asdict(position), "fingerprint": mark, "wishes": wishes}, {})
        snapshot.put("model", model())
        write_snapshot(CHECKPOINT, snapshot, self._path)
        self._saved = time.monotonic()


def unpack_checkpoint(snapshot: Snapshot) -> tuple[Snapshot, Position, str, dict[str, Any]]:
    cap = snapshot.meta["update_cap"] and snapshot.count("update_cap")
    counts = map(snapshot.count, ("blocks", "mistakes", "proof_pass"))
    position = Position(snapshot.count("last_pass"), cap, *counts)
    return snapshot.part("model"), position, snapshot.meta["fingerprint"], snapshot.meta["wishes"]


def fingerprint(facts: object, sample: Matrix) -> str:
    """Tells whether a checkpoint's position still means the same rows."""
    digest = hashlib.sha256(repr(facts).encode())
    values = sample.ravel() if isinstance(sample, np.ndarray) else sample.data
    digest.update(values[:: 1 + len(values) // 2**12].tobytes())
    return digest.hexdigest()
