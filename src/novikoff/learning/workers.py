"""Dividing work: into slices, so that Ctrl-C is heard, and among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# In the units of `matrix.visit_work`, of which a core does five to twenty a nanosecond.
SLICE_WORK = 10**8  # for one compiled call, which Python cannot interrupt
THREAD_WORK = 10**7  # below this, starting a thread costs more than it saves


def in_parallel(job: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """`job` on each item. No thread outlives the call, so a later fork is safe."""
    if threads == 1:
        return [job(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(job, items))
