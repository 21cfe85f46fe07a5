"""trace.dat files, through their tables."""

import dataclasses
import gzip
import json
import random
import subprocess

import pytest
from running import SHARED, ZONETRACE, query, run
from trace_dat_writer import PAGE, Writer

REFUSAL = subprocess.run(
    [ZONETRACE, "summary", "-"], input=b"\x17\x08\x44tracing", capture_output=True
).stderr
pytestmark = pytest.mark.skipif(b"without libtraceevent" in REFUSAL, reason="built without libtraceevent")
needs_samples = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")

LATE = 5_000_000_000
LONG_NAME = "n" * 200
WRITERS = {
    "v6": Writer(),
    "v6, 32 bits, big-endian": Writer(order="big", long_size=4),
    "v7": Writer(7),
    "v7 zlib, big-endian": Writer(7, order="big", compression="zlib"),
    "v7 zstd, 32 bits": Writer(7, long_size=4, compression="zstd"),
}
HARM = "select name, count from diagnostic where name not in ('unfinished_slices', 'unmatched_ends')"


def two_cpus(w):
    return w.file(
        [
            w.page((1000, w.switch(0, 0, 7)), (1500, w.marker(7, b"B|7|" + LONG_NAME.encode()))),
            w.page((3000, w.marker(7, b"E|7")), (LATE, w.switch(7, 2, 0))),
        ],
        [w.page((1200, w.switch(0, 0, 8)), (2200, w.switch(8, 256, 0)), (2300, w.marker(9, b"C|9|n|5")))],
    )


@pytest.mark.parametrize("form", WRITERS)
def test_every_form_gives_the_same_tables(form, tmp_path):
    path = tmp_path / "trace.dat"
    path.write_bytes(two_cpus(WRITERS[form]))
    assert query(path, "select ts, dur, cpu, tid, end_state, priority from sched where tid") == [
        [1000, LATE - 1000, 0, 7, "D", 110],
        [1200, 1000, 1, 8, "R+", 110],
    ]
    assert query(path, "select ts, dur, name from slice") == [[1500, 1500, LONG_NAME]]
    last = "select thread_name, name, args from event where tid = 9"
    assert query(gzip.compress(path.read_bytes()), last) == [
        ["only named here", "print", "tracing_mark_write: C|9|n|5"]
    ]
    assert query(path, HARM) == []


@pytest.mark.parametrize("form", WRITERS)
def test_a_cut_file_gives_what_came_before(form):
    w = WRITERS[form]
    whole = two_cpus(w)
    second_cpu = len(whole) - PAGE if w.compression == "none" else len(whole)
    second_cpu -= second_cpu % PAGE
    rows = "select ts, cpu, (select count from diagnostic where name = 'truncated') from event"
    first_cpu = [[ts, 0, 1] for ts in (1000, 1500, 3000, LATE)]
    assert query(whole[: second_cpu + 10], rows) == first_cpu
    assert len(query(whole[:-1], rows)) == 7
    if w.compression == "none":
        assert query(whole[: second_cpu + 100], rows) == sorted([*first_cpu, [1200, 1, 1]])
    for size in (12, 40, 400):
        assert "stops before its events" in run("summary", "-", stdin=whole[:size], status=1)[1]


@pytest.mark.parametrize("form", [form for form in WRITERS if "v7" in form])
def test_declared_events_are_read_by_their_fields_and_named_by_their_kernel(form):
    rss = [("unsigned int mm_id", 4), ("unsigned int curr", 4), ("int member", 4), ("long size", 4)]
    action = '"vec=%u [action=%s]", REC->vec, __print_symbolic(REC->vec, { 5, "BLOCK_IOPOLL" })'
    types = {
        # Its text lacks the member, so only the typed fields can give it a meaning.
        "rss_stat": (302, "sched", rss, '"size=%ldB", REC->size'),
        "softirq_entry": (303, "sched", [("unsigned int vec", 4)], action),
    }
    w = dataclasses.replace(WRITERS[form], more_types=types)
    records = (
        w.marker(7, b"B|7|a"),
        w.record("rss_stat", 7, 9, 1, 1, 90038272),
        w.record("softirq_entry", 7, 5),
    )
    trace = w.file([w.page(*enumerate(records))])
    assert query(trace, "select name, value, pid from counter") == [["mem.rss.anon", 90038272, 7]]
    assert query(trace, "select arg(1, 'size'), name from slice where cpu = 0") == [
        [90038272, "BLOCK_IOPOLL"]
    ]


def test_lost_events_leave_a_gap():
    w = Writer()
    trace = w.file([w.page((1000, w.switch(0, 0, 7))), w.page((9000, w.switch(7, 1, 0)), lost=60)])
    assert query(trace, HARM) == [["lost_events", 60]]
    assert query(trace, "select dur from sched where tid = 7") == [[None]]


def test_function_calls_are_slices_and_stacks_are_samples():
    w = Writer()
    callers = w.number(0x2010, 8) + w.number(0x3010, 8) + w.number(-1, 8)
    records = [
        (10, w.record("funcgraph_entry", 7, 0x3000)),
        (20, w.record("funcgraph_entry", 7, 0x2000)),
        (25, w.marker(7, b"B|7|outlasts the call that wrote it")),
        (30, w.switch(7, 1, 0)),
        (31, w.record("kernel_stack", 7, 2, callers)),
        (50, w.record("funcgraph_exit", 7, 0x2000)),
        (70, w.record("funcgraph_exit", 7, 0x3000)),
    ]
    trace = w.file([w.page(*records)])
    assert query(trace, "select name, dur, depth from slice") == [["vfs_read", 60, 0], ["schedule", 30, 1]]
    assert query(trace, "select args from event where ts = 31") == [["=> schedule => vfs_read"]]
    assert query(trace, "select tid, event, function from sample") == [[7, "sched_switch", "schedule"]]


