#!/usr/bin/env python3
"""How often `diff --fail-above 10%` is right about real runs, beside two CPU hogs and on a quiet machine.

cmake --build --preset release --target zonetrace gate_workload && bench/gate/trial.py
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parents[2] / "build/release"
PASSED, FAILED, CANNOT_TELL = 0, 3, 5
RUNS_PER_SIDE = 5
# The profiler's files say how long their thread waited for a CPU. Bare zones, as other tools write them, do
# not, and have no targets.
FORMATS = ("profile", "trace", "zones")


class Case(NamedTuple):
    machine: str
    change: str
    runs: int
    # Of 20 trials, the most that may give the wrong verdict, no verdict, and either.
    wrong: int
    undecided: int
    either: int


CASES = (
    Case("loaded", "slower", 5, 1, 1, 1),
    Case("loaded", "same", 5, 1, 2, 3),
    Case("loaded", "same", 1, 2, 20, 20),
    Case("loaded", "slower", 1, 2, 20, 20),
    *(
        Case("quiet", change, runs, 2, 2, 1 if runs == 5 else 2)
        for runs in (5, 1)
        for change in ("same", "slower", "more_calls", "stall")
    ),
)


@contextlib.contextmanager
def hogs(count: int) -> Iterator[None]:
    started = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for hog in started:
            hog.kill()
            hog.wait()


def record(workload: Path, folder: Path, machine: str, trials: int, frame_us: int) -> None:
    """As in CI, all runs of one build come before those of the next."""
    changes = dict.fromkeys(case.change for case in CASES if case.machine == machine)
    with hogs(2 if machine == "loaded" else 0):
        for trial in range(trials):
            place = folder / machine / f"{trial:02}"
            place.mkdir(parents=True)
            for side, change in {"old": "same", **{change: change for change in changes}}.items():
                for run in range(RUNS_PER_SIDE):
                    subprocess.run([workload, change, str(frame_us), place / f"{side}{run}"], check=True)
                    zones = json.loads((place / f"{side}{run}.trace.json").read_bytes())["traceEvents"]
                    (place / f"{side}{run}.zones.json").write_text(json.dumps(zones))


def judge(zonetrace: Path, trial: Path, case: Case, form: str) -> int:
    old, new = (
        [trial / f"{side}{run}.{form}.json" for run in range(case.runs)] for side in ("old", case.change)
    )
    files: list[Path | str] = [*old, *new] if case.runs == 1 else ["--old", *old, "--new", *new]
    done = subprocess.run([zonetrace, "diff", *files, "--fail-above", "10%"], capture_output=True, text=True)
    if done.returncode not in (PASSED, FAILED, CANNOT_TELL):
        sys.exit(done.stderr)
    return done.returncode


def report(zonetrace: Path, folder: Path) -> bool:
    """Prints a line for each case that was recorded, and tells whether all met their targets."""
    print("MACHINE  CHANGE      RUNS  FORMAT   PASSED  FAILED  CANNOT_TELL  TARGET")
    all_met = True
    for case in CASES:
        trials = sorted(folder.glob(f"{case.machine}/*"))
        for form in FORMATS if trials else ():
            with ThreadPoolExecutor() as pool:
                jobs = [pool.submit(judge, zonetrace, trial, case, form) for trial in trials]
            statuses = Counter(job.result() for job in jobs)
            wrong = 20 * statuses[FAILED if case.change == "same" else PASSED] / len(trials)
            undecided = 20 * statuses[CANNOT_TELL] / len(trials)
            met = wrong <= case.wrong and undecided <= case.undecided and wrong + undecided <= case.either
            all_met &= met or form == "zones"
            verdict = "-" if form == "zones" else "met" if met else "MISSED"
            print(
                f"{case.machine:8} {case.change:11} {case.runs:4}  {form:8} {statuses[PASSED]:6}"
                f"  {statuses[FAILED]:6}  {statuses[CANNOT_TELL]:11}  {verdict}"
            )
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zonetrace", type=Path, default=BUILD / "zonetrace")
    parser.add_argument("--workload", type=Path, default=BUILD / "bench/gate/gate_workload")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the runs; those that it holds are only judged again"
    )
    parser.add_argument("--machine", choices=["loaded", "quiet"], help="record only this half")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--frame-us", type=int, default=1000, help="about how long a frame takes")
    options = parser.parse_args()

    # Two hogs load two cores, however many the machine has.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for machine in [options.machine] if options.machine else ["quiet", "loaded"]:
            if not (folder / machine).exists():
                record(options.workload, folder, machine, options.trials, options.frame_us)
        return 0 if report(options.zonetrace, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
