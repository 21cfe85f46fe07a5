"""What `summary` advises for the next recording, which depends on the tool that made this one."""

import json

import pytest
from perfetto_traces import bundle, switch
from running import run

TIDS = range(10, 20)
SWITCHES = "".join(
    f" t-{tid} [000] 1.0000{tid}: sched_switch: prev_comm=t prev_pid={tid} prev_prio=120 prev_state=S"
    f" ==> next_comm=t next_pid={tid + 1} next_prio=120\n"
    for tid in TIDS
)
PROTOBUF = bundle(0, *(switch(tid, tid, 1, tid + 1) for tid in TIDS))
SAMPLES = "".join(f"app {tid} 1.0000{tid}: 1000 cycles:\n\t4005d0 main (/bin/app)\n\n" for tid in TIDS)
CALLS = "# tracer: function_graph\n" + "".join(
    f" 1.0000{tid} |   0)    t-{tid}    |   0.500 us    |  kfree();\n" for tid in TIDS
)
JSON = json.dumps([{"ph": "X", "name": "work", "ts": 1, "dur": 1, "tid": tid} for tid in TIDS])


def hints(trace):
    out, _ = run(
        "summary", "-", "--format", "json", stdin=trace.encode() if isinstance(trace, str) else trace
    )
    return {hint["missing"]: hint["advice"] for hint in json.loads(out)["hints"]}


def test_the_kernels_text_is_told_of_record_tgid():
    assert "record-tgid" in hints(SWITCHES)["tgid"]


@pytest.mark.parametrize(
    "trace, advice",
    [
        (PROTOBUF, "linux.process_stats"),
        ("cpus=1\n" + SWITCHES, "'zonetrace record'"),
        (CALLS, "sched/sched_switch"),
        (SAMPLES, "'hotspots'"),
        (JSON, "'hotspots'"),
    ],
    ids=["perfetto", "trace-cmd", "function_graph", "perf", "chrome"],
)
def test_another_tools_trace_gets_advice_that_its_user_can_follow(trace, advice):
    said = " ".join(hints(trace).values())
    assert advice in said and "record-tgid" not in said and "atrace" not in said
