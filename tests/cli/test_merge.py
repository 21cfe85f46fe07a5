"""One timeline from several files."""

import datetime
import json
import zipfile

import pytest
from perfetto_traces import message, packet, snapshot
from running import SHARED, query, run

MS = 1_000_000
# The trace begins at 5000 s of its own clock, at 2000 s of the monotonic one, and at this real time.
START = datetime.datetime(2024, 3, 10, 12, 0, 0)
EPOCH = 1_710_072_000


def kernel_text(syncs=True):
    def line(tid, ms, body):
        name = {0: "<idle>", 100: "app", 101: "worker"}[tid]
        return f"{name}-{tid} ({100 if tid else '-----'}) [000] d..2 {5000 + ms / 1000:.6f}: {body}\n"

    def switch(ms, prev, to):
        names = {0: "swapper/0", 100: "app", 101: "worker"}
        return line(
            prev,
            ms,
            f"sched_switch: prev_comm={names[prev]} prev_pid={prev} prev_prio=120"
            f" prev_state={'S' if prev else 'R'} ==> next_comm={names[to]} next_pid={to} next_prio=120",
        )

    text = switch(0, 0, 100)
    if syncs:
        text += line(100, 0, "tracing_mark_write: trace_event_clock_sync: parent_ts=2000.000000")
        text += line(100, 0, f"tracing_mark_write: trace_event_clock_sync: realtime_ts={EPOCH * 1000}")
    text += line(100, 10, "tracing_mark_write: B|100|marked") + line(100, 60, "tracing_mark_write: E|100")
    return text + switch(100, 100, 101) + switch(200, 101, 0) + switch(1000, 0, 100)


def logcat(times_ms, hours=0, zone=""):
    lines = []
    for ms in times_ms:
        at = START + datetime.timedelta(hours=hours, milliseconds=ms)
        lines.append(
            f"{at:%m-%d %H:%M:%S}.{at.microsecond // 1000:03}{zone}   100   100 I Tag     : at {ms}\n"
        )
    return "".join(lines)


def timeline(*events, clock="mono"):
    facts = {"metadata": {"clock": clock}} if clock else {}
    return json.dumps({"traceEvents": [{"pid": 100, **event} for event in events], **facts})


def zone(name, tid, ms, dur_ms):
    return {"ph": "X", "name": name, "tid": tid, "ts": 2_000_000_000 + ms * 1000, "dur": dur_ms * 1000}


@pytest.fixture
def merge(tmp_path):
    def merge(*flags, status=0, **files):
        for name, text in {"trace": kernel_text(), **files}.items():
            (tmp_path / name).write_text(text)
        out = tmp_path / "out.pftrace"
        paths = [tmp_path / name for name in {"trace": 0, **files}]
        _, err = run("merge", *paths, "-o", out, *flags, status=status)
        assert out.exists() == (status == 0)
        return out, err

    return merge


LINES = "select (ts - 5000000000000) / 1000000, message from log"


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (logcat([20, 50], hours=5.5), "UTC+05:30, the only one in which they overlap"),
        (logcat([20, 50], hours=-8, zone=" -0800"), "in the trace's year"),
        (
            f"{EPOCH}.020   100   100 I Tag     : at 20\n{EPOCH}.050   100   100 I Tag     : at 50\n",
            "within 1.00 ms",
        ),
    ],
)
def test_a_log_joins_by_the_real_time(merge, log, said):
    out, err = merge(log=log)
    assert said in err
    assert query(out, LINES) == [[20, "at 20"], [50, "at 50"]]
    assert query(out, "select distinct thread_name from log") == [["app"]]
    assert query(out, "select count(*), sum(dur) from sched") == [[4, 1000 * MS]]
    assert query(out, "select count(*) from gap") == [[0]]


def test_a_long_log_gets_the_zone_in_which_its_writers_ran(merge):
    hour = 3_600_000
    out, err = merge(log=logcat([-2 * hour, -hour, 10, 20, 30, 40, 50, hour], hours=1))
    assert "UTC+01:00, the only one in which its writers were on a CPU" in err
    assert "1 row from before the trace's clock began" in err
    assert [ms for ms, _ in query(out, LINES)] == [-hour, 10, 20, 30, 40, 50, hour]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"log": logcat([-3_600_000, 20, 3_600_000])}, "fit the trace in several"),
        ({"log": logcat([20], hours=72)}, "do not overlap the trace in any zone"),
        ({"trace": kernel_text(syncs=False), "log": logcat([20])}, "does not say what the date was"),
        ({"zones": timeline(zone("z", 101, 110, 5), clock=None)}, "does not say what clock"),
        (
            {"zones": timeline(zone("z", 101, 9000, 5))},
            "gives the offset 3000.000000s, but then 8.00 s lie between",
        ),
    ],
)
def test_nothing_is_guessed(merge, files, why):
    _, err = merge(status=1, **files)
    assert why in err and "--offset" in err


