"""Traces that are written in another format, or cut, and read again."""

import json
import os
import pty
import random
import re
import sqlite3
import subprocess

import pytest
from perfetto_traces import bundle, compact, message, packet
from running import EXAMPLE, ROOT, SHARED, ZONETRACE, query, run

TASK = "tid, thread_name, pid, process_name"
ROWS = {
    "sched": f"ts, dur, cpu, end_state, priority, {TASK}",
    "slice": f"id, ts, dur, name, kind, cpu, track, depth, parent_id, self_dur, {TASK}",
    "counter": "ts, name, value, cpu, pid, process_name",
    "thread_state": "ts, dur, state, cpu, waker_kind, io_wait, blocked_function, tid",
    "flow": "from_slice_id, to_slice_id",
    "cpu": "cpu, cluster, class, max_khz",
}
FIXTURES = [EXAMPLE, *sorted(ROOT.glob("tests/data/recordings/*.txt"))]
PUBLIC = [
    pytest.param(path, id=f"public-{path.name}")
    for path in sorted(SHARED.glob("traces/*.*"))
    if path.name not in ("README.md", "SOURCES.tsv", "expected.json")
]


def rows(trace, tables=ROWS):
    sql = " union all ".join(
        f"select json_array('{name}', {row}) r from {name}" for name, row in tables.items()
    )
    return run("query", trace, sql, "--format", "csv")[0].splitlines()


def first_difference(old, new):
    return next(((a, b) for a, b in zip([*old, None], [*new, None], strict=False) if a != b), None)


@pytest.fixture
def convert(tmp_path):
    def write(source, to, *flags):
        if isinstance(source, str):
            (tmp_path / "source").write_text(source)
            source = tmp_path / "source"
        out = tmp_path / f"out-{len(list(tmp_path.iterdir()))}"
        write.notes = run("convert", source, "--format", to, "-o", out, *flags)[1]
        return out

    return write


def line(us, tid, body, cpu=0, pid=None, flags="d..2"):
    name = f"t{tid}" if tid else "<idle>"
    return f" {name}-{tid} ({pid or tid // 10 * 10 or '-----'}) [00{cpu}] {flags} 1.{us:06}: {body}\n"


def mark(us, tid, marker, cpu=0):
    return line(us, tid, f"tracing_mark_write: {marker}", cpu)


def switch(us, prev, state, to, cpu=0):
    old, new = (f"t{tid}" if tid else f"swapper/{cpu}" for tid in (prev, to))
    left = f"prev_comm={old} prev_pid={prev} prev_prio=120 prev_state={state}"
    return line(us, prev, f"sched_switch: {left} ==> next_comm={new} next_pid={to} next_prio=110", cpu)


def binder(us, tid, number, to, reply, cpu=0, flags=0):
    fields = f"dest_node=1 dest_proc={to // 10 * 10} dest_thread=0 reply={reply} flags={flags:#x} code=0x1"
    return line(us, tid, f"binder_transaction: transaction={number} {fields}", cpu)


def receipt(us, tid, number, cpu=0):
    return line(us, tid, f"binder_transaction_received: transaction={number}", cpu)


