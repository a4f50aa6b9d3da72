"""From a file or a frame to a trained model."""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, UsageError
from novikoff.features.base import Matrix, Note, no_note
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.labelled import Labelled, read_labelled
from novikoff.files.sources import Reading, open_source
from novikoff.pipeline.model import Model, naming_rows
from novikoff.pipeline.plan import Plan
from novikoff.training import Options, new_learner

log = logging.getLogger(__name__)

STREAM_BYTES = 2**29  # fixed, so that a file gives the same model on every machine

Progress = Callable[[str, float, float], None]  # the stage, passes done, passes planned


@dataclass(frozen=True)
class Report:
    rows: int
    textbook: bool
    train_accuracy: float
    cv_accuracy: float | None  # over all rows, each predicted by the folds that left it out
    fold_accuracies: list[float]
    notes: list[str]


def train(
    source: Any,
    target: ColumnName | None = None,
    *,
    textbook: bool = False,
    scale: bool | None = None,
    class_weight: str | None = None,
    cv: int | None = None,
    stream: bool | None = None,
    cluster: Any = None,
    resume: Model | str | os.PathLike[str] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Learn a column recipe and weights, with settings that predict well.

    Parameters
    ----------
    source : path, pattern, list of those, or pandas, Polars or Arrow table
    target : str or int, optional
        The label: a column's name, else its number from 1. By default the last column.
    textbook : bool
        Unscaled columns, cyclic order, margin 0 and the last weights.
    scale : bool, optional
        Whether to standardise numbers. By default yes, unless `textbook`.
    class_weight : "balanced", optional
        Give every class the same total weight.
    cv : int, optional
        Also estimate the accuracy on unseen rows, with this many stratified folds.
    stream : bool, optional
        Whether to keep the rows on disk. By default only data of more than 512 MiB is streamed.
    cluster : "local", a Dask scheduler's address or a client, optional
        Train there, with each file as a shard.
    resume : Model or path, optional
        Go on from this model, which is left as it is, or finish the run of this checkpoint.
    checkpoint : path, optional
        Where a stream or a cluster saves its run every minute.
    progress : callable, optional
        Called with the stage, the passes done and the passes planned.
    **settings
        For columns: `ignore`, `numeric`, `categorical`, `text`. For reading: `format`,
        `delimiter`, `header`, `skip`, `encoding`, `decimal`, `sheet`, `index_base`. For learning:
        `form`, and the estimators' parameters, such as `kernel`, `max_iter` and `margin`.

    Returns
    -------
    Model
        Its `report` has the accuracies and the notes, which are also logged as warnings.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    reading, columns = Reading(**_pop(settings, Reading)), Columns(**_pop(settings, Columns))
    chosen = _pop(settings, Options)
    if settings:
        raise UsageError(
            f"train has no setting {next(iter(settings))!r}. See help(novikoff.train)."
        )
    if cv is not None and cv < 2:
        raise UsageError(f"--cv needs at least 2 folds, not {cv}.")
    plan = Plan(chosen, textbook, not textbook if scale is None else scale, class_weight)
    if cv and resume is not None:
        raise UsageError("--cv cannot judge a model that may have seen the rows. Use --test.")
    if stream and cluster is not None:
        raise UsageError("Workers hold their shards in memory. Give --stream or --cluster.")

    with ExitStack() as cleanup:
        resumed = None
        if resume is not None:
            from novikoff.pipeline.checkpoint import Resumed

            resumed = Resumed.of(resume, plan)
        layout = resumed.model.layout if resumed else None
        opened = cleanup.enter_context(open_source(source, reading, layout))
        log.info("Read %s: %s", opened.name, opened.found)
        cleanup.callback(_log_notes, opened.notes)
        by_size = stream is None and opened.size > STREAM_BYTES
        stream = stream or by_size
        if not (stream or resumed or cluster is not None):
            data = read_labelled(opened, target, reading, columns)
            return _train_in_memory(data, plan, cv, progress)

        # Small files need none of this.
        from novikoff.pipeline import elsewhere
        from novikoff.pipeline.checkpoint import Checkpoints
        from novikoff.pipeline.store import train_in_store

        options = resumed.model.learner.options if resumed else plan.fixed()
        if cluster is not None:
            store = elsewhere.open_cluster(cluster, source, opened, reading, cleanup, options, cv)
        elif stream or (resumed and resumed.position):
            store = elsewhere.open_stream(opened, cleanup, options, cv, by_size)
        else:
            store = elsewhere.Stream(opened, cleanup, whole=True)
        saver, training = Checkpoints(checkpoint), progress and partial(progress, "Training")
        model, rows, accuracy = train_in_store(
            store, opened, target, columns, plan, resumed, saver, training
        )
        model.report = Report(rows, textbook, accuracy, None, [], opened.notes)
        return model


def _log_notes(notes: list[str]) -> None:
    for note in notes:
        log.warning(note)


def _train_in_memory(
    data: Labelled, plan: Plan, cv: int | None, progress: Progress | None
) -> Model:
    if cv is not None and cv > len(data.table):
        raise UsageError(f"--cv {cv} asks for more folds than the {len(data.table)} rows.")
    model, X = _fit(data, plan, progress and partial(progress, "Training"), data.notes.append)
    with naming_rows(data.table):
        accuracy = float(np.mean(model.learner.predict(X) == data.classes))
    del X
    plan.judge(accuracy, np.bincount(data.classes), model.labels.names, data.notes.append)
    folded = data.with_kinds_of(model.recipe)
    overall, by_fold = _cross_validate(folded, plan, cv, progress) if cv else (None, [])
    model.report = Report(len(data.table), plan.textbook, accuracy, overall, by_fold, data.notes)
    return model


def _fit(
    data: Labelled, plan: Plan, progress: Callable[[float, int], None] | None, note: Note = no_note
) -> tuple[Model, Matrix]:
    recipe = data.learn_recipe(plan.scale, note)
    X = recipe.apply(data.table, plan.dtype(len(data.table) * recipe.width))
    learner = new_learner(plan.options(X, recipe, len(data.labels)), recipe.width, len(data.labels))
    with naming_rows(data.table):
        learner.fit(X, data.classes, plan.row_weights(data.classes), progress)
    return Model(recipe, data.labels, learner, data.layout, plan.class_weight), X


def _cross_validate(
    data: Labelled, plan: Plan, count: int, progress: Progress | None
) -> tuple[float, list[float]]:
    folds = stratified_folds(data.classes, count, plan.chosen.get("random_state", 0))
    right = np.empty(len(folds), bool)
    for fold in range(count):
        stage, held_out = f"Fold {fold + 1} of {count}", folds == fold
        try:
            model = _fit(data.take(~held_out), plan, progress and partial(progress, stage))[0]
            right[held_out] = model.classify(data.table.take(held_out)) == data.classes[held_out]
        except DataError as error:
            raise DataError(f"{stage} of --cv: {error}") from None
    return float(right.mean()), (np.bincount(folds, right) / np.bincount(folds)).tolist()


def stratified_folds(classes: NDArray[np.int32], count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold: the rows of each class are shuffled, then dealt out in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty_like(shuffled)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds


def _pop(settings: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Take out the settings that are fields of a dataclass."""
    return {f.name: settings.pop(f.name) for f in fields(kind) if f.name in settings}
