#!/usr/bin/env python3
"""Measures a load with every table built, then one count, beside `wc -l` on the same file."""

import argparse
import gzip
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

QUERY = "select count(*) from sched"


@dataclass
class Job:
    command: list[str]
    piped_from: Path | None = None
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    def run(self) -> None:
        feeder = (
            subprocess.Popen(["cat", self.piped_from], stdout=subprocess.PIPE) if self.piped_from else None
        )
        started = time.perf_counter()
        with subprocess.Popen(
            self.command,
            stdin=feeder.stdout if feeder else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.seconds.append(time.perf_counter() - started)
        if status != 0:
            sys.exit(f"failed: {' '.join(self.command)}")
        if feeder:
            feeder.communicate()
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * 1024)

    @property
    def median(self) -> float:
        """Without the first run, which warms the cache."""
        return statistics.median(self.seconds[1:])


def report(name: str, figure: float, target: float | None, detail: str) -> bool:
    met = target is None or figure <= target
    verdict = "" if target is None else f"{'within' if met else 'MISSES'} {target:g}"
    print(f"{name:<36}{figure:>7.2f}  {verdict:<12}{detail}")
    return met


def measure(zonetrace: str, trace: Path, larger: Path | None, rounds: int, scratch: Path) -> bool:
    packed, tiny = scratch / "trace.gz", scratch / "tiny.txt"
    with trace.open("rb") as text, gzip.open(packed, "wb", compresslevel=1) as out:
        shutil.copyfileobj(text, out)
    with trace.open("rb") as text:
        tiny.write_bytes(b"".join(itertools.islice((line for line in text if not line.startswith(b"#")), 10)))

    def load(path: Path | str, piped_from: Path | None = None) -> Job:
        return Job([zonetrace, "query", str(path), QUERY], piped_from)

    baseline, plain, small = Job(["wc", "-l", str(trace)]), load(trace), load(tiny)
    why_in_sql = Job([zonetrace, "query", str(trace), "select count(*) from why"])
    why = Job([zonetrace, "why", str(trace), "--name", "*", "--format", "csv"])
    streams = {"gzip": load(packed), "a pipe": load("-", trace)}
    large = load(larger) if larger else None
    # In turns, so that a noisy moment falls on all of them.
    for _ in range(rounds + 1):
        for job in [baseline, plain, why_in_sql, why, small, *streams.values(), *([large] if large else [])]:
            job.run()

    size = trace.stat().st_size
    times = f"{plain.median * 1e3:.0f} ms against {baseline.median * 1e3:.0f} ms"
    met = [
        report("time / wc -l", plain.median / baseline.median, 8, times),
        report("peak memory / text", plain.peak_bytes / size, 0.6, f"{plain.peak_bytes / 1e6:.0f} MB"),
    ]
    for name, job in {"in SQL": why_in_sql, "as CSV": why}.items():
        met.append(
            report(
                f"why for all slices {name} / load",
                job.median / plain.median,
                3,
                f"{job.median * 1e3:.0f} ms",
            )
        )
    for name, job in streams.items():
        report(f"time from {name} / wc -l", job.median / baseline.median, None, f"{job.median * 1e3:.0f} ms")
        met.append(
            report(
                f"peak memory from {name} / text", job.peak_bytes / size, 1, f"{job.peak_bytes / 1e6:.0f} MB"
            )
        )
    if larger and large:
        growth = larger.stat().st_size / size
        allowed = round(growth * 1.1, 1)
        met.append(report(f"time for {growth:.0f} times the input", large.median / plain.median, allowed, ""))
        met.append(
            report(
                f"memory for {growth:.0f} times the input", large.peak_bytes / plain.peak_bytes, allowed, ""
            )
        )
    met.append(report("ten lines, whole process, in ms", small.median * 1e3, 15, ""))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    parser.add_argument("--larger", type=Path, help="the same, ten times as long")
    parser.add_argument("--rounds", type=int, default=9, help="the median of this many runs counts")
    parser.add_argument("--zonetrace", default=str(Path(__file__).parents[1] / "build/release/zonetrace"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return (
            0
            if measure(options.zonetrace, options.trace, options.larger, options.rounds, Path(scratch))
            else 1
        )


if __name__ == "__main__":
    sys.exit(main())
