"""A log and its incidents."""

import zonetrace

LOG = b"""1.000 7 7 I Game: level loaded
2.000 7 7 W Game: Level is large
3.000 7 7 F libc: Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) in tid 7 (game), pid 7 (game)
"""


def test_lines_are_picked_by_priority_and_text():
    trace = zonetrace.load(LOG)
    assert len(trace.logs()) == 3
    assert list(trace.logs(priority="W", grep=["level", "absent"])["message"]) == ["Level is large"]
    assert list(trace.incidents(name="crash")["pid"]) == [7]
