"""Which row comes next."""

from collections.abc import Callable

import numpy as np

from novikoff.engine.shuffle import draw, permute
from novikoff.errors import UsageError
from novikoff.learning.loop import Loop, Tally
from novikoff.learning.options import Options
from novikoff.learning.pocket import Pocket
from novikoff.learning.screen import WORTH_PASSES, Screen
from novikoff.learning.workers import THREAD_WORK

_DRAWS = 128  # tried before the order "random" pays for a permutation of all rows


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
        return _shuffled(n, options.random_state, number)
    rows = np.arange(n, dtype=np.uint32)
    if isinstance(options.order, str) or number > 0:
        return rows
    if max(options.order, default=0) >= n:
        raise UsageError(f"order names a row past the last: there are only {n} rows.")
    return np.concatenate([np.array(options.order, np.uint32), rows])


def make_passes(
    loop: Loop, options: Options, passes: int, pocket: Pocket | None, screen: Screen | None = None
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
        if options.seeks_mistakes:
            return [_correct_mistakes(loop, options, rows, pocket)]
        if pocket:
            return [_visit_with_pocket(loop, order(), pocket)]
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


def _shuffled(n: int, seed: int, number: int) -> np.ndarray:
    order = np.empty(n, np.uint32)
    permute(order, seed, number)
    return order


def _visit_with_pocket(loop: Loop, order: np.ndarray, pocket: Pocket) -> int:
    updates = 0
    while len(order) and not loop.tally.capped:
        skipped = loop.next_mistake(order)
        loop.tally.visits += skipped
        if skipped < len(order):
            updates += loop.correct(order[skipped : skipped + 1])
            pocket.consider()
        order = order[skipped + 1 :]
    return updates


def _correct_mistakes(loop: Loop, options: Options, rows: np.ndarray, pocket: Pocket | None) -> int:
    """One pass of the order "first" or "random": as many corrections as there are rows."""
    updates = 0
    for _ in rows:
        if loop.tally.capped or not len(row := _choose_mistake(loop, options, rows)):
            break
        updates += loop.correct(row)
        if pocket:
            pocket.consider()
    return updates


def _choose_mistake(loop: Loop, options: Options, rows: np.ndarray) -> np.ndarray:
    """An order that holds the next row to correct, or nothing if no mistake is left."""
    if options.order == "random":
        # The first mistake among random draws, or in a random order, is a uniform draw.
        draws = np.empty(_DRAWS, np.uint32)
        draw(draws, len(rows), options.random_state, loop.tally.updates)
        if (position := loop.next_mistake(draws)) < _DRAWS:
            return draws[position : position + 1]
        rows = _shuffled(len(rows), options.random_state, loop.tally.updates)
    position = loop.next_mistake(rows)
    return rows[position : position + 1]
