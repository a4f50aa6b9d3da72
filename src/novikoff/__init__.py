"""The perceptron in all its forms: fast, traceable and proved."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from novikoff import plot as plot
    from novikoff import theory
    from novikoff.errors import DataError, ModelError, NovikoffError, UsageError
    from novikoff.estimators.batch import BatchPerceptron
    from novikoff.estimators.distributed import fit_distributed
    from novikoff.estimators.dual import DualPerceptron
    from novikoff.estimators.primal import Perceptron
    from novikoff.files.formats.libsvm import read_libsvm
    from novikoff.persistence import load, save
    from novikoff.pipeline.audit.auditing import audit
    from novikoff.pipeline.audit.certifying import certify
    from novikoff.pipeline.classifier import TableClassifier
    from novikoff.pipeline.model import Model
    from novikoff.pipeline.train import train
    from novikoff.show.repeats import repeat
    from novikoff.show.trace import Trace, trace
    from novikoff.tagging.conll import read_conll
    from novikoff.tagging.tagger import Tagger
    from novikoff.theory import Certificate

__version__ = "0.1.0"

__all__ = [
    "BatchPerceptron",
    "Certificate",
    "DataError",
    "DualPerceptron",
    "Model",
    "ModelError",
    "NovikoffError",
    "Perceptron",
    "TableClassifier",
    "Tagger",
    "Trace",
    "UsageError",
    "audit",
    "certify",
    "fit_distributed",
    "load",
    "read_conll",
    "read_libsvm",
    "repeat",
    "save",
    "theory",
    "trace",
    "train",
]

# Names load on first use: Numba and scikit-learn take a second or more to import.
_HOMES = {
    "BatchPerceptron": "estimators.batch",
    "Certificate": "theory",
    "DataError": "errors",
    "DualPerceptron": "estimators.dual",
    "Model": "pipeline.model",
    "ModelError": "errors",
    "NovikoffError": "errors",
    "Perceptron": "estimators.primal",
    "TableClassifier": "pipeline.classifier",
    "Tagger": "tagging.tagger",
    "Trace": "show.trace",
    "UsageError": "errors",
    "audit": "pipeline.audit.auditing",
    "certify": "pipeline.audit.certifying",
    "fit_distributed": "estimators.distributed",
    "load": "persistence",
    "read_conll": "tagging.conll",
    "read_libsvm": "files.formats.libsvm",
    "repeat": "show.repeats",
    "save": "persistence",
    "trace": "show.trace",
    "train": "pipeline.train",
}


def __getattr__(name: str) -> Any:
    if name in ("plot", "theory"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
