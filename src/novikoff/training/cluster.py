"""Rounds of mixing on a Dask cluster.

Every shard is the result of a task, so Dask makes it again if its worker dies. Sums are taken in
the order of the shards, so the result does not depend on where or when a task ran.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial, reduce
from operator import add
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import scipy  # which loads scipy.sparse only when it is used

from novikoff.errors import DataError, NovikoffError, RowError, UsageError
from novikoff.threads import thread_count
from novikoff.training import Learner, Options
from novikoff.training.blocks import Position, end_pass, require_blockwise, seed_for
from novikoff.training.ending import FEWEST_PASSES
from novikoff.training.matrix import is_sparse
from novikoff.training.mixing import Block, Change, Start, mix

_FAN_IN = 8  # changes that one task adds up
_DEALT_TOGETHER = 32  # shards
_MOST_ROUNDS, _VISITS_PER_SHARD = 200, 2 * 10**7
_PATIENCE = 10  # seconds, for a scheduler to answer
_LARGE_GRAPH = "distributed.admin.large-graph-warning-threshold"


def require_mixable(options: Options) -> None:
    remedy = "Leave it out, or train on one machine."
    require_blockwise(options, "on a cluster", remedy)
    if options.max_updates and options.form == "primal":
        raise UsageError(f"Shards update side by side, so max_updates cannot hold. {remedy}")


@contextmanager
def connected(cluster: Any, workers: int | None = None) -> Iterator[Any]:
    """A client: the one given, the current one for None, or a new one for an address or "local"."""
    try:
        import dask
        import distributed
    except ImportError:
        raise UsageError(
            'A cluster needs Dask. In a clone of novikoff, run: pip install ".[dask]"'
        ) from None
    with ExitStack() as cleanup:
        # The weights are large for a task's argument, and meant to be.
        cleanup.enter_context(dask.config.set({_LARGE_GRAPH: "1 TB"}))
        if cluster == "local":
            cluster = _start_local(cleanup, thread_count(workers))
        try:
            if isinstance(cluster, str):
                # A client that is given a malformed address hangs when it is closed.
                distributed.comm.resolve_address(cluster)
                client = distributed.Client(cluster, timeout=_PATIENCE, set_as_default=False)
                cleanup.enter_context(client)
            else:
                client = distributed.get_client() if cluster is None else cluster
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot reach a Dask cluster ({error}). Give a scheduler's address, such as "
                "tcp://10.0.0.1:8786, or 'local'."
            ) from error
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        try:
            yield client
        except distributed.KilledWorker as error:
            raise NovikoffError(
                "Workers keep dying on one shard, most likely for lack of memory. "
                "Cut the data into smaller shards."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise NovikoffError(f"The cluster dropped the run: {error}") from error


def _start_local(cleanup: ExitStack, workers: int) -> str:
    import dask
    import distributed

    settings: dict[str, Any] = {
        "temporary-directory": cleanup.enter_context(TemporaryDirectory(prefix="novikoff-")),
        # Even without a dashboard, Dask would serve pages of logs and metrics.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    cleanup.enter_context(dask.config.set(settings))
    local = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        # Ctrl-C reaches the workers too. They are to be stopped from here, with no traceback.
        preload=["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
        silence_logs=logging.CRITICAL,
    )
    return cleanup.enter_context(local).scheduler_address


class Shards:
    """Blocks that stay on the workers. `counts[shard, class]` are their rows."""

    def __init__(self, client: Any, blocks: list[Any], counts: np.ndarray) -> None:
        used = np.flatnonzero(counts.any(axis=1))
        self._client, self._counts = client, counts[used]
        self._blocks = [blocks[number] for number in used]

    def default_rounds(self) -> int:
        affordable = _VISITS_PER_SHARD // self._counts.sum(axis=1).max()
        return int(np.clip(affordable, FEWEST_PASSES, _MOST_ROUNDS))

    def even_out(self, options: Options) -> bool:
        """If the classes sit in different shards, deal the rows anew, and say so.

        A shard of one class learns only to call everything that class. Mixing such shards
        converges on separable data, but on noisy data it gives a poor model.
        """
        if options.order != "shuffle" or options.form == "batch" or not _is_uneven(self._counts):
            return False
        groups = -(-len(self._blocks) // _DEALT_TOGETHER)
        dealt = []
        for group in (self._blocks[first::groups] for first in range(groups)):
            for hand in range(len(group)):
                rows = slice(hand, None, len(group))
                parts = [self._submit(partial(_take, rows), block) for block in group]
                dealt.append(self._submit(_stacked, *parts))
        sizes = self._client.gather([self._submit(_length, block) for block in dealt])
        self._blocks = [block for block, size in zip(dealt, sizes, strict=True) if size]
        return True

    def train(self, learner: Learner, position: Position) -> Iterator[None]:
        """Train to the end. It pauses before each round."""
        while True:
            yield
            start = Start.of(learner)
            # As a task, the weights are sent once and outlive any worker.
            shared = self._submit(partial(replace, start, options=replace(start.options, n_jobs=1)))
            changes = [
                self._submit(_visit, shared, block, number, seed_for(learner, number))
                for number, block in enumerate(self._blocks)
            ]
            while len(changes) > 1:
                groups = (changes[at : at + _FAN_IN] for at in range(0, len(changes), _FAN_IN))
                changes = [self._submit(_total, *group) for group in groups]
            change = changes[0].result()
            mix(learner, change)
            if end_pass(learner, position, change.mistakes, int(self._counts.sum())):
                return

    def count_right(self, learner: Learner) -> int:
        shared = self._submit(partial(learner.with_options, learner.options))
        return sum(self._client.gather([self._submit(_right, shared, b) for b in self._blocks]))

    def _submit(self, job: Any, *arguments: Any) -> Any:
        return self._client.submit(job, *arguments, pure=False)


def _is_uneven(counts: np.ndarray) -> bool:
    """Whether some class is spread over the shards otherwise than the rows are, beyond chance."""
    rows = np.maximum(1, counts.sum(axis=0))
    fair = counts.sum(axis=1, keepdims=True) / counts.sum()
    misplaced = np.abs(counts / rows - fair).sum(axis=0) / 2
    return bool((misplaced > 0.15 + np.sqrt(len(counts) / rows) / 2).any())


def _visit(start: Start, block: Block, number: int, seed: int | None) -> Change:
    try:
        return start.visit(block, seed)
    except RowError as error:
        raise DataError(f"Row {error.row} of shard {number} {error.fault}") from None


def _total(*changes: Change) -> Change:
    return reduce(add, changes)


def _right(learner: Learner, block: Block) -> int:
    return int(np.count_nonzero(learner.predict(block.X) == block.labels))


def _length(block: Block) -> int:
    return len(block.labels)


def _take(rows: slice, block: Block) -> Block:
    X, labels, weights = block
    return Block(X[rows], labels[rows], None if weights is None else weights[rows])


def _stacked(*blocks: Block) -> Block:
    Xs, labels, weights = zip(*blocks, strict=True)
    X = scipy.sparse.vstack(Xs, "csr") if any(map(is_sparse, Xs)) else np.vstack(Xs)
    return Block(X, np.hstack(labels), None if weights[0] is None else np.hstack(weights))
