"""From a file or a frame to a trained model."""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from novikoff.errors import DataError, UsageError
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.dataset import Dataset, read_dataset
from novikoff.files.sources import Reading, open_source
from novikoff.pipeline.backends import choice
from novikoff.pipeline.backends.memory import Memory
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.fitting import count_right, fit
from novikoff.pipeline.folds import stratified_folds
from novikoff.pipeline.model import Model, Report
from novikoff.pipeline.reading import read_dataset_for
from novikoff.pipeline.resuming import Resumed
from novikoff.saving.checkpoints import Checkpoints
from novikoff.training import Options

log = logging.getLogger(__name__)

Progress = Callable[[str, float, float], None]  # the stage, passes done, passes planned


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

    resumed = None if resume is None else Resumed.of(resume, plan)
    options = resumed.model.learner.options if resumed else plan.fixed()
    if resumed:
        start = resumed.model
        plan = replace(plan, scale=start.recipe.is_scaled, class_weight=start.class_weight)

    with ExitStack() as cleanup:
        layout = resumed.model.layout if resumed else None
        opened = cleanup.enter_context(open_source(source, reading, layout))
        log.info("Read %s: %s", opened.name, opened.found)
        cleanup.callback(_log_notes, opened.notes)
        by_size = stream is None and opened.size > choice.STREAM_BYTES
        if cluster is not None:
            backend = choice.open_cluster(cluster, source, opened, reading, cleanup, options, cv)
        elif stream or by_size or (resumed and resumed.position):
            backend = choice.open_stream(opened, cleanup, options, cv, by_size)
        else:
            backend = Memory(opened)

        read = partial(read_dataset_for, resumed.model) if resumed else read_dataset
        data = read(opened, backend.read, target, columns)
        rows = len(data.blocks)
        if cv and cv > rows:
            raise UsageError(f"--cv {cv} asks for more folds than the {rows} rows.")
        training = progress and partial(progress, "Training")
        checkpoints = None if checkpoint is None else Checkpoints(checkpoint)
        model = fit(backend, data, plan, training, opened.note, resumed, checkpoints)
        accuracy = count_right(backend, model.learner) / rows
        plan.judge(accuracy, data.counts, model.labels.names, opened.note)
        model.report = Report(rows, textbook, accuracy, None, [], opened.notes)
        if cv and isinstance(backend, Memory):
            overall, by_fold = _cross_validate(backend, data, model, plan, cv, progress)
            model.report = replace(model.report, cv_accuracy=overall, fold_accuracies=by_fold)
        return model


def _log_notes(notes: list[str]) -> None:
    for note in notes:
        log.warning(note)


def _cross_validate(
    backend: Memory, data: Dataset, whole: Model, plan: Plan, count: int, progress: Progress | None
) -> tuple[float, list[float]]:
    classes = backend.block.labels
    folds = stratified_folds(classes, count, whole.learner.options.random_state)
    right = np.empty(len(folds), bool)
    for fold in range(count):
        stage, tested = f"Fold {fold + 1} of {count}", folds == fold
        part = backend.part(~tested)
        try:
            rows = data.part(part.table, classes[~tested], whole.recipe)
            model = fit(part, rows, plan, progress and partial(progress, stage))
            right[tested] = model.classify(backend.table.take(tested)) == classes[tested]
        except DataError as error:
            raise DataError(f"{stage} of --cv: {error}") from None
    return float(right.mean()), (np.bincount(folds, right) / np.bincount(folds)).tolist()


def _pop(settings: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Take out the settings that are fields of a dataclass."""
    return {f.name: settings.pop(f.name) for f in fields(kind) if f.name in settings}