@pytest.mark.parametrize("offset", ["3000", "zones=+3000s", "3000000ms"])
def test_an_offset_stands_in_for_the_clocks(merge, offset):
    out, err = merge("--offset", offset, zones=timeline(zone("z", 101, 110, 5), clock=None))
    assert "by the given offset" in err
    assert query(out, "select ts from slice where name = 'z'") == [[5_000_110 * MS]]


def test_wrong_offsets_and_two_kernels_are_refused(merge):
    zones = timeline(zone("z", 101, 110, 5))
    assert "not among the files" in merge("--offset", "other=1s", status=2, zones=zones)[1]
    assert "takes no offset" in merge("--offset", "trace=1s", status=2, zones=zones)[1]
    assert "before the time 0" in merge("--offset=-3000s", status=2, zones=zones)[1]
    assert "both hold the kernel's events" in merge(status=1, second=kernel_text())[1]


def test_joined_slices_are_explained_and_spoil_no_others(merge):
    out, err = merge(zones=timeline(zone("job", 101, 150, 100), zone("crosses", 100, 5, 20)))
    assert "on 1 thread, the slices of zones are async" in err
    assert query(out, "select name, kind, dur / 1000000 from slice") == [
        ["crosses", "async", 20],
        ["marked", "thread", 50],
        ["job", "thread", 100],
    ]
    assert sorted(query(out, "select cause, dur from why where slice_id = 2")) == [
        ["running", 50 * MS],
        ["sleeping", 50 * MS],
    ]


def test_each_file_speaks_only_of_its_own_time(merge):
    begun = {"ph": "B", "name": "open", "tid": 101, "ts": 2_000_110_000}
    out, _ = merge(
        early=timeline(begun, zone("z", 102, 120, 10)), late=timeline(zone("long", 103, 900, 2000))
    )
    assert query(
        out, "select sum(dur) from why where slice_id = (select id from slice where name = 'open')"
    ) == [[20 * MS]]
    assert query(out, "select ts, dur, reason from gap") == [[5001_000 * MS, 1900 * MS, "early_stop"]]


def test_flows_keep_their_ends(merge):
    def linked(name, first_ms):
        start, end = zone(name + "1", 104, first_ms, 2), zone(name + "2", 105, first_ms + 20, 2)
        if name == "b":
            start["tid"], end["tid"] = 106, 107
        return timeline({**start, "bind_id": 1, "flow_out": True}, {**end, "bind_id": 1, "flow_in": True})

    out, _ = merge(a=linked("a", 100), b=linked("b", 110))
    names = (
        "select f.name, t.name from flow, slice f, slice t where (f.id, t.id) = (from_slice_id, to_slice_id)"
    )
    assert sorted(query(out, names)) == [["a1", "a2"], ["b1", "b2"]]


def test_a_merged_trace_takes_more_and_no_line_twice(merge, tmp_path):
    first, _ = merge(log=logcat([20, 50]))
    (tmp_path / "more").write_text(logcat([50, 70]))
    run("merge", first, tmp_path / "more", "-o", tmp_path / "second.pftrace")
    assert [ms for ms, _ in query(tmp_path / "second.pftrace", LINES)] == [20, 50, 70]


def logged(ms, pid, tid, tag, message):
    return f"{EPOCH + ms / 1000:.3f} {pid:5} {tid:5} I {tag}: {message}\n"


def test_a_message_or_event_that_logcat_spells_otherwise_is_kept_once(merge, tmp_path):
    event = "--------- beginning of events\n" + logged(20, 100, 100, "wm_task_moved", "TaskId=14 ToTop=1")
    first, _ = merge(events=event, log=logged(30, 100, 100, "Tag", "one~two"))
    first.write_bytes(first.read_bytes().replace(b"one~two", b"one\ntwo"))
    more = [
        (20, "wm_task_moved", "[14,1]"),
        (21, "wm_task_moved", "[15,0]"),
        (30, "Tag", "one"),
        (30, "Tag", "two"),
    ]
    (tmp_path / "more").write_text("".join(logged(ms, 100, 100, tag, text) for ms, tag, text in more))
    run("merge", first, tmp_path / "more", "-o", tmp_path / "second.pftrace")
    assert query(tmp_path / "second.pftrace", LINES) == [
        [20, "TaskId=14 ToTop=1"],
        [21, "[15,0]"],
        [30, "one\ntwo"],
    ]


def test_an_old_line_takes_no_thread_from_the_trace(merge):
    out, _ = merge(log=logged(-900_000, 77, 101, "Tag", "old") + logged(150, 100, 101, "Tag", "new"))
    assert query(out, "select pid, cpu_dur from thread where tid = 101") == [[100, 100 * MS]]
    assert query(out, "select pid, tid from log") == [[77, None], [100, 101]]


