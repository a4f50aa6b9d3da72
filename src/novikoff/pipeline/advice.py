"""Notes on a trained model whose accuracy may mislead."""

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Note, counted
from novikoff.pipeline.calibration import by_class
from novikoff.pipeline.model import Model
from novikoff.pipeline.ranking import Ranking
from novikoff.pipeline.unseen import Unseen

_FEWEST_ROWS = 30  # whose folds say anything
_USEFUL_AUC = 0.65  # however few the rows


def advise(
    model: Model, unseen: Unseen, accuracy: float, counts: NDArray[np.integer], note: Note
) -> None:
    if len(unseen.classes) < _FEWEST_ROWS or (measured := _mean_auc(unseen)) is None:
        return
    (auc, error), names = measured, model.labels.names
    commonest, is_plain = names[counts.argmax()], not (model.class_weight or model.decider.aim)
    if auc < min(_USEFUL_AUC, 0.5 + 2 * error):
        note(
            f"The model ranks unseen rows as chance would (AUC {auc:.2f}), so it does no better "
            f"than always answering {commonest!r}. Check --target, and look for wild values. "
            "--kernel rbf helps with a curved boundary."
        )
    elif is_plain and 1 - accuracy > 0.95 * (1 - counts.max() / counts.sum()):
        remedy = "--class-weight balanced finds more of the rare classes."
        if len(names) == 2:
            rare = names[counts.argmin()]
            remedy = f"To find more of {rare!r}, give it as --positive, with --recall or --cost."
        note(
            f"The scores tell the classes apart (AUC {auc:.2f}), but {commonest!r} is the "
            f"likeliest class for nearly every row. {remedy}"
        )


def advise_on_resuming(accuracy: float, rows: int, note: Note) -> None:
    """For rows that are few beside those that the model has learned."""
    if wrong := rows - round(accuracy * rows):
        note(
            f"The model is still wrong on {wrong:,} of these {counted(rows, 'row')}: a few rows "
            "count for little beside its long run. To correct it, use `novikoff update`."
        )


def _mean_auc(unseen: Unseen) -> tuple[float, float] | None:
    """Of each class against the rest, and its standard error if the scores were chance."""
    scores, rows = by_class(unseen.scores), len(unseen.classes)
    scores = scores - scores.mean(axis=1, keepdims=True)
    counts = np.bincount(unseen.classes)
    if len(present := np.flatnonzero(counts)) < 2:
        return None
    present = present[1:] if len(present) == 2 else present
    aucs = [Ranking.of(scores[:, number], unseen.classes == number).auc for number in present]
    variances = (rows + 1) / (12 * counts[present] * (rows - counts[present]))
    mean = np.average(aucs, weights=1 / variances)
    return float(mean), float((1 / variances).sum() ** -0.5)
