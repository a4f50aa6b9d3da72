"""Puts a page together from its parts, and keeps the step-through page small."""

import json
from importlib.resources import files
from string import Template
from typing import Any

from novikoff.show import formats, table
from novikoff.show.page.content import Content
from novikoff.show.pictures.subject import trace_of

MOST_MOMENTS = 400
MOST_BYTES = 9_000_000
_PARTS = files("novikoff.show.page")


def page(run: Any) -> str:
    """The run as a self-contained HTML page, with play, step, a slider and the arrow keys."""
    trace = trace_of(run)
    content = Content(trace, MOST_MOMENTS)
    plain = "\n".join(formats.html(table.document(trace, table.SHOWN_STEPS)))
    while True:
        html = assembled("The perceptron, step by step", content.data(), noscript=plain)
        if len(html.encode()) <= MOST_BYTES or not content.thin_out():
            return html


def assembled(
    title: str,
    data: Any,
    *,
    noscript: str = "",
    controls: str = "",
    style: str = "",
    script: str = "load(given);",
    connect: str = "'none'",
) -> str:
    """The layout, picture and player that both pages share. `script` finds `data` as `given`."""

    def part(name: str) -> str:
        return (_PARTS / name).read_text("utf-8")

    return Template(part("layout.html")).substitute(
        title=title,
        connect=connect,
        style=part("page.css") + style,
        controls=controls,
        noscript=noscript,
        # No name can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        script="\n".join([part("picture.js"), part("player.js"), script]),
    )