def test_an_earlier_holder_of_a_pid_is_not_the_traced_process(merge):
    def start(ms, name):
        return logged(ms, 50, 50, "ActivityManager", f"Start proc 100:{name}/u0a1 for service x")

    log = start(-900_000, "com.first") + logged(-899_000, 100, 100, "Tag", "private")
    log += (
        start(-9000, "com.second")
        + logged(-8000, 100, 100, "Tag", "early")
        + logged(20, 100, 100, "Tag", "now")
    )
    out, err = merge(log=log)
    assert "1 line whose writer's pid is another process's" in err
    assert query(out, "select message from log where pid = 100") == [["early"], ["now"]]


def test_a_bugreport_of_another_boot_is_not_tied_by_its_uptime(merge):
    def report(day):
        real = (EPOCH + (day - 10) * 86400) * 1000
        return (
            f"== dumpstate: 2024-03-{day} 12:00:09\n------ SYSTEM LOG (logcat -v threadtime -d) ------\n"
            f"03-{day} 12:00:00.020   100   100 I Tag     : at 20\n------ DUMPSYS (dumpsys) ------\n"
            f"  nowRTC={real}=2024-03-{day} 12:00:00.000 nowELAPSED=5000000\n"
        )

    facts = f"# zonetrace fact: clock=boot\n# zonetrace fact: realtime_offset={(EPOCH - 5000) * 10**9}\n"
    trace = facts + kernel_text(syncs=False)
    assert "lie between them" in merge(status=1, trace=trace, report=report(11))[1]
    out, err = merge(trace=trace, report=report(10))
    assert "by the real-time clock" in err and query(out, LINES) == [[20, "at 20"]]


def test_an_old_anr_is_not_that_of_the_pids_later_holder(merge):
    def anr(ms, name):
        return logged(ms, 50, 50, "am_anr", f"[0,100,{name},0,Broadcast of Intent]")

    out, _ = merge(log=anr(-900_000, "com.first") + anr(500, "com.second"))
    assert query(out, "select process_name from incident", "--process", "com.second") == [["com.second"]]
    assert query(out, "select count(*) from incident") == [[2]]


def test_a_trace_of_another_boot_is_told_by_its_date(tmp_path):
    def on_day(name, day):
        clocks = snapshot(message(f1=6, f2=1000), message(f1=1, f2=(EPOCH + day * 86400) * 10**9))
        (tmp_path / name).write_bytes(clocks + packet(2000, f38=message(f3=1)))
        return tmp_path / name

    out = tmp_path / "out.pftrace"
    assert "another boot" in run("merge", on_day("a", 0), on_day("b", 1), "-o", out, status=1)[1]
    assert "by the boot clock" in run("merge", on_day("a", 0), on_day("b", 0), "-o", out)[1]


def test_two_logs_with_no_zone_join_by_their_dates(merge):
    assert "no times" in merge(status=1, log="I/Tag     (  100): text\n")[1]
    out, err = merge(trace=logcat([10, 30, 50]), events=logcat([20, 30, 70]))
    assert "same zone" in err
    assert query(out, "select message from log") == [[f"at {ms}"] for ms in (10, 20, 30, 50, 70)]


def test_an_archive_of_one_recording_opens_as_one(tmp_path):
    path = tmp_path / "recording.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("zones.json", timeline(zone("job", 101, 150, 10)))
        archive.writestr("logcat.txt", logcat([20]))
        archive.writestr("trace.txt", kernel_text())
        archive.writestr("yesterday.json", timeline(zone("old", 101, -900_000, 10)))
    assert query(path, "select name from slice") == [["marked"], ["job"]]
    assert query(path, LINES) == [[20, "at 20"]]
    assert "yesterday.json" in query(path, "select detail from diagnostic where name = 'other_traces'")[0][0]
    assert query(path, LINES, "--member", "trace.txt") == []
    assert "job" in run("hotspots", path)[0] and "marked" in run("hotspots", path)[0]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared traces")
def test_real_files_keep_their_rows(tmp_path):
    trace, methods = SHARED / "traces/perfetto-pixel6a-startup.pftrace", SHARED / "traces/phone/art-v3.trace"
    counts = "select (select count(*) from slice), (select count(*) from sched), (select min(ts) from slice)"
    (slices, switches, start), (calls, _, first_call) = query(trace, counts)[0], query(methods, counts)[0]
    out = tmp_path / "out.pftrace"
    assert "--offset" in run("merge", trace, methods, "-o", out, status=1)[1]
    run("merge", trace, methods, "-o", out, f"--offset={start - first_call}ns")
    assert query(out, counts) == [[slices + calls, switches, start]]
    starts = "select dur, full_dur, diagnosis from startup"
    assert query(out, starts) == query(trace, starts)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared traces")
def test_a_real_log_is_the_same_after_a_conversion(tmp_path):
    trace, out = SHARED / "traces/phone/perfetto-emulator-logs.pftrace", tmp_path / "out.pftrace"
    run("convert", trace, "-o", out)
    lines = "select ts, pid, tid, priority, tag, message, buffer from log"
    assert query(out, lines) == query(trace, lines)
