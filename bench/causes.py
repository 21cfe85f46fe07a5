"""How often zonetrace names the cause that was planted in a real recording. Needs tracefs, so usually root.

cmake --build --preset release --target zonetrace planted_causes && sudo python3 bench/causes.py
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import Any

from harness import BUILD, parser_for

# The zone: the causes that are right for the first row, and the thread that it must name.
PLANTED: dict[str, tuple[set[str], str | None]] = {
    "spinning": ({"running"}, None),
    "sleeping": ({"sleeping"}, None),
    "cpu_hog": ({"waiting_for_cpu"}, "hog"),
    "held_mutex": ({"sleeping"}, "holder"),
    "chain": ({"sleeping"}, "middle"),
    "synced_write": ({"io", "blocked"}, None),
}
# Each is planted in one of a run of zones called `frame`.
DIAGNOSES = ["own_work", "timed_sleep", "cpu_contention", "other_thread", "lock", "disk"]
SLOW_FRAME = 9


def ask(zonetrace: str, command: str, trace: Path, *flags: str) -> list[dict[str, Any]]:
    output = subprocess.check_output([zonetrace, command, str(trace), "--format", "json", *flags])
    rows: list[dict[str, Any]] = json.loads(output)
    return rows


def why(zonetrace: str, trace: Path, zone: str, *flags: str) -> list[dict[str, Any]]:
    return ask(zonetrace, "why", trace, "--name", zone, *flags)


def wrong_diagnosis(zonetrace: str, trace: Path, planted: str) -> str | None:
    """What `frames` said of the slow frame, or what `why` has most more of in it than in the median one."""
    frames = sorted(ask(zonetrace, "frames", trace), key=itemgetter("ts"))
    slow, median = frames[SLOW_FRAME], sorted(frames, key=itemgetter("dur"))[len(frames) // 2]
    if slow["diagnosis"] != planted:
        return f"frames: {slow['diagnosis']}"
    growth: Counter[str] = Counter()
    for frame, sign in (slow, 1), (median, -1):
        for row in ask(zonetrace, "why", trace, "--slice", str(frame["slice_id"])):
            growth[row["diagnosis"]] += sign * row["dur"]
    ((most, _),) = growth.most_common(1)
    return None if most == planted else f"why: {most}"


def wrong_cause(zonetrace: str, trace: Path, zone: str) -> str | None:
    """What `why` said, if that is not what was planted."""
    causes, thread = PLANTED[zone]
    first = why(zonetrace, trace, zone)[0]
    # A timer wakes the sleeper, so no thread may be blamed. A disk's wake-up may come through a worker.
    thread_is_right = first["other_name"] == thread or zone == "synced_write"
    if first["cause"] not in causes or not thread_is_right:
        return f"{first['cause']}, {first['other_name']}"
    if zone == "chain":
        steps = [(row["thread_name"], row["cause"]) for row in why(zonetrace, trace, zone, "--chain")]
        if steps[-2:] != [("middle", "sleeping"), ("worker", "running")]:
            return str(steps)
    return None


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "planted_causes")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    zonetrace, program = options.zonetrace, options.program.resolve()

    missed = False
    # Beside the program, as /tmp may be in memory, where a synced write does not wait.
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        trace = Path(folder) / "planted.trace"
        for zone in [*PLANTED, *DIAGNOSES]:
            mistake = wrong_cause if zone in PLANTED else wrong_diagnosis
            mistakes = []
            for _ in range(options.runs):
                record = [zonetrace, "record", "-o", str(trace), "--", str(program), zone]
                done = subprocess.run(record, cwd=folder, capture_output=True, text=True)
                if done.returncode != 0:
                    sys.exit(done.stderr)
                if wrong := mistake(zonetrace, trace, zone):
                    mistakes.append(wrong)
            print(f"{zone:14} {options.runs - len(mistakes)} of {options.runs} right", *mistakes, sep="; ")
            missed |= len(mistakes) > 0.05 * options.runs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