def simulated(seed, lossy):
    """Three CPUs at random, on a clock so coarse that half of the times tie."""
    pick = random.Random(seed).choice
    running = [0, 0, 0]
    now = 0
    lines = []
    for number in range(400):
        now += pick([0, 0, 1, 7])
        cpu = pick(range(3))
        tid, other, few = running[cpu], pick([0, 10, 11, 12, 20, 21]), pick(range(3))
        pid = tid // 10 * 10
        if pick(range(4)) == 0 and other != tid and (other == 0 or other not in running):
            state = pick(["S", "D", "R", "R+", "I", "P", "T", "t"])
            if not lossy or pick(range(15)):
                lines.append(switch(now, tid, state, other, cpu))
            running[cpu] = other
            continue
        kernel = [
            f"{pick(['sched_waking', 'sched_wakeup'])}: comm=t{other} pid={other} prio=120 target_cpu=001",
            f"sched_blocked_reason: pid={other} iowait={few % 2} caller=wait{few}+0x1/0x2",
            f"cpu_frequency: state={few + 1}00 cpu_id={few}",
            f"clock_set_rate: bus state={few} cpu_id=0",
            f"irq_handler_entry: irq=1 name=irq {few}",
            "irq_handler_exit: irq=1 ret=handled",
            f"softirq_entry: vec=1 [action={pick(['TIMER', 'NOVEL'])}]",
            "softirq_exit: vec=1 [action=TIMER]",
            f"vendor_event: some words key={few}",
        ]
        markers = [f"B|{pid}|a", f"B|{pid}|b|{few}", "E", f"E|{pid}", f"I|{pid}|i", f"N|{pid}|lane|n"]
        markers += [
            f"S|10|s|{few}",
            f"F|10|s|{few}",
            f"G|20|lane|g|{few}",
            f"H|20|lane|{few}",
            f"C|{pid}|c|{few}.5",
        ]
        choices = [line(now, tid, body, cpu, flags=pick(["d..2", "d.h2"])) for body in kernel]
        if tid:
            choices += [mark(now, tid, marker, cpu) for marker in markers]
            choices += [
                line(now, tid, f"workqueue_execute_start: work struct ff{few}: function job{few}", cpu)
            ]
            choices += [line(now, tid, "workqueue_execute_end: work struct ff0", cpu)]
        if lossy and pick(range(30)) == 0:
            lines.append(f"CPU:{cpu} [LOST {number + 1} EVENTS]\n")
        lines.append(pick(choices))
    return "".join(lines)


@pytest.mark.parametrize("source", FIXTURES + PUBLIC, ids=lambda path: path.name)
def test_a_trace_reads_back_with_the_same_rows(convert, source):
    before = rows(source)
    has_only_samples = source.name == "perf-script-stacks.txt"
    for to in ["perfetto"] if has_only_samples else ["perfetto", "systrace"]:
        after = rows(convert(source, to))
        if to == "systrace":
            # A marker has no field for a counter's CPU, so that goes into its name.
            after = [re.sub(r' \(CPU (\d+)\)"",(\d+),null', r'"",\2,\1', row) for row in after]
        assert first_difference(before, after) is None, to


def test_samples_alone_keep_their_unknown_process_in_perfetto_and_are_no_systrace(convert):
    samples = "app 12 1.000010: 1000 cycles:\n\t4005d0 main (/bin/app)\n\n"
    assert query(convert(samples, "perfetto"), "select tid, pid from sample") == [[12, None]]
    assert "use perfetto" in run("convert", "-", "--format", "systrace", stdin=samples.encode(), status=1)[1]


@pytest.mark.parametrize("seed", range(12))
def test_any_trace_reads_back_with_the_same_rows(convert, tmp_path, seed):
    source = tmp_path / "simulated.txt"
    source.write_text(simulated(seed, lossy=seed % 2 == 1))
    before = rows(source)
    for to in ("perfetto", "systrace"):
        assert first_difference(before, rows(convert(source, to))) is None, to


@pytest.mark.parametrize("seed", range(12))
def test_any_cut_holds_the_rows_that_pass_clipped_to_its_range(convert, tmp_path, seed):
    source = tmp_path / "simulated.txt"
    source.write_text(simulated(seed, lossy=False))
    start, end = 1_000_000_000 + seed * 30_000 + 50_000, 1_000_600_000
    cut = convert(source, ["perfetto", "systrace"][seed % 2], "--from", f"{start}ns", "--to", f"{end}ns")
    clipped = f"max(ts, {start}), iif(ts + dur < {end}, ts + dur, null)"
    whole = f"max(ts, {start}), iif(ts >= {start} and ts + dur < {end}, ts + dur, null)"
    within = f"ts < {end} and (ts >= {start} or ts + dur > {start} or dur is null)"
    for sql in (
        f"select {clipped}, cpu, tid, priority from sched where {within}",
        f"select {whole}, name, kind, tid, pid, track from slice where {within} and kind != 'kernel'",
        f"select ts, name, value from counter where ts >= {start + 1} and ts < {end}",
        f"select name, pid, cpu, value, max(rowid) > -1 from counter where ts <= {start} group by 1, 2, 3",
    ):
        assert query(cut, sql) == query(source, sql), sql
    assert query(cut, f"select count(*) from event where ts < {start} or ts >= {end}") == [[0]]


