"""Choosing where the rows are kept, when that is not simply this process's memory."""

import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from novikoff.errors import UsageError
from novikoff.files.sources import Reading, Source, paths_of
from novikoff.pipeline.distributed import Cluster
from novikoff.pipeline.store import Store
from novikoff.pipeline.streaming import Stream
from novikoff.training import Options
from novikoff.training.blocks import require_blockwise
from novikoff.training.cluster import connected, require_mixable

log = logging.getLogger(__name__)


def open_stream(
    source: Source, cleanup: ExitStack, options: Options, cv: int | None, by_size: bool
) -> Store:
    remedy = "Give --no-stream to hold the data in memory, or drop the option."
    if by_size:
        remedy = (
            f"At {source.size / 2**20:,.0f} MiB, {source.name} is streamed by default. {remedy}"
        )
    if cv:
        raise UsageError(f"--cv needs all rows at once, so it cannot run on a stream. {remedy}")
    require_blockwise(options, "on a stream", remedy)
    log.info("Streaming, with a cache in %s", tempfile.gettempdir())
    return Stream(source, cleanup)


def open_cluster(
    cluster: Any,
    data: Any,
    source: Source,
    reading: Reading,
    cleanup: ExitStack,
    options: Options,
    cv: int | None,
) -> Store:
    paths = paths_of(data)
    if not (paths and all(Path(path).is_file() for path in paths)):
        raise UsageError("--cluster takes files that the workers can open, not a pipe or a table.")
    if cv:
        raise UsageError("--cv needs all rows at once, so it cannot run on a cluster. Use --test.")
    require_mixable(options)
    return Cluster(
        cleanup.enter_context(connected(cluster, options.n_jobs)), source, paths, reading
    )
