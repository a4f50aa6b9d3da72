"""How many threads to use."""

import os


def thread_count(n_jobs: int | None = None) -> int:
    """`n_jobs` as in scikit-learn, except that None means every core within OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = cores or 1
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)
    allowed = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(1, min(cores, int(allowed))) if allowed.isdecimal() else cores