@pytest.mark.parametrize(
    ("options", "ts"),
    [
        ([(7, b"-400\0")], 600),
        ([(1, b"0x10\0")], 17000),
        ([(14, bytes([3, 0, 0, 0, 1, 0, 0, 0]) + bytes(8))], 1500),
    ],
    ids=["offset", "date", "ticks to nanoseconds"],
)
def test_the_clock_is_corrected_as_the_file_says(options, ts):
    w = Writer(options=options)
    assert query(w.file([w.page((1000, w.switch(0, 0, 7)))]), "select ts from event") == [[ts]]


@pytest.mark.parametrize(
    ("printed", "time", "args"),
    [
        (Writer.ratio_format, 2, "ratio=3 of io"),
        (Writer.ratio_format, 0, "work=6 time=0 what=io"),
        ('"%s", __print_hex(REC->work, REC->time)', -1, "work=6 time=-1 what=io"),
        ('"%d", only_the_kernel_has(REC->work)', 2, "work=6 time=2 what=io"),
        ('"%d", (REC->work', 2, "work=6 time=2 what=io"),
        ('"%s", __print_symbolic(REC->wxrk, { 6, "six" })', 2, "work=6 time=2 what=io"),
        ('"%d", R%C->work', 2, "work=6 time=2 what=io"),
        ('"%d", 4 / 2 / 3', 2, "work=6 time=2 what=io"),
        ('"%d", REC->time ? 1 : REC->work[0]', 2, "work=6 time=2 what=io"),
        ('"%d", ' + "!" * 5000 + "1", 2, "work=6 time=2 what=io"),
        ('"%s %d", __print_symbolic((u8)(REC)->work, { (1 << 2) + 2, "six" }), REC->work % 4', 2, "six 2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_printed_is_listed_by_field(printed, time, args):
    w = Writer(7, ratio_format=printed)
    record = w.record("ratio", 7, 6, time, 3 << 16 | 20, tail=b"io\0")
    assert query(w.file([w.page((1, record))]), "select args from event") == [[args]]


def test_chunks_that_hold_no_record_count_towards_the_size_limit():
    w = Writer(7, compression="zlib")
    trace = w.file([w.page((1000, w.switch(0, 0, 7))), *[bytes(1 << 20)] * 3])
    assert query(trace, "select count(*) from event") == [[1]]
    assert "--max-size raises that" in run("summary", "-", "--max-size", "1", stdin=trace, status=1)[1]


def test_a_damaged_page_costs_only_itself():
    whole = bytearray(two_cpus(Writer()))
    whole[PAGE + 8 : PAGE + 12] = b"\xff\xff\xff\x00"
    assert query(bytes(whole), "select count(*) from event") == [[5]]
    assert query(bytes(whole), HARM) == [["damaged_pages", 1]]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (b"tracing6", b"tracing9", "version 9"),
        (b"header_page\0", b"header_page\0\0\0\0\0\x01", "the limit is"),
        (b"flyrecord", b"flyrecxrd", "damaged"),
    ],
)
def test_a_damaged_header_is_an_error(before, after, message):
    assert message in run("summary", "-", stdin=two_cpus(Writer()).replace(before, after), status=1)[1]


@pytest.mark.parametrize("form", ["v6", "v7"])
def test_changed_bytes_never_crash(form, monkeypatch):
    # libtraceevent leaks a token of a format that it refuses.
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    whole, chance = two_cpus(WRITERS[form]), random.Random(1)
    places = [at for at in range(len(whole)) if any(whole[at : at + 4])]
    for _ in range(25):
        changed = bytearray(whole)
        for at in chance.sample(places, 3):
            changed[at] = chance.choice(b'\0\xff\x80(")/0')
        done = subprocess.run([ZONETRACE, "events", "-"], input=changed, capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and b"Sanitizer" not in done.stderr, done.stderr


@needs_samples
@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("tracedat-v6-arm32.dat", [59176, 826, 164684311268, 169215402935]),
        ("tracedat-v7-zstd-x86.dat", [41400, 2255, 11370816168595, 11380722072972]),
    ],
)
def test_a_real_file_gives_the_counts_of_trace_cmd(name, figures):
    sql = "select count(*), (select count(*) from sched), min(ts), max(ts) from event"
    assert query(SHARED / "traces" / name, sql) == [figures]
    assert query(SHARED / "traces" / name, HARM) == []


@needs_samples
def test_a_real_file_equals_its_report():
    traces = SHARED / "traces"
    for sql in (
        "select ts, cpu, tid, name from event",
        "select ts, dur, cpu, tid, thread_name, priority from sched",
        "select ts, name, cpu, value from counter",
    ):
        assert query(traces / "tracedat-v6-arm64.dat", sql) == query(
            traces / "tracecmd-report-arm64-ns.txt", sql
        )
    summary = json.loads(run("summary", traces / "tracedat-v6-arm64.dat", "--format", "json")[0])
    assert "trace.dat" in json.dumps(summary)
