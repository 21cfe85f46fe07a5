#!/usr/bin/env python3
"""Measures a load with every table built, then one count, beside `wc -l` on the same file."""

import argparse
import gzip
import itertools
import shutil
import sys
from pathlib import Path

from harness import Job, compare, parser_for, report, run, take_turns

QUERY = "select count(*) from sched"
# gzip's own code is slower than zlib, and would flatter us.
INFLATE = """import sys, zlib
stream, file = zlib.decompressobj(31), open(sys.argv[1], "rb")
while piece := file.read(16384): stream.decompress(piece)"""


def load(zonetrace: str, path: Path | str, piped_from: Path | None = None) -> Job:
    return Job([zonetrace, "query", path, QUERY], piped_from)


def measure_text(zonetrace: str, trace: Path, peer: str | None, rounds: int, scratch: Path) -> None:
    query_file = scratch / "query.sql"
    query_file.write_text(QUERY + ";\n")
    baseline, ours = Job(["wc", "-l", trace]), load(zonetrace, trace)
    peers = [Job([peer, "-q", query_file, trace])] if peer else []
    take_turns([baseline, ours, *peers], rounds)

    print(trace.name)
    compare("time / wc -l", ours, baseline, most=5)
    report("peak memory / text", ours.peak_bytes / trace.stat().st_size, ours.megabytes, most=0.5)
    for job in peers:
        compare("trace_processor's time / ours", job, ours)
        report("trace_processor's memory / ours", job.peak_bytes / ours.peak_bytes, job.megabytes)


def measure_other_forms(zonetrace: str, trace: Path, rounds: int, scratch: Path) -> None:
    packed, tiny = scratch / "trace.gz", scratch / "tiny.txt"
    with trace.open("rb") as text, gzip.open(packed, "wb", compresslevel=1) as out:
        shutil.copyfileobj(text, out)
    with trace.open("rb") as text:
        tiny.write_bytes(b"".join(itertools.islice((line for line in text if not line.startswith(b"#")), 10)))
    plain, small = load(zonetrace, trace), load(zonetrace, tiny)
    streams = {"gzip": load(zonetrace, packed), "a pipe": load(zonetrace, "-", trace)}
    whys = {
        "in SQL": Job([zonetrace, "query", trace, "select count(*) from why"]),
        "as CSV": Job([zonetrace, "why", trace, "--name", "*", "--format", "csv"]),
    }
    inflating = Job([sys.executable, "-c", INFLATE, packed])
    take_turns([plain, small, inflating, *streams.values(), *whys.values()], rounds)

    print(f"{trace.name}, in other ways")
    report("ten lines, whole process, in ms", small.median * 1e3, most=15)
    compare("time from gzip / zlib alone", streams["gzip"], inflating)
    for name, job in streams.items():
        compare(f"time from {name} / load", job, plain)
        share = job.peak_bytes / trace.stat().st_size
        report(f"peak memory from {name} / text", share, job.megabytes, most=1)
    for name, job in whys.items():
        compare(f"why for all slices {name} / load", job, plain, most=3)


def measure_growth(zonetrace: str, trace: Path, larger: Path, rounds: int) -> None:
    plain, large = load(zonetrace, trace), load(zonetrace, larger)
    take_turns([plain, large], rounds)

    growth = larger.stat().st_size / trace.stat().st_size
    allowed = round(growth * 1.1, 1)
    print(f"{larger.name}, {growth:.0f} times as long")
    compare("time / the shorter's", large, plain, most=allowed)
    report("memory / the shorter's", large.peak_bytes / plain.peak_bytes, large.megabytes, most=allowed)


def measure(options: argparse.Namespace, scratch: Path) -> None:
    for trace in [options.trace, *options.others]:
        measure_text(options.zonetrace, trace, options.trace_processor, options.rounds, scratch)
    measure_other_forms(options.zonetrace, options.trace, options.rounds, scratch)
    if options.larger:
        measure_growth(options.zonetrace, options.trace, options.larger, options.rounds)


if __name__ == "__main__":
    parser = parser_for(__doc__, rounds=9)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    parser.add_argument("others", type=Path, nargs="*", help="more such traces, for the plain load alone")
    parser.add_argument("--larger", type=Path, help="the first trace, ten times as long")
    parser.add_argument("--trace-processor", metavar="PATH", help="time Perfetto's trace_processor_shell too")
    run(measure, parser)
