import gc
import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Each core has a worker of its own, from which BLAS's spinning threads would take time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The compiler makes many small objects, and each collection would walk all that was imported.
gc.set_threshold(200_000)
# A job in the background of a shell starts with Ctrl-C ignored, and so would its children.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The first example of a test may wait for the compiler, so no deadline.
settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets."""
    if not os.environ.get("NOVIKOFF_DATA"):
        pytest.skip("set NOVIKOFF_DATA to the folder of public data sets")
    return Path(os.environ["NOVIKOFF_DATA"]).resolve()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("train", path, "--json")`."""
    from novikoff.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Outcome(ending.value.code, *capsys.readouterr())

    return run
