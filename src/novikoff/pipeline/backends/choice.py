"""Choosing a backend. Small files need neither a stream nor a cluster, so those load late."""

import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from novikoff.errors import UsageError
from novikoff.files.sources import Reading, Source, paths_of
from novikoff.pipeline.backends.base import Backend
from novikoff.pipeline.backends.memory import Memory
from novikoff.training import Options
from novikoff.training.feeds.stream import require_blockwise

log = logging.getLogger(__name__)

STREAM_BYTES = 2**29  # fixed, so that a file gives the same model on every machine


def open_backend(
    data: Any,
    source: Source,
    reading: Reading,
    cleanup: ExitStack,
    options: Options,
    stream: bool | None,
    cluster: Any,
    needy: str | None,
) -> Backend:
    if stream and cluster is not None:
        raise UsageError("Workers hold their shards in memory. Give --stream or --cluster.")
    if cluster is not None:
        return _open_cluster(cluster, data, source, reading, cleanup, options, needy)
    if stream or (stream is None and source.size > STREAM_BYTES):
        return _open_stream(source, cleanup, options, needy, by_size=not stream)
    return Memory(source)


def _open_stream(
    source: Source, cleanup: ExitStack, options: Options, needy: str | None, by_size: bool
) -> Backend:
    from novikoff.pipeline.backends.stream import Stream

    remedy = "Give --no-stream to hold the data in memory, or drop the option."
    if by_size:
        remedy = (
            f"At {source.size / 2**20:,.0f} MiB, {source.name} is streamed by default. {remedy}"
        )
    if needy:
        raise UsageError(f"{needy} needs all rows at once, so it cannot run on a stream. {remedy}")
    require_blockwise(options, "on a stream", remedy)
    log.info("Streaming, with a cache in %s", tempfile.gettempdir())
    return Stream(source, cleanup)


def _open_cluster(
    cluster: Any,
    data: Any,
    source: Source,
    reading: Reading,
    cleanup: ExitStack,
    options: Options,
    needy: str | None,
) -> Backend:
    from novikoff.pipeline.backends.dask import Cluster
    from novikoff.training.feeds.cluster import require_mixable
    from novikoff.training.feeds.connecting import connected

    paths = paths_of(data)
    if not (paths and all(Path(path).is_file() for path in paths)):
        raise UsageError("--cluster takes files that the workers can open, not a pipe or a table.")
    if needy:
        remedy = "Use --test." if needy == "--cv" else "Tune on one file, and give its settings."
        raise UsageError(f"{needy} needs all rows at once, so it cannot run on a cluster. {remedy}")
    require_mixable(options)
    client = cleanup.enter_context(connected(cluster, options.n_jobs))
    return Cluster(client, source, paths, reading)
