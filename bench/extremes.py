#!/usr/bin/env python3
"""Shows that no shape of trace makes a command quadratic: CPU time at N items against that at N/10."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import parser_for

# Linear work gives 10 and quadratic work 100. Sorting, and tables that outgrow the caches, lie between.
MOST_GROWTH = 30
# A shorter run is mostly the start of the process.
LEAST_SECONDS = 0.02

Shape = Callable[[int], Iterator[str]]


def line(step: int, tid: int, event: str, pid: int = 100) -> str:
    return f"t{tid}-{tid} ({pid}) [000] d..2 {1000 + step // 100_000}.{step % 100_000:05d}0: {event}\n"


def marker(step: int, text: str, tid: int = 100, pid: int = 100) -> str:
    return line(step, tid, f"tracing_mark_write: {text}", pid)


def switch(step: int, tid: int, to: int) -> str:
    return line(
        step,
        tid,
        f"sched_switch: prev_comm=t{tid} prev_pid={tid} prev_prio=120 prev_state=S"
        f" ==> next_comm=t{to} next_pid={to} next_prio=120",
    )


def word(number: int) -> str:
    """Without digits, which `base_name` would drop."""
    return str(number).translate(str.maketrans("0123456789", "ghijklmnop"))


def threads(n: int) -> Iterator[str]:
    for i in range(n):
        tid = 100 + i
        yield marker(4 * i, "B|100|work", tid)
        yield line(4 * i + 1, tid, f"sched_waking: comm=t{tid + 1} pid={tid + 1} prio=120 target_cpu=000")
        yield marker(4 * i + 2, "E|100", tid)
        yield switch(4 * i + 3, tid, tid + 1)


def processes(n: int) -> Iterator[str]:
    for i in range(n):
        yield marker(2 * i, f"B|{100 + i}|work", 100 + i, 100 + i)
        yield marker(2 * i + 1, f"E|{100 + i}", 100 + i, 100 + i)


def names(n: int) -> Iterator[str]:
    for i in range(n):
        yield marker(2 * i, f"B|100|{word(i)}")
        yield marker(2 * i + 1, "E|100")


def open_async(n: int) -> Iterator[str]:
    """All are open at once, and every other one ends."""
    yield from (marker(i, f"S|100|load|{i}") for i in range(n))
    yield from (marker(n + i, f"F|100|load|{i}") for i in range(0, n, 2))


def unmatched_begins(n: int) -> Iterator[str]:
    """One frame in twenty leaves a slice open."""
    for i in range(n):
        yield marker(2 * i, "B|100|frame")
        if i % 20 != 0:
            yield marker(2 * i + 1, "E|100")


def reverse(n: int) -> Iterator[str]:
    for i in reversed(range(n)):
        yield switch(3 * i + 2, 100 + i % 2, 101 - i % 2)
        yield marker(3 * i + 1, "E|100", 100 + i % 2)
        yield marker(3 * i, "B|100|work", 100 + i % 2)


def as_json(event: Callable[[int], dict[str, object]]) -> Shape:
    usual = {"ph": "X", "name": "work", "cat": "app", "pid": 100, "tid": 100, "dur": 5}
    return lambda n: (json.dumps(usual | {"ts": 10 * i} | event(i)) + "\n" for i in range(n))


SHAPES: dict[str, Shape] = {
    "threads": threads,
    "processes": processes,
    "names": names,
    "counters": lambda n: (marker(i, f"C|100|{word(i)}|{i}") for i in range(n)),
    "open async": open_async,
    "unmatched begins": unmatched_begins,
    "reverse": reverse,
    "JSON threads": as_json(lambda i: {"tid": 100 + i}),
    "JSON names": as_json(lambda i: {"name": word(i)}),
    "JSON open async": as_json(lambda i: {"ph": "b", "id": i}),
    "JSON reverse": as_json(lambda i: {"ts": 10**9 - 10 * i}),
}

# In this order, since some read what an earlier one wrote.
JOBS = {
    "load": ["query", "trace", "select count(*) from slice"],
    "summary": ["summary", "trace"],
    "to perfetto": ["convert", "trace", "-o", "out.pftrace"],
    "from perfetto": ["query", "out.pftrace", "select count(*) from slice"],
    "to chrome": ["convert", "trace", "-o", "out.json"],
    "to systrace": ["convert", "trace", "-o", "out.txt"],
    "to sqlite": ["convert", "trace", "-o", "out.db"],
    "cut": ["convert", "trace", "--from", "+1ms", "-o", "cut.pftrace"],
    "view": ["view", "trace", "-o", "out.html"],
    "from page": ["query", "out.html", "select count(*) from slice"],
}


def cpu_seconds(command: list[str], folder: Path, most: int) -> float:
    """A run is ended after `most` seconds, and counts as endless."""
    with tempfile.TemporaryFile() as errors:
        limited = ["sh", "-c", f'ulimit -t {most} && exec "$@"', "sh", *command]
        with subprocess.Popen(limited, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds: float = usage.ru_utime + usage.ru_stime
        if status != 0 and seconds < most - 1:
            errors.seek(0)
            sys.exit(f"failed: {' '.join(command)}\n{errors.read().decode()}")
    return seconds if status == 0 else float("inf")


def measure(options: argparse.Namespace, shape: Shape, items: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "trace").open("w") as trace:
            trace.writelines(shape(items))
        return {
            name: cpu_seconds([options.zonetrace, *arguments], Path(scratch), options.most_seconds)
            for name, arguments in JOBS.items()
        }


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--items", type=int, default=1_000_000, help="N")
    parser.add_argument("--shapes", default="*", help=f"a pattern, for some of: {', '.join(SHAPES)}")
    parser.add_argument("--most-seconds", type=int, default=60, help="of CPU time, for one command")
    options = parser.parse_args()

    print(f"growth from N/10 to N, and seconds at N; ! marks more than {MOST_GROWTH}")
    print(" " * 17 + "".join(f"{job:>14}" for job in JOBS))
    met = True
    for name in fnmatch.filter(SHAPES, options.shapes):
        small, large = (measure(options, SHAPES[name], n) for n in (options.items // 10, options.items))
        cells = []
        for job in JOBS:
            growth = large[job] / max(small[job], LEAST_SECONDS)
            met &= growth <= MOST_GROWTH
            cells.append(f"{'' if growth <= MOST_GROWTH else '!'}{growth:.0f}x {large[job]:.2f}")
        print(f"{name:<17}" + "".join(f"{cell:>14}" for cell in cells), flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
