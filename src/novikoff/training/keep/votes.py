"""The voted perceptron. It keeps the updates, not the weight vectors that they lead through."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.engine.loop import LOG_LINE
from novikoff.engine.votes import cast_votes
from novikoff.training.kernels import Kernel
from novikoff.training.matrix import SLICE_WORK, Matrix
from novikoff.training.planes import Planes
from novikoff.training.snapshot import Snapshot
from novikoff.training.support import Support

_BLOCK_ROWS = 256
_COUNTS = {"rows": "row", "planes": "plane", "visits": "visits"}  # in a file, and in the log


@dataclass(frozen=True)
class Votes:
    start: Planes
    logs: tuple[np.ndarray, ...] = (np.empty(0, LOG_LINE),)  # in pieces, so that adding is cheap

    def extended(self, log: np.ndarray) -> Self:
        logs = [*self.logs, log]
        while len(logs) > 1 and len(logs[-2]) <= len(logs[-1]):  # keeps the pieces few
            logs[-2:] = [np.concatenate(logs[-2:])]
        return replace(self, logs=tuple(logs))

    def regrouped(self, sources: np.ndarray, signs: np.ndarray) -> Self:
        """As `Planes.regrouped`."""
        log = np.concatenate(self.logs)
        lines, planes = np.nonzero((log["plane"][:, None] == sources) & (signs != 0))
        log = log[lines]
        log["plane"], log["step"] = planes, log["step"] * signs[planes]
        return type(self)(self.start.regrouped(sources, signs), (log,))

    def widened(self, places: np.ndarray, features: int) -> Self:
        return replace(self, start=self.start.widened(places, features))

    def shares(
        self, X: Matrix, kernel: Kernel, support: Support, visits: int, bias: float, joint: bool
    ) -> np.ndarray:
        """Each plane's net share of the vote on each row."""
        log, planes = np.concatenate(self.logs), len(self.start.b)
        sources = np.searchsorted(support.ids, log["row"])
        moved, steps = log["plane"].astype(np.int64), log["step"].copy()
        survivals = np.diff(log["visits"], prepend=0, append=visits).astype(np.float64)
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
        log = np.concatenate(self.logs)
        snapshot = Snapshot({}, {name: log[key].astype(np.int64) for name, key in _COUNTS.items()})
        snapshot.arrays["steps"] = log["step"].copy()
        snapshot.put("start", self.start.snapshot())
        return snapshot

    def restored(self, snapshot: Snapshot, support: Support, visits: int) -> Self:
        """The stored votes, of the same shape as these."""
        planes, steps = len(self.start.b), snapshot.array("steps", np.float64, None)
        log = np.empty(len(steps), LOG_LINE)
        log["step"] = steps
        for name, bound in {"rows": support.seen, "planes": planes, "visits": visits}.items():
            log[_COUNTS[name]] = snapshot.indices(name, bound, len(steps))
        if not np.isin(log["row"], support.ids).all() or (np.diff(log["visits"]) < 0).any():
            raise ValueError("the votes do not match the support rows.")
        start = Planes.restore(snapshot.part("start"), planes, self.start.features)
        return type(self)(start, (log,))
