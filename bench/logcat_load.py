#!/usr/bin/env python3
"""Repeats a log in the layout `threadtime` to 250 MB, and measures its load beside `wc -l`."""

import argparse
from datetime import datetime, timedelta
from pathlib import Path

from harness import Job, compare, parser_for, report, run, take_turns

SIZE = 250_000_000
SECONDS = "%m-%d %H:%M:%S"
SECONDS_SIZE = len("12-13 10:32:20")


def repeat(log: Path, large: Path) -> None:
    """Each copy starts when the one before has ended."""
    lines = [line + b"\n" for line in log.read_bytes().split(b"\n") if line[:2].isdigit()]
    starts = {line[:SECONDS_SIZE] for line in lines}
    seconds = {start: datetime.strptime("2001-" + start.decode(), "%Y-" + SECONDS) for start in starts}
    length = max(seconds.values()) - min(seconds.values()) + timedelta(seconds=1)
    with large.open("wb") as out:
        while out.tell() < SIZE:
            spelt = {start: time.strftime(SECONDS).encode() for start, time in seconds.items()}
            out.writelines(spelt[line[:SECONDS_SIZE]] + line[SECONDS_SIZE:] for line in lines)
            seconds = {start: time + length for start, time in seconds.items()}


def measure(options: argparse.Namespace, scratch: Path) -> None:
    large = scratch / "logcat.txt"
    repeat(options.log, large)
    baseline = Job(["wc", "-l", large])
    load = Job([options.zonetrace, "query", large, "select count(*) from process"])
    summary = Job([options.zonetrace, "summary", large])
    take_turns([baseline, load, summary], options.rounds)

    compare("time / wc -l", load, baseline, most=5)
    report("peak memory / text", load.peak_bytes / large.stat().st_size, load.megabytes, most=0.5)
    compare("summary / load", summary, load)


if __name__ == "__main__":
    parser = parser_for(__doc__, rounds=11)
    parser.add_argument("log", type=Path, help="what 'adb logcat -d -v threadtime' printed")
    run(measure, parser)
