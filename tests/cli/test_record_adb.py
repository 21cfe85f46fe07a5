"""`record --adb`, against fake_adb.py."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from perfetto_traces import bundle, mark, message, packet
from running import ZONETRACE, query, run, run_under

FRAMES = 3000


def trace_text(written=2 * FRAMES):
    lines = ["# tracer: nop", f"# entries-in-buffer/entries-written: {2 * FRAMES}/{written}   #P:2"]
    for i in range(2 * FRAMES):
        marker = "E|700" if i % 2 else f"B|700|frame {i * 7919 % 1000}"
        lines.append(f" ple.longer.game-700 (  700) [001] ...1 10.{i * 100:06}: tracing_mark_write: {marker}")
    return "\n".join(lines) + "\n"


def is_cut_short(trace):
    return query(trace, "select count(*) from diagnostic where name = 'truncated'") == [[1]]


class Phone:
    def __init__(self, home):
        self.home = home
        self.out = home / "out.trace"
        self.settings = {"devices": {"A1": "device"}, "categories": ["gfx", "am", "sched", "freq", "irq"]}
        self.set()
        self.put("trace.txt", trace_text())
        self.put("ro.product.model", "Pixel 6a\n")
        self.put("ro.build.fingerprint", "example/phone:13\n")
        self.put("ro.build.version.sdk", "33\n")
        self.put("root/sys/devices/system/cpu/present", "0-1\n")
        for cpu, (capacity, khz) in enumerate([(160, 1803000), (1024, 2802000)]):
            self.put(f"root/sys/devices/system/cpu/cpu{cpu}/cpu_capacity", f"{capacity}\n")
            self.put(f"root/sys/devices/system/cpu/cpu{cpu}/cpufreq/cpuinfo_max_freq", f"{khz}\n")
        fake = Path(__file__).with_name("fake_adb.py")
        self.put("bin/adb", f'#!/bin/sh\nexec "{sys.executable}" -S "{fake}" adb "$@"\n').chmod(0o755)

    def put(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def set(self, **settings):
        self.settings.update(settings)
        self.put("phone.json", json.dumps(self.settings))

    def record(self, *arguments, status=0):
        return run("record", "--adb", "-o", self.out, *arguments, status=status)[1]

    def calls(self):
        return (self.home / "calls.txt").read_text().splitlines()[1:]


@pytest.fixture
def phone(tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_PHONE", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.delenv("ANDROID_SERIAL", raising=False)
    return Phone(tmp_path)


@pytest.mark.parametrize("api_level", [23, 33])
def test_the_trace_arrives_whole_with_names_and_facts(phone, api_level):
    phone.put("ro.build.version.sdk", f"{api_level}\n")
    said = phone.record("-t", "1ms", "--app", "com.example.*, other:remote", "-b", "8 MB", "--preset", "IRQ")
    assert "warning" not in said
    options = "-b 8192 -a com.example.*,other:remote am freq gfx irq sched"
    assert phone.calls() == [f"A1 --async_start {options}", f"A1 --async_stop -z {options}"]
    assert trace_text() in phone.out.read_text()
    assert query(phone.out, "select name from process") == [["com.example.longer.game"]]
    assert query(phone.out, "select class from cpu where cpu = 1") == [["performance"]]
    facts = dict(query(phone.out, "select name, value from metadata"))
    assert (facts["device"], facts["build"], facts["kernel"]) == (
        "Pixel 6a",
        "example/phone:13",
        "5.10.43-android12",
    )
    assert query(phone.out, "select name from diagnostic") == []


@pytest.mark.parametrize(
    "devices, flags, message",
    [
        ({}, [], "adb sees no device; plug one in"),
        ({"A1": "device", "B2": "offline"}, [], "several devices; choose with --device: A1, B2 (offline)"),
        ({"A1": "device"}, ["-s", "B2"], "no device 'B2'; choose with --device: A1"),
        ({"A1": "unauthorized"}, [], "A1 is unauthorised; unlock it"),
        ({"A1": "offline"}, [], "A1 is offline"),
        ({"A1": "no permissions (missing udev rules?)"}, [], "add a udev rule"),
        ({"A1": "recovery"}, [], "in the state 'recovery'"),
    ],
)
def test_a_device_that_cannot_be_used(phone, devices, flags, message):
    phone.set(devices=devices)
    assert message in phone.record("-t", "1ms", *flags, status=1)
    assert not phone.out.exists()


def test_the_flag_chooses_before_the_variable(phone, monkeypatch):
    phone.set(devices={"A1": "device", "B2": "device"})
    monkeypatch.setenv("ANDROID_SERIAL", "B2")
    phone.record("-t", "1ms")
    phone.record("-t", "1ms", "--device", "A1")
    assert [call[:2] for call in phone.calls() if "start" in call] == ["B2", "A1"]


def test_no_adb(phone, monkeypatch):
    monkeypatch.setenv("PATH", str(phone.home))
    assert "adb is not in PATH" in phone.record("-t", "1ms", status=1)


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--app", "a';reboot;'"], "is no app's name"),
        (["--categories", "gfx,$(reboot)"], "no category '$(reboot)'; it has am, freq, gfx, irq, sched"),
        (["--events", "sched/sched_switch"], "use --categories"),
        (["--buffer", "3 apples"], "is no size"),
        (["--buffer", "2GB"], "is no size"),
        (["--preset", "disks"], "is not irq, io"),
        (["game"], "put -- before the command 'game'"),
        (["--"], "no command follows --"),
    ],
)
def test_wrong_usage(phone, flags, message):
    assert message in phone.record("-t", "1ms", *flags, status=2)


def test_a_failed_start_keeps_the_old_file_and_cleans_up(phone):
    phone.set(busy=True)
    phone.out.write_text("old")
    assert "atrace did not start: error writing" in phone.record("-t", "1ms", status=1)
    assert phone.out.read_text() == "old"
    assert phone.calls()[-1] == "A1 --async_stop"


@pytest.mark.parametrize("adb_status", [0, 1])
def test_a_broken_transfer_keeps_what_came(phone, adb_status):
    phone.set(unplug_while_sending=True, status_when_unplugged=adb_status)
    assert "the transfer broke off" in phone.record("-t", "1ms")
    assert 0 < query(phone.out, "select count(*) from slice")[0][0] < FRAMES
    assert is_cut_short(phone.out)


def test_standard_output_is_added_to_and_not_replaced(phone):
    phone.out.write_text("before\n")
    with phone.out.open("a") as log:
        subprocess.run([ZONETRACE, "record", "--adb", "-o", "-", "-t", "1ms"], stdout=log, check=True)
        log.write("after\n")
    text = phone.out.read_text()
    assert text.startswith("before\nTRACE:\n") and text.endswith("game\n# zonetrace recording: ends\nafter\n")


def test_a_child_that_ignores_sigterm_is_killed_after_its_parent_ends(phone):
    script = '(trap "" TERM; echo ready; exec sleep 60) & wait'
    command = [ZONETRACE, "record", "--adb", "-o", phone.out, "--", "sh", "-c", script]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as recorder:
        assert recorder.stderr.readline() == b"ready\n"
        recorder.terminate()
        recorder.communicate(timeout=50)  # the child holds the pipe for as long as it lives
    assert recorder.returncode == 0


def test_overwritten_events_are_reported(phone):
    phone.put("trace.txt", trace_text(written=2 * FRAMES + 1234))
    assert "1,234 events lost" in phone.record("-t", "1ms")


def test_a_command_runs_between_start_and_stop(phone):
    said = phone.record(
        "--", "sh", "-c", 'echo A1 "$0" >> "$FAKE_PHONE/calls.txt"; exit 3', "[1,2]", status=4
    )
    assert "sh exited with status 3" in said
    assert [call.split()[1] for call in phone.calls()] == ["--async_start", "[1,2]", "--async_stop"]
    assert query(phone.out, "select count(*) from slice") == [[FRAMES]]


def test_ctrl_c_saves_the_trace(phone):
    command = [ZONETRACE, "record", "--adb", "-o", phone.out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as recorder:
        assert b"Ctrl-C stops" in recorder.stderr.readline()
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(60) == 0
    assert query(phone.out, "select count(*) from slice") == [[FRAMES]]


@pytest.fixture
def perfetto_phone(phone):
    phone.put("init.svc.traced", "running\n")
    phone.traces = phone.home / "root/data/misc/perfetto-traces"
    phone.traces.mkdir(parents=True)
    bundles = (bundle(1, mark(i * 10, 700, "B|700|frame"), mark(i * 10 + 5, 700, "E")) for i in range(FRAMES))
    processes = packet(f2=message(f1=message(f1=700, f3="am") + message(f3="--token=SECRET")))
    (phone.home / "processes.pftrace").write_bytes(processes)
    (phone.home / "trace.pftrace").write_bytes(processes + b"".join(bundles))
    return phone


@pytest.mark.parametrize("api_level", [29, 33])
def test_perfetto_records_where_it_runs(perfetto_phone, api_level):
    phone = perfetto_phone
    phone.put("ro.build.version.sdk", f"{api_level}\n")
    phone.set(perfetto_can_wait=api_level >= 33)
    assert "warning" not in phone.record("-t", "1ms", "--app", "com.example.*", "-b", "4MB")
    config = (phone.home / "config.txt").read_text()
    for setting in ['atrace_apps: "com.example.*"', 'atrace_categories: "gfx"', "buffer_size_kb: 4096"]:
        assert setting in config
    for newer in ["compact_sched", "symbolize_ksyms", "frametimeline"]:
        assert (newer in config) == (api_level == 33)
    assert query(phone.out, "select count(dur) from slice") == [[FRAMES]]
    assert query(phone.out, "select class from cpu where cpu = 1") == [["performance"]]
    facts = dict(query(phone.out, "select name, value from metadata"))
    assert (facts["format"], facts["device"]) == ("perfetto", "Pixel 6a")
    assert phone.calls() == [] and list(phone.traces.iterdir()) == []


@pytest.mark.parametrize(
    "api_level, service, flags", [(28, "running", []), (29, "stopped", []), (33, "running", ["--atrace"])]
)
def test_atrace_records_elsewhere_and_on_request(perfetto_phone, api_level, service, flags):
    perfetto_phone.put("ro.build.version.sdk", f"{api_level}\n")
    perfetto_phone.put("init.svc.traced", service)
    perfetto_phone.record("-t", "1ms", *flags)
    assert trace_text() in perfetto_phone.out.read_text()


@pytest.mark.parametrize("fault", ["busy", "perfetto_dies"])
def test_perfetto_that_does_not_start_keeps_the_old_file(perfetto_phone, fault):
    perfetto_phone.set(**{fault: True})
    perfetto_phone.out.write_text("old")
    said = perfetto_phone.record("-t", "1ms", status=1)
    assert "Perfetto did not start" in said and "try --atrace" in said
    assert perfetto_phone.out.read_text() == "old"


def test_perfetto_is_stopped_when_the_command_cannot_start(perfetto_phone):
    perfetto_phone.record("--", "./no-such-program", status=4)
    assert not (perfetto_phone.home / "root/proc/4321").exists()
    assert list(perfetto_phone.traces.iterdir()) == [] and not perfetto_phone.out.exists()


def test_after_a_broken_transfer_perfettos_file_stays_on_the_phone(perfetto_phone):
    perfetto_phone.set(unplug_while_sending=True, status_when_unplugged=1)
    said = perfetto_phone.record("-t", "1ms")
    (kept,) = perfetto_phone.traces.iterdir()
    assert f"adb pull /data/misc/perfetto-traces/{kept.name}" in said
    assert 0 < query(perfetto_phone.out, "select count(*) from slice")[0][0] < FRAMES
    assert is_cut_short(perfetto_phone.out)


def test_events_that_perfetto_lost_are_reported(perfetto_phone):
    with (perfetto_phone.home / "trace.pftrace").open("ab") as trace:
        trace.write(packet(f34=message(f1=2, f2=message(f1=1, f3=1234))))
    assert "1,234 events lost" in perfetto_phone.record("-t", "1ms")


either_recorder = pytest.mark.parametrize("flags", [[], ["--atrace"]], ids=["perfetto", "atrace"])


@either_recorder
def test_the_recording_of_a_killed_recorder_is_fetched_and_the_phone_stops(perfetto_phone, flags):
    phone = perfetto_phone
    command = [ZONETRACE, "record", "--adb", "-o", phone.out, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as recorder:
        assert b"Ctrl-C stops" in recorder.stderr.readline()
        os.killpg(recorder.pid, signal.SIGKILL)
        assert f"is in {phone.out}" in recorder.stderr.read().decode()
    assert query(phone.out, "select count(*) from slice") == [[FRAMES]] and is_cut_short(phone.out)
    assert not (phone.home / "root/proc/4321").exists() and list(phone.traces.iterdir()) == []
    assert not flags or "--async_stop" in phone.calls()[-1]


@either_recorder
def test_a_full_disk_keeps_what_fitted(perfetto_phone, flags):
    phone = perfetto_phone
    phone.put("bin/adb", (phone.home / "bin/adb").read_text().replace("exec", "ulimit -S -f unlimited; exec"))
    done = run_under("ulimit -S -f 40", "record", "--adb", "-o", phone.out, "-t", "1ms", *flags)
    assert (done.returncode, b"File too large" in done.stderr) == (1, True)
    assert 0 < query(phone.out, "select count(*) from slice")[0][0] < FRAMES and is_cut_short(phone.out)
    assert flags or (b"adb pull" in done.stderr and list(phone.traces.iterdir()))


@either_recorder
def test_a_trace_with_no_events_is_a_failure(perfetto_phone, flags):
    phone = perfetto_phone
    (phone.home / "trace.pftrace").write_bytes((phone.home / "processes.pftrace").read_bytes())
    marker = "tracing_mark_write: trace_event_clock_sync: parent_ts=10.0"
    phone.put("trace.txt", f"# tracer: nop\n atrace-9 (9) [001] ...1 10.000000: {marker}\n")
    assert "recorded no events" in phone.record("-t", "1ms", *flags, status=1)
    assert not phone.out.exists()
    phone.out.write_text("old")
    phone.record("-t", "1ms", *flags, status=1)
    assert [path.read_text() for path in phone.home.glob("out.*")] == ["old"]


@pytest.mark.parametrize(
    "api_level, sessions, after", [(29, 0, "0"), (32, 0, "0"), (31, 1, "1"), (33, 0, "1")]
)
def test_tracing_that_was_left_on_does_not_empty_the_trace(perfetto_phone, api_level, sessions, after):
    phone = perfetto_phone
    phone.put("ro.build.version.sdk", f"{api_level}\n")
    phone.set(perfetto_sessions=sessions)
    switch = phone.put("root/sys/kernel/tracing/tracing_on", "1\n")
    phone.record("-t", "1ms")
    assert query(phone.out, "select count(*) from slice") == [[FRAMES]]
    assert switch.read_text().strip() == after


@either_recorder
def test_the_command_gets_the_device_and_the_trace_no_argument(perfetto_phone, flags, monkeypatch):
    phone = perfetto_phone
    phone.set(devices={"A1": "device", "B2": "device"})
    monkeypatch.setenv("ANDROID_SERIAL", "A1")
    command = ["--", "sh", "-c", "echo on $ANDROID_SERIAL", "--token=SECRET"]
    assert "on B2\n" in phone.record("--device", "B2", *flags, *command)
    assert b"SECRET" not in phone.out.read_bytes() and not is_cut_short(phone.out)
    assert query(phone.out, "select value from metadata where name = 'command'") == [["sh"]]
    assert flags or query(phone.out, "select name from process where pid = 700") == [["am"]]
    phone.record("--keep-arguments", *flags, *command)
    assert phone.out.read_bytes().count(b"SECRET") == (1 if flags else 2)


def test_a_buffer_that_perfetto_would_shrink_is_refused(perfetto_phone):
    phone = perfetto_phone
    assert "64MB for each CPU at most" in phone.record("-t", "1ms", "-b", "65MB", status=2)
    assert not phone.out.exists()
    phone.record("-t", "1ms", "-b", "64MB")
    phone.record("-t", "1ms", "-b", "65MB", "--atrace")
    phone.put("ro.build.version.sdk", "35\n")
    phone.record("-t", "1ms", "-b", "65MB")


def test_only_protobuf_goes_under_perfettos_ending(perfetto_phone):
    arguments = ["record", "--adb", "-t", "1ms", "-o", out := perfetto_phone.home / "out.pftrace"]
    assert "this recording is text" in run(*arguments, "--atrace", status=2)[1]
    assert not out.exists()
    run(*arguments)
