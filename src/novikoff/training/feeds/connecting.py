"""Reaching a Dask cluster, or starting one on this machine."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

from novikoff.errors import NovikoffError, UsageError
from novikoff.threads import thread_count

_PATIENCE = 10  # seconds, for a scheduler to answer
_LARGE_GRAPH = "distributed.admin.large-graph-warning-threshold"


@contextmanager
def connected(cluster: Any, workers: int | None = None) -> Iterator[Any]:
    """A client: the one given, the current one for None, or a new one.

    A new one is for a cluster object, a scheduler's address or "local".
    """
    try:
        import dask
        import distributed
    except ImportError:
        raise UsageError(
            'A cluster needs Dask. In a clone of novikoff, run: pip install ".[dask]"'
        ) from None
    with ExitStack() as cleanup:
        # The weights are large for a task's argument, and meant to be.
        cleanup.enter_context(dask.config.set({_LARGE_GRAPH: "1 TB"}))
        if cluster == "local":
            cluster = _start_local(cleanup, thread_count(workers))
        cluster = getattr(cluster, "scheduler_address", cluster)
        try:
            if isinstance(cluster, str):
                # A client that is given a malformed address hangs when it is closed.
                distributed.comm.resolve_address(cluster)
                client = distributed.Client(cluster, timeout=_PATIENCE, set_as_default=False)
                cleanup.enter_context(client)
            else:
                client = distributed.get_client() if cluster is None else cluster
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot reach a Dask cluster ({error}). Give a scheduler's address, such as "
                "tcp://10.0.0.1:8786, or 'local'."
            ) from error
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        _require_installed(client)
        try:
            yield client
        except distributed.KilledWorker as error:
            raise NovikoffError(
                "Workers keep dying on one shard, most likely for lack of memory. "
                "Cut the data into smaller shards."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise NovikoffError(f"The cluster dropped the run: {error}") from error


def _require_installed(client: Any) -> None:
    def is_missing() -> bool:  # nested, so that it travels as code and imports nothing of ours
        return find_spec("novikoff") is None

    found = {"the scheduler": client.run_on_scheduler(is_missing), **client.run(is_missing)}
    if lacking := [place for place, missing in found.items() if missing]:
        raise UsageError(
            f"novikoff is not installed on {', '.join(lacking[:3])}. Install the same version "
            "on the scheduler and on every worker."
        )


def _start_local(cleanup: ExitStack, workers: int) -> str:
    import dask
    import distributed

    settings: dict[str, Any] = {
        "temporary-directory": cleanup.enter_context(TemporaryDirectory(prefix="novikoff-")),
        # Even without a dashboard, Dask would serve pages of logs and metrics.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    cleanup.enter_context(dask.config.set(settings))
    local = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        # Ctrl-C reaches the workers too. They are to be stopped from here, with no traceback.
        preload=["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
        silence_logs=logging.CRITICAL,
    )
    return cleanup.enter_context(local).scheduler_address
