"""From a file or a frame to a trained model."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from novikoff.errors import UsageError
from novikoff.features.choices import ColumnName, ColumnNames, Columns
from novikoff.features.dataset import Dataset, read_dataset
from novikoff.features.table import TableRecipe
from novikoff.files.sources import Source, open_source, paths_of
from novikoff.pipeline.advice import advise, advise_on_resuming
from novikoff.pipeline.backends.base import Backend
from novikoff.pipeline.backends.choice import open_backend
from novikoff.pipeline.backends.memory import Memory
from novikoff.pipeline.cross_validation import Progress, cross_validate, folds_of
from novikoff.pipeline.defaults import Plan
from novikoff.pipeline.fitting import Run, fit
from novikoff.pipeline.keywords import sort_keywords
from novikoff.pipeline.model import Model
from novikoff.pipeline.reading import read_dataset_for
from novikoff.pipeline.report import Report, Standing
from novikoff.pipeline.resuming import Resumed
from novikoff.pipeline.tuning.race import race
from novikoff.saving.checkpoints import Checkpoints

log = logging.getLogger(__name__)

FileName = str | os.PathLike[str]


def train(
    source: Any,
    target: ColumnName | None = None,
    *,
    # Judging
    cv: int | None = None,
    test: Any = None,
    group: ColumnName | None = None,
    time: ColumnName | None = None,
    # Deciding
    positive: Any = None,
    precision: float | None = None,
    recall: float | None = None,
    cost: Sequence[float] | None = None,
    # Learning
    tune: bool = False,
    textbook: bool = False,
    curves: bool | None = None,
    pairs: bool | None = None,
    characters: bool | None = None,
    scale: bool | None = None,
    scaling: Literal["each", "shared", "auto"] | None = None,
    class_weight: Literal["balanced"] | None = None,
    weight: ColumnName | None = None,
    form: Literal["primal", "batch", "dual"] | None = None,
    rule: Literal["perceptron", "passive-aggressive"] | None = None,
    keep: Literal["averaged", "last", "pocket", "voted", "auto"] | None = None,
    order: Literal["shuffle", "cyclic", "first", "random"] | None = None,
    passes: int | None = None,
    max_updates: int | None = None,
    rate: float | None = None,
    margin: float | None = None,
    intercept: bool | None = None,
    multiclass: Literal["joint", "ovr"] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    kernel: Literal["linear", "poly", "rbf"] | None = None,
    degree: int | None = None,
    gamma: float | None = None,
    coef0: float | None = None,
    cache_size: float | None = None,
    budget: int | None = None,
    penalty: Literal["l2", "l1", "elasticnet"] | None = None,
    alpha: float | None = None,
    l1_ratio: float | None = None,
    early_stopping: bool | None = None,
    validation_fraction: float | None = None,
    n_iter_no_change: int | None = None,
    # Columns
    ignore: ColumnNames | None = None,
    numeric: ColumnNames | None = None,
    categorical: ColumnNames | None = None,
    text: ColumnNames | None = None,
    # Reading
    format: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: str | None = None,
    sheet: str | int | None = None,
    index_base: Literal[0, 1] | None = None,
    # Running
    output: FileName | None = None,
    stream: bool | None = None,
    cluster: Any = None,
    resume: Model | FileName | None = None,
    checkpoint: FileName | None = None,
    progress: Progress | None = None,
    **others: Any,
) -> Model:
    """Learn a column recipe, weights and probabilities, with settings that predict well.

    Every option of `novikoff train` is a keyword here, and None leaves the choice open. The
    estimators' spellings serve too: `max_iter`, `eta0`, `fit_intercept`, `random_state`, `n_jobs`.

    Parameters
    ----------
    source : path, pattern, list of those, or pandas, Polars or Arrow table
    target : str or int, optional
        The label: a column's name, else its number from 1. By default the last column.
    cv : int, optional
        Also judge the model on unseen rows, with this many stratified folds: see `report.cv`.
    test : path or table, optional
        Also judge it on these rows: see `report.test`.
    weight, group, time : str or int, optional
        Columns of row weights, of groups that a fold keeps together, and of times, so that a
        fold tests on later rows. None of them becomes a feature.
    positive : optional
        Of two classes, the one that scores, thresholds and AUC refer to. By default the later.
    precision, recall : float, optional
        Choose a threshold that gives this on unseen rows.
    cost : two floats, optional
        Or one of least cost, given those of a false positive and of a false negative.
    tune : bool
        Race many settings on the training rows, and keep the best: see `report.candidates`.
    curves : bool, optional
        Learn a piecewise-linear curve for each numeric column.
    pairs, characters : bool, optional
        Whether text also gives its pairs of words (yes), and its runs of characters (no).
    scaling : "each", "shared" or "auto", optional
        A scale for each column, or one for all. A kernel takes one if they share a unit.
    textbook : bool
        Unscaled columns, cyclic order, margin 0 and the last weights.
    scale : bool, optional
        Whether to standardise numbers. By default yes, unless `textbook`.
    class_weight : "balanced", optional
        Give every class the same total weight.
    output : path, optional
        Save the model here.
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

    Returns
    -------
    Model
        Its `report` has the measures and the notes, which are also logged as warnings.
    """
    reading, columns, plan = sort_keywords(dict(locals()), others)
    if cv is not None and not (hasattr(cv, "__index__") and cv >= 2):
        raise UsageError(f"--cv needs at least 2 folds, not {cv!r}.")
    if cv and resume is not None:
        raise UsageError("--cv cannot judge a model that may have seen the rows. Use --test.")
    if resume is not None and (tune or plan.designed):
        raise UsageError(
            "A resumed model keeps its features and settings. Train anew to change them."
        )
    _check_paths(source, test, output)
    resumed = None if resume is None else Resumed.of(resume, plan)
    plan = resumed.plan if resumed else plan

    with ExitStack() as cleanup:
        layout = resumed.model.layout if resumed else None
        opened = cleanup.enter_context(open_source(source, reading, layout))
        log.info("Read %s: %s", opened.name, opened.found)
        cleanup.callback(_log_notes, opened.notes)
        options = resumed.model.learner.options if resumed else plan.on_a_budget().fixed()
        stream = True if resumed and resumed.position and cluster is None else stream
        needy = "--cv" if cv else "--tune" if tune else None
        backend = open_backend(source, opened, reading, cleanup, options, stream, cluster, needy)
        plan = plan if backend.holds_all_rows else plan.on_a_budget()
        plan = replace(plan, roles=plan.roles.found_in(opened))
        data = _read(backend, opened, target, columns, plan, resumed)

        folds = folds_of(backend, data, plan, cv) if cv and isinstance(backend, Memory) else []
        checkpoints = None if checkpoint is None else Checkpoints(checkpoint)
        run = Run(progress and partial(progress, "Training"), opened.note, resumed, checkpoints)
        chosen, standings = plan, list[Standing]()
        if tune and isinstance(backend, Memory):
            chosen, standings = race(backend, data, plan, progress and partial(progress, "Tuning"))
        model, accuracy, unseen = fit(backend, data, chosen, run)
        model.report = report = Report(len(data.blocks), plan.textbook, accuracy, opened.notes)
        report.candidates = standings
        if resumed and resumed.has_few(report.rows):
            advise_on_resuming(accuracy, report.rows, opened.note)
        elif unseen and not plan.textbook:
            advise(model, unseen, accuracy, data.counts, opened.note)
        if folds and isinstance(backend, Memory):
            report.cv, report.fold_accuracies = cross_validate(
                backend, data, plan, model, folds, progress
            )
    if output is not None:
        model.save(output)
        if checkpoint is not None:
            Path(checkpoint).unlink(missing_ok=True)
    if test is not None:
        report.test = model.evaluate(test, **vars(reading))
    return model


def _read(
    backend: Backend,
    source: Source,
    target: ColumnName | None,
    columns: Columns,
    plan: Plan,
    resumed: Resumed | None,
) -> Dataset:
    roles = plan.roles
    if resumed:
        if isinstance(recipe := resumed.model.recipe, TableRecipe):
            roles.refuse_among(recipe.columns, "a feature of the model")
        data = read_dataset_for(resumed.model, source, backend.read, target, columns)
    else:
        data = read_dataset(source, backend.read, target, roles.set_aside(columns, source, target))
    plan.positive_in(data.labels)  # a slip must not wait for the end of training
    return data


def _check_paths(source: Any, test: Any, output: FileName | None) -> None:
    """Before the work starts: the test file is there, and the output is none of the inputs."""
    for path in set(paths_of(test)) - {"-"}:
        Path(path).stat()
    if output is not None and Path(output).is_file():
        inputs = filter(Path.exists, map(Path, [*paths_of(source), *paths_of(test)]))
        if any(map(Path(output).samefile, inputs)):
            raise UsageError(f"The output {os.fspath(output)!r} is also an input. Choose another.")


def _log_notes(notes: list[str]) -> None:
    for note in notes:
        log.warning(note)
