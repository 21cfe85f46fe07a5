#!/usr/bin/env python3
"""Writes a large method trace, and measures how many of its records load in a second."""

import argparse
import random
import struct
from pathlib import Path

from harness import parser_for, report, run, take_turns
from load import load

THREADS, METHODS, DEEPEST = 20, 20_000, 60


def write_trace(path: Path, records: int) -> None:
    """Version 3, with both clocks. Threads take turns in short runs, and a few methods get most calls."""
    chance = random.Random(1)
    text = f"*version\n3\nclock=dual\nnum-method-calls={records}\nvm=art\npid=1000\n*threads\n"
    text += "".join(f"{1000 + i}\tthread {i}\n" for i in range(THREADS)) + "*methods\n"
    text += "".join(f"{i * 4:#x}\tcom.example.C{i // 9}\tm{i}\t(IJ)V\tC.java\n" for i in range(METHODS))
    stacks: list[list[int]] = [[] for _ in range(THREADS)]
    record, thread = struct.Struct("<HIII"), 0
    with path.open("wb") as out:
        out.write((text + "*end\n").encode() + struct.pack("<4sHHQH14x", b"SLOW", 3, 32, 10**9, record.size))
        for time in range(records):
            if chance.random() < 0.05:
                thread = chance.randrange(THREADS)
            stack = stacks[thread]
            if chance.random() < len(stack) / DEEPEST:
                method = stack.pop() | 1
            else:
                stack.append(method := int(METHODS * chance.random() ** 4) * 4)
            out.write(record.pack(1000 + thread, method, time, time * 2))


def measure(options: argparse.Namespace, scratch: Path) -> None:
    path: Path = options.keep or scratch / "methods.trace"
    write_trace(path, options.records)
    job = load(options.zonetrace, path)
    take_turns([job], options.rounds)
    report("million records a second", options.records / job.median / 1e6, job.milliseconds, least=5)
    report("peak memory / file", job.peak_bytes / path.stat().st_size, job.megabytes)


if __name__ == "__main__":
    parser = parser_for(__doc__, rounds=7)
    parser.add_argument("--records", type=int, default=10_000_000)
    parser.add_argument("--keep", type=Path, help="write the trace here")
    run(measure, parser)
