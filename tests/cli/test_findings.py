"""The findings on real phones' traces, against model-labelled verdicts that come from the raw tables."""

import contextlib
import functools
import json
import math
import os
import pty
import shlex
import subprocess
import termios

import pytest
from running import SHARED, ZONETRACE, run

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
TRACES = SHARED / "traces"
LAUNCHER = "phone/systrace-xiaomi-launcher.html.gz"
FLUTTER = "phone/systrace-flutter.html.gz"
START = "perfetto-pixel6a-startup.pftrace"
SATURATED = "perfetto-emulator-cpu-samples.pftrace"
LOGS = "phone/perfetto-emulator-logs.pftrace"
LIST = "phone/studio-chunks.ctrace"


@functools.cache
def summary(name):
    return json.loads(run("summary", TRACES / name, "--format", "json")[0])


def found(name, *columns):
    return [tuple(row[column] for column in columns) for row in summary(name)["findings"]]


def headline(name, topic):
    return next(row for row in summary(name)["headline"] if row["topic"] == topic)


def test_the_launcher_drops_on_little_cores_and_two_apps_idle():
    assert found(LAUNCHER, "kind", "pid") == [
        ("missed_frames", 3553),
        ("idle_callbacks", 4595),
        ("idle_callbacks", 30992),
    ]
    drops, first_idler, second_idler = summary(LAUNCHER)["findings"]
    assert drops["diagnosis"] == "little_core" and "dropped 4 frames for one cause" in drops["detail"]
    assert "328 frame callbacks" in first_idler["detail"] and "9% of a CPU" in first_idler["detail"]
    assert "328 frame callbacks" in second_idler["detail"] and "7% of a CPU" in second_idler["detail"]
    assert (headline(LAUNCHER, "app")["pid"], headline(LAUNCHER, "frames")["dropped"]) == (3553, 4)


def test_flutter_drops_two_frames_and_makes_blocking_calls():
    assert found(FLUTTER, "kind", "pid") == [("missed_frames", 1259), ("blocking_calls", 1259)]
    drops, calls = summary(FLUTTER)["findings"]
    assert "dropped 2 frames" in drops["detail"]
    assert "496 blocking binder calls, 318 ms" in calls["detail"] and "system_server" in calls["detail"]
    assert round(headline(FLUTTER, "frames")["fps"], 1) == 59.4


def test_a_start_loses_most_to_a_sleep_and_then_to_binder():
    assert found(START, "kind", "pid", "diagnosis") == [
        ("slow_start", 7663, "timed_sleep"),
        ("slow_start", 7663, "binder"),
    ]
    sleep, calls = summary(START)["findings"]
    assert (round(sleep["cost"] / 1e6), round(calls["cost"] / 1e6, 1)) == (100, 23.8)
    assert "14 blocking binder calls" in calls["detail"]
    assert "645 ms" in headline(START, "start")["detail"]


def test_saturation_names_the_profiler_and_reclaim_follows():
    saturation, *others = summary(SATURATED)["findings"]
    assert saturation["kind"] == "cpu_saturation"
    assert "90% busy" in saturation["detail"] and "On top: the recorder's traced_perf" in saturation["detail"]
    (memory,) = (row for row in others if row["kind"] == "memory_pressure")
    assert (round(memory["cost"] / 1e6), memory["ts"]) == (257, 1802_032_555_000)


@pytest.mark.parametrize("name", [SATURATED, LOGS])
def test_the_frames_that_saturation_cost_are_no_further_finding(name):
    kinds = [kind for (kind,) in found(name, "kind")]
    assert kinds[0] == "cpu_saturation" and "missed_frames" not in kinds


def test_the_cause_of_most_drops_comes_before_saturation():
    first, *others = summary(LIST)["findings"]
    assert (first["kind"], first["diagnosis"], first["pid"]) == ("missed_frames", "own_work", 2652)
    assert "obtainView" in first["detail"]
    assert [row["kind"] for row in others] == ["unresponsive", "cpu_saturation"]


@pytest.mark.parametrize("name", ["perfetto-galaxy-s20-sched.pftrace", "systrace-8cpu-surfaceflinger.html"])
def test_the_waits_of_recorders_kernel_threads_and_bystanders_are_no_finding(name):
    assert summary(name)["findings"] == []
    assert headline(name, "verdict")["detail"].startswith("Nothing is wrong")


@pytest.mark.parametrize("name", [FLUTTER, START, SATURATED])
def test_each_command_runs_and_prints_something(name):
    for (command,) in set(found(name, "command")):
        _, *words = shlex.split(command)
        assert run(*(TRACES / name if word == "FILE" else word for word in words))[0].count("\n") > 1, command


@pytest.mark.parametrize("name", [LAUNCHER, FLUTTER, START, SATURATED, LOGS, LIST])
def test_the_page_fits_one_screen(name):
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (40, 100))
    with subprocess.Popen(
        [ZONETRACE, "summary", name],
        stdout=slave,
        stderr=subprocess.DEVNULL,
        cwd=TRACES,
        env={**os.environ, "NO_COLOR": "1"},
    ):
        os.close(slave)
        page = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while part := os.read(master, 4096):
                page += part
    os.close(master)
    assert 20 < sum(max(math.ceil(len(line) / 100), 1) for line in page.decode().splitlines()) <= 40