TWO_APPS = "".join(
    [
        switch(0, 0, "R", 10),
        switch(0, 0, "R", 20, cpu=1),
        mark(1, 10, "C|10|level|1"),
        mark(2, 10, "C|10|level|2"),
        mark(3, 10, "B|10|over"),
        mark(4, 10, "E"),
        mark(5, 10, "B|10|frame 1"),
        mark(6, 20, "B|20|secret", cpu=1),
        binder(7, 10, 1, 20, reply=0),
        receipt(8, 20, 1, cpu=1),
        binder(20, 20, 2, 10, reply=1, cpu=1),
        receipt(21, 10, 2),
        mark(22, 10, "B|10|draw"),
        switch(23, 10, "R+", 21),
        switch(27, 21, "S", 10),
        mark(30, 10, "E"),
        mark(40, 10, "E"),
        mark(50, 20, "E", cpu=1),
        switch(60, 10, "S", 0),
    ]
)
SLICES = "select name, ts % 1000000 / 1000, dur / 1000 from slice"


@pytest.mark.parametrize("to", ["perfetto", "systrace", "chrome"])
def test_a_cut_keeps_what_was_in_force_and_what_explains_it(convert, to):
    cut = convert(TWO_APPS, to, "--keep-names", "--process", "10", "--from", "+10us", "--to", "+35us")
    assert "3 slices began before the cut" in convert.notes
    assert sorted(query(cut, SLICES)) == [
        ["binder reply", 10, None],
        ["binder transaction", 10, None],
        ["draw", 22, 8],
        ["frame 1", 10, None],
    ]
    assert query(cut, "select ts, value, process_name from counter") == [[1_000_010_000, 2, "t10"]]
    assert query(cut, "select value from metadata where name = 'cut'") == [
        ["--process 10 --from 1.000010 --to 1.000035"]
    ]
    causes = json.loads(run("why", cut, "--name", "draw", "--format", "json")[0])
    assert {(row["cause"], row["dur"], row["other_name"]) for row in causes} == {
        ("running", 4000, None),
        ("waiting_for_cpu", 4000, "t21"),
    }
    assert b"secret" not in cut.read_bytes()


def test_whole_slices_widen_the_range(convert):
    cut = convert(
        TWO_APPS, "systrace", "--name", "frame", "--from", "+10us", "--to", "+11us", "--whole-slices"
    )
    assert query(cut, SLICES) == [["frame 1", 5, 35], ["draw", 22, 8]]
    assert query(cut, "select count(*) from sched where tid = 21 and dur = 4000") == [[1]]


def test_a_cut_of_some_cpus_warns_its_reader(convert):
    cut = convert(TWO_APPS, "perfetto", "--cpu", "1")
    assert query(cut, "select distinct cpu from sched") == [[1]]
    assert "left out 1 CPU" in run("states", cut)[1]


def test_a_cut_of_one_commands_recording_still_measures_its_threads(convert):
    source = ROOT / "tests/data/recordings/spinning.txt"
    cut = convert(source, "perfetto", "--from", "+20ms")
    busiest = [json.loads(run("summary", path, "--format", "json")[0])["processes"] for path in (source, cut)]
    assert busiest[0][0]["pid"] == busiest[1][0]["pid"]


