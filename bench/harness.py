"""What the benchmarks share: their flags, timed processes, and a figure beside its target."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"

# The names of the figures that missed their targets.
misses: list[str] = []


def parser_for(description: str | None, rounds: int = 0) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--zonetrace", type=lambda path: os.path.abspath(path), default=str(BUILD / "zonetrace")
    )
    if rounds:
        parser.add_argument("--rounds", type=int, default=rounds, help="the median of this many runs counts")
    return parser


@dataclass
class Job:
    command: Sequence[str | Path]
    piped_from: Path | None = None
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    def run(self) -> None:
        feeder = self.piped_from and subprocess.Popen(["cat", self.piped_from], stdout=subprocess.PIPE)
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
            sys.exit(f"failed: {' '.join(map(str, self.command))}")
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
        return f"{self.peak_bytes / 1e6:.1f} MB"


def take_turns(jobs: list[Job], rounds: int) -> None:
    """So that a noisy moment falls on all of them."""
    for _ in range(rounds + 1):
        for job in jobs:
            job.run()


def report(name: str, figure: float, detail: str = "", most: float = 0, least: float = 0) -> None:
    met = (least or figure) <= figure <= (most or figure)
    verdict = f"{'meets' if met else 'MISSES'} {most or least:g}" if most or least else ""
    print(f"  {name:<44}{figure:>7.2f}  {verdict:<12}{detail}", flush=True)
    if not met:
        misses.append(name)


def compare(name: str, top: Job, bottom: Job, most: float = 0, least: float = 0) -> None:
    report(name, top.median / bottom.median, f"{top.milliseconds} against {bottom.milliseconds}", most, least)


def run(measure: Callable[[argparse.Namespace, Path], None], parser: argparse.ArgumentParser) -> NoReturn:
    """Gives `measure` the options and a scratch folder. Exits with 1 if a figure missed its target."""
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args(), Path(scratch))
    sys.exit(1 if misses else 0)
