"""Stack samples of a trace as a profile."""

import json

from running import run
from samples import hotspots

STACK_FRAMES = {
    "main": {"name": "main"},
    "parse": {"name": "parse", "parent": "main"},
    "read": {"name": "read", "parent": "parse"},
    "draw": {"name": "draw", "parent": "main"},
}
A_SLICE = {"ph": "X", "name": "frame", "ts": 0, "dur": 9000, "pid": 1, "tid": 1}


def sampled(*samples, events=()):
    """Each sample is (frame, event, period); they are 1 ms apart, on threads 1 and 2 by turns."""
    rows = [
        {"ts": 1000 * at, "tid": 1 + at % 2, "sf": frame, "name": event, "weight": period}
        for at, (frame, event, period) in enumerate(samples)
    ]
    return json.dumps({"traceEvents": list(events), "stackFrames": STACK_FRAMES, "samples": rows}).encode()


CLOCK = [(frame, "cpu-clock", 2_000_000) for frame in ("read", "read", "parse", "draw")]


def test_samples_of_a_clock_estimate_time():
    assert hotspots(sampled(*CLOCK), columns="path,total,self,samples,estimated") == [
        ("main", 8, 0, 0, 1),
        ("main;parse", 6, 2, 1, 1),
        ("main;parse;read", 4, 4, 2, 1),
        ("main;draw", 2, 2, 1, 1),
    ]


def test_other_samples_count_as_their_periods():
    trace = sampled(("draw", "cycles:u", 100), ("draw", "cycles:u", 100), ("read", "cycles:u", 600))
    assert hotspots(trace, "--view", "flat", columns="name,samples,self_share")[:2] == [
        ("read", 600, 75),
        ("draw", 200, 25),
    ]


def test_events_are_not_added_up_and_cpu_time_comes_first():
    trace = sampled(*CLOCK, *[("draw", "page-faults", 1)] * 5)
    assert hotspots(trace, columns="path,total")[0] == ("main", 8)
    assert "--event picks another: page-faults (5)" in run("hotspots", "-", stdin=trace)[1]
    assert hotspots(trace, "--event", "page*", columns="path,samples") == [("main", 0), ("main;draw", 5)]
    assert "there are cpu-clock (4)" in run("hotspots", "-", "--event", "x", stdin=trace, status=2)[1]


def test_filters_apply_to_samples():
    trace = sampled(*CLOCK)
    assert hotspots(trace, "--name", "parse", columns="path,total") == [("parse", 6), ("parse;read", 4)]
    assert hotspots(trace, "--from", "+3ms", columns="path,total") == [("main", 2), ("main;draw", 2)]
    assert hotspots(trace, "--thread", "1", "--view", "flat", columns="name,total")[-1] == ("main", 4)


def test_slices_come_first_and_the_samples_are_offered():
    trace = sampled(*CLOCK, events=[A_SLICE])
    assert hotspots(trace) == [("frame", 1, 9, 9)]
    assert "--weight samples shows its 4 stack samples" in run("hotspots", "-", stdin=trace)[1]
    assert hotspots(trace, "--weight", "samples", columns="path,total_share")[1] == ("main;parse", 75)


def test_samples_are_compared_and_drawn(tmp_path):
    (tmp_path / "old.json").write_bytes(sampled(*CLOCK))
    (tmp_path / "new.json").write_bytes(sampled(*CLOCK, CLOCK[-1]))
    _, failures = run("diff", tmp_path / "old.json", tmp_path / "new.json", "--fail-above", "50%", status=5)
    assert "main;draw grew by 100.0%, from 2.00 ms to 4.00 ms, but it has too few samples" in failures
    folded, _ = run("convert", tmp_path / "old.json", "--format", "folded")
    assert sorted(folded.splitlines()) == ["main;draw 1", "main;parse 1", "main;parse;read 2"]
    assert "parse" in run("convert", tmp_path / "old.json", "--format", "svg")[0]