@pytest.mark.parametrize(
    "flags, reason",
    [
        (["--process", "t1O"], "no process matches"),
        (["--from", "+1s"], "the trace runs from"),
        (["--name", "x"], "'x'"),
    ],
)
def test_a_filter_that_leaves_nothing_spares_the_old_file(tmp_path, flags, reason):
    out = tmp_path / "old.pftrace"
    out.write_text("old")
    assert reason in run("convert", "-", "-o", out, *flags, stdin=TWO_APPS.encode(), status=1)[1]
    assert (out.read_text(), list(tmp_path.iterdir())) == ("old", [out])


def app_trace(name="load"):
    ids = {"pid": 5, "tid": 6}
    events = [
        {"ph": "M", "name": "thread_name", "args": {"name": name}, **ids},
        {"ph": "M", "name": "process_name", "args": {"name": "my app"}, **ids},
        {
            "ph": "X",
            "name": name,
            "cat": "io",
            "ts": 1,
            "dur": 9.001,
            "args": {"n": 1, "s": "x", "o": {"a": [1]}},
            **ids,
        },
        {"ph": "X", "name": "inner", "ts": 2, "dur": 1, "bind_id": 1, "flow_out": True, **ids},
        {"ph": "X", "name": "later", "ts": 12, "dur": 1, "bind_id": 1, "flow_in": True, **ids},
        {"ph": "i", "name": "tick", "ts": 4, **ids},
        {"ph": "b", "name": "fetch", "cat": "net", "id": 1, "ts": 3, **ids},
        {"ph": "b", "name": "fetch", "cat": "net", "id": 2, "ts": 5, **ids},
        {"ph": "e", "name": "fetch", "cat": "net", "id": 1, "ts": 6, **ids},
        {"ph": "C", "name": "heap", "ts": 2, "args": {"value": 0.25}, **ids},
        {"ph": "P", "name": "cycles", "ts": 7, "sf": 2, "cpu": 1, "weight": 100, **ids},
    ]
    frames = {1: {"name": "main", "category": "/bin/app"}, 2: {"name": "work", "parent": "1"}}
    return json.dumps({"traceEvents": events, "stackFrames": frames})


@pytest.mark.parametrize("to", ["perfetto", "chrome", "systrace"])
@pytest.mark.parametrize("flags", [[], ["--process", "my app"]])
def test_a_programs_own_events_read_back(convert, tmp_path, to, flags):
    written = convert(app_trace(), to, *flags)
    tables = {name: ROWS[name] for name in ("slice", "counter")}
    if to == "systrace":
        assert "1 stack sample: left out" in convert.notes
    else:
        tables |= {"flow": ROWS["flow"], "slice_detail": "slice_id, category, args"}
        tables |= {"sample": "ts, cpu, tid, event, period", "stack": "function, module"}
    assert rows(written, tables) == rows(tmp_path / "source", tables)


@pytest.mark.parametrize("to", ["perfetto", "chrome", "systrace", "sqlite"])
def test_a_name_stays_text(convert, to):
    name = "a\"');</script>\n x-1 [000] 1.0: tracing_mark_write: E|%s\\"
    written = convert(app_trace(name), to)
    sql = "select name, dur from slice where id = 0"
    if to == "sqlite":
        assert sqlite3.connect(written).execute(sql).fetchall() == [(name, 9001)]
    else:
        spelt = name.replace("\n", "\\x0a").replace("<", "\\x3c") if to == "systrace" else name
        assert query(written, sql) == [[spelt, 9001]]
        assert query(written, "select count(*) from thread where tid") == [[1]]


def test_chrome_json_has_markers_as_events_and_the_kernels_text_beside_them(convert):
    written = convert(EXAMPLE, "chrome")
    document = json.loads(written.read_text())
    complete = [event for event in document["traceEvents"] if event["ph"] == "X"]
    assert [[len(complete)]] == query(EXAMPLE, "select count(dur) from slice where kind = 'thread'")
    assert "sched_switch" in document["systemTraceEvents"] and "B|" not in document["systemTraceEvents"]
    same = {
        "sched": ROWS["sched"],
        "slice": "ts, dur, name, kind, depth, tid, pid",
        "counter": ROWS["counter"],
    }
    assert sorted(rows(written, same)) == sorted(rows(EXAMPLE, same))


