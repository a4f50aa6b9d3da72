"""All that a page shows of a run, as plain data for its script."""

import re
from typing import Any

from novikoff.show import table
from novikoff.show.endings import ending
from novikoff.show.page import drawing
from novikoff.show.pictures.arithmetic import arithmetic
from novikoff.show.pictures.moments import (
    MOVING_ROWS,
    Moment,
    headline,
    left_out,
    moments,
    sampled,
)
from novikoff.show.pictures.view import View, sample_of_rows
from novikoff.show.pictures.words import clipped, short, told_apart
from novikoff.show.trace import Trace

_TERMS = 24  # of a score in the dual form
_NAMED_COLUMNS = 20


class Content:
    """A run's moments, at most so many, and what stays the same throughout."""

    def __init__(self, trace: Trace, most: int, view: View | None = None) -> None:
        self._trace, self._rows = trace, sample_of_rows(trace.y, MOVING_ROWS)
        self._moments = []
        for moment in moments(trace, sampled(trace, most), view=view):
            self._moments.append(self._told(moment))
        self._last = moment.scene

    def _told(self, moment: Moment) -> dict[str, Any]:
        trace, step = self._trace, moment.step
        return {
            "number": step.number,
            "mistakes": step.mistakes,
            "headline": headline(trace, step)
            + _last_word(trace) * (step.number == trace.n_updates),
            "sums": arithmetic(trace, moment.before, step, _TERMS),
            "cells": list(map(_narrow, table.lines_of(trace, step)[0])) if step.number else None,
            **drawing.moving_parts(moment.scene, self._rows, moment),
        }

    def thin_out(self) -> bool:
        """Drop every other moment, if there are any besides the two ends."""
        before = len(self._moments)
        self._moments = [*self._moments[:-1:2], self._moments[-1]]
        return len(self._moments) < before

    def data(self) -> dict[str, Any]:
        trace, shown = self._trace, self._moments
        proof = None if trace.converged else trace.certificate
        return {
            **drawing.fixed_parts(self._last, self._rows),
            "setting": clipped(" ".join([table.setting(trace), *_notes(trace)]), 1200),
            "sample": left_out(trace, len(shown) - 1, len(self._rows)),
            "header": table.header(trace),
            "moments": shown,
            "curve": drawing.curve([(told["number"], told["mistakes"]) for told in shown]),
            "ending": " ".join(ending(trace)),
            "proof": drawing.conflict(self._last, proof),
            "gram": list(table.gram(trace)),
        }


def _last_word(trace: Trace) -> str:
    if trace.converged:
        return ". Converged."
    hopeless = trace.certificate and not trace.certificate.separable
    return ". Not separable." if hopeless else ". Stopped at the limit."


def _notes(trace: Trace) -> list[str]:
    notes = []
    if not table.are_signs(trace.classes):
        notes.append("To swap them, name the other with --positive (positive= in Python).")
    if len(trace.features) > 2:
        names = told_apart(trace.features[:_NAMED_COLUMNS], 30)
        notes.append(f"x = ({', '.join(names)}{', …' * (len(names) < len(trace.features))}).")
    return notes


def _narrow(cell: str) -> str:
    """Four digits, as in the sums beside the table, and a minus at which no line breaks."""
    cell = re.sub(r"\d+\.\d+", lambda digits: short(float(digits[0])), cell)
    return cell.replace("-", "\N{MINUS SIGN}")
