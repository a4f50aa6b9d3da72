"""How long to train when the user has not said, and whether more could help."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING

import numpy as np

from novikoff.training.matrix import Matrix, is_sparse
from novikoff.training.options import Options
from novikoff.training.snapshot import Snapshot

if TYPE_CHECKING:
    from novikoff.theory import Certificate

FEWEST_PASSES = 10
_WORK = 3 * 10**8  # in the units of `matrix.visit_work`
_PYTHON_STEP = 10**5  # the work of a step that Python takes
_PASSES_BEFORE_ASKING = 1000
_EFFORT = 0.01  # `certify` then gives up after some 20 ms
_LONG_DUAL_ROWS = 3000  # with more, the kernel values alone use up the work
_SAMPLE_ROWS = 64
_PAIR_ROWS = 5000


def default_passes(X: Matrix, planes: int, options: Options) -> tuple[int, int]:
    """The passes to make before asking for a certificate, and in all.

    They depend on the values alone, never on storage or the clock, so that the weights do too.
    """
    n, d = X.shape
    sample = X[:: max(1, n // _SAMPLE_ROWS)]
    filled = sample.count_nonzero() if is_sparse(sample) else np.count_nonzero(sample)
    visit = 40 * min(planes, 2) + planes * min(d, 4 * filled // sample.shape[0] + d // 32)
    if options.form == "dual":
        holds_gram = n <= _LONG_DUAL_ROWS and 8 * n * n <= options.cache_size * 2**20
        visit = 20 + planes * n // 4 if holds_gram else _WORK
    work = 400 + n * visit
    if options.form == "batch":  # a step goes through all the weights, however few the rows
        work = max(work, planes * d)
    if options.keep == "pocket":  # a count of all rows after each update
        work = _PYTHON_STEP + work * (2 if options.form == "batch" else 1 + n // 8)
    elif options.seeks_mistakes:  # a search for each update, which is long if mistakes are rare
        work = _PYTHON_STEP + work * (4 + n // 16)
    passes = max(FEWEST_PASSES, int(_WORK // work))
    return max(FEWEST_PASSES, min(passes // 8, _PASSES_BEFORE_ASKING)), passes


def cheap_certificate(
    X: Matrix,
    positive: np.ndarray,
    rows: np.ndarray | None,
    fit_intercept: bool,
    effort: float = _EFFORT,
) -> "Certificate | None":
    """The certificate for these rows (None: all), if one can be had for little work."""
    from novikoff.theory import Undecided, certify

    if rows is not None:
        X, positive = X[rows], positive[rows]
    if positive.all() or not positive.any():
        return None
    try:
        certificate = certify(X, positive, fit_intercept=fit_intercept, effort=effort)
    except Undecided:
        return None
    if rows is None or certificate.rows is None:
        return certificate
    return replace(certificate, rows=rows[certificate.rows])


def most_confused(labels: np.ndarray, predicted: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Rows of the two classes most often taken for each other, mistaken rows first."""
    wrong = used & (labels != predicted)
    if not wrong.any():
        return np.empty(0, np.int64)
    pairs = np.sort([labels[wrong], predicted[wrong]], axis=0).astype(np.int64)
    codes, counts = np.unique(pairs[0] << 32 | pairs[1], return_counts=True)
    rows = np.flatnonzero(used & np.isin(labels, divmod(codes[counts.argmax()], 2**32)))
    return np.sort(rows[np.argsort(~wrong[rows], kind="stable")[:_PAIR_ROWS]])


def certificate_snapshot(certificate: "Certificate") -> Snapshot:
    snapshot = Snapshot({}, {})
    for field in fields(certificate):
        value = getattr(certificate, field.name)
        (snapshot.arrays if isinstance(value, np.ndarray) else snapshot.meta)[field.name] = value
    return snapshot


def restore_certificate(snapshot: Snapshot) -> "Certificate":
    from novikoff.theory import Certificate

    return Certificate(**{**snapshot.meta, **snapshot.arrays})
