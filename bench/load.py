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
# gzip's own code is slower than zlib, and would flatter us.
INFLATE = """import sys, zlib
stream, file = zlib.decompressobj(31), open(sys.argv[1], "rb")
while piece := file.read(16384): stream.decompress(piece)"""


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

    @property
    def milliseconds(self) -> str:
        return f"{self.median * 1e3:.0f} ms"

    @property
    def megabytes(self) -> str:
        return f"{self.peak_bytes / 1e6:.0f} MB"


def report(name: str, figure: float, target: float | None, detail: str) -> bool:
    met = target is None or figure <= target
    verdict = "" if target is None else f"{'within' if met else 'MISSES'} {target:g}"
    print(f"  {name:<36}{figure:>7.2f}  {verdict:<12}{detail}")
    return met


def load(zonetrace: str, path: Path | str, piped_from: Path | None = None) -> Job:
    return Job([zonetrace, "query", str(path), QUERY], piped_from)


def take_turns(jobs: list[Job], rounds: int) -> None:
    """So that a noisy moment falls on all of them."""
    for _ in range(rounds + 1):
        for job in jobs:
            job.run()


def measure_text(zonetrace: str, trace: Path, peer: str | None, rounds: int, scratch: Path) -> bool:
    query_file = scratch / "query.sql"
    query_file.write_text(QUERY + ";\n")
    baseline, ours = Job(["wc", "-l", str(trace)]), load(zonetrace, trace)
    peers = [Job([peer, "-q", str(query_file), str(trace)])] if peer else []
    take_turns([baseline, ours, *peers], rounds)

    print(trace.name)
    times = f"{ours.milliseconds} against {baseline.milliseconds}"
    met = [
        report("time / wc -l", ours.median / baseline.median, 5, times),
        report("peak memory / text", ours.peak_bytes / trace.stat().st_size, 0.5, ours.megabytes),
    ]
    for job in peers:
        report("trace_processor's time / ours", job.median / ours.median, None, job.milliseconds)
        report("trace_processor's memory / ours", job.peak_bytes / ours.peak_bytes, None, job.megabytes)
    return all(met)


def measure_other_forms(zonetrace: str, trace: Path, rounds: int, scratch: Path) -> bool:
    packed, tiny = scratch / "trace.gz", scratch / "tiny.txt"
    with trace.open("rb") as text, gzip.open(packed, "wb", compresslevel=1) as out:
        shutil.copyfileobj(text, out)
    with trace.open("rb") as text:
        tiny.write_bytes(b"".join(itertools.islice((line for line in text if not line.startswith(b"#")), 10)))
    plain, small = load(zonetrace, trace), load(zonetrace, tiny)
    streams = {"gzip": load(zonetrace, packed), "a pipe": load(zonetrace, "-", trace)}
    whys = {
        "in SQL": Job([zonetrace, "query", str(trace), "select count(*) from why"]),
        "as CSV": Job([zonetrace, "why", str(trace), "--name", "*", "--format", "csv"]),
    }
    inflating = Job([sys.executable, "-c", INFLATE, str(packed)])
    take_turns([plain, small, inflating, *streams.values(), *whys.values()], rounds)

    print(f"{trace.name}, in other ways")
    met = [report("ten lines, whole process, in ms", small.median * 1e3, 15, "")]
    report("time from gzip / zlib alone", streams["gzip"].median / inflating.median, None, "")
    for name, job in streams.items():
        report(f"time from {name} / load", job.median / plain.median, None, job.milliseconds)
        share = job.peak_bytes / trace.stat().st_size
        met.append(report(f"peak memory from {name} / text", share, 1, job.megabytes))
    for name, job in whys.items():
        met.append(
            report(f"why for all slices {name} / load", job.median / plain.median, 3, job.milliseconds)
        )
    return all(met)


def measure_growth(zonetrace: str, trace: Path, larger: Path, rounds: int) -> bool:
    plain, large = load(zonetrace, trace), load(zonetrace, larger)
    take_turns([plain, large], rounds)

    growth = larger.stat().st_size / trace.stat().st_size
    allowed = round(growth * 1.1, 1)
    print(f"{larger.name}, {growth:.0f} times as long")
    in_time = report("time / the shorter's", large.median / plain.median, allowed, large.milliseconds)
    in_memory = report(
        "memory / the shorter's", large.peak_bytes / plain.peak_bytes, allowed, large.megabytes
    )
    return in_time and in_memory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    parser.add_argument("others", type=Path, nargs="*", help="more such traces, for the plain load alone")
    parser.add_argument("--larger", type=Path, help="the first trace, ten times as long")
    parser.add_argument("--trace-processor", metavar="PATH", help="time Perfetto's trace_processor_shell too")
    parser.add_argument("--rounds", type=int, default=9, help="the median of this many runs counts")
    parser.add_argument("--zonetrace", default=str(Path(__file__).parents[1] / "build/release/zonetrace"))
    options = parser.parse_args()
    zonetrace, rounds = options.zonetrace, options.rounds
    with tempfile.TemporaryDirectory() as scratch:
        met = [
            measure_text(zonetrace, trace, options.trace_processor, rounds, Path(scratch))
            for trace in [options.trace, *options.others]
        ]
        met.append(measure_other_forms(zonetrace, options.trace, rounds, Path(scratch)))
    if options.larger:
        met.append(measure_growth(zonetrace, options.trace, options.larger, rounds))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
