#!/usr/bin/env python3
"""Converts a text trace to Perfetto's protobuf, and measures the load of the one against the other."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Job, parser_for, report, take_turns
from load import load

ROWS = (
    "select count(*), total(ts % 1000003), total(dur) from sched union all "
    "select count(*), total(ts % 1000003), total(dur) from slice union all "
    "select count(*), total(ts % 1000003), total(value) from counter"
)


def measure(zonetrace: str, text: Path, protobuf: Path, rounds: int) -> bool:
    conversion = Job([zonetrace, "convert", str(text), "--format", "perfetto", "-o", str(protobuf)])
    conversion.run()
    sums = [subprocess.check_output([zonetrace, "query", path, ROWS]) for path in (text, protobuf)]
    if sums[0] != sums[1]:
        sys.exit("the two files do not hold the same rows")

    old, new = load(zonetrace, text), load(zonetrace, protobuf)
    take_turns([old, new], rounds)

    size, took = protobuf.stat().st_size, conversion.seconds[0]
    report("size / text", size / text.stat().st_size, None, f"{size / 1e6:.0f} MB")
    report("conversion / load of the text", took / old.median, None, f"{took:.1f} s")
    times = f"{new.milliseconds} against {old.milliseconds}"
    peaks = f"{new.peak_bytes / 1e6:.1f} MB against {old.peak_bytes / 1e6:.1f} MB"
    met = [
        report("load time / text's", new.median / old.median, 1, times),
        report("peak memory / text's", new.peak_bytes / old.peak_bytes, 1, peaks),
    ]
    return all(met)


def main() -> int:
    parser = parser_for(__doc__, rounds=21)
    parser.add_argument("trace", type=Path, help="a plain text trace of about 250 MB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        protobuf = Path(scratch) / "trace.pftrace"
        return 0 if measure(options.zonetrace, options.trace, protobuf, options.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
