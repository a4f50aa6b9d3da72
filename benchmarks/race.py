"""One workload, done by novikoff and by its peers in the same run."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Race:
    work: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    # Given our result and a peer's, asserts that both did the same work, and says how it knows.
    same_work: Callable[[Any, Any], str]
    floor: float | None = None
    goal: float | None = None
    # Reads the same memory as often as the work must, and does nothing else.
    memory_limit: Callable[[], Any] | None = None


def best_time(job: Callable[[], Any], repeats: int = 5, patience: float = 4.0) -> tuple[float, Any]:
    """The shortest of several runs, and the result. Slow jobs are repeated less."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def real_data() -> Path | None:
    """The folder of public data sets, if there is one. Races that need it are left out if not."""
    folder = os.environ.get("NOVIKOFF_DATA")
    return Path(folder) if folder else None
