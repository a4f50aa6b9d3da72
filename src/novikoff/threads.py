"""How many threads to use, and using them."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


def thread_count(n_jobs: int | None = None) -> int:
    """`n_jobs` as in scikit-learn, except that None means every core within OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = cores or 1
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)
    allowed = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(1, min(cores, int(allowed))) if allowed.isdecimal() else cores


Each = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


def in_parallel(job: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """`job` on each item, or the error of the first that fails."""
    with team(min(threads, len(items))) as each:
        return each(job, items)


@contextmanager
def team(threads: int) -> Iterator[Each]:
    """`in_parallel` for many calls. No thread outlives the block, so a later fork is safe."""
    if threads < 2:
        yield lambda job, items: [job(item) for item in items]
        return
    with ThreadPoolExecutor(threads - 1) as pool:
        yield partial(_share, pool, threads - 1)


def _share(
    pool: Executor, others: int, job: Callable[[Any], Any], items: Sequence[Any]
) -> list[Any]:
    """The caller works too: woken for each result, it would hold up the others."""
    waiting, results, errors = deque(enumerate(items)), {}, {}

    def work() -> None:
        with suppress(IndexError):  # nothing is waiting
            while True:
                place, item = waiting.popleft()
                try:
                    results[place] = job(item)
                except Exception as error:
                    errors[place] = error
                    waiting.clear()

    try:
        helpers = [pool.submit(work) for _ in range(others)]
        work()
    finally:
        waiting.clear()  # after Ctrl-C
    for helper in helpers:
        helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def read_ahead(items: Iterator[T]) -> Generator[T]:
    """The same items. While the caller works on one, a thread makes the next."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def map_ahead(job: Callable[[Any], T], items: Iterable[Any], ahead: int = 2) -> Generator[T]:
    """`job` on each item in turn. While the caller has one result, two threads work ahead."""
    # Once glibc has freed a block this large, it keeps smaller ones for reuse (see mallopt(3)).
    # Otherwise each result would fault its pages in anew, which takes a tenth of a stream's time.
    bytes(31 * 2**20)
    with ThreadPoolExecutor(2) as pool:
        coming: deque[Future[T]] = deque()
        for item in items:
            coming.append(pool.submit(job, item))
            if len(coming) > ahead:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
