"""The table `log`, from Perfetto's android_log packets."""

import sqlite3
import struct

import pytest
from perfetto_traces import bundle, message, packet, switch, varint
from running import EXAMPLE, SHARED, query, run

MS = 1_000_000
# The real-time clock is this far ahead of the boot clock.
EPOCH = 1_700_000_000_000 * MS
CLOCKS = packet(f6=message(f1=[message(f1=6, f2=0), message(f1=1, f2=EPOCH)]))
RUNNING = bundle(0, switch(100 * MS, 0, 0, 7), switch(200 * MS, 7, 1, 0))
ROWS = "select ts / 1000000, pid, tid, priority, tag, message, buffer from log"


def line(ms, pid, tid, tag, text=None, priority=4, buffer=0, arguments=()):
    return message(
        f1=buffer, f2=pid, f3=tid, f5=EPOCH + ms * MS, f6=tag, f7=priority, f8=text, f9=list(arguments)
    )


ARGUMENTS = [
    message(f1="Pid", f2=-1),
    message(f1="Share") + varint(3 << 3 | 5) + struct.pack("<f", 0.1),
    message(f1="Name", f4="game"),
]
LOG = packet(
    f39=message(
        f1=[
            line(150, 7, 7, "Game", "level loaded\n", priority=5),
            line(120, 30, 31, "Mail", "a secret", priority=6, buffer=3),
            line(160, 30, 31, "am_kill", priority=None, buffer=2, arguments=ARGUMENTS),
            line(1, 0, 0, "init", "long ago", buffer=7),
        ]
    )
)
TRACE = CLOCKS + RUNNING + LOG
EXPECTED = [
    [1, None, None, "I", "init", "long ago", "kernel"],
    [120, 30, 31, "E", "Mail", "a secret", "system"],
    [150, 7, 7, "W", "Game", "level loaded", "main"],
    [160, 30, 31, "I", "am_kill", "Pid=-1 Share=0.1 Name=game", "events"],
]


def test_lines_are_in_order_on_the_traces_clock_and_on_its_threads():
    assert query(TRACE, ROWS) == EXPECTED
    assert query(TRACE, "select tag from log join sched using (utid)") == [["Game"]]


@pytest.mark.parametrize(
    ("flags", "tags"),
    [
        (["--process", "30"], ["Mail", "am_kill"]),
        (["--thread", "t7"], ["Game"]),
        (["--name", "am_*"], ["am_kill"]),
        (["--cpu", "0"], ["Game"]),
        # The old line does not move the start of the trace.
        (["--from", "+30ms", "--to", "+55ms"], ["Game"]),
    ],
)
def test_filters_and_cuts_pick_the_same_lines(flags, tags):
    expected = [row for row in EXPECTED if row[4] in tags]
    assert query(TRACE, ROWS, *flags) == expected
    assert query(run("view", "-", "-o", "-", *flags, stdin=TRACE)[0].encode(), ROWS) == expected


def test_a_page_and_a_database_keep_it_and_other_formats_say_that_they_do_not(tmp_path):
    assert query(run("view", "-", "-o", "-", stdin=TRACE)[0].encode(), ROWS) == EXPECTED
    run("convert", "-", "-o", tmp_path / "a.db", stdin=TRACE)
    assert [list(row) for row in sqlite3.connect(tmp_path / "a.db").execute(ROWS)] == EXPECTED
    assert (
        "4 rows: the table log is left out" in run("convert", "-", "-o", tmp_path / "a.txt", stdin=TRACE)[1]
    )


def test_a_trace_of_nothing_but_a_log_opens():
    assert query(CLOCKS + LOG, ROWS) == EXPECTED
    assert "159 ms" in run("summary", "-", stdin=CLOCKS + LOG)[0]


def test_a_cut_may_lie_wholly_outside_the_other_events():
    assert query(run("view", "-", "-o", "-", "--to", "0.05", stdin=TRACE)[0].encode(), ROWS) == EXPECTED[:1]


def test_the_prompt_says_what_its_columns_hold():
    assert "tag,TEXT,its source" in run("query", EXAMPLE, "--format", "csv", stdin=b".schema LOG\n")[0]
    assert "no table 'logs'" in run("query", EXAMPLE, stdin=b".schema logs\n", status=1)[1]


def test_a_script_may_still_have_a_table_of_that_name():
    assert query(TRACE, "create table log as select 5; select * from log") == [[5]]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("phone/perfetto-emulator-logs.pftrace", [349, 80, 3]),
        ("perfetto-emulator-cpu-samples.pftrace", [190, 44, 1]),
    ],
)
def test_public_traces(name, counts):
    trace = SHARED / "traces" / name
    if not trace.exists():
        pytest.skip(f"{trace} is missing")
    sql = "select count(*), sum(buffer = 'events'), sum(message like '%Davey!%') from log"
    assert query(trace, sql) == [counts]
