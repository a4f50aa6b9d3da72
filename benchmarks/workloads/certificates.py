"""Is it separable? `certify`, with its proof checked, against a feasibility LP."""

from collections.abc import Iterator
from functools import partial

import highspy
import numpy as np
from scipy import sparse

from benchmarks.race import Race, real_data
from novikoff import certify
from novikoff.features.examples import read_examples

SHAPES = [(20_000, 20), (10_000, 50), (5_000, 200)]
FILES = {
    "titanic": ("tables/titanic.csv", "Survived"),
    "SMS spam": ("text/SMSSpamCollection", 1),
    "Banking77": ("text/banking77-train.csv", "category"),
}
ANSWERS = {highspy.HighsModelStatus.kOptimal: True, highspy.HighsModelStatus.kInfeasible: False}


def highs(X: np.ndarray, y: np.ndarray, solver: str, presolve: str = "off") -> bool | None:
    """Whether some (w, b) has y (w.x + b) >= 1. SciPy wraps the same solver, at a further cost."""
    signs, ones = np.where(y, 1.0, -1.0), np.ones((len(y), 1))
    if sparse.issparse(X):
        Z = sparse.hstack([X, sparse.csr_array(ones)], "csr")
        Z.data *= np.repeat(signs, np.diff(Z.indptr))
    else:
        Z = sparse.csr_array(signs[:, None] * np.hstack([X, ones]))
    rows, columns = Z.shape
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("solver", solver)
    model.setOptionValue("presolve", presolve)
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
    yield from dense_races()
    yield from file_races()


def dense_races() -> Iterator[Race]:
    """Ours includes the best margin. Presolve has nothing to remove from dense random rows."""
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


def file_races() -> Iterator[Race]:
    """On the features that the command makes of each file, with each class against the rest.

    The verdict alone is the work that HiGHS does. By default `certify` goes on to the best margin
    and the widest gap, which the second race of each file includes.
    """
    if not (folder := real_data()):
        return
    for name, (path, target) in FILES.items():
        examples = read_examples(folder / path, target)
        X, count = examples.X, len(examples.classes)
        sides = [examples.y == number for number in range(count == 2, count)]

        def each(job, X=X, sides=sides, **options):
            return [job(X, y, **options) for y in sides]

        def same_verdicts(ours, theirs, X=X, sides=sides):
            return max(map(partial(same_verdict, X), sides, ours, theirs))

        # HiGHS is fastest with presolve, which does nearly all the work on text.
        peers = {"HiGHS simplex": partial(each, highs, solver="simplex", presolve="on")}
        verdict = partial(each, certify, best_margin=False)
        yield Race(f"certify {name}, the verdict", verdict, peers, same_verdicts, floor=2, goal=10)
        yield Race(
            f"certify {name}, and the best margin", partial(each, certify), peers, same_verdicts
        )
