"""Rows that come a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from novikoff.errors import UsageError
from novikoff.training import stopping
from novikoff.training.driver import Advance, Position
from novikoff.training.feeds.memory import visit_once
from novikoff.training.feeds.mixing import Start, mix
from novikoff.training.matrix import Block, Matrix
from novikoff.training.options import Options
from novikoff.training.state import State

if TYPE_CHECKING:
    from novikoff.theory import Certificate

# Given a seed for the pass (None: in order) and how many of its blocks are done, gives the rest.
Deal = Callable[[int | None, int], Iterable[Block]]


@dataclass
class Streamed:
    deal: Deal
    rows: int
    sample: Matrix = None  # the `stopping.sample_rows`, for a run without `max_iter`

    def default_passes(self, state: State) -> int:
        return stopping.default_passes(self.sample, state.n_planes, state.options, self.rows)

    @contextmanager
    def advancing(self, state: State, position: Position) -> Iterator[Advance]:
        def batch_step(most: int) -> list[int]:
            return [mix(state, reduce(add, map(Start.of(state).visit, self.deal(None, 0))))]

        def block_by_block() -> Iterator[list[int]]:
            while True:
                for block in self.deal(seed_for(state), position.blocks):
                    position.mistakes += visit_once(state, block, seed_for(state, position.blocks))
                    position.blocks += 1
                    if state.history.capped:
                        break
                    yield []
                mistakes, position.blocks, position.mistakes = position.mistakes, 0, 0
                yield [mistakes]

        blocks = block_by_block()
        yield batch_step if state.options.is_batch else lambda most: next(blocks)

    def certificate(self, state: State) -> "Certificate | None":
        """A conflict among the first rows is one of the whole stream."""
        return stopping.certificate_for(state, next(iter(self.deal(None, 0))), whole=False)


def require_blockwise(options: Options, where: str, remedy: str) -> None:
    """Refuse what cannot be done with only some of the rows at hand."""
    needs_all = {
        "The dual form, like any kernel without a budget,": options.is_dual and not options.budget,
        f"keep {options.keep!r}": options.keep in ("pocket", "voted"),
        f"order {options.order!r}": options.order not in ("shuffle", "cyclic"),
        "record": options.record,
        "early_stopping": options.early_stopping,
    }
    for choice in filter(needs_all.get, needs_all):
        raise UsageError(f"{choice} needs all rows at once, so it cannot run {where}. {remedy}")


def seed_for(state: State, *part: int) -> int | None:
    """A seed for the present pass or a part of it, which does not depend on what went before."""
    options = state.options
    if options.order != "shuffle" or options.is_batch:
        return None
    key = state.history.passes, *part
    sequence = np.random.SeedSequence(options.random_state, spawn_key=key)
    return int(sequence.generate_state(1)[0])
