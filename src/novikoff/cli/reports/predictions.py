"""Predictions as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import numpy as np

from novikoff.cli.console import printable
from novikoff.cli.outputs import inert
from novikoff.errors import UsageError
from novikoff.features.base import listed
from novikoff.features.choices import find_columns
from novikoff.features.inputs import open_input
from novikoff.features.spelling import distinct
from novikoff.files.sources import Reading
from novikoff.files.table import Column, Table
from novikoff.pipeline.model import Model


def write_predictions(
    file: BinaryIO,
    model: Model,
    source: Any,
    reading: Reading,
    copy: list[str],
    scores: bool,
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
        added = ["prediction", *(_score_names(model) if scores else [])]
        if twice := [name for name in copied if name in added]:
            raise UsageError(f"--copy: the result has its own column {twice[0]!r}. Leave it out.")
        header = [safe(np.array([*copied, *added], object)).tolist()]
        for block in data.blocks(copied):
            columns: list[Any] = [safe(block[name]) for name in copied if isinstance(block, Table)]
            columns.append(classes[model.classify(block, data.note)])
            if scores:
                columns.extend(model.score_block(block, data.note).T.tolist())
            _write_rows(file, [*header, *zip(*columns, strict=True)])
            header = []
        if guarded:
            data.note(
                f"Cells such as {listed(guarded)} got a ' in front, so that a spreadsheet will not "
                "run them as formulas. --no-formula-guard writes them as they are."
            )


def _score_names(model: Model) -> list[str]:
    return ["score"] if len(model.labels) == 2 else [f"score_{name}" for name in model.labels.names]


def _write_rows(file: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    file.write(text.getvalue().encode())
    file.flush()
