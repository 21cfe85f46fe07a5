#!/usr/bin/env python3
"""Measures the Python package: a load, a data frame, and a batch. Each run is a process of its own."""

import argparse
import itertools
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import zonetrace

QUERY = "select thread_name, sum(dur) from sched group by 1 order by 2 desc limit 5"
SWITCH = re.compile(
    r"\s*.+-\d+\s+\(.+\)\s+\[(\d+)\]\s+\S+\s+(\d+)\.(\d+): sched_switch: prev_comm=.* prev_pid=\d+ "
    r"prev_prio=-?\d+ prev_state=(\S+) ==> next_comm=(.*) next_pid=(\d+) next_prio=(-?\d+)"
)


def frame_by_loop(lines: Iterable[str]) -> int:
    import pandas

    rows: list[list[object]] = []
    running: dict[str, tuple[int, list[object]]] = {}
    for line in lines:
        if match := SWITCH.match(line):
            cpu, seconds, fraction, state, name, tid, priority = match.groups()
            ts = int(seconds + fraction.ljust(9, "0"))
            if cpu in running:
                since, row = running[cpu]
                row[1:3] = ts - since, state
            rows.append([ts, None, None, int(cpu), int(tid), name, int(priority)])
            running[cpu] = ts, rows[-1]
    columns = ["ts", "dur", "end_state", "cpu", "tid", "thread_name", "priority"]
    return len(pandas.DataFrame(rows, columns=columns))


def lines_of(path: str) -> Iterable[str]:
    with open(path, errors="replace") as text:
        yield from text


# Each gives a count of rows.
WORK: dict[str, Callable[[str], int]] = {
    "load": lambda path: len(zonetrace.load(path).sched()),
    "frame": lambda path: len(zonetrace.load(path).sched().to_pandas()),
    "loop": lambda path: frame_by_loop(lines_of(path)),
    "sifting loop": lambda path: frame_by_loop(line for line in lines_of(path) if "sched_switch" in line),
    "batch on 1": lambda folder: len(zonetrace.batch(folder, QUERY, jobs=1, progress=False)),
    "batch on 2": lambda folder: len(zonetrace.batch(folder, QUERY, jobs=2, progress=False)),
}


def work(name: str, path: str) -> None:
    if name == "frame" or name.endswith("loop"):
        import pandas  # noqa: F401 (neither side is charged for it)
    started = time.perf_counter()
    rows = WORK[name](path)
    print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, rows)


Run = Callable[[], list[float]]


def inside(name: str, path: Path) -> Run:
    """Seconds, peak MB and rows."""
    command = [sys.executable, "-W", "ignore", __file__, "--work", name, str(path)]
    return lambda: [float(word) for word in subprocess.check_output(command).split()]


def whole(*command: str | Path) -> Run:
    def run() -> list[float]:
        started = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return [time.perf_counter() - started]

    return run


def medians(rounds: int, *runs: Run) -> list[list[float]]:
    """In turns, so that a noisy moment falls on all of them."""
    results = [[run() for run in runs] for _ in range(rounds)]
    return [list(map(statistics.median, zip(*each, strict=True))) for each in zip(*results, strict=True)]


def report(name: str, top: float, bottom: float, least: float = 0, most: float = 0) -> bool:
    met = least <= top / bottom <= (most or float("inf"))
    verdict = f"{'meets' if met else 'MISSES'} {least or most:g}" if least or most else ""
    print(f"{name:<44}{top / bottom:>6.2f}  {verdict:<12}{top:.3f} against {bottom:.3f}", flush=True)
    return met


def measure_load(program: Path, trace: Path, rounds: int) -> bool:
    script = f"import zonetrace; zonetrace.load({str(trace)!r})"
    command, call, process = medians(
        rounds,
        whole(program, "query", trace, "select count(*) from sched"),
        inside("load", trace),
        whole(sys.executable, "-c", script),
    )
    report("a whole Python process / the command, s", process[0], command[0])
    return report("load / the command, s", call[0], command[0], most=1.1)


def measure_frame(_: Path, trace: Path, rounds: int) -> bool:
    frame, loop, sifting = medians(
        rounds, *(inside(name, trace) for name in ("frame", "loop", "sifting loop"))
    )
    if not frame[2] == loop[2] == sifting[2]:
        sys.exit(f"the data frames differ: {frame[2]} rows against {loop[2]} and {sifting[2]}")
    report("a loop that sifts lines first / frame, s", sifting[0], frame[0])
    return report("a plain loop / load and data frame, s", loop[0], frame[0], least=30)


def measure_batch(program: Path, trace: Path, rounds: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch, trace.open("rb") as text:
        piece, few, many = Path(scratch, "piece"), Path(scratch, "few"), Path(scratch, "many")
        piece.write_bytes(b"".join(itertools.islice(text, 50_000)))
        for folder, count in [(few, 20), (many, 200)]:
            folder.mkdir()
            for number in range(count):
                os.link(piece, folder / str(number))
        one, two, fewer, command_on_one, command_on_two = medians(
            rounds,
            inside("batch on 1", many),
            inside("batch on 2", many),
            inside("batch on 2", few),
            *(whole(program, "query", many, "--sql", QUERY, "--jobs", jobs) for jobs in "12"),
        )
    return all(
        [
            report("batch of 200: one core / two, s", one[0], two[0], least=1.7),
            report("query of 200: one core / two, s", command_on_one[0], command_on_two[0], least=1.7),
            report("peak memory: 200 traces / 20, MB", two[1], fewer[1], most=1.1),
        ]
    )


def main() -> int:
    parts = {"load": measure_load, "frame": measure_frame, "batch": measure_batch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB, with a TGID column")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=5, help="the median of this many runs counts")
    parser.add_argument(
        "--zonetrace", type=Path, default=Path(__file__).parents[1] / "build/release/zonetrace"
    )
    parser.add_argument("--work", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(options.work, str(options.trace))
        return 0
    chosen = [parts[options.only]] if options.only else parts.values()
    return 0 if all([part(options.zonetrace, options.trace, options.rounds) for part in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
