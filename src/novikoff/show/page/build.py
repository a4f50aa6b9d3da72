"""Puts the page together, and keeps it small."""

import json
import re
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from novikoff.show import formats, table
from novikoff.show.page.drawing import curve, drawn, fixed_parts
from novikoff.show.pictures.arithmetic import arithmetic
from novikoff.show.pictures.frames import MOVING_ROWS, frames, headline, left_out, sampled
from novikoff.show.pictures.subject import trace_of
from novikoff.show.pictures.view import sample_of_rows
from novikoff.show.pictures.words import clipped, short
from novikoff.show.trace import Trace

MOST_FRAMES = 400
MOST_BYTES = 9_000_000


def page(run: Any) -> str:
    """The run as a self-contained HTML page, with play, step, a slider and the arrow keys."""
    trace = trace_of(run)
    rows, moments = sample_of_rows(trace.y, MOVING_ROWS), []
    for frame in frames(trace, sampled(trace, MOST_FRAMES)):
        step = frame.step
        moments.append(
            {
                "number": step.number,
                "mistakes": step.mistakes,
                "headline": headline(trace, step),
                "sums": arithmetic(trace, frame.before, step),
                "cells": table.cells(trace, step) if step.number else None,
                **drawn(frame, rows),
            }
        )
    fixed = fixed_parts(frame.scene, rows)
    while len((html := _filled(trace, fixed, moments, len(rows))).encode()) > MOST_BYTES:
        moments = [*moments[:-1:2], moments[-1]]
    return html


def _narrow(cell: str) -> str:
    """Four digits, as in the sums beside the table."""
    return re.sub(r"\d+\.\d+", lambda digits: short(float(digits[0])), cell)


def _filled(trace: Trace, fixed: dict[str, Any], moments: list[Any], rows: int) -> str:
    points = [(moment["number"], moment["mistakes"]) for moment in moments]
    data = json.dumps({**fixed, "curve": curve(points), "frames": moments}, separators=(",", ":"))
    lines = [list(map(_narrow, moment["cells"])) for moment in moments[1:]]
    setting, *blocks = table.document(trace, 0)
    gram = blocks[:2] if trace.form == "dual" else []
    folder = files(__package__)
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        style=(folder / "page.css").read_text("utf-8"),
        script=(folder / "page.js").read_text("utf-8"),
        data=data.replace("<", r"\u003c"),  # no name can end the script element
        setting=escape(clipped(setting, 400)),
        sample=left_out(trace, len(lines), rows),
        table="\n".join(formats.html([table.Grid(table.header(trace), lines)])),
        gram="\n".join(formats.html(gram)),
        ending=escape(" ".join(table.ending(trace))),
    )
