"""A run's picture as a file, of the kind that its name asks for."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from matplotlib.figure import Figure
from PIL.Image import Quantize

from novikoff.atomic import atomic_write
from novikoff.errors import UsageError
from novikoff.show.page.build import page
from novikoff.show.pictures import progress, proofs, results, slide, style
from novikoff.show.pictures.boundary import boundary
from novikoff.show.pictures.subject import of_rows, trace_of
from novikoff.show.pictures.update import update
from novikoff.show.trace import Trace
from novikoff.theory import certify

STILLS, MOVING = (".png", ".svg", ".pdf"), (".gif", ".html")
_OF_A_STEP: dict[str, Callable[..., Any]] = {"boundary": boundary, "update": update}
_OF_A_RUN: dict[str, Callable[..., Any]] = {
    "mistakes": progress.mistakes,
    "loss": progress.loss,
    "bound": progress.bound,
    "weights": results.weights,
    "confusion": results.confusion,
}
PICTURES = ("overview", *_OF_A_STEP, *_OF_A_RUN, "certificate", "labellings")


def save(
    run: Any, path: str | os.PathLike[str], picture: str = "overview", step: int | None = None
) -> None:
    """Write a run as a still (.png, .svg, .pdf), an animation (.gif) or a page (.html).

    Parameters
    ----------
    run : Trace, or an estimator fitted with `record=True`
    path : path
    picture : str
        For a still, the name of any picture in `novikoff.plot`.
    step : int, optional
        For a still of the overview, the boundary or an update.
    """
    suffix, trace = checked_suffix(path, picture, step), trace_of(run)
    with atomic_write(path) as file:
        if suffix == ".html":
            file.write(page(trace).encode())
        elif suffix == ".gif":
            _write_gif(trace, file)
        else:
            figure = _still(trace, picture, step)
            figure.savefig(file, format=suffix[1:], dpi=150, bbox_inches="tight", pad_inches=0.15)


def checked_suffix(path: str | os.PathLike[str], picture: str, step: int | None) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in STILLS + MOVING:
        raise UsageError(f"End the name {os.fspath(path)!r} with {', '.join(STILLS + MOVING)}.")
    if picture not in PICTURES:
        raise UsageError(f"The picture must be one of {', '.join(PICTURES)}, not {picture!r}.")
    if suffix in MOVING and (picture != "overview" or step is not None):
        raise UsageError(
            f"A {suffix} file shows the whole run. For a still, use {', '.join(STILLS)}."
        )
    if step is not None and picture not in ("overview", *_OF_A_STEP):
        raise UsageError(f"A step goes with the overview, boundary or update, not with {picture}.")
    return suffix


def _still(trace: Trace, picture: str, step: int | None) -> Figure:
    """Made without pyplot, so that no window opens and no backend is chosen."""
    figure = Figure(style.CHART_SIZE if picture in ("mistakes", "loss") else style.SIZE)
    figure.set_layout_engine("constrained")
    intercept = trace.options.fit_intercept
    if picture == "overview":
        figure.set_size_inches(slide.SIZE)
        slide.overview(trace, step, axes=slide.slide_axes(figure))
    elif picture == "labellings":
        shape, size = proofs.panels(len(proofs.few_points(trace.X)))
        figure.set_size_inches(size)
        proofs.labellings(trace.X, intercept, axes=figure.subplots(*shape))
    elif picture == "certificate":
        rows = replace(
            of_rows(trace.X, trace.y, trace.features),
            classes=list(map(str, trace.classes)),
            row_numbers=trace.row_numbers,
        )
        proof = certify(trace.X, trace.y, intercept)
        proofs.draw_certificate(style.axes(figure.subplots()), proof, rows)
    elif picture in _OF_A_STEP:
        _OF_A_STEP[picture](trace, step=step, ax=figure.subplots())
    else:
        _OF_A_RUN[picture](trace, ax=figure.subplots())
    return figure


def _write_gif(trace: Trace, file: BinaryIO) -> None:
    images = [image.quantize(method=Quantize.FASTOCTREE) for image in slide.animation(trace)]
    pause = min(1600, max(300, 16_000 // len(images)))  # milliseconds
    pauses = [pause] * (len(images) - 1) + [3500]
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=pauses, loop=0)
