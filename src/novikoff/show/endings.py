"""How a run ended, and why, in sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.show.blocks import SHOWN_VALUES, counted, listed
from novikoff.show.recording import Recording
from novikoff.theory.certificate import whole_bound

_COMPARED_STEPS = 40


def ending(trace: Recording) -> Iterator[str]:
    """How the run ended and, if mistakes are left, whether a longer one would do better."""
    yield from outcome(trace)
    certificate = None if trace.converged else trace.certificate
    if certificate and certificate.separable:
        yield f"The rows are separable, so a longer run converges.{_bound(trace)}"
    elif certificate:
        reason = conflict(certificate, trace.row_numbers, trace.y)
        yield f"Not separable, so no run can converge: {reason}"
    elif trace.stop_reason == "not_separable":
        yield "Not separable, so no run can converge: the convex hulls of two classes meet."
    if trace.test_error is not None:
        yield f"Test error of the {trace.options.keep} weights: {trace.test_error:.4g}."
    if trace.float_note:
        yield trace.float_note


def _bound(trace: Recording) -> str:
    return f" Novikoff's bound is {whole_bound(trace.bound)} updates." if trace.bound else ""


def outcome(trace: Recording) -> Iterator[str]:
    effort = f"{counted(trace.n_updates, 'update')} in {counted(trace.n_iter, 'pass')}"
    if trace.converged:
        yield f"Converged after {effort}.{_bound(trace)}"
        return
    yield f"Stopped after {effort}, with {counted(trace.last.mistakes, 'mistake')} left."
    if trace.certificate and not trace.certificate.separable:
        yield from _repetition(trace)


def _repetition(trace: Recording) -> Iterator[str]:
    """The first weights to come back, if that happens early enough for a reader to see it."""
    seen: dict[tuple[float, ...], int] = {}
    for later in range(min(trace.n_updates, _COMPARED_STEPS) + 1):
        step = trace.steps.after(later)
        earlier = seen.setdefault(tuple(np.append(np.asarray(step.coef), step.intercept)), later)
        if earlier < later:
            then = f"after update {earlier}" if earlier else "at the start"
            yield f"The weights repeat: after update {later} they are what they were {then}."
            return


def conflict(certificate: Any, row_numbers: np.ndarray, y: np.ndarray) -> str:
    """Why no hyperplane separates the rows, in plain words where the numbers are few."""

    def named(rows: np.ndarray) -> str:
        return f"row{'s' * (len(rows) > 1)} {listed(row_numbers[rows])}"

    rows = certificate.rows
    if not certificate.fit_intercept or len(certificate.point) > SHOWN_VALUES:
        return certificate.reason(named(rows))
    point = ", ".join(f"{value:.4g}" for value in certificate.point)
    positive, negative = (
        ("is " if len(own) == 1 else "lies between ") + named(own)
        for own in (rows[y[rows] > 0], rows[y[rows] < 0])
    )
    nearly = ", to within rounding" * (not certificate.exact)
    return (
        f"the classes' convex hulls meet at ({point}){nearly}. That point {positive} (+1), "
        f"and it {negative} (-1), so it would have to be on both sides."
    )
