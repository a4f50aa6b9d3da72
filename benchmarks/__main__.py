"""Run the races: `python -m benchmarks [WORKLOAD ...] [--only TEXT] [--write]`.

A race fails if its ratio is below its floor, or if both sides did not do the same work. The goal
is what we aim at. The memory limit is the time of `X @ w` once for each pass. Keep the machine
quiet: other work adds more to our times than to the peers', and can break the thinnest floors.
"""

import argparse
import sys
import warnings
from importlib import import_module

from sklearn.exceptions import ConvergenceWarning

from benchmarks import report
from benchmarks.race import Race, best_time

WORKLOADS = (
    "primal",
    "forms",
    "certificates",
    "libsvm_reading",
    "files",
    "serving",
    "shapes",
    "records",
    "tagging",
    "homework",
    "tuning",
)


def run(race: Race) -> report.Result:
    race.ours()  # compiles, or loads the compiled code
    ours, our_result = best_time(race.ours)
    timed = {name: best_time(peer) for name, peer in race.peers.items()}
    peer = min(timed, key=lambda name: timed[name][0])
    try:
        checks = {name: race.same_work(our_result, result) for name, (_, result) in timed.items()}
        verdict = checks[peer], True
    except AssertionError as error:  # the race is lost, but the others are still worth running
        verdict = " ".join(str(error).split())[:80], False
    limit = best_time(race.memory_limit)[0] if race.memory_limit else None
    return report.Result(
        race.work, peer, timed[peer][0], ours, race.floor, race.goal, limit, *verdict
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time novikoff beside the fastest peer.")
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(WORKLOADS)}; by default all")
    parser.add_argument("--only", default="", metavar="TEXT", help="races whose name holds this")
    parser.add_argument("--write", action="store_true", help="renew docs/performance.md")
    chosen = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(report.header(report.RUNNER_COLUMNS), flush=True)
    results = []
    for name in chosen.workloads or WORKLOADS:
        for race in import_module(f"benchmarks.workloads.{name}").races():
            if chosen.only in race.work:
                results.append(run(race))
                print(results[-1].line(report.RUNNER_COLUMNS), flush=True)
    if chosen.write:
        report.write_page(results)
    sys.exit(any(result.fails for result in results))


main()
