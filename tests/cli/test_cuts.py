"""A cut keeps the verdicts of its trace, and nothing private."""

import base64
import json
import re
import zlib

import pytest
from running import EXAMPLE, SHARED, query, run

FORMATS = ["pftrace", "txt", "json", "html"]
FRAMES = "select ts, dur, budget, missed, cause from frame"
STARTS = "select ts, dur, package, type, cause from startup"


def written(source, out, *flags):
    run("view" if out.suffix == ".html" else "convert", source, "-o", out, *flags)
    return out


def line(us, task, body, cpu=0):
    name, tid, pid = task
    return f" {name}-{tid} ({pid or '-----'}) [00{cpu}] d..2 {1 + us // 10**6}.{us % 10**6:06}: {body}\n"


def mark(us, task, marker, cpu=0):
    return line(us, task, f"tracing_mark_write: {marker}", cpu)


def switch(us, old, state, new, cpu=0):
    left = f"prev_comm={old[0]} prev_pid={old[1]} prev_prio=120 prev_state={state}"
    return line(us, old, f"sched_switch: {left} ==> next_comm={new[0]} next_pid={new[1]} next_prio=120", cpu)


IDLE = ("swapper/0", 0, 0)
GAME, RENDERER = ("com.my.game", 10, 10), ("RenderThread", 11, 10)
SYSTEM, COMPOSITOR = ("system_server", 20, 20), ("surfaceflinger", 30, 30)
BANK, BANKS_WORKER = ("m.secretbank.app", 40, 40), ("secret sync", 41, 40)
WORKER, LOGGER = ("kworker/0:1", 50, 50), ("logd", 60, 60)
PHONE = "".join(
    [
        "# zonetrace fact: command=./play --token=secret\n",
        "# zonetrace task: 40 - com.secretbank.app\n",
        *(mark(i * 8333, COMPOSITOR, f"C|30|VSYNC-app|{i % 2}", cpu=1) for i in range(9)),
        mark(100, SYSTEM, "S|20|launching: com.my.game|0", cpu=2),
        mark(200, SYSTEM, "I|20|stopping com.secretbank.app/.secretScreen", cpu=2),
        mark(300, SYSTEM, "I|20|release_com.secretbank.app/org.vault.secretScreen", cpu=2),
        mark(400, SYSTEM, "I|20|alarm of com.secret.notrunning", cpu=2),
        switch(1000, IDLE, "R", GAME),
        mark(1100, GAME, "B|10|activityStart"),
        mark(5000, GAME, "E"),
        mark(5100, GAME, "B|10|activityResume"),
        mark(9000, GAME, "E"),
        mark(10000, GAME, "B|10|Choreographer#doFrame"),
        mark(12000, RENDERER, "B|10|DrawFrame", cpu=3),
        mark(13000, GAME, "E"),
        switch(14000, GAME, "D", BANK),
        line(14500, BANK, "task_rename: pid=41 oldcomm=secret pool newcomm=secret sync oom_score_adj=0"),
        line(14600, BANK, "task_newtask: pid=70 comm=secret sync clone_flags=1200000 oom_score_adj=0"),
        line(14700, BANK, "task_rename: pid=70 oldcomm=secret sync newcomm=sh oom_score_adj=0"),
        "a line of secretbank that cannot be read\n",
        switch(15000, BANK, "S", BANKS_WORKER),
        switch(16000, BANKS_WORKER, "S", WORKER),
        switch(17000, WORKER, "I", LOGGER),
        mark(22000, RENDERER, "E", cpu=3),
        mark(30000, SYSTEM, "F|20|launching: com.my.game|0", cpu=2),
        line(40000, LOGGER, "sched_waking: comm=com.my.game pid=10 prio=120 target_cpu=000"),
        line(40001, LOGGER, "sched_blocked_reason: pid=10 iowait=1 caller=lock_page"),
        switch(40002, LOGGER, "S", GAME),
    ]
)


@pytest.fixture
def phone(tmp_path):
    (tmp_path / "phone").write_text(PHONE)
    return tmp_path / "phone"


@pytest.fixture(params=FORMATS)
def out(request, tmp_path):
    return tmp_path / f"cut.{request.param}"


def everything_in(path):
    data = path.read_bytes()
    columns = re.findall(rb'data-bytes="\d+">([^<]+)<', data)
    return data + b"".join(zlib.decompress(base64.b64decode(column)) for column in columns)


@pytest.mark.parametrize("flags", ["--process 10", "--thread 10", "--cpu 0-3"])
def test_a_cut_keeps_the_frames_the_refresh_rate_and_the_start(phone, out, flags):
    assert [row[1:4] for row in query(phone, FRAMES)] == [[12_000_000, 8_333_333, 1]]
    assert [row[3] for row in query(phone, STARTS)] == ["warm"]
    cut = written(phone, out, *flags.split())
    assert (query(cut, FRAMES), query(cut, STARTS)) == (query(phone, FRAMES), query(phone, STARTS))


def test_one_slice_of_a_frame_brings_the_others(phone, out):
    assert query(written(phone, out, "--name", "Choreographer#doFrame"), FRAMES) == query(phone, FRAMES)


def test_a_cut_by_name_invents_no_self_time(out):
    own = "select ts, self_dur from slice where name like 'Choreographer%' and self_dur < dur"
    assert query(written(EXAMPLE, out, "--name", "Choreographer*"), own) == query(EXAMPLE, own) != []


@pytest.mark.parametrize("state", ["R", "R+"])
def test_a_wait_that_began_before_a_cut_keeps_its_cpus_holder(tmp_path, out, state):
    turns = [switch(0, IDLE, "R", GAME), switch(1000, GAME, state, LOGGER), switch(9000, LOGGER, "S", GAME)]
    (tmp_path / "wait").write_text("".join(turns))
    cut = written(tmp_path / "wait", out, "--from", "1.005")
    assert "held by logd" in run("why", cut, "--thread", "10", "--from", "1.005", "--to", "1.009")[0]


