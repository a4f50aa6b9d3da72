"""Is it separable? `certify`, proof and best margin included, against a feasibility LP."""

from collections.abc import Iterator
from functools import partial

import highspy
import numpy as np
from scipy import sparse

from benchmarks.race import Race
from novikoff import certify

SHAPES = [(20_000, 20), (10_000, 50), (5_000, 200)]
ANSWERS = {highspy.HighsModelStatus.kOptimal: True, highspy.HighsModelStatus.kInfeasible: False}


def highs(X: np.ndarray, y: np.ndarray, solver: str) -> bool | None:
    """Whether some (w, b) has y (w.x + b) >= 1. SciPy wraps the same solver, at a further cost."""
    Z = sparse.csr_array(np.where(y, 1.0, -1.0)[:, None] * np.column_stack([X, np.ones(len(X))]))
    rows, columns = Z.shape
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("solver", solver)
    model.setOptionValue("presolve", "off")  # it has nothing to remove from dense random rows
    model.addVars(columns, np.full(columns, -np.inf), np.full(columns, np.inf))
    model.addRows(rows, np.ones(rows), np.full(rows, np.inf), Z.nnz, Z.indptr, Z.indices, Z.data)
    model.run()
    return ANSWERS.get(model.getModelStatus())


def same_verdict(X: np.ndarray, y: np.ndarray, certificate, separable: bool | None) -> str:
    """HiGHS fails on a few of these. Its time still counts, so a failure never favours us."""
    assert certificate.verify(X, y)
    if separable is None:
        return "our proof verifies; HiGHS gave up"
    return f"our proof verifies; HiGHS {'agrees' if separable == certificate.separable else 'errs'}"


def races() -> Iterator[Race]:
    for rows, columns in SHAPES:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, columns))
        clean = X @ rng.normal(size=columns) > 0.5
        for name, y in [("separable", clean), ("5% noise", clean ^ (rng.random(rows) < 0.05))]:
            yield Race(
                work=f"certify {rows:,} x {columns}, {name}",
                ours=partial(certify, X, y),
                peers={f"HiGHS {s}": partial(highs, X, y, s) for s in ("simplex", "ipm")},
                same_work=partial(same_verdict, X, y),
                floor=5,
                goal=50,
            )
