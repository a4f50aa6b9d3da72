"""Passes that correct one row at a time, as the primal and dual forms do."""

import numpy as np

from novikoff.engine import search as engine
from novikoff.engine.pocket import Pocket
from novikoff.training.loop import NO_ROWS, Loop
from novikoff.training.matrix import THREAD_WORK
from novikoff.training.orders import RowOrder

DRAWS = 128  # tried before the order "random" pays for a permutation of all rows
_SEARCHES = {"first": engine.FIRST, "random": engine.RANDOM}


def visit_rows(loop: Loop, order: RowOrder, pocket: Pocket | None, most: int) -> list[int]:
    """Make one pass, or up to `most` short ones, and return the mistakes of each."""
    rows, number = order.rows, loop.history.passes
    if pocket or order.seeks_mistakes:
        return [_one_by_one(loop, order, pocket)]
    if len(rows) * loop.visit_work >= THREAD_WORK or (len(order.listed) and not number):
        return [loop.visit(order.of_pass(number))]
    # Short passes go many to a call: Python would take longer than the passes do.
    if not (together := min(most, loop.visits_per_call // max(1, len(rows)))):
        return [loop.visit(order.of_pass(number))]
    if order.name != "shuffle":
        return loop.repeat(rows, together)
    among = rows if order.skips_rows else NO_ROWS
    return loop.repeat(np.empty_like(rows), together, order.seed, among)


def _one_by_one(loop: Loop, order: RowOrder, pocket: Pocket | None) -> int:
    """A pass that looks at all rows between two updates. Returns the number of updates."""
    history, rows = loop.history, order.of_pass(loop.history.passes)
    kind, room = _SEARCHES.get(order.name, engine.ONWARD), np.empty_like(rows)
    search = engine.Search(kind, order.seed, np.empty(DRAWS, np.uint32), room)
    begun, before, stop, n = history.visits, history.updates, engine.PAUSED, len(rows)
    while stop != engine.CLEAN and (done := history.visits - begun) < n and not history.capped:
        history.visits, history.updates, logged, bad_row, stop = loop.call(
            engine.correct_one_by_one,
            search,
            pocket,
            rows[done:] if kind == engine.ONWARD else rows,
            history.visits,
            history.updates,
            history.update_cap,
            min(n - done, loop.visits_per_call),
            loop.visits_per_call,
        )
        loop.hear(logged, bad_row)
        if stop >= 0:
            loop.fetch(stop)
    return history.updates - before
