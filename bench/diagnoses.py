"""How often zonetrace names the cause that was planted in a simulated phone, and counts its drops right.

cmake --build --preset release --target zonetrace && python3 bench/diagnoses.py
"""

import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from harness import parser_for
from phone.cases import Case, all_cases, simulate
from phone.ftrace_text import ftrace_text
from phone.perfetto import perfetto
from phone.plants import PLANTS
from phone.score import DROPS, FIRST_FINDING, QUIET, SURFACE, Score, score_run

TARGET = 0.95
MISTAKES_SHOWN = 4
DIAGNOSES = [*PLANTS, "previous_frame"]
CHECKS = [DROPS, SURFACE, FIRST_FINDING, QUIET]


def score_case(zonetrace: str, case: Case, keep: Path | None = None) -> Score:
    """With `keep`, a run with mistakes is stored there, and the first few are printed."""
    run = simulate(case)
    is_text = case.form.startswith("text")
    trace = ftrace_text(run) if is_text else perfetto(run)
    score = score_run(zonetrace, run, trace)
    if keep and score.mistakes:
        keep.mkdir(parents=True, exist_ok=True)
        path = keep / f"{case.name}.{'txt' if is_text else 'pftrace'}"
        path.write_bytes(trace)
        setup = run.phone.setup
        traits = [*run.planted, f"{setup.buffers} buffers", *["discards"] * setup.discards]
        print(f"{path} ({', '.join(traits)})", *score.mistakes[:MISTAKES_SHOWN], sep="\n  ", flush=True)
    return score


def markdown(total: Score) -> Iterator[str]:
    def shown(share: float | None) -> str:
        return "-" if share is None else f"{share:.3f}"

    yield "| Diagnosis | Frames | Precision | Recall |\n|---|--:|--:|--:|"
    for name in DIAGNOSES:
        if (frames := total.right[name] + total.missed[name]) or total.wrongly_given[name]:
            yield f"| `{name}` | {frames} | {shown(total.precision(name))} | {shown(total.recall(name))} |"
    yield "\n| Check | Right | Share |\n|---|--:|--:|"
    for name in CHECKS:
        right = total.right[name]
        yield f"| {name} | {right} of {right + total.missed[name]} | {shown(total.recall(name))} |"


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument(
        "patterns", nargs="*", help="only the cases whose names hold one of these; * is a wildcard"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="each gives another set of runs")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth of those cases")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="print the mistakes, and store their traces here"
    )
    parser.add_argument("--list", action="store_true", help="print the names of the cases, and run none")
    options = parser.parse_args()

    patterns = [f"*{pattern}*" for pattern in options.patterns] or ["*"]
    cases = [case for seed in options.seeds for case in all_cases(seed)]
    cases = [case for case in cases if any(fnmatch(case.name, one) for one in patterns)][:: options.every]
    if not cases:
        parser.error("no case has such a name; --list shows them")
    if options.list:
        print(*(case.name for case in cases), sep="\n")
        return 0

    total = Score()
    for case in cases:
        total.add(score_case(options.zonetrace, case, options.keep))
    print(f"{len(cases)} simulated runs\n", *markdown(total), sep="\n")
    shares = [share(name) for name in DIAGNOSES + CHECKS for share in (total.precision, total.recall)]
    return int(any(share is not None and share < TARGET for share in shares))


if __name__ == "__main__":
    sys.exit(main())
