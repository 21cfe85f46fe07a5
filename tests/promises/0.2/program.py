"""Uses what release 0.2 added to the Python package."""

import zonetrace


def judge_runs():
    assert zonetrace.diff(b"frame 100\n", b"frame 200\n").verdict is None
    assert zonetrace.diff(b"frame 100\n", b"frame 100\n", fail_above=10).verdict == "passed"
    assert zonetrace.diff(b"frame 100\n", b"frame 200\n", fail_above=10).verdict == "failed"
    old, new = ([b"frame %d\n" % weight for weight in side] for side in ([70, 100, 130], [90, 120, 150]))
    noisy = zonetrace.diff(old, new, fail_above=10)
    assert noisy.verdict == "unknown" and noisy.failures


judge_runs()
