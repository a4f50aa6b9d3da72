"""Which row comes next."""

from collections.abc import Callable

import numpy as np

from novikoff.engine.shuffle import permute
from novikoff.engine.stepwise import Pocket
from novikoff.errors import UsageError
from novikoff.training.loop import Loop, Tally
from novikoff.training.options import Options
from novikoff.training.screen import WORTH_PASSES, Screen
from novikoff.training.sieve import Sieve
from novikoff.training.stepwise import stepwise_pass
from novikoff.training.workers import THREAD_WORK


def until_clean(tally: Tally, passes: int, make: Callable[[int], list[int]]) -> None:
    """Go on until a pass is clean, or the passes or updates run out.

    `make` is told how many passes are left. It makes one or more, and returns their mistakes.
    """
    last = len(tally.mistakes) + passes
    while len(tally.mistakes) < last and not tally.capped:
        tally.mistakes += make(last - len(tally.mistakes))
        if tally.mistakes[-1] == 0:
            return


def pass_order(options: Options, n: int, number: int) -> np.ndarray:
    """The rows that pass `number` visits, counting from 0."""
    if options.order == "shuffle":
        order = np.empty(n, np.uint32)
        permute(order, options.random_state, number)
        return order
    rows = np.arange(n, dtype=np.uint32)
    if isinstance(options.order, str) or number > 0:
        return rows
    if max(options.order, default=0) >= n:
        raise UsageError(f"order names a row past the last: there are only {n} rows.")
    return np.concatenate([np.array(options.order, np.uint32), rows])


def make_passes(
    loop: Loop,
    options: Options,
    passes: int,
    pocket: Pocket | None,
    sieve: Sieve | None = None,
    screen: Screen | None = None,
) -> None:
    n, tally = len(loop.task.labels), loop.tally
    rows = np.arange(n, dtype=np.uint32)
    # Short passes go many to a call: Python would take longer than the passes do.
    together = loop.visits_per_call // n if n * loop.work < THREAD_WORK else 0
    if screen:
        together = min(together, WORTH_PASSES)
    shuffles = options.order == "shuffle"

    def order() -> np.ndarray:
        number = len(tally.mistakes)
        return pass_order(options, n, number) if shuffles or number == 0 else rows

    def make(left: int) -> list[int]:
        if pocket or options.seeks_mistakes:
            return [stepwise_pass(loop, options, order(), pocket, sieve)]
        while screen and screen.is_awake(left):
            if made := screen.passes(order(), 1 if shuffles else left):
                return made
        if not together or not (isinstance(options.order, str) or tally.mistakes):
            return [loop.visit(order())]
        loop.tick()
        if shuffles:
            return loop.repeat(np.empty_like(rows), min(left, together), options.random_state)
        return loop.repeat(rows, min(left, together))

    until_clean(tally, passes, make)
