#!/usr/bin/env python3
"""Converts a text trace to Perfetto's protobuf, and measures the load of the one against the other."""

import argparse
import subprocess
import sys
from pathlib import Path

from harness import Job, compare, parser_for, report, run, take_turns
from load import load

ROWS = (
    "select count(*), total(ts % 1000003), total(dur) from sched union all "
    "select count(*), total(ts % 1000003), total(dur) from slice union all "
    "select count(*), total(ts % 1000003), total(value) from counter"
)


def measure(options: argparse.Namespace, scratch: Path) -> None:
    zonetrace, text, protobuf = options.zonetrace, options.trace, scratch / "trace.pftrace"
    conversion = Job([zonetrace, "convert", text, "--format", "perfetto", "-o", protobuf])
    conversion.run()
    sums = [subprocess.check_output([zonetrace, "query", path, ROWS]) for path in (text, protobuf)]
    if sums[0] != sums[1]:
        sys.exit("the two files do not hold the same rows")

    old, new = load(zonetrace, text), load(zonetrace, protobuf)
    take_turns([old, new], options.rounds)

    size, took = protobuf.stat().st_size, conversion.seconds[0]
    report("size / text", size / text.stat().st_size, f"{size / 1e6:.0f} MB")
    report("conversion / load of the text", took / old.median, f"{took:.1f} s")
    compare("load time / text's", new, old, most=1)
    peaks = f"{new.megabytes} against {old.megabytes}"
    report("peak memory / text's", new.peak_bytes / old.peak_bytes, peaks, most=1)


if __name__ == "__main__":
    parser = parser_for(__doc__, rounds=21)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    run(measure, parser)
