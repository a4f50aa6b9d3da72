"""Past memory and past one machine: `python -m benchmarks.scaling [--gigabytes 5]`.

It needs free room in TMPDIR for about three and a half times the size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.race import best_time
from benchmarks.workloads.files import _measurements, _sparse_rows

MB = 10**6
FORMATS = {
    "CSV": (_measurements(20), ",".join([*(f"x{j}" for j in range(20)), "label"]) + "\n"),
    "LIBSVM": (_sparse_rows, ""),
}
ROUNDS, COLUMNS = 10, 50


def streams(size: int, passes: int) -> None:
    print(f"| format | file | rows | peak memory | time | per row |\n| --- |{' ---: |' * 5}")
    for name, (rows, header) in FORMATS.items():
        # Making every row afresh would take longer than training, so one batch is repeated.
        batch = "".join(rows(np.random.default_rng(0), 10_000)).encode()
        for share in (0, size // 10, size):  # the first run only fills the compile cache
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "train.txt")
                with path.open("wb") as file:
                    file.write(header.encode())
                    file.writelines([batch] * max(1, share // len(batch)))
                count, peak, seconds = _train(path, passes)
            if share:
                cells = f"{count:,} | {peak / MB:,.0f} MB | {seconds:.1f} s"
                print(f"| {name} | {share // MB:,} MB | {cells} | {seconds / count * 1e6:.2f} µs |")


def _train(path: Path, passes: int) -> tuple[int, int, float]:
    """The rows, the peak of resident bytes and the seconds of a whole process."""
    options = ["--stream", "--passes", str(passes), "--json", "-o", path.with_name("model.nvk")]
    command, start = (
        [sys.executable, "-m", "novikoff", "train", path, *options],
        time.perf_counter(),
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return json.loads(output[output.index("{") :])["rows"], peak, time.perf_counter() - start


def rounds(largest: int) -> None:
    """One shard for each worker. Both sides are timed with their rows already in memory."""
    from novikoff.training import Options, new_learner
    from novikoff.training.feeds.cluster import Shards
    from novikoff.training.feeds.connecting import connected

    options = Options(keep="averaged", max_iter=ROUNDS)
    with connected("local") as client:
        workers = len(client.nthreads())
        print(f"\n| rows x {COLUMNS} | serial pass | round on {workers} workers | speed-up |")
        print(f"|{' ---: |' * 4}")
        for size in (largest // 1000, largest // 100, largest // 10, largest):
            count = max(10, size // (8 * COLUMNS * workers))
            whole = _block(count * workers, 0)
            blocks = [client.submit(_block, count, seed, pure=False) for seed in range(workers)]
            shards = Shards(client, blocks, np.full((workers, 1), count))

            def serial(whole=whole) -> None:
                new_learner(options, COLUMNS, 2).fit(*whole)

            def mixed(shards=shards) -> None:
                learner = new_learner(options, COLUMNS, 2)
                list(learner.train(shards))
                assert learner.passes == ROUNDS

            serial(), mixed()  # compile, and make the shards
            alone, together = (best_time(job, 3)[0] / ROUNDS for job in (serial, mixed))
            times = f"{alone * 1e3:,.1f} ms | {together * 1e3:,.1f} ms"
            print(f"| {count * workers:,} | {times} | {alone / together:.2f} |")


def _block(count: int, seed: int):
    """Rows with 5% of their labels wrong, so that no pass is clean."""
    from novikoff.training.matrix import Block

    random = np.random.default_rng(seed)
    X = random.standard_normal((count, COLUMNS))
    labels = (X.sum(axis=1) > 0) ^ (random.random(count) < 0.05)
    X[1], labels[1] = X[0], not labels[0]
    return Block(X, labels.astype(np.int32), None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=5, help="of the larger file")
    parser.add_argument("--passes", type=int, default=5, help="over each stream")
    parser.add_argument("--only", choices=["streams", "rounds"])
    given = parser.parse_args()
    if given.only != "rounds":
        streams(int(given.gigabytes * 10**9), given.passes)
    if given.only != "streams":
        rounds(min(int(given.gigabytes * 10**9), 2 * 10**9))
