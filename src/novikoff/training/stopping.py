"""How long to train when the user has not said, and whether more could help.

Work is counted in the units of `matrix.visit_work`. It depends on the values alone, never on
storage or the clock, so that the weights do too.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from novikoff.training.matrix import Block, Matrix, is_sparse
from novikoff.training.options import Options
from novikoff.training.predictor import Predictor
from novikoff.training.state import State

if TYPE_CHECKING:
    from novikoff.theory import Certificate

FEWEST_PASSES, _WORK = 10, 3 * 10**8
ROUND_WORK = _WORK // 200  # what a round on a cluster costs, however few its rows
_PYTHON_STEP = 10**5  # the work of a step that Python takes
_LONG_DUAL_ROWS = 3000  # with more, the kernel values alone use up the work
_SAMPLE_ROWS = 64

ACCURATE_PASSES, _FEWEST_ACCURATE = 50, 5
_FEWEST_VISITS = 3000  # so that a truth table is fitted exactly
_MOST_VISITS, _MOST_PRODUCTS = 2e6, 2e9  # large data needs fewer passes
_LONGEST_WAIT = 4e10  # work, for which even the fewest passes give way
_WHOLE_GRAM_ROWS = 5000  # past this, each pass of the dual form works out its kernel values anew

_EFFORT = 0.01  # `certify` then gives up after some 20 ms
_PAIR_ROWS = 5000


def sample_rows(rows: int) -> slice:
    """Those that `default_passes` looks at."""
    return slice(None, None, max(1, rows // _SAMPLE_ROWS))


def default_passes(
    X: Matrix, planes: int, options: Options, rows: int | None = None, overhead: int = 400
) -> int:
    """For a run that aims to converge. X may be a sample of so many rows."""
    n, d, sample = rows or X.shape[0], X.shape[1], X[sample_rows(X.shape[0])]
    filled = sample.count_nonzero() if is_sparse(sample) else np.count_nonzero(sample)
    visit = 40 * min(planes, 2) + planes * min(d, 4 * filled // sample.shape[0] + d // 32)
    if options.is_dual:
        holds_gram = n <= _LONG_DUAL_ROWS and 8 * n * n <= options.cache_size * 2**20
        visit = 20 + planes * n // 4 if holds_gram else _WORK
    # These runs go back to Python after each pass.
    if options.penalty or options.early_stopping or (options.budget or n) < n:
        overhead = max(overhead, _PYTHON_STEP * (10 if options.budget else 1))
    work = overhead + n * visit
    if options.is_batch:  # a step goes through all the weights, however few the rows
        work = max(work, planes * d)
    if (looks := _looks_at_each_row(options, n)) > 1 or options.keep == "pocket":
        work = _PYTHON_STEP + work * looks
    return max(FEWEST_PASSES, int(_WORK // work))


def passes_for_accuracy(X: Matrix, planes: int, options: Options, rows: int | None = None) -> int:
    """For a run that aims to predict well. X may be a sample of so many rows."""
    n = rows or X.shape[0]
    products = max(1, X.size * planes * n // X.shape[0])
    quadratic = 0.0  # work that grows with the square of the rows
    if options.budget and options.budget < n:  # kernel values, and then their projection
        products = options.budget * (products // planes + n * (80 + options.budget)) // 8
    elif options.is_dual and n > _WHOLE_GRAM_ROWS:
        products, quadratic = products * n, n * (5 * n + products / planes / 40)
    elif not options.is_batch:
        quadratic = (_looks_at_each_row(options, n) - 1) * (products + 40 * n)
    if options.keep == "voted":  # to predict a row is to go through all the updates
        quadratic += planes * n * n / 2
    fewest = np.clip(_LONGEST_WAIT / (1 + quadratic), 1 + options.is_dual, _FEWEST_ACCURATE)
    affordable = min(_MOST_VISITS / n, _MOST_PRODUCTS / max(products, quadratic))
    passes = int(np.clip(affordable, fewest, max(ACCURATE_PASSES, _FEWEST_VISITS / n)))
    return 10 * passes if options.is_batch else passes  # whose pass is a single step


def _looks_at_each_row(options: Options, n: int) -> int:
    if options.keep == "pocket":  # a count of all rows after each update
        return 2 if options.is_batch else 1 + n // 8
    # A search for each update, which is long if mistakes are rare.
    return 4 + n // 16 if options.seeks_mistakes else 1


def passes_before_proof(passes: int) -> int:
    return max(FEWEST_PASSES, min(passes // 8, 1000))


def certificate_for(state: State, block: Block, whole: bool = True) -> "Certificate | None":
    """Whether the run can converge. Rows that are not the `whole` can only show that it cannot."""
    (X, labels, weights), fit_intercept = block, state.options.fit_intercept
    if not fit_intercept and state.weights.b.any():
        return None  # a fixed intercept other than 0 is a question that `certify` cannot put
    used = np.ones(X.shape[0], bool) if weights is None else weights > 0
    if state.n_classes <= 2:
        rows, later = None if used.all() else np.flatnonzero(used), labels == 1
    else:  # two classes that no hyperplane parts are enough to keep any rule from converging
        rows = _most_confused(labels, Predictor(state).by_planes(X)[0], used)
        later, whole = labels == labels[rows].max(initial=0), False
    certificate = cheap_certificate(X, later, rows, fit_intercept)
    return None if certificate and certificate.separable and not whole else certificate


def cheap_certificate(
    X: Matrix,
    positive: np.ndarray,
    rows: np.ndarray | None,
    fit_intercept: bool,
    effort: float = _EFFORT,
) -> "Certificate | None":
    """The certificate for these finite rows (None: all), if one can be had for little work."""
    from novikoff.theory.budget import Undecided
    from novikoff.theory.rows import Rows, as_matrix
    from novikoff.theory.separability import certify_rows

    if rows is not None:
        X, positive = X[rows], positive[rows]
    if positive.all() or not positive.any():
        return None
    try:
        certificate = certify_rows(Rows(as_matrix(X), 2.0 * positive - 1, fit_intercept), effort)
    except Undecided:
        return None
    if rows is None or certificate.rows is None:
        return certificate
    return replace(certificate, rows=rows[certificate.rows])


def _most_confused(labels: np.ndarray, predicted: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Rows of the two classes most often taken for each other, mistaken rows first."""
    wrong = used & (labels != predicted)
    if not wrong.any():
        return np.empty(0, np.int64)
    pairs = np.sort([labels[wrong], predicted[wrong]], axis=0).astype(np.int64)
    codes, counts = np.unique(pairs[0] << 32 | pairs[1], return_counts=True)
    rows = np.flatnonzero(used & np.isin(labels, divmod(codes[counts.argmax()], 2**32)))
    return np.sort(rows[np.argsort(~wrong[rows], kind="stable")[:_PAIR_ROWS]])
