#!/usr/bin/env python3
"""Times the everyday queries of docs/tables.md and `summary`, each as a ratio to the load in the same run."""

import re
import statistics
import sys

from harness import ROOT, Job, compare, misses, parser_for, report, take_turns


def everyday_queries() -> dict[str, str]:
    """By the comment above each."""
    section = (ROOT / "docs/tables.md").read_text().split("### Everyday queries")[1]
    return dict(re.findall(r"^-- (.*)\n([^;]*);", section.split("```")[1], re.MULTILINE))


def main() -> int:
    parser = parser_for(__doc__, rounds=9)
    parser.add_argument("trace", help="an Android trace of about 250 MB")
    options = parser.parse_args()

    def job(sql: str) -> Job:
        return Job([options.zonetrace, "query", options.trace, sql])

    # A process for each, so that no query finds an index that another has built.
    load = job("select 1")
    queries = {title: job(sql) for title, sql in everyday_queries().items()}
    summary = Job([options.zonetrace, "summary", options.trace])
    take_turns([load, summary, *queries.values()], options.rounds)

    print(f"the load takes {load.milliseconds}; each query adds this share of it")
    for title, query in queries.items():
        added = statistics.median(a - b for a, b in zip(query.seconds[1:], load.seconds[1:], strict=True))
        report(title, added / load.median, f"{added * 1e3:.0f} ms", most=1)
    compare("summary, with its load", summary, load, most=3)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
