"""The text of `perf script` and of simpleperf's report_sample.py, through the tables."""

import gzip

import pytest
from running import SHARED, query, run

STACKS = b"""Web Content-2 40/41 [003] 10.000500:    1000 cpu-clock:u:\x20
\tffffffff81000010 copy_page+0x1f ([kernel.kallsyms])
\t            a0b0 std::function<void (int)>::operator()(int) const+0x4 (inlined)
\t            a0b0 draw(Scene const&)+0x10 (/opt/my app (1)/game (deleted))
\t    7f0000001000 [unknown] (/lib/libc.so.6)

cc1 50/50 [000] 10.000400:    3000 cpu-clock:u:\x20
\t            1000 main+0x1 (/usr/bin/cc1)

"""
SAMPLES = "select ts, cpu, pid, tid, thread_name, event, period, function from sample"
DIAGNOSTICS = "select name, count from diagnostic"


def test_stacks_become_samples_in_time_order():
    assert query(STACKS, SAMPLES) == [
        [10_000_400_000, 0, 50, 50, "cc1", "cpu-clock:u", 3000, "main"],
        [10_000_500_000, 3, 40, 41, "Web Content-2", "cpu-clock:u", 1000, "copy_page"],
    ]
    assert query(STACKS, "select function, module from stack limit 3") == [
        [None, "/lib/libc.so.6"],
        ["draw(Scene const&)", "/opt/my app (1)/game"],
        ["std::function<void (int)>::operator()(int) const", "/opt/my app (1)/game"],
    ]
    assert query(STACKS, DIAGNOSTICS) == []
    assert "[libc.so.6];draw(Scene const&);" in run("convert", "-", "--format", "folded", stdin=STACKS)[0]


FRAME = b"\n\t            1000 f (/a)\n"


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (b"  dd  7  1.5:  9 cycles:ppp:  ffff81 f+0x2 (/a)\n", [None, None, 7, "dd", "cycles:ppp", 9, "f"]),
        (
            b"pool-1 7 [001] 1.5: cpu/event=0x3c/u:" + FRAME,
            [1, None, 7, "pool-1", "cpu/event=0x3c/u", None, "f"],
        ),
        (b"sh 6/7 K   1.5: 9 cycles:" + FRAME + b"  a.c:12\n", [None, 6, 7, "sh", "cycles", 9, "f"]),
        (b"Jit pool\t6/7 [002] 1.500000: 9 cpu-cycles:" + FRAME, [2, 6, 7, "Jit pool", "cpu-cycles", 9, "f"]),
        (b"a\t6/7 [002] 1.500000: 9 e:\n\t 1f libx.so[+1f] (/libx.so)\n", [2, 6, 7, "a", "e", 9, None]),
        (b"sh 7 1.5: 9 cycles:\n", [None, None, 7, "sh", "cycles", 9, None]),
    ],
    ids=["no stack", "a name like ftrace's", "mode and source line", "simpleperf", "no symbol", "no frame"],
)
def test_columns_may_come_and_go(text, row):
    assert query(text, SAMPLES) == [[1_500_000_000, *row]]
    assert query(text, DIAGNOSTICS) == []


def test_samples_without_times_are_still_a_profile():
    text = b"java 7 cycles:" + FRAME + b"\njava 8 25 cycles:" + FRAME
    assert query(text, "select ts, tid, period from sample") == [[0, 7, None], [0, 8, 25]]
    assert query(text, DIAGNOSTICS) == [["no_timestamps", 2]]


def test_stacks_need_no_header_line():
    text = FRAME + b"\t            2000 main (/a)\n\nPERF_RECORD_FINISHED_ROUND\n" + FRAME + b"\n"
    assert run("convert", "-", "--format", "folded", stdin=text)[0] == "main;f 1\nf 1\n"
    assert query(text, DIAGNOSTICS) == [["no_timestamps", 2], ["skipped_records", 1]]


def test_tracepoints_feed_the_scheduling_tables():
    text = b"""# ========
# os release : 6.1.0
 swapper 0 [001] 1.000000: sched:sched_switch: swapper/1:0 [120] R ==> my app:7 [120]
  my app 7 [001] 1.001000: sched:sched_waking: comm=db pid=8 prio=120 target_cpu=001
     :-1 -1 [001] 1.003000: sched:sched_switch: my app:7 [120] X ==> db:8 [100]
\tffffffff81000010 schedule ([kernel.kallsyms])

      db 8 [001] 1.004000: PERF_RECORD_LOST lost 12
"""
    assert query(text, "select tid, thread_name, dur, end_state from sched") == [
        [7, "my app", 3_000_000, "X"],
        [8, "db", None, None],
    ]
    assert query(text, "select dur from thread_state where tid = 8 and state = 'R'") == [[2_000_000]]
    assert query(text, "select tid, event, function from sample") == [[7, "sched_switch", "schedule"]]
    assert query(text, "select count(*) from thread where tid = 7") == [[1]]
    assert query(text, DIAGNOSTICS) == [["lost_events", 12]]
    assert query(text, "select value from metadata where name in ('format', 'kernel')") == [
        ["perf script"],
        ["6.1.0"],
    ]


def test_simpleperf_lists_the_fields_of_a_tracepoint():
    fields = dict(
        prev_comm="a", prev_pid=7, prev_prio=120, prev_state=1, next_comm="b", next_pid=8, next_prio=99
    )
    text = "a\t7/7 [000] 1.000000: 1 sched:sched_switch:" + FRAME.decode() + "\ttracing data:\n"
    text += "".join(f"\t\t{key} : {value}\n" for key, value in fields.items())
    assert query(text.encode(), "select tid, thread_name, priority from sched") == [[8, "b", 99]]


@pytest.mark.parametrize(
    "text",
    [
        b"$ perf script\n" + STACKS,
        STACKS.replace(b"\n", b"\r\n"),
        STACKS.rstrip(),
        STACKS.expandtabs(),
        gzip.compress(STACKS),
    ],
    ids=["prompt", "CR LF", "no last line end", "no tabs", "gzip"],
)
def test_text_as_people_keep_it(text):
    assert query(text, SAMPLES) == query(STACKS, SAMPLES)
    assert query(text, DIAGNOSTICS) == []


@pytest.mark.parametrize("end", [b"cc1 50/", b"3000 cpu", b"3000 cpu-clock:", b"main+0x1 (/usr"])
def test_a_cut_sample_is_left_out(end):
    text = STACKS[: STACKS.index(end) + len(end)]
    assert query(text, "select tid from sample") == [[41]]
    assert query(text, DIAGNOSTICS) == [["truncated", 1]]


def test_a_zero_byte_does_not_make_it_binary_data():
    text = STACKS + STACKS.replace(b"main+", b"ma\0n+")
    assert query(text, "select count(*) from sample") == [[4]]


def test_a_stack_cut_between_two_frames_is_left_out():
    text = STACKS + STACKS[: STACKS.index(b"\t    7f00")]
    assert query(text, "select count(*) from sample") == [[2]]
    assert query(text, DIAGNOSTICS) == [["truncated", 1]]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
def test_a_real_recording():
    path = SHARED / "traces/perf-script-stacks.txt"
    headers = path.read_text().count("cpu-clock:")
    assert query(path, "select count(*), count(stack_id) from sample") == [[headers, headers]]
    assert query(path, DIAGNOSTICS) == []
