"""Pictures of a model on a file, for `plot`."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from novikoff.atomic import atomic_write
from novikoff.cli.models import load_model
from novikoff.errors import UsageError
from novikoff.pipeline.train import train
from novikoff.show.pictures import judging, results, style

_PICTURES = {
    "roc": judging.roc,
    "precision-recall": judging.precision_recall,
    "reliability": judging.reliability,
    "confusion": results.confusion,
}
_FOLDS = 5


def draw_model(
    picture: str,
    output: Path,
    model_file: Path | None,
    data: str,
    target: str | None,
    positive: str | None,
    columns: Any,
    reading: Any,
) -> None:
    """Of a saved model, or else of the default one in cross-validation."""
    if picture not in _PICTURES:
        raise UsageError(f"With --model, --picture must be one of {', '.join(_PICTURES)}.")
    if (kind := output.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise UsageError(f"End the name {str(output)!r} with .png, .svg or .pdf.")
    if model_file is None:
        settings = {**vars(columns), **vars(reading)}
        report = train(data, target, cv=_FOLDS, positive=positive, **settings).report
        result = report and report.cv
    elif positive is not None:
        raise UsageError("A saved model has its own positive class. Leave out --positive.")
    else:
        result = load_model(model_file).evaluate(data, target, **vars(reading))
    figure = Figure(style.SIZE, layout="constrained")
    _PICTURES[picture](result, ax=figure.subplots())
    with atomic_write(output) as file:
        figure.savefig(file, format=kind, dpi=150, bbox_inches="tight", pad_inches=0.15)
