"""Zones that carry counters, in saved profiles."""

import json

from running import run
from samples import hotspots


def counted(name, value, share=100):
    return {"name": name, "calls": 1, "value": value, "counted": share, "wanted": 100}


def profile(*paths):
    threads = [{"paths": [{"calls": 1, "total_ns": 1000, **path} for path in paths]}]
    return json.dumps({"format": "zonetrace-profile", "version": 1, "threads": threads}).encode()


WORK = [counted("cpu.cycles", 300), counted("cpu.instructions", 400), counted("cpu.cache_misses", 7)]
GAME = profile(
    {"name": "frame"},
    {"name": "walk", "parent": 0, "counters": WORK},
    {"name": "walk", "parent": 1, "counters": WORK},
    {"name": "load", "counters": [counted("cpu.page_faults", 5, 50), counted("cpu.cycles", 0, 0)]},
)


def test_hotspots_has_them_and_counts_a_recursive_zone_once():
    columns = "name,cycles,ipc,cache_misses,cpu.page_faults,counted_share"
    assert sorted(hotspots(GAME, "--view", "flat", columns=columns)) == [
        ("frame", None, None, None, None, None),
        ("load", None, None, None, 10, 0),
        ("walk", 300, 1.333, 7, None, 100),
    ]


def test_people_see_only_those_that_were_counted():
    heading = run("hotspots", "-", stdin=GAME)[0].splitlines()[0].split()
    assert heading[-5:] == ["IPC", "CACHE_MISSES", "CPU.PAGE_FAULTS", "COUNTED_SHARE", "NAME"]
    assert "IPC" not in run("hotspots", "-", stdin=profile({"name": "frame"}))[0]


def test_saving_again_keeps_them():
    saved = json.loads(run("convert", "-", "--format", "profile", stdin=GAME)[0])
    assert saved["threads"][0]["paths"][1]["counters"] == WORK


def test_a_damaged_counter_is_named():
    damaged = profile({"name": "a", "counters": [counted("cpu.cycles", -1)]})
    assert '"value" is no whole number' in run("hotspots", "-", stdin=damaged, status=1)[1]
