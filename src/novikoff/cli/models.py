"""Loading a model for a command."""

from pathlib import Path

from novikoff.errors import ModelError
from novikoff.persistence import load
from novikoff.pipeline.model import Model


def load_model(path: Path) -> Model:
    model = load(path)
    if not isinstance(model, Model):
        raise ModelError(
            f"{path} holds a {type(model).__name__}, which takes arrays and knows no columns. "
            "Use it from Python with novikoff.load, or make a model with `novikoff train`."
        )
    return model
