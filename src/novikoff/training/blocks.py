"""Passes over rows that come a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from novikoff.errors import UsageError
from novikoff.training import Learner, Options
from novikoff.training.mixing import Block, Start, mix

# Given a seed for the pass (None: in order) and how many of its blocks are done, gives the rest.
Deal = Callable[[int | None, int], Iterable[Block]]


@dataclass
class Position:
    """Where a run stands. With the learner, it is all that a checkpoint needs."""

    last_pass: int
    update_cap: int | None
    blocks: int = 0  # done in the present pass
    mistakes: int = 0  # in those blocks

    @classmethod
    def ahead_of(cls, learner: Learner, passes: int) -> "Position":
        cap = learner.options.max_updates
        return cls(learner.passes + passes, cap and learner.updates + cap)


def require_blockwise(options: Options, where: str, remedy: str) -> None:
    """Refuse what cannot be done with only some of the rows at hand."""
    needs_all = {
        "The dual form, like any kernel,": options.form == "dual",
        f"keep {options.keep!r}": options.keep in ("pocket", "voted"),
        f"order {options.order!r}": options.order not in ("shuffle", "cyclic"),
        "record": options.record,
    }
    for choice in filter(needs_all.get, needs_all):
        raise UsageError(f"{choice} needs all rows at once, so it cannot run {where}. {remedy}")


def seed_for(learner: Learner, *part: int) -> int | None:
    """A seed for the present pass or a part of it, which does not depend on what went before."""
    options = learner.options
    if options.order != "shuffle" or options.form == "batch":
        return None
    sequence = np.random.SeedSequence(options.random_state, spawn_key=(learner.passes, *part))
    return int(sequence.generate_state(1)[0])


def end_pass(learner: Learner, position: Position, mistakes: int, rows: int) -> bool:
    """Note the pass, and say whether the run is over."""
    learner.tally.mistakes.append(mistakes)
    position.blocks = position.mistakes = 0
    learner.stop_reason = "max_updates" if _capped(learner, position) else "max_iter"
    if not mistakes:
        learner.stop_reason = "converged"
        learner.skip_passes(position.last_pass - learner.passes, rows)
    learner.forget_derived()
    return learner.stop_reason != "max_iter" or learner.passes >= position.last_pass


def train_on_blocks(learner: Learner, position: Position, deal: Deal, rows: int) -> Iterator[None]:
    """Train to the end. It pauses wherever the learner and the position can be saved."""
    while True:
        yield
        blocks = deal(seed_for(learner), position.blocks)
        if learner.options.form == "batch":
            change = reduce(add, map(Start.of(learner).visit, blocks))
            mix(learner, change)
            position.mistakes = change.mistakes
        else:
            for block in blocks:
                _visit(learner, position, block)
                if _capped(learner, position):
                    break
                yield
        if end_pass(learner, position, position.mistakes, rows):
            return


def _visit(learner: Learner, position: Position, block: Block) -> None:
    options = learner.options
    learner.options = replace(options, max_updates=position.update_cap)
    try:
        learner.visit_once(*block, seed_for(learner, position.blocks))
    finally:
        learner.options = options
    position.mistakes += learner.tally.mistakes.pop()  # a block is not a pass
    position.blocks += 1


def _capped(learner: Learner, position: Position) -> bool:
    return position.update_cap is not None and learner.updates >= position.update_cap
