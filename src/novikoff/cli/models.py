"""Loading a model for a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from novikoff.errors import ModelError
from novikoff.persistence import load
from novikoff.pipeline.model import Model

if TYPE_CHECKING:
    from novikoff.tagging.tagger import Tagger


def load_model(path: Path) -> Model:
    if not isinstance(model := load_model_or_tagger(path), Model):
        raise ModelError(f"{path} holds a tagger. This command needs a model from `train`.")
    return model


def load_model_or_tagger(path: Path) -> "Model | Tagger":
    model = load(path)
    if type(model).__name__ not in ("Model", "Tagger"):
        raise ModelError(
            f"{path} holds a {type(model).__name__}, which takes arrays and knows no columns. "
            "Use it from Python with novikoff.load, or make a model with `novikoff train`."
        )
    return model
