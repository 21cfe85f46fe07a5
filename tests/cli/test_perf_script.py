"""The text of `perf script` and of simpleperf's report_sample.py, through the tables."""

import gzip
import itertools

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


ONLY_FRAME = "     55d0c0001150 add+0x10 (/opt/game)"
DATA = "    7f10aa000010 table+0x8 (//anon)"
SOURCE = "      1e05080021 |OP N/A|LVL N/A or N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A"
ZERO = "0".rjust(16)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (DATA, ""),
        (DATA + SOURCE + ZERO, ZERO + " N/A 4K"),
        (ZERO, ZERO),
        ("", " ABI:2    AX:0x7f595d96e010    BX:0x0 "),
        ("", " ilen: 2 insn: 88 10"),
        ("", " 0x55d0c0001150(/opt/game)/0x7f10aa000010(/lib/c.so)/P/-/-/0 "),
    ],
    ids=["addr", "perf mem", "weight and phys_addr", "iregs", "insn", "brstack"],
)
def test_other_columns_are_no_frames(before, after):
    head = "            game  4100   12.000000:         20 page-faults: " + before
    for record in (head + ONLY_FRAME + after, f"{head}\n\t{ONLY_FRAME[1:]}\n{after}"):
        text = (record + "\n|3        return a + b;\n").encode() * 2
        assert query(text, "select function, module from stack") == [["add", "/opt/game"]]
        assert query(text, "select count(stack_id) from sample") == [[2]]
        assert query(text, DIAGNOSTICS) == []


@pytest.mark.parametrize(
    ("columns", "function", "module"),
    [
        ("1150 f+0x10 (/opt/game+0x1150)", "f", "/opt/game"),
        ("1150 f+0x10 (/opt/game (deleted)+0x1150)", "f", "/opt/game"),
        ("7f10aa000010 [unknown]     55d0c0001150 f+0x10               0", "f", None),
        ("7f10aa000010 [unknown] (//anon) 401136 f (/opt/game)", "f", "/opt/game"),
        ("401136 g<10 , 2>(a b) (/opt/game)", "g<10 , 2>(a b)", "/opt/game"),
        ("call     401136 f+0x1 (/opt/game) =>     401200 g+0x0 (/opt/game)", "f", "/opt/game"),
    ],
    ids=["dsoff", "dsoff, deleted", "no file", "single spaces", "numbers in a name", "a branch"],
)
def test_the_sampled_instruction_is_found(columns, function, module):
    text = f"game 7 1.5: 9 br_retired: {columns}\n".encode()
    assert query(text, "select function, module from sample") == [[function, module]]


HEADERS = ["db 7 cycles:", "              db 7 25 cycles:", "db cycles:", "db"]


@pytest.mark.parametrize(
    ("header", "indent"), [*itertools.product(HEADERS, ["\t", "  ", " " * 8]), (HEADERS[0], None)]
)
def test_stacks_without_times_need_no_tabs(header, indent):
    frames = "".join(f"{indent + f'{at:16x}' if indent else at} {f} (/a)\n" for at, f in enumerate("fg", 10))
    text = f"{header}\n{frames}\n{header}\n\n{header}\n{frames}\n$ \n".encode()
    assert query(text, "select thread_name, function from sample") == [["db", "f"], ["db", None], ["db", "f"]]
    assert query(text, DIAGNOSTICS) == [["no_timestamps", 3]]


def test_samples_need_neither_times_nor_stacks():
    text = f"             cc1 50        200 page-faults: {ONLY_FRAME}\n".encode() * 2
    assert query(text, "select tid, period, function from sample") == [[50, 200, "add"]] * 2


@pytest.mark.parametrize(("header", "name"), [(b"db", "malformed_records"), (b"db 7 e:", "unparsed_lines")])
def test_other_text_among_samples_without_times_is_counted(header, name):
    record = header + FRAME + b"\n"
    assert [name, 1] in query(record + b"Check IO/CPU overload!\n" + record, DIAGNOSTICS)


def test_a_tracepoint_may_lack_its_group():
    text = b"""swapper 0 [001] 1.000000: sched_switch: swapper/1:0 [120] R ==> db:7 [120]
db 7 [001] 1.001000: sys_enter: NR 1 (3, 7ffd12345678, 1)
db 7 [001] 1.002000: cpu_cycles:      401136 f (/a)
db 7 [001] 1.003000: sched_switch: db:7 [120] S ==> swapper/1:0 [120]
"""
    assert query(text, "select name from event") == [["sched_switch"], ["sys_enter"], ["sched_switch"]]
    assert query(text, "select dur from sched where tid = 7") == [[3_000_000]]
    assert query(text, "select event, function from sample") == [["cpu_cycles", "f"]]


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
