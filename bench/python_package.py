#!/usr/bin/env python3
"""Measures the Python package: a load, a data frame, and a batch. Each run is a process of its own."""

import argparse
import itertools
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from harness import Job, compare, parser_for, report, run, take_turns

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
    print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, rows)


class Inside(Job):
    """One piece of WORK, which times itself, and so leaves out the start of Python."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__([sys.executable, "-W", "ignore", __file__, "--work", name, path])

    def run(self) -> None:
        seconds, peak_bytes, rows = subprocess.check_output(self.command).split()
        self.seconds.append(float(seconds))
        self.peak_bytes, self.rows = max(self.peak_bytes, int(peak_bytes)), int(rows)


def measure_load(program: str, trace: Path, rounds: int) -> None:
    command = Job([program, "query", trace, "select count(*) from sched"])
    call = Inside("load", trace)
    process = Job([sys.executable, "-c", f"import zonetrace; zonetrace.load({str(trace)!r})"])
    take_turns([command, call, process], rounds)
    compare("a whole Python process / the command", process, command)
    compare("load / the command", call, command, most=1.1)


def measure_frame(trace: Path, rounds: int) -> None:
    frame, loop, sifting = (Inside(name, trace) for name in ("frame", "loop", "sifting loop"))
    take_turns([frame, loop, sifting], rounds)
    if not frame.rows == loop.rows == sifting.rows:
        sys.exit(f"the data frames differ: {frame.rows} rows against {loop.rows} and {sifting.rows}")
    compare("a loop that sifts lines first / frame", sifting, frame)
    compare("a plain loop / load and data frame", loop, frame, least=30)


def measure_batch(program: str, trace: Path, rounds: int, scratch: Path) -> None:
    piece, few, many = scratch / "piece", scratch / "few", scratch / "many"
    with trace.open("rb") as text:
        piece.write_bytes(b"".join(itertools.islice(text, 50_000)))
    for folder, count in [(few, 20), (many, 200)]:
        folder.mkdir()
        for number in range(count):
            os.link(piece, folder / str(number))
    one, two, fewer = Inside("batch on 1", many), Inside("batch on 2", many), Inside("batch on 2", few)
    commands = [Job([program, "query", many, "--sql", QUERY, "--jobs", jobs]) for jobs in "12"]
    take_turns([one, two, fewer, *commands], rounds)
    compare("batch of 200: one core / two", one, two, least=1.7)
    compare("query of 200: one core / two", commands[0], commands[1], least=1.7)
    report("peak memory: 200 traces / 20", two.peak_bytes / fewer.peak_bytes, two.megabytes, most=1.1)


def measure(options: argparse.Namespace, scratch: Path) -> None:
    if options.work:
        return work(options.work, str(options.trace))
    if options.only in (None, "load"):
        measure_load(options.zonetrace, options.trace, options.rounds)
    if options.only in (None, "frame"):
        measure_frame(options.trace, options.rounds)
    if options.only in (None, "batch"):
        measure_batch(options.zonetrace, options.trace, options.rounds, scratch)


if __name__ == "__main__":
    parser = parser_for(__doc__, rounds=5)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB, with a TGID column")
    parser.add_argument("--only", choices=["load", "frame", "batch"])
    parser.add_argument("--work", help=argparse.SUPPRESS)
    run(measure, parser)
