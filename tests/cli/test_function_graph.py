"""The text of the kernel's function_graph tracer, through the tables."""

import itertools

import pytest
from running import SHARED, query

# Microseconds since the start, duration, body.
CALLS = [
    (0, "", "vfs_read() {"),
    (1, "  1.500 us", "  e1000_poll [e1000]();"),
    (3, "", "  schedule() {"),
    (3, "  0.900 us", "    pick_next();"),
    (40, "+ 37.250 us", "  }"),
    (41, "+ 41.125 us", "} /* vfs_read */"),
]
SLICES = "select name, dur, depth from slice"
NESTED = [["vfs_read", 41125, 0], ["e1000_poll", 1500, 1], ["schedule", 37250, 1], ["pick_next", 900, 2]]
DIAGNOSTICS = "select name, count from diagnostic"


def printed(columns, calls=CALLS):
    text = "# tracer: function_graph\n#\n"
    for at, duration, body in calls:
        parts = {
            "abstime": f"  100.{at:06} |  ",
            "reltime": f"{at:9} us |  ",
            "cpu": " 1) ",
            "proc": "  my cat-77    | ",
            "flags": " d..1. | ",
            "duration": f"{duration:14}|  ",
        }
        text += "".join(part for name, part in parts.items() if name in columns) + body + "\n"
    return text.encode()


@pytest.mark.parametrize("time", ["abstime", "reltime", "no time"])
def test_every_choice_of_columns(time):
    for columns in itertools.product([time], ["cpu", ""], ["proc", ""], ["flags", ""], ["duration", ""]):
        rows = query(printed(columns), "select name, dur, depth, tid from slice")
        durations = [dur for _, dur, _ in NESTED]
        if "duration" not in columns:
            durations = [0] * 4 if time == "no time" else [41000, 0, 37000, 0]
        assert [row[:3] for row in rows] == [
            [name, dur, depth] for (name, _, depth), dur in zip(NESTED, durations, strict=True)
        ], columns
        assert all((row[3] == 77) == ("proc" in columns) for row in rows), columns


def test_calls_begin_at_their_times_or_end_to_end():
    starts = "select ts from slice"
    assert query(printed(["abstime", "duration"]), starts) == [
        [100_000_000_000 + us * 1000] for us in (0, 1, 3, 3)
    ]
    assert query(printed(["cpu", "duration"]), starts) == [[0], [0], [1500], [1500]]
    assert query(printed(["cpu", "duration"]), DIAGNOSTICS) == [["no_timestamps", 1]]


def test_rounded_times_do_not_change_durations():
    calls = [(0, "", "a() {"), (0, "0.050 us", "  b();"), (1, "0.500 us", "  c();"), (1, "0.700 us", "}")]
    assert query(printed(["reltime", "cpu", "duration"], calls), "select ts, dur from slice") == [
        [800, 700],
        [800, 50],
        [1000, 500],
    ]


def test_task_changes_say_who_ran_and_each_idle_task_is_its_own():
    text = b""" 0)               |  schedule() {
 1)               |  idle_one() {
 ------------------------------------------
 0)     sh-10      =>    <idle>-0
 ------------------------------------------

 0)               |  idle_zero() {
 1)   ==========> |
 1)   2.000 us    |    irq();
 1)   <========== |
 1)   5.000 us    |  }
 0)   7.000 us    |  }
 1)    <idle>-0    =>     sh-10
 1) $ 1234567 us  |  }
 (Overruns: 0)
"""
    assert query(text, "select thread_name, name, dur, depth from slice order by 1, depth") == [
        ["sh", "schedule", 1_234_567_000, 0],
        ["swapper/0", "idle_zero", 7000, 0],
        ["swapper/1", "idle_one", 5000, 0],
        ["swapper/1", "irq", 2000, 1],
    ]
    assert query(text, DIAGNOSTICS) == [["no_timestamps", 1]]


def test_arguments_results_and_comments_are_events():
    calls = [
        (0, "", "open(name=0xff, flags=2) { /* <-sys_open+0x1/0x9 */"),
        (1, "1.000 us", "  check(); /* = -22 */"),
        (3, "", "  /* sched_waking: comm=db pid=8 prio=120 target_cpu=001 */"),
        (4, "", "  /* a | note */"),
        (5, "5.000 us", "} /* open ret=0x3 */"),
    ]
    text = printed(["abstime", "cpu", "proc", "duration"], calls)
    assert query(text, SLICES) == [["open", 5000, 0], ["check", 1000, 1]]
    assert query(text, "select arg(0, 'flags'), arg(2, 'ret'), arg(5, 'ret')") == [[2, -22, 3]]
    assert query(text, "select name, args from event where id = 4") == [["print", "a | note"]]
    assert query(text, "select waker_utid is not null from thread_state where tid = 8") == [[1]]


def test_missing_lines_do_not_spoil_the_nesting():
    columns = ["abstime", "cpu", "proc", "duration"]
    no_exit = printed(columns, CALLS[:4] + CALLS[5:])
    assert query(no_exit, SLICES) == [*NESTED[:2], ["schedule", 900, 1], NESTED[3]]
    assert query(no_exit, DIAGNOSTICS) == [["missing_exits", 1]]
    no_entry = printed(columns, CALLS[:2] + CALLS[4:])
    assert query(no_entry, SLICES) == NESTED[:2]
    lost = printed(columns, CALLS[:3]) + b"CPU:1 [LOST 9 EVENTS]\n" + printed(columns, CALLS[4:])
    assert query(lost, "select name from slice where dur is null") == [["vfs_read"], ["schedule"]]


def test_a_cut_file_gives_what_came_before():
    text = printed(["abstime", "cpu", "duration"])[:-10]
    assert query(text, SLICES) == [["vfs_read", None, 0], *NESTED[1:]]
    assert ["truncated", 1] in query(text, DIAGNOSTICS)


@pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
def test_a_real_recording_keeps_every_printed_duration():
    path = SHARED / "traces/function-graph-latency.txt"
    lines = [line for line in path.read_text().splitlines() if " us " in line and not line.startswith("#")]
    durations = [round(float(line.split(" us ")[0].split()[-1]) * 1000) for line in lines]
    assert query(path, "select dur from slice order by 1") == [[dur] for dur in sorted(durations)]
    assert query(path, DIAGNOSTICS) == []
