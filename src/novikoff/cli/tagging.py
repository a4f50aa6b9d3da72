"""What `predict`, `evaluate` and `update` do when the model is a tagger."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from novikoff.cli.console import printable, progress_bar, shown_notes
from novikoff.cli.reports.tagger import show_evaluation, show_training
from novikoff.errors import UsageError
from novikoff.files.reading import Reading
from novikoff.files.sources import paths_of
from novikoff.persistence import save
from novikoff.tagging.conll import open_sentences
from novikoff.tagging.documents import (
    Gold,
    annotate,
    check_reads_files,
    read_labelled,
    tested_on,
)
from novikoff.tagging.tagger import Tagger


def predict(
    out: BinaryIO, tagger: Tagger, data: Sequence[str], reading: Reading, proba: bool, **others: Any
) -> None:
    """`others` are the command's options that only make sense for a table."""
    _check(tagger, reading, **{name: value or None for name, value in others.items()})
    on_terminal = out.isatty()
    for path in paths_of(data):
        with open_sentences(path, reading.encoding) as file:
            for text in annotate(tagger, file, proba):
                out.write((_harmless(text) if on_terminal else text).encode())
    out.flush()


def evaluate(
    tagger: Tagger, data: Sequence[str], target: str | None, reading: Reading, as_json: bool
) -> None:
    given = _read(tagger, data, target, reading)
    show_evaluation(tested_on(tagger, given), tagger.segment, as_json)


def update(
    tagger: Tagger,
    data: Sequence[str],
    target: str | None,
    reading: Reading,
    output: Path,
    as_json: bool,
) -> None:
    with shown_notes(), progress_bar("Reading") as progress:
        given = _read(tagger, data, target, reading)
        save(tagger.partial_fit(given.sentences, given.labels, progress=progress), output)
    show_training(tagger, given, None, output, as_json)


def _read(tagger: Tagger, data: Sequence[str], target: str | None, reading: Reading) -> Gold:
    _check(tagger, reading)
    paths, trained = paths_of(data), tagger.file_columns
    return read_labelled(paths, reading.encoding, tagger.segment, target, trained=trained)


def _check(tagger: Tagger, reading: Reading, **others: Any) -> None:
    check_reads_files(tagger)
    for name, value in {**vars(reading), **others}.items():
        if value is not None and name != "encoding":
            raise UsageError(
                f"--{name.replace('_', '-')} is for tables, not taggers. Leave it out."
            )


def _harmless(text: str) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)
