"""Uses what release 0.2 added to the Python package."""

from pathlib import Path

import zonetrace

STORED = Path(__file__).parents[1] / "0.1" / "stored"


def judge_runs():
    assert zonetrace.diff(b"frame 100\n", b"frame 200\n").verdict is None
    assert zonetrace.diff(b"frame 100\n", b"frame 100\n", fail_above=10).verdict == "passed"
    assert zonetrace.diff(b"frame 100\n", b"frame 200\n", fail_above=10).verdict == "failed"
    old, new = ([b"frame %d\n" % weight for weight in side] for side in ([70, 100, 130], [90, 120, 150]))
    noisy = zonetrace.diff(old, new, fail_above=10)
    assert noisy.verdict == "unknown" and noisy.failures


def keep_private_things():
    assert [gap.cpu for gap in zonetrace.load(STORED / "cut.txt").gaps()] == [1]
    player = zonetrace.load(STORED / "player.txt")
    assert len(player.cut(process=4100, keep_names=True).processes(name="mediascanner")) == 1
    recorded = zonetrace.load(STORED / "recorded.txt")
    command = "select value from metadata where name = 'command'"
    assert recorded.cut().query(command)[0].value == "sleep"
    assert recorded.cut(keep_arguments=True).query(command)[0].value == "sleep 0.002"
    zonetrace.view(recorded, keep_names=True, keep_arguments=True).save("kept.html")
    assert zonetrace.load("kept.html").query(command)[0].value == "sleep 0.002"
    zonetrace.convert(recorded, "kept.txt", keep_names=True, keep_arguments=True)
    assert "sleep 0.002" in Path("kept.txt").read_text()


judge_runs()
keep_private_things()
