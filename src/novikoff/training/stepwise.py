"""Passes that look at all rows between two updates."""

import math

import numpy as np

from novikoff.engine import stepwise as engine
from novikoff.engine.rows import Weights
from novikoff.engine.rules import Joint
from novikoff.engine.stepwise import Pocket, Search
from novikoff.training.loop import NO_WEIGHTS, Loop
from novikoff.training.options import Options
from novikoff.training.sieve import Sieve

_DRAWS = 128  # tried before the order "random" pays for a permutation of all rows
_KINDS = {"first": engine.FIRST, "random": engine.RANDOM}
_NO_POCKET = Pocket(NO_WEIGHTS, False, np.empty(0, np.uint32), np.empty(0), np.empty(0), NO_WEIGHTS)


def pocket_for(loop: Loop, best: Weights, by_feature: bool = False) -> Pocket:
    """A pocket that holds these weights, judged on the loop's rows."""
    rule, rows, task, state = loop.bound
    # Joint planes stand or fall together. Against the rest, each has a pocket of its own.
    fewest = np.empty(1 if isinstance(rule, Joint) else len(best.b))
    order = np.arange(len(task.labels), dtype=np.uint32)
    end = engine.count_mistakes(rule, rows, task, best, state.wrong, order, math.inf, fewest)
    if end < len(order):
        raise loop.explain(end)
    return Pocket(best, by_feature, order, fewest, np.empty_like(fewest), NO_WEIGHTS)


def stepwise_pass(
    loop: Loop, options: Options, order: np.ndarray, pocket: Pocket | None, sieve: Sieve | None
) -> int:
    """As many visits as `order` has rows. Returns the number of updates."""
    tally, n, kind = loop.tally, len(order), _KINDS.get(str(options.order), engine.ONWARD)
    search = Search(kind, options.random_state, np.empty(_DRAWS, np.uint32), np.empty_like(order))
    begun, before, stop = tally.visits, tally.updates, engine.PAUSED
    pocket, most = pocket or _NO_POCKET, loop.visits_per_call
    if sieve:
        pocket, most = pocket._replace(waiting=sieve.waiting), min(most, len(sieve.waiting.b))
    while stop != engine.CLEAN and (done := tally.visits - begun) < n and not tally.capped:
        sifted = tally.updates
        tally.visits, tally.updates, logged, bad_row, stop = engine.correct_one_by_one(
            *loop.bound,
            search,
            pocket,
            order[done:] if kind == engine.ONWARD else order,
            tally.visits,
            tally.updates,
            tally.update_cap,
            min(n - done, most),
            loop.visits_per_call,
        )
        loop.hear(logged, bad_row)
        if sieve and tally.updates > sifted:
            sieve.sift(pocket, tally.updates - sifted)
        loop.tick()
        if stop >= 0:
            loop.fetch(stop)
    return tally.updates - before
