"""What `record` adds to the kernel's text, as the reader sees it."""

import pytest
from running import query, run


def line(microseconds, event):
    return f" game-7 (7) [000] ..... 1.{microseconds:06}: {event}\n"


def switch(microseconds, old, new):
    fields = f"prev_comm=t{old} prev_pid={old} prev_prio=120 prev_state=S"
    return line(microseconds, f"sched_switch: {fields} ==> next_comm=t{new} next_pid={new} next_prio=120")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_facts_become_metadata(line_end):
    header = (
        "# zonetrace fact: command=./Game a=b\n# ZONETRACE FACT: SCOPE=COMMAND\n# zonetrace fact: later=1\n"
    )
    trace = (header + switch(1, 7, 8)).replace("\n", line_end).encode()
    facts = query(trace, "select name, value from metadata where name != 'format'")
    assert facts == [["command", "./Game a=b"], ["scope", "command"]]


@pytest.mark.parametrize("scope, warned", [("command", False), ("system", True)])
def test_unseen_switches_are_expected_of_one_command(scope, warned):
    trace = f"# zonetrace fact: scope={scope}\n{switch(1, 7, 8)}{switch(2, 9, 7)}".encode()
    assert query(trace, "select name, count from diagnostic") == [["sched_gaps", 1]]
    assert ("warning" in run("query", "-", "select 1", stdin=trace)[1]) == warned


def test_polled_clocks_are_cpufreq_counters():
    markers = ["state=300000 cpu_id=3", "state=2400000 cpu_id=3", "the program's own words"]
    trace = "".join(
        line(i, f"tracing_mark_write: cpu_frequency: {text}") for i, text in enumerate(markers)
    ).encode()
    assert query(trace, "select name, cpu, value from counter") == [
        ["cpufreq", 3, 300000],
        ["cpufreq", 3, 2400000],
    ]
    assert query(trace, "select name from diagnostic") == []


@pytest.mark.parametrize("end, diagnostics", [("", [["truncated"]]), ("# Zonetrace Recording: ENDS\r\n", [])])
def test_a_recording_that_never_ends_is_cut_short(end, diagnostics):
    trace = f"# zonetrace recording: begins\n{switch(1, 7, 8)}{end}".encode()
    assert query(trace, "select name from diagnostic") == diagnostics
    converted = run("convert", "-", "--format", "systrace", stdin=trace)[0].encode()
    assert query(converted, "select name from diagnostic") == diagnostics
