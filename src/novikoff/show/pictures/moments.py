"""The moments of a run that are shown: all of them, or a sample of a long one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from novikoff.show.blocks import counted
from novikoff.show.pictures.scene import Lines, Scene, scene_of
from novikoff.show.pictures.subject import of_step
from novikoff.show.pictures.view import View, view_of
from novikoff.show.steps import Step
from novikoff.show.trace import Trace

MOVING_ROWS = 2_000  # drawn in an animation or a page
MOVING_DETAIL = 100
_WORK = 4e9  # multiplications for all the moments together: some seconds
_FEWEST_MOMENTS = 8


class Moment(NamedTuple):
    step: Step
    scene: Scene
    before: Step | None  # None at the start
    old_boundary: Lines

    def among(self, shown: np.ndarray) -> np.ndarray:
        """The rows that this update corrected: its one row, or those of a batch that are shown."""
        if self.before is None:
            return np.empty(0, int)
        rows = np.atleast_1d(self.step.row)
        return rows if len(rows) == 1 else np.intersect1d(rows, shown)


def sampled(trace: Trace, most: int) -> list[int]:
    """Up to `most` update numbers: the first few in a row, then evenly spaced to the last."""
    work = trace.X.size + 30 * len(trace.y)
    if trace.last.coef is None:
        work *= np.count_nonzero(trace.last.alpha) / 8 + 1
    most = min(most, max(_FEWEST_MOMENTS, int(_WORK / work)))
    if trace.n_updates < most:
        return list(range(trace.n_updates + 1))
    head = most // 5
    return [*range(head), *np.linspace(head, trace.n_updates, most - head).astype(int).tolist()]


def moments(
    trace: Trace, numbers: Iterable[int], detail: int = MOVING_DETAIL, view: View | None = None
) -> Iterator[Moment]:
    """For rising numbers, which take one replay of the run in all."""
    view = view or view_of(of_step(trace, trace.last))

    def state(number: int) -> tuple[Step, Scene]:
        step = trace.steps.after(number)
        return step, scene_of(of_step(trace, step), view, detail)

    latest = None
    for number in numbers:
        if number and not (latest and latest[0].number == number - 1):
            latest = state(number - 1)
        before, latest = latest, state(number)
        # In a view by score the rows move, and the boundary stays.
        old_boundary = before[1].boundary if before and view.kind != "score" else []
        yield Moment(*latest, before[0] if before else None, old_boundary)


def headline(trace: Trace, step: Step) -> str:
    """Such as `After update 3 of 7: 1 mistake`."""
    when = f"After update {step.number:,} of {trace.n_updates:,}" if step.number else "At the start"
    return f"{when}: {counted(step.mistakes, 'mistake') if step.mistakes else 'no mistakes'}"


def left_out(trace: Trace, updates: int, rows: int) -> str:
    """Says what was sampled, if anything was."""
    parts = [
        f"{shown:,} of the {whole:,} {noun}"
        for shown, whole, noun in (
            (updates, trace.n_updates, "updates"),
            (rows, len(trace.y), "rows"),
        )
        if shown < whole
    ]
    return f"A sample is shown: {' and '.join(parts)}." if parts else ""
