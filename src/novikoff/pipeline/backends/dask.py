"""Files on a cluster: each is a shard, which a worker reads and keeps."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from novikoff.errors import DataError
from novikoff.features.base import Matrix
from novikoff.features.dataset import class_counts
from novikoff.features.survey import Survey, surveyed
from novikoff.files.blocks import Blocks, Job
from novikoff.files.several import in_order, like, require_columns
from novikoff.files.source import NoRows
from novikoff.files.sources import Expected, Reading, Source, open_source
from novikoff.pipeline.backends.base import Backend, Encoder, T, Watch, watched
from novikoff.training import Learner
from novikoff.training.driver import Position
from novikoff.training.feeds.cluster import Shards
from novikoff.training.matrix import Block


class Cluster(Backend):
    def __init__(self, client: Any, source: Source, paths: list[str], reading: Reading) -> None:
        self._client, self._source, self._reading = client, source, reading
        self._paths = [str(Path(path).absolute()) for path in paths]
        if len(paths) == 1:
            source.note("One file is one shard, so one worker does it all. Cut it into parts.")

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        source, client, total = self._source, self._client, Survey()
        job = partial(
            _read, self._reading, like(source), source.names, label, text, source.no_label
        )
        results = client.map(job, self._paths, pure=False)
        found = client.gather(client.map(itemgetter(1, 2, 3), results, pure=False))
        self._tables, self._surveys = _Tables(client), []
        self._tables.names = [name for name in source.names if name != label]
        self._tables.row_bytes = source.block_row_bytes
        for result, (survey, notes, encoding) in zip(results, found, strict=True):
            source.encoding = source.encoding or encoding
            if encoding not in (None, source.encoding):
                raise DataError(
                    f"The files seem to be both {source.encoding} and {encoding}. Give --encoding."
                )
            total.add(survey)
            for note in notes:
                source.note(note)
            if rows := survey.counts.total() - survey.counts[""]:
                self._tables.futures.append(client.submit(itemgetter(0), result, pure=False))
                self._surveys.append(survey)
                self._tables.sizes.append(rows)
        return self._tables, total

    def encode(self, encoder: Encoder) -> Matrix:
        sample = encoder.few_rows(self._tables)
        firsts = np.cumsum([0, *self._tables.sizes[:-1]]).tolist()
        blocks = self._client.map(encoder.encode, self._tables.futures, firsts, pure=False)
        counts = np.array([class_counts(survey, encoder.labels) for survey in self._surveys])
        self._shards, self._tables.futures = Shards(self._client, blocks, counts), []
        return sample

    def rows_in_turn(self) -> int:
        return max(self._tables.sizes)

    def train(self, learner: Learner, position: Position | None, watch: Watch) -> None:
        if self._shards.even_out(learner.options):
            self._source.note("The classes sit in different files, so the rows were dealt anew.")
        watched(learner, self._shards, position, watch)

    def map(self, job: Callable[[Block], T]) -> list[T]:
        return self._shards.map(job)


class _Tables(Blocks):
    """Tables that stay on the workers."""

    def __init__(self, client: Any) -> None:
        self._client, self.futures, self.sizes = client, list[Any](), []

    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        pairs = zip(jobs, self.futures, strict=True)
        futures = [self._client.submit(job, table, pure=False) for job, table in pairs]
        while futures:
            yield futures.pop(0).result()


def _read(
    reading: Reading,
    expected: Expected | None,
    names: list[str],
    label: str | None,
    text: set[str],
    no_label: Collection[str],
    path: str,
) -> tuple[Any, Survey, list[str], str | None]:
    """The rows, what they show, the notes and the encoding. A part may be empty."""
    with suppress(NoRows), open_source(path, reading, expected) as source:
        require_columns(source, names, "the first file")
        table = in_order(source.read(text), names)
        return *surveyed(table, label, no_label, source.name), source.notes, source.encoding
    return None, Survey(), [], None
