#!/usr/bin/env python3
"""Measures a load with every table built, then one count, beside `wc -l` on the same file."""

import gzip
import itertools
import shutil
import sys
import tempfile
from pathlib import Path

from harness import Job, parser_for, report, take_turns

QUERY = "select count(*) from sched"
# gzip's own code is slower than zlib, and would flatter us.
INFLATE = """import sys, zlib
stream, file = zlib.decompressobj(31), open(sys.argv[1], "rb")
while piece := file.read(16384): stream.decompress(piece)"""


def load(zonetrace: str, path: Path | str, piped_from: Path | None = None) -> Job:
    return Job([zonetrace, "query", path, QUERY], piped_from)


def measure_text(zonetrace: str, trace: Path, peer: str | None, rounds: int, scratch: Path) -> bool:
    query_file = scratch / "query.sql"
    query_file.write_text(QUERY + ";\n")
    baseline, ours = Job(["wc", "-l", trace]), load(zonetrace, trace)
    peers = [Job([peer, "-q", query_file, trace])] if peer else []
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
        "in SQL": Job([zonetrace, "query", trace, "select count(*) from why"]),
        "as CSV": Job([zonetrace, "why", trace, "--name", "*", "--format", "csv"]),
    }
    inflating = Job([sys.executable, "-c", INFLATE, packed])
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
    parser = parser_for(__doc__, rounds=9)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    parser.add_argument("others", type=Path, nargs="*", help="more such traces, for the plain load alone")
    parser.add_argument("--larger", type=Path, help="the first trace, ten times as long")
    parser.add_argument("--trace-processor", metavar="PATH", help="time Perfetto's trace_processor_shell too")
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
