"""Predictions as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from novikoff.cli.console import printable
from novikoff.cli.outputs import inert
from novikoff.errors import UsageError
from novikoff.features.base import listed
from novikoff.features.choices import find_columns
from novikoff.features.inputs import open_input
from novikoff.features.spelling import distinct
from novikoff.files.sources import Reading
from novikoff.files.table import Column, SparseTable, Table
from novikoff.pipeline.explanations import planes_of
from novikoff.pipeline.model import Model

_REASONS = 3


class Extras(NamedTuple):
    """The columns that follow the prediction."""

    scores: bool
    proba: bool
    top: int | None
    explain: bool

    def names(self, classes: list[str]) -> list[str]:
        scores = ["score"] if len(classes) == 2 else [f"score_{name}" for name in classes]
        places = range(1, 1 + min(self.top or 0, len(classes)))
        return [
            *(scores * self.scores),
            *([f"proba_{name}" for name in classes] * self.proba),
            *(name for place in places for name in (f"top{place}", f"top{place}_proba")),
            *(["explanation"] * self.explain),
        ]


def write_predictions(
    file: BinaryIO,
    model: Model,
    source: Any,
    reading: Reading,
    copy: list[str],
    extras: Extras,
    guard: bool,
) -> None:
    on_terminal, guarded = file.isatty(), list[str]()

    def safe(column: Column) -> Column:
        texts, rows = distinct(column)
        shown = list(map(inert, texts)) if guard else texts
        guarded.extend(old for old, new in zip(texts, shown, strict=True) if old != new)
        del guarded[1:]
        return np.array(list(map(printable, shown)) if on_terminal else shown, object)[rows]

    classes = safe(np.array(model.labels.names, object))
    with open_input(source, reading, model.recipe, model.layout) as data:
        copied = find_columns(copy, data.names, "--copy")
        added = ["prediction", *extras.names(model.labels.names)]
        if twice := [name for name in copied if name in added]:
            raise UsageError(f"--copy: the result has its own column {twice[0]!r}. Leave it out.")
        header = [safe(np.array([*copied, *added], object)).tolist()]
        for block in data.blocks(copied):
            columns: list[Any] = [safe(block[name]) for name in copied if isinstance(block, Table)]
            scores = model.score_block(block, data.note)
            columns.append(classes[predicted := model.decider.classes(scores)])
            if extras.scores:
                columns.extend(scores.T.tolist())
            if extras.proba or extras.top:
                chances = model.decider.probabilities(scores)
                columns.extend(chances.T.tolist() if extras.proba else [])
                for ranked in np.argsort(-chances, kind="stable").T[: extras.top or 0]:
                    columns += [classes[ranked], chances[np.arange(len(block)), ranked].tolist()]
            if extras.explain:
                columns.append(safe(_reasons(model, block, predicted)))
            _write_rows(file, [*header, *zip(*columns, strict=True)])
            header = []
        if guarded:
            data.note(
                f"Cells such as {listed(guarded)} got a ' in front, so that a spreadsheet will not "
                "run them as formulas. --no-formula-guard writes them as they are."
            )


def _reasons(model: Model, block: Table | SparseTable, predicted: Column) -> Column:
    """The largest shares that speak for each row's class."""
    planes, texts = model.learner.n_planes, []
    signs = np.where((predicted == model.decider.positive) | (planes > 1), 1, -1).tolist()
    rows = model.explainer.shares(block, planes_of(predicted, planes))
    for sign, shares in zip(signs, rows, strict=True):
        pushes = [(name, sign * share) for name, share in shares.items() if sign * share > 0]
        texts.append("; ".join(f"{name} ({push:+.3g})" for name, push in pushes[:_REASONS]))
    return np.array(texts, object)


def _write_rows(file: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    file.write(text.getvalue().encode())
    file.flush()