def test_the_kernels_text_in_chrome_json_has_only_lines_that_perfetto_accepts(convert, tmp_path):
    written = convert(simulated(1, lossy=True), "chrome")
    text = json.loads(written.read_text())["systemTraceEvents"]
    assert written.read_text().count("\\n") == text.count("\n"), "Perfetto knows no other spelling"
    an_event = re.compile(r".*-\d+ +\( *(\d+|-+)\) \[\d+\] [a-zA-Z.]{3}\. +\d+\.\d+: \S+: ")
    assert [one for one in text.splitlines() if not one.startswith("#") and not an_event.match(one)] == []
    stays = {"sched": ROWS["sched"]}
    assert "LOST" in text and rows(written, stays) == rows(tmp_path / "source", stays)


@pytest.mark.parametrize("to", ["perfetto", "systrace"])
@pytest.mark.parametrize("flags", [[], ["--to", "+1s"]])
def test_a_waker_that_was_not_recorded_does_not_become_an_interrupt(convert, tmp_path, to, flags):
    source = tmp_path / "compact.pftrace"
    source.write_bytes(bundle(0, compact=compact([(20, 0, 7), (30, 1, 0)], [(10, 7, 0)])))
    sql = "select ts, waker_kind, waker_utid from thread_state where state = 'R'"
    assert query(convert(source, to, *flags), sql) == query(source, sql) == [[10, None, None]]


@pytest.mark.parametrize("on_time, on_gpu", [(1, 0), (0, 1)])
def test_a_frame_keeps_the_flags_that_perfetto_shows(convert, tmp_path, on_time, on_gpu):
    surface, display = message(f7=on_time, f8=on_gpu), message(f5=on_time, f6=on_gpu)
    source = tmp_path / "frames.pftrace"
    source.write_bytes(
        bundle(0, compact=compact([(20, 0, 7)]))
        + packet(21, f76=message(f4=message(f1=1, f2=9, f4=7, f5="layer") + surface))
        + packet(22, f76=message(f2=message(f1=2, f2=9, f3=7) + display))
    )
    run("view", source, "-o", tmp_path / "page.html")
    for trace in source, tmp_path / "page.html", convert(source, "systrace"):
        written = convert(trace, "perfetto").read_bytes()
        assert surface in written and display in written, trace


def test_sqlite_has_the_tables(convert):
    database = sqlite3.connect(convert(EXAMPLE, "sqlite"))
    assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    for table in [*ROWS, "event", "thread", "process", "diagnostic"]:
        sql = f"select * from {table}"
        assert [list(row) for row in database.execute(sql)] == query(EXAMPLE, sql), table


def test_the_ending_names_the_format(tmp_path):
    starts = {"a.PFTRACE": b"\n", "a.json": b'{"displayTimeUnit"', "a.txt": b"# tracer", "a.db": b"SQLite"}
    for name, start in starts.items():
        run("convert", EXAMPLE, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert "a.txt.gz names no format" in run("convert", EXAMPLE, "-o", tmp_path / "a.txt.gz", status=2)[1]


def test_flags_of_the_other_kind_of_format_are_refused():
    assert "hold a profile" in run("convert", EXAMPLE, "--format", "chrome", "--by-thread", status=2)[1]
    assert "hold a trace" in run("convert", EXAMPLE, "--format", "svg", "--whole-slices", status=2)[1]


def test_a_terminal_gets_no_binary():
    ends = pty.openpty()
    command = [ZONETRACE, "convert", EXAMPLE, "--format", "perfetto"]
    done = subprocess.run(command, stdout=ends[1], stderr=subprocess.PIPE, timeout=60, check=False)
    for end in ends:
        os.close(end)
    assert (done.returncode, b"-o" in done.stderr) == (2, True)
