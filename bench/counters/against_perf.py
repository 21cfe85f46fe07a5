#!/usr/bin/env python3
"""Counts one command with `zonetrace stat` and with `perf stat`, in turns, and compares them."""

import argparse
import csv
import statistics
import subprocess
import tempfile
from pathlib import Path

EVENTS = ["task-clock", "page-faults"]


def count(tool: list[str], command: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder) / "rows.csv"
        subprocess.run(
            [*tool, "-e", ",".join(EVENTS), "-o", rows, "--", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return list(csv.reader(rows.read_text().splitlines()))[-len(EVENTS) :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zonetrace", default="build/release/zonetrace")
    parser.add_argument("--perf", default="perf")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    ratios: dict[str, list[float]] = {event: [] for event in EVENTS}
    for _ in range(options.rounds):
        ours = count([options.zonetrace, "stat", "--format", "csv"], options.command)
        theirs = count([options.perf, "stat", "-x,"], options.command)
        for event, (_, value, *_), (amount, unit, *_) in zip(EVENTS, ours, theirs, strict=True):
            ratios[event].append(float(value) / (float(amount) * (1e6 if unit == "msec" else 1)))
    for event, found in ratios.items():
        print(f"{event}: {statistics.median(found):.3f} of perf's ({min(found):.3f} to {max(found):.3f})")


if __name__ == "__main__":
    main()
