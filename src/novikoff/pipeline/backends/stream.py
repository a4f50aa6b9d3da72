"""A stream: the text is parsed once into a cache, and the passes read that."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import DataError, RowError
from novikoff.features.base import Matrix
from novikoff.features.survey import Survey, survey_of, surveyed
from novikoff.files.blocks import Adder, Blocks, Job
from novikoff.files.sources import Source
from novikoff.files.table import Place, RowNumbers, SparseTable
from novikoff.pipeline.backends.base import Backend, Encoder, T, Watch, watched
from novikoff.pipeline.backends.cache import Chunks, PackedRows, RowCache, TableCache
from novikoff.threads import map_ahead, read_ahead
from novikoff.training import Learner, stopping
from novikoff.training.driver import Position
from novikoff.training.feeds.stream import Streamed
from novikoff.training.matrix import Block, stacked


class Stream(Backend):
    def __init__(self, source: Source, cleanup: ExitStack) -> None:
        self._source = source
        self._parsed_files = cleanup.enter_context(ExitStack())
        self._feature_files = cleanup.enter_context(ExitStack())
        self._readers = cleanup.enter_context(ExitStack())  # closed before the files are
        self._blocks: TableCache | _SparseCache

    def read(self, label: str | None, text: set[str]) -> tuple[Blocks, Survey]:
        source, survey = self._source, Survey()
        self._parsed_files.close()
        if source.sparse:
            rows = RowCache(self._parsed_files)
            parts = source.map_blocks(_packed_and_surveyed)
            _keep(parts, lambda part: part, rows.append, survey)
            self._blocks = _SparseCache(rows, source.name, survey.extent.index_base)
        else:
            self._blocks = TableCache(self._parsed_files)
            _keep(
                source.blocks(source.block_rows, text),
                lambda table: surveyed(
                    table, label, source.no_label, source.name, survey.counts.total()
                ),
                self._blocks.append,
                survey,
            )
        self._blocks.names = [name for name in source.names if name != label]
        self._blocks.row_bytes = source.block_row_bytes
        return self._blocks, survey

    def rows_in_turn(self) -> int:
        return len(self._blocks)

    def encode(self, encoder: Encoder) -> Matrix:
        self._encoder, blocks = encoder, self._blocks
        sample = encoder.few_rows(blocks)
        if isinstance(blocks, _SparseCache):  # these are all but features already
            self._cache = blocks.cache
            return sample
        self._cache = RowCache(self._feature_files)
        columns = [*blocks.names, encoder.label or ""]

        def encoded(table: Any) -> tuple[PackedRows, Any]:
            X = encoder.recipe.apply(table, encoder.dtype, self._source.note)
            return PackedRows.of(X, encoder.classes(table)), encoder.weights(table)

        with closing(read_ahead(blocks.map(encoded, columns))) as features:
            for rows, weights in features:
                self._cache.append(rows, weights)
        self._parsed_files.close()
        return sample

    def train(self, learner: Learner, position: Position | None, watch: Watch) -> None:
        cache, count = self._cache, len(self._cache.blocks())
        chunks = np.arange(cache.chunks)  # those in hand

        def deal(seed: int | None, done: int) -> Iterator[Block]:
            nonlocal chunks
            for held, block in self._read(cache.blocks(seed)[done:]):
                chunks = held
                yield block

        try:
            if count == 1:
                learner.fit(*self._block(chunks), lambda done, planned: watch(done, planned, None))
                return
            sample = None if position or learner.options.max_iter else self._spread_rows()
            watched(learner, Streamed(deal, len(cache), sample), position, watch, count)
        except RowError as error:
            place = _place(self._source.name, cache, chunks)(error.row)
            raise DataError(f"{place}: this row {error.fault}") from None

    def map(self, job: Callable[[Block], T]) -> Iterator[T]:
        return (job(block) for _, block in self._read(self._cache.blocks()))

    def _spread_rows(self) -> Matrix:
        """Those from which the default passes are chosen, as for rows in memory."""
        cache, step = self._cache, stopping.sample_rows(len(self._cache)).step
        blocks = self._read(cache.blocks())
        return stacked([block.X[cache.row_numbers(chunks) % step == 0] for chunks, block in blocks])

    def _read(self, blocks: list[Chunks]) -> Iterator[tuple[Chunks, Block]]:
        self._readers.close()  # one that was left midway may still be moving about the cache
        reader = read_ahead((chunks, self._block(chunks)) for chunks in blocks)
        return self._readers.enter_context(closing(reader))

    def _block(self, chunks: Chunks) -> Block:
        cache, encoder = self._cache, self._encoder
        if isinstance(self._blocks, _SparseCache):
            # Rows that come all at once are as in memory, since a model may keep some of them.
            table = self._blocks.table(chunks, narrow=len(chunks) < cache.chunks)
            X = encoder.recipe.apply(table, encoder.dtype, self._source.note)
            classes = encoder.classes(table)
        else:
            X, classes = cache.take(chunks)
        return encoder.block(X, classes, cache.weights(chunks), cache.row_numbers(chunks))


def _packed_and_surveyed(table: SparseTable) -> tuple[PackedRows, Survey]:
    return PackedRows.of(table.X, table.labels), survey_of(table)[0]


def _keep(
    blocks: Iterator[Any],
    look_at: Callable[[Any], tuple[Any, Survey]],
    append: Callable[[Any], None],
    survey: Survey,
) -> None:
    """Cache each block's rows and note what they show, until the labels are sure to be refused."""
    with closing(read_ahead(blocks)) as coming:
        for rows, found in map(look_at, coming):
            survey.add(found)
            append(rows)
            if survey.hopeless:
                break


class _SparseCache(Blocks):
    def __init__(self, cache: RowCache, name: str, index_base: int) -> None:
        self.cache, self._name, self._base = cache, name, index_base

    @property
    def sizes(self) -> list[int]:  # type: ignore[override]
        edges = self.cache.row_edges
        return [edges[chunks[-1] + 1] - edges[chunks[0]] for chunks in self.cache.blocks()]

    def table(self, chunks: Chunks, narrow: bool = False) -> SparseTable:
        place = _place(self._name, self.cache, chunks)
        return SparseTable(*self.cache.take(chunks, narrow), self._base, place)

    def run(self, jobs: Sequence[Job], columns: Sequence[str]) -> Iterator[Any]:
        work = zip(jobs, map(self.table, self.cache.blocks()), strict=True)
        return map_ahead(lambda pair: pair[0](pair[1]), work)

    def summed(self, add: Adder, shape: tuple[int, ...]) -> NDArray[np.float64]:
        total = np.zeros(shape)  # one for all blocks, since it may be larger than any
        with closing(read_ahead(map(self.table, self.cache.blocks()))) as tables:
            for table in tables:
                add(table, total)
        return total

    def sample(self) -> SparseTable:
        return self.table(self.cache.blocks(seed=0)[0])


def _place(name: str, cache: RowCache, chunks: Chunks) -> Place:
    return lambda row: RowNumbers(name, range(len(cache)))(int(cache.row_numbers(chunks)[row]))
