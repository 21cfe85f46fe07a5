"""Small inputs whose answers can be worked out on paper."""

import json
from pathlib import Path

from running import run

MS = 1_000_000
# Written by the first release. It must never change.
VERSION_1 = Path(__file__).parents[1] / "promises/0.1/stored/profile.json"


def saved(threads, **run_facts):
    """A saved profile from {thread: {"a;b": (calls, total ms)}}, with parents first."""
    document = {"format": "zonetrace-profile", "version": 1, **run_facts, "threads": []}
    for number, (thread, paths) in enumerate(threads.items()):
        rows = []
        for path, (calls, total, *samples) in paths.items():
            parent, _, name = path.rpartition(";")
            rows.append(
                {"name": name, "calls": calls, "total_ns": round(total * MS), "samples": sum(samples)}
            )
            if parent:
                rows[-1]["parent"] = list(paths).index(parent)
        document["threads"].append({"name": thread, "id": 100 + number, "paths": rows})
    return json.dumps(document).encode()


GAME = saved(
    {
        "main": {
            "frame": (10, 100),
            "frame;physics": (10, 60),
            "frame;physics;alloc": (30, 15),
            "frame;render": (10, 30),
            "frame;render;alloc": (10, 5),
        },
        "audio": {"mix": (4, 20), "mix;mix": (4, 8)},
    }
)


def trace(*markers):
    """A trace from (ms, tid, marker)."""
    return "".join(
        f"t{tid}-{tid} ( 10) [000] ...1 {100 + ms / 1000:.6f}: tracing_mark_write: {marker}\n"
        for ms, tid, marker in markers
    ).encode()


FRAMES = trace(
    (0, 10, "B|10|Choreographer#doFrame 7001"),
    (1, 10, "B|10|draw"),
    (2, 11, "B|10|decode"),
    (3, 11, "S|10|launching|1"),
    (4, 10, "E|10"),
    (6, 11, "E|10"),
    (10, 10, "E|10"),
    (15, 11, "F|10|launching|1"),
    (20, 10, "B|10|Choreographer#doFrame 7002"),
    (21, 10, "B|10|draw"),
    (27, 10, "E|10"),
    (30, 10, "E|10"),
    (40, 10, "B|10|Choreographer#doFrame 7003"),
    (41, 10, "B|10|draw"),
    (42, 10, "E|10"),
)


def hotspots(data, *flags, columns="path,calls,total,self"):
    """Rows as tuples, with times in ms."""
    out, _ = run("hotspots", "-", "--format", "json", "--columns", columns, *flags, stdin=data)
    times = ("total", "self", "min", "max")
    return [
        tuple(value / MS if key in times and value is not None else value for key, value in row.items())
        for row in json.loads(out)
    ]