def test_what_a_trace_skipped_stays_skipped(tmp_path, out):
    (tmp_path / "stacks").write_text(
        switch(0, IDLE, "R", GAME) + " => schedule\n" + switch(9, GAME, "S", IDLE)
    )
    assert "partial" in run("summary", tmp_path / "stacks")[0]
    assert "partial" in run("summary", written(tmp_path / "stacks", out))[0]


def test_a_share_of_a_cpu_is_of_the_recorded_time(tmp_path):
    stays = [switch(0, IDLE, "R", GAME), switch(1000, GAME, "S", IDLE), "CPU:0 [LOST 5 EVENTS]\n"]
    stays += [switch(9000, IDLE, "R", GAME), switch(10000, GAME, "S", IDLE)]
    (tmp_path / "holed").write_text("".join(stays))
    assert (
        json.loads(run("summary", tmp_path / "holed", "--format", "json")[0])["processes"][0]["share"] == 100
    )


def test_what_a_cut_divides_is_not_judged(phone, out):
    cut = written(phone, out, "--from", "1.0125")
    assert query(cut, "select dur, missed, cause from frame") == [[None, None, "unknown"]]
    assert query(cut, "select dur, type, cause from startup") == [[None, None, "unknown"]]


def test_a_thread_keeps_its_state_across_both_ends_of_a_cut(phone, out):
    cut = written(phone, out, "--from", "1.016500", "--to", "1.035")
    states = "select tid, state, io_wait, blocked_function from thread_state where tid in (10, 40)"
    assert query(cut, states) == [[10, "D", 1, "lock_page"], [40, "S", None, None]]


def test_a_cut_of_some_cpus_keeps_the_slices_and_knows_no_sleep(phone, out):
    cut = written(phone, out, "--cpu", "0")
    assert sorted(query(cut, "select name, dur from slice")) == sorted(
        query(phone, "select name, dur from slice")
    )
    assert query(cut, "select cpu, reason from gap") == [[1, "cut"], [2, "cut"], [3, "cut"]]
    assert query(cut, "select dur from thread_state where state = 'D'") == [[None]]
    assert query(cut, "select cpu_dur from process where pid = 30") == [[None]]


def test_a_hang_stays_one_in_a_cut_of_its_process(tmp_path, out):
    (tmp_path / "hang").write_text(
        mark(0, GAME, "B|10|Choreographer#doFrame") + mark(5_000_000, SYSTEM, "C|20|alive|1")
    )
    assert query(
        written(tmp_path / "hang", out, "--process", "10"), "select missed, least_dur from frame"
    ) == [[1, 5 * 10**9]]


def test_a_loss_survives_a_format_that_holds_no_kernel_event(tmp_path, out):
    lost = mark(0, GAME, "B|10|frame") + "CPU:0 [LOST 5 EVENTS]\n" + mark(15000, GAME, "E")
    (tmp_path / "lost").write_text(lost)
    again = written(tmp_path / "lost", out)
    assert query(again, "select s.dur, g.dur from slice s, gap g") == [[None, 15_000_000]]
    assert "5 events lost" in run("slices", again)[1]


@pytest.mark.parametrize("flags", ["--process 10", "--thread 11", "--process system_server"])
def test_a_cut_to_one_process_names_no_other_app(phone, out, flags):
    cut = written(phone, out, *flags.split())
    assert b"secret" not in everything_in(cut)
    names = "select name from thread where tid >= 40 order by tid"
    assert query(cut, names) == [["app_40"], ["thread_41"], ["kworker/0:1"], ["logd"], ["sh"]]


def test_a_cut_in_which_no_thread_keeps_its_name_still_hides_packages(tmp_path, out):
    app = ("com.secret.app", 40, 40)
    (tmp_path / "async").write_text(
        mark(0, app, "S|10|call from com.secret.app|1") + mark(1000, app, "F|10|call from com.secret.app|1")
    )
    cut = written(tmp_path / "async", out, "--process", "10")
    assert query(cut, "select name from slice") == [["call from app_40"]]
    assert b"secret" not in everything_in(cut)


def test_names_and_arguments_are_kept_on_request(phone, out):
    command = "select value from metadata where name = 'command'"
    assert query(written(phone, out), command) == [["./play"]]
    assert b"--token" not in everything_in(out)
    written(phone, out, "--process", "10", "--keep-names", "--keep-arguments")
    assert query(out, command) == [["./play --token=secret"]]
    assert query(out, "select name from process where pid = 40") == [["com.secretbank.app"]]


def test_the_examples_missed_frame_does_not_become_one_on_time(out):
    assert query(written(EXAMPLE, out, "--from", "5120.035"), "select dur, missed from frame limit 1") == [
        [None, None]
    ]


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared traces")
def test_a_public_cut_keeps_its_apps_start_and_names_no_other_app(tmp_path):
    source = SHARED / "traces/perfetto-pixel6a-startup.pftrace"
    cut = written(source, tmp_path / "cut.html", "--process", "7663")
    assert query(cut, STARTS) == query(source, STARTS)
    others = query(source, "select name from process where name like 'com.%'")
    data = everything_in(cut)
    assert len(others) > 10 and [name for (name,) in others if name.encode() in data] == []
    assert query(
        cut, "select count(*) from process where name in ('system_server', '/system/bin/surfaceflinger')"
    ) == [[2]]
    late = written(source, tmp_path / "late.pftrace", "--from", "157479.85")
    assert query(late, "select dur, type from startup") == [[None, None]]
