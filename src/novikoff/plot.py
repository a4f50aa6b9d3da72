"""Pictures of runs, models and proofs. Each takes and returns Matplotlib axes.

They need the extra `plot`: in a clone, run `pip install ".[plot]"`.
"""

from novikoff.show.page.build import page
from novikoff.show.picture_files import save
from novikoff.show.pictures.boundary import boundary
from novikoff.show.pictures.curves import curves
from novikoff.show.pictures.judging import precision_recall, reliability, roc
from novikoff.show.pictures.progress import bound, loss, mistakes
from novikoff.show.pictures.proofs import certificate, labellings
from novikoff.show.pictures.results import confusion, weights
from novikoff.show.pictures.slide import overview
from novikoff.show.pictures.update import update

__all__ = [
    "bound",
    "boundary",
    "certificate",
    "confusion",
    "curves",
    "labellings",
    "loss",
    "mistakes",
    "overview",
    "page",
    "precision_recall",
    "reliability",
    "roc",
    "save",
    "update",
    "weights",
]
