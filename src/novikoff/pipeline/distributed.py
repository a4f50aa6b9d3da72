"""Files on a cluster: each is a shard, which a worker reads and keeps."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from novikoff.features.survey import Survey, surveyed
from novikoff.files.blocks import Blocks, Job
from novikoff.files.several import in_order, like, require_columns
from novikoff.files.sources import Expected, Reading, Source, open_source
from novikoff.pipeline.store import Encoder, Store, class_counts
from novikoff.training import Learner
from novikoff.training.blocks import Position
from novikoff.training.cluster import Shards


class Cluster(Store, Blocks):
    def __init__(self, client: Any, source: Source, paths: list[str], reading: Reading) -> None:
        self._client, self._source, self._reading = client, source, reading
        self._paths = [str(Path(path).absolute()) for path in paths]
        self.row_bytes = source.block_row_bytes
        if len(paths) == 1:
            source.note("One file is one shard, so one worker does it all. Cut it into parts.")

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        source, client, total = self._source, self._client, Survey()
        job = partial(
            _read, self._reading, like(source), source.names, label, text, source.na_column
        )
        results = client.map(job, self._paths, pure=False)
        found = client.gather(client.map(itemgetter(1, 2), results, pure=False))
        self.names = [name for name in source.names if name != label]
        self._tables, self._surveys, self.sizes = [], [], []
        for result, (survey, notes) in zip(results, found, strict=True):
            total.add(survey)
            for note in notes:
                source.note(note)
            if rows := survey.counts.total() - survey.counts[""]:
                self._tables.append(client.submit(itemgetter(0), result, pure=False))
                self._surveys.append(survey)
                self.sizes.append(rows)
        return self, total

    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        pairs = zip(jobs, self._tables, strict=True)
        futures = [self._client.submit(job, table, pure=False) for job, table in pairs]
        while futures:
            yield futures.pop(0).result()

    def rows_in_turn(self) -> int:
        return max(self.sizes)

    def prepare(self, encoder: Encoder, learner: Learner) -> int:
        blocks = self._client.map(encoder.encode, self._tables, pure=False)
        counts = np.array([class_counts(survey, encoder.labels) for survey in self._surveys])
        self._shards, self._tables = Shards(self._client, blocks, counts), []
        if self._shards.even_out(learner.options):
            self._source.note("The classes sit in different files, so the rows were dealt anew.")
        return learner.options.max_iter or self._shards.default_rounds()

    def train(self, learner: Learner, position: Position) -> Iterator[float]:
        return (learner.passes for _ in self._shards.train(learner, position))

    def count_right(self, learner: Learner) -> int:
        return self._shards.count_right(learner)


def _read(
    reading: Reading,
    expected: Expected | None,
    names: list[str],
    label: str | None,
    text: set[str],
    na_column: str | None,
    path: str,
) -> tuple[Any, Survey, list[str]]:
    with open_source(path, reading, expected) as source:
        require_columns(source, names, "the first file")
        source.na_column = na_column
        return *surveyed(in_order(source.read(text), names), label, source.name), source.notes
