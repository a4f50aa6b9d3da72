"""Pictures of a model, alone or on a file, for `plot`."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from novikoff.atomic import atomic_write
from novikoff.cli.models import load_model
from novikoff.errors import UsageError
from novikoff.pipeline.train import train
from novikoff.show.pictures import curves, judging, results, style

_PICTURES = {
    "roc": judging.roc,
    "precision-recall": judging.precision_recall,
    "reliability": judging.reliability,
    "confusion": results.confusion,
}
_OF_THE_MODEL_ALONE = ("curves", "weights")
_FOLDS = 5


def draw_model(
    picture: str,
    output: Path,
    model_file: Path | None,
    data: str | None,
    target: str | None,
    positive: str | None,
    columns: Any,
    reading: Any,
    top: int | None,
) -> None:
    """Of a saved model, or else of the default one, which is judged in cross-validation."""
    if picture not in (names := [*_PICTURES, *_OF_THE_MODEL_ALONE]):
        raise UsageError(f"With --model, --picture must be one of {', '.join(names)}.")
    needs_data = picture in _PICTURES or model_file is None
    if needs_data != (data is not None):
        remedy = "needs DATA" if needs_data else "of a saved model takes no DATA"
        raise UsageError(f"The picture {picture} {remedy}.")
    if (kind := output.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise UsageError(f"End the name {str(output)!r} with .png, .svg or .pdf.")
    if model_file is None:
        settings: Any = {"cv": _FOLDS} if picture in _PICTURES else {"curves": True}
        model = train(data, target, positive=positive, **settings, **vars(columns), **vars(reading))
    elif positive is not None:
        raise UsageError("A saved model has its own positive class. Leave out --positive.")
    else:
        model = load_model(model_file)
    figure = Figure(style.SIZE, layout="constrained")
    if picture == "curves":
        curves.on_figure(figure, model, top or curves.TOP)
    elif picture == "weights":
        drawn = results.weights(model, top or results.TOP, ax=figure.subplots())
        figure.set_size_inches(results.weights_size(len(drawn.get_yticks())))
    else:
        judged = model.report.cv if model.report else model.evaluate(data, target, **vars(reading))
        _PICTURES[picture](judged, ax=figure.subplots())
    with atomic_write(output) as file:
        figure.savefig(file, format=kind, dpi=150, bbox_inches="tight", pad_inches=0.15)
