"""`record` on this machine. Every recording follows a command of the test's own: none takes the system."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running import ZONETRACE, query, run

STUTTER = Path(ZONETRACE).with_name("stutter")
# Prints its instance and its pid once it is being recorded.
WAITER = ["sh", "-c", 'echo "${ZONETRACE_MARKERS%/*}" $$; exec sleep 600']
MARKER_FLOOD = """
import os, signal
markers = os.open(os.environ["ZONETRACE_MARKERS"], os.O_WRONLY)
os.kill(os.getppid(), signal.SIGSTOP)
for i in range(20000):
    os.write(markers, b"C|1|count|%d" % i)
os.kill(os.getppid(), signal.SIGCONT)
"""


@pytest.fixture(scope="module", autouse=True)
def tracefs():
    done = subprocess.run(
        [ZONETRACE, "record", "-o", os.devnull, "--", "true"], capture_output=True, text=True
    )
    if any(words in done.stderr for words in ("no permission", "is unavailable", "CONFIG_FTRACE")):
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.trace"


def instance_exists(folder):
    """tracefs may be mounted only for a recorder, and a new recorder would clear what is stale."""
    mounted = ["unshare", "-m", "sh", "-c", 'mount -t tracefs nodev /sys/kernel/tracing && ls "$0"']
    command = ["ls"] if Path(folder).parent.exists() else mounted
    return Path(folder).name in subprocess.check_output([*command, Path(folder).parent], text=True).split()


def start_waiter(out):
    recorder = subprocess.Popen(
        [ZONETRACE, "record", "-o", out, "--", *WAITER], stderr=subprocess.PIPE, text=True
    )
    instance, pid = recorder.stderr.readline().split()
    return recorder, instance, int(pid)


def test_zones_scheduling_and_facts(out):
    run("record", "-o", out, "--", "sh", "-c", '"$0"; true', STUTTER)
    assert query(out, "select count(dur) from slice where name = 'frame'") == [[120]]
    assert query(out, "select cpu_dur > 0 from thread where name = 'autosave'") == [[1]]
    facts = dict(query(out, "select name, value from metadata"))
    assert (facts["scope"], facts["clock"], facts["kernel"]) == ("command", "mono", os.uname().release)
    assert "# zonetrace cpu: cpu=0" in out.read_text()
    assert run("query", out, "select 1")[1] == ""


def test_in_a_pid_namespace_it_follows_the_right_process(out):
    inside = ["unshare", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*inside, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot make a pid namespace")
    subprocess.run([*inside, ZONETRACE, "record", "-o", out, "--", "sleep", "0.01"], check=True)
    (started,) = (line for line in out.read_text().splitlines() if "sched_process_exec:" in line)
    assert "/sleep pid=" in started


def test_other_processes_stay_out(out):
    with subprocess.Popen(["sh", "-c", "while :; do sleep 0.01; done"]) as bystander:
        try:
            run("record", "-o", out, "--", "sh", "-c", "sleep 0.3; true")
        finally:
            bystander.kill()
    assert query(out, "select count(*) from event where name = 'task_newtask'") == [[1]]


def test_arguments_pass_as_typed_and_output_goes_to_stderr():
    trace, said = run("record", "-o", "-", "--", "printf", "<%s>", "[1,2]", "--", "", "-o", "a\nb")
    assert said.startswith("<[1,2]><--><><-o><a\nb>")
    assert query(trace.encode(), "select count(*) from process where name = 'printf'") == [[1]]
    assert query(trace.encode(), "select count(*) from diagnostic where name = 'unparsed_lines'") == [[0]]


@pytest.mark.parametrize(
    "command, message",
    [
        (["sh", "-c", "exit 7"], "sh exited with status 7"),
        (["sh", "-c", "kill -9 $$"], "sh was ended by signal 9"),
    ],
)
def test_a_failed_command_is_still_saved(out, command, message):
    assert message in run("record", "-o", out, "--", *command, status=4)[1]
    assert query(out, "select count(*) > 0 from event where name = 'sched_process_exit'") == [[1]]


def test_a_command_that_cannot_start_leaves_the_old_trace(out):
    out.write_text("a good trace")
    assert "cannot start ./typo: No such file" in run("record", "-o", out, "--", "./typo", status=4)[1]
    assert out.read_text() == "a good trace"


def test_duration_ends_the_command_and_its_children(out):
    script = 'exec 3>"$ZONETRACE_MARKERS"; sleep 600; true'
    assert "warning" not in run("record", "-o", out, "-t", "300ms", "--", "sh", "-c", script)[1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_trace_and_removes_the_instance(out, number):
    recorder, instance, _ = start_waiter(out)
    with recorder:
        try:
            run("record", "-o", os.devnull, "--", "true")
            spared = instance_exists(instance)
        finally:
            recorder.stderr.close()  # as when `| head` has gone
            recorder.send_signal(number)
    assert (spared, recorder.returncode, instance_exists(instance)) == (True, 0, False)
    assert query(out, "select count(*) > 0 from event where name = 'sched_process_exec'") == [[1]]


def test_the_next_run_clears_what_a_killed_one_left(out):
    recorder, instance, pid = start_waiter(out)
    with recorder:
        recorder.kill()
        os.kill(pid, signal.SIGKILL)
    assert not out.exists()
    run("record", "-o", out, "--", "true")
    assert not instance_exists(instance)


def test_a_full_disk_is_an_error_and_removes_the_instance():
    script = 'echo "${ZONETRACE_MARKERS%/*}"'
    instance, error = run("record", "-o", "/dev/full", "--", "sh", "-c", script, status=1)[1].splitlines()
    assert "No space left" in error
    assert not instance_exists(instance)


def test_lost_events_are_reported(out):
    said = run("record", "-o", out, "--buffer", "16KB", "--", sys.executable, "-c", MARKER_FLOOD)[1]
    assert "events lost; record again with a larger --buffer" in said
    assert query(out, "select count > 0 from diagnostic where name = 'lost_events'") == [[1]]


def test_more_events(out):
    run(
        "record",
        "-o",
        out,
        "--preset",
        "all",
        "-e",
        "signal/*,sched:sched_process_fork",
        "--",
        "sh",
        "-c",
        "/bin/true; :",
    )
    names = {name for (name,) in query(out, "select distinct name from event")}
    assert {"sched_switch", "signal_generate", "sched_process_fork"} <= names
    assert (
        "has no event 'sched:nope'" in run("record", "-o", out, "-e", "sched/nope", "--", "true", status=2)[1]
    )


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="needs root and setpriv")
def test_without_permission_it_says_what_to_do():
    program = os.open(ZONETRACE, os.O_RDONLY)  # the checkout may be closed to other users
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", f"/proc/self/fd/{program}"]
    command = [*nobody, "record", "-o", os.devnull, "--", "true"]
    done = subprocess.run(command, capture_output=True, text=True, pass_fds=[program])
    os.close(program)
    assert done.returncode == 1
    assert "run the same command with sudo" in done.stderr


def test_a_process_left_running_delays_only_the_removal(out):
    script = 'exec 3>"$ZONETRACE_MARKERS"; sleep 600 >&- 2>&- & echo "${ZONETRACE_MARKERS%/*}" $!'
    said = run("record", "-o", out, "--", "sh", "-c", script)[1]
    instance, pid = said.split()[:2]
    os.kill(int(pid), signal.SIGKILL)
    assert f"holds {instance} open; it is switched off" in said
    for _ in range(100):  # until the process has gone
        run("record", "-o", out, "--", "true")
        if not instance_exists(instance):
            return
    pytest.fail(f"{instance} was never removed")
