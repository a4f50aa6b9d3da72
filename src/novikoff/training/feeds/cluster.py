"""Rounds of mixing on a Dask cluster.

Every shard is the result of a task, so Dask makes it again if its worker dies. Sums are taken in
the order of the shards, so the result does not depend on where or when a task ran.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from itertools import compress, pairwise
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from novikoff.errors import DataError, RowError, UsageError
from novikoff.training import stopping
from novikoff.training.driver import Advance, Position
from novikoff.training.feeds.mixing import Change, Start, mix
from novikoff.training.feeds.stream import require_blockwise, seed_for
from novikoff.training.matrix import Block, stacked
from novikoff.training.options import Options
from novikoff.training.state import State

if TYPE_CHECKING:
    from novikoff.theory import Certificate

_FAN_IN = 8  # changes that one task adds up
_DEALT_TOGETHER = 32  # shards
_SAMPLE_ROWS = 4096  # that a run without `max_iter` fetches


def require_mixable(options: Options) -> None:
    remedy = "Leave it out, or train on one machine."
    require_blockwise(options, "on a cluster", remedy)
    if options.budget or options.penalty:
        raise UsageError(f"Shards cannot share a budget or a penalty. {remedy}")
    if options.max_updates and not options.is_batch:
        raise UsageError(f"Shards update side by side, so max_updates cannot hold. {remedy}")


class Shards:
    """Blocks that stay on the workers. `counts[shard, class]` are their rows."""

    def __init__(self, client: Any, blocks: list[Any], counts: np.ndarray) -> None:
        used = np.flatnonzero(counts.any(axis=1))
        self._client, self._counts = client, counts[used]
        self._blocks = [blocks[number] for number in used]
        self.rows = int(counts.sum())
        self._sample: tuple[Block, np.ndarray] | None = None

    def default_passes(self, state: State) -> int:
        X, largest = self._sampled()[0].X, int(self._counts.sum(axis=1).max())
        options, planes = state.options, state.n_planes
        return stopping.default_passes(X, planes, options, largest, stopping.ROUND_WORK)

    @contextmanager
    def advancing(self, state: State, position: Position) -> Iterator[Advance]:
        yield lambda most: [mix(state, self._round(state))]

    def certificate(self, state: State) -> "Certificate | None":
        block, numbers = self._sampled()
        conflict = stopping.certificate_for(state, block, whole=False)
        return conflict and replace(conflict, rows=numbers[conflict.rows])

    def even_out(self, options: Options) -> bool:
        """If the classes sit in different shards, deal the rows anew, and say so.

        A shard of one class learns only to call everything that class. Mixing such shards
        converges on separable data, but on noisy data it gives a poor model.
        """
        if options.order != "shuffle" or options.is_batch or not _is_uneven(self._counts):
            return False
        if not options.max_iter:
            self._sampled()  # while the rows still have their numbers
        groups = -(-len(self._blocks) // _DEALT_TOGETHER)
        dealt = []
        for group in (self._blocks[first::groups] for first in range(groups)):
            for hand in range(len(group)):
                rows = slice(hand, None, len(group))
                parts = [self._submit(partial(Block.take, rows=rows), block) for block in group]
                dealt.append(self._submit(_stacked, *parts))
        self._blocks = dealt
        self._blocks = list(compress(dealt, self.map(_length)))
        return True

    def map(self, job: Callable[[Block], Any]) -> list[Any]:
        """`job` on each shard, where that is kept."""
        return self._client.gather(self._client.map(job, self._blocks, pure=False))

    def _round(self, state: State) -> Change:
        start = Start.of(state)
        # As a task, the weights are sent once and outlive any worker.
        shared = self._submit(partial(replace, start, options=replace(start.options, n_jobs=1)))
        changes = [
            self._submit(_visit, shared, block, number, seed_for(state, number))
            for number, block in enumerate(self._blocks)
        ]
        while len(changes) > 1:
            groups = (changes[at : at + _FAN_IN] for at in range(0, len(changes), _FAN_IN))
            changes = [self._submit(_total, *group) for group in groups]
        return changes[0].result()

    def _sampled(self) -> tuple[Block, np.ndarray]:
        """Rows from every shard, and their numbers among all rows."""
        if not self._sample:
            rows, sizes = slice(None, None, 1 + self.rows // _SAMPLE_ROWS), self.map(_length)
            parts = [self._submit(partial(Block.take, rows=rows), block) for block in self._blocks]
            edges = pairwise(np.cumsum([0, *sizes]))
            numbers = np.concatenate([np.arange(*edge, rows.step) for edge in edges])
            self._sample = self._submit(_stacked, *parts).result(), numbers
        return self._sample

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


def _length(block: Block) -> int:
    return len(block.labels)


def _stacked(*blocks: Block) -> Block:
    Xs, labels, weights = zip(*blocks, strict=True)
    return Block(stacked(Xs), np.hstack(labels), None if weights[0] is None else np.hstack(weights))
