"""The voted perceptron. It keeps the updates, not the weight vectors that they lead through."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.engine.votes import cast_votes
from novikoff.training.kernels import Kernel
from novikoff.training.matrix import Matrix
from novikoff.training.planes import Planes
from novikoff.training.snapshot import Snapshot
from novikoff.training.support import Support
from novikoff.training.workers import SLICE_WORK

_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Votes:
    start: Planes
    # In pieces, so that adding to them copies nothing: lines (row id, plane, visits before).
    logs: tuple[np.ndarray, ...] = (np.empty((0, 3), np.int64),)
    steps: tuple[np.ndarray, ...] = (np.empty(0),)

    def extended(self, log: np.ndarray, steps: np.ndarray) -> Self:
        logs, all_steps = [*self.logs, log], [*self.steps, steps]
        while len(logs) > 1 and len(logs[-2]) <= len(logs[-1]):  # keeps the pieces few
            logs[-2:], all_steps[-2:] = [np.vstack(logs[-2:])], [np.hstack(all_steps[-2:])]
        return replace(self, logs=tuple(logs), steps=tuple(all_steps))

    def regrouped(self, sources: np.ndarray, signs: np.ndarray) -> Self:
        """As `Planes.regrouped`."""
        log, steps = np.vstack(self.logs), np.hstack(self.steps)
        lines, planes = np.nonzero((log[:, 1, None] == sources) & (signs != 0))
        log = np.column_stack([log[lines, 0], planes, log[lines, 2]])
        return type(self)(
            self.start.regrouped(sources, signs), (log,), (steps[lines] * signs[planes],)
        )

    def shares(
        self, X: Matrix, kernel: Kernel, support: Support, visits: int, bias: float, joint: bool
    ) -> np.ndarray:
        """Each plane's net share of the vote on each row."""
        log, steps, planes = np.vstack(self.logs), np.hstack(self.steps), len(self.start.b)
        sources, moved = np.searchsorted(support.ids, log[:, 0]), log[:, 1].copy()
        survivals = np.diff(log[:, 2], prepend=0, append=visits).astype(np.float64)
        room = min(kernel.capacity // (len(support.ids) + 1), SLICE_WORK // len(survivals))
        size, shares = max(1, min(_BLOCK_ROWS, room)), np.empty((X.shape[0], planes))
        for top in range(0, X.shape[0], size):
            rows = X[top : top + size]
            products = np.empty((len(support.ids), rows.shape[0]))
            for left in range(0, len(products), side := kernel.side(rows)):
                part = slice(left, left + side)
                products[part] = kernel.table(rows, support.rows[part], support.ids[part]).T + bias
            votes = np.zeros((planes, rows.shape[0]))
            scores = votes + self.start.b[:, None]
            if self.start.features:
                scores += self.start.coef @ rows.T
            best = np.empty(rows.shape[0])
            cast_votes(products, sources, moved, steps, survivals, joint, scores, votes, best)
            shares[top : top + size] = np.where(np.isfinite(scores), votes / visits, np.nan).T
        return shares

    def snapshot(self) -> Snapshot:
        rows, planes, visits = np.vstack(self.logs).T
        arrays = {"rows": rows, "planes": planes, "visits": visits, "steps": np.hstack(self.steps)}
        snapshot = Snapshot({}, arrays)
        snapshot.put("start", self.start.snapshot())
        return snapshot

    def restored(self, snapshot: Snapshot, support: Support, visits: int) -> Self:
        """The stored votes, of the same shape as these."""
        planes, steps = len(self.start.b), snapshot.array("steps", np.float64, None)
        bounds = {"rows": support.seen, "planes": planes, "visits": visits}
        log = np.column_stack([snapshot.indices(name, bounds[name], len(steps)) for name in bounds])
        if not np.isin(log[:, 0], support.ids).all() or (np.diff(log[:, 2]) < 0).any():
            raise ValueError("the votes do not match the support rows.")
        start = Planes.restore(snapshot.part("start"), planes, self.start.features)
        return type(self)(start, (log,), (steps,))
