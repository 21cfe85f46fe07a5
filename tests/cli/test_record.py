"""`record` on this machine. Every recording follows a command of the test's own: none takes the system."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running import ZONETRACE, query, run, run_under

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


def is_cut_short(trace):
    return query(trace, "select count(*) from diagnostic where name = 'truncated'") == [[1]]


def has_run(trace, program):
    return any(f"/{program} pid=" in args for (args,) in query(trace, "select args from event"))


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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM])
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


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGRTMIN])
@pytest.mark.parametrize("has_older", [False, True])
def test_a_kill_keeps_the_trace_as_cut_short_and_the_older_file(out, number, has_older):
    if has_older:
        out.write_text("a good trace")
    recorder, instance, pid = start_waiter(out)
    with recorder:
        recorder.send_signal(number)
        os.kill(pid, signal.SIGKILL)
        recorder.stderr.read()  # until the recorder's successor has ended
    kept = out.with_name("out.trace.new") if has_older else out
    assert has_run(kept, "sh") and is_cut_short(kept) and not instance_exists(instance)
    assert not has_older or out.read_text() == "a good trace"


def test_the_next_run_clears_what_a_killed_one_left(out):
    recorder, instance, _ = start_waiter(out)
    with recorder:
        children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children")
        if not children.exists():
            recorder.terminate()
            pytest.skip("this kernel does not list children")
        recorder.send_signal(signal.SIGSTOP)
        for child in children.read_text().split():
            os.kill(int(child), signal.SIGKILL)
        recorder.kill()
        recorder.stderr.read()
    run("record", "-o", out, "--", "true")
    assert not instance_exists(instance)


def test_a_full_disk_keeps_what_fitted_and_removes_the_instance(out):
    script = 'echo "${ZONETRACE_MARKERS%/*}"; while :; do echo "C|1|n|1000000" > $ZONETRACE_MARKERS; done'
    done = run_under("ulimit -f 100", "record", "-o", out, "--", "sh", "-c", script)
    said = done.stderr.decode()
    assert (done.returncode, "File too large" in said, f"is in {out}" in said) == (1, True, True)
    assert not instance_exists(said.split()[0])
    assert query(out, "select distinct value from counter where name = 'n'") == [[1000000]]
    assert is_cut_short(out) and out.read_text().endswith("\n")
    assert "No space left" in run("record", "-o", "/dev/full", "--", "true", status=1)[1]


def test_a_command_that_fails_at_once_leaves_the_old_trace(out):
    out.write_text("a good trace")
    for beside in ["out.trace.new", "out.trace.new-2"]:
        assert f"{beside}\n" in run("record", "-o", out, "--", "sh", "-c", "./typo", status=4)[1]
        assert has_run(out.with_name(beside), "sh")
    assert out.read_text() == "a good trace"


def test_a_command_that_fails_later_moves_the_old_trace_aside(out):
    out.write_text("a good trace")
    run("record", "-o", out, "--", "sh", "-c", "sleep 1.1; exit 3", status=4)
    assert has_run(out, "sleep") and out.with_name("out.trace.old").read_text() == "a good trace"


def test_a_good_recording_replaces_the_old_one_through_its_link(out, tmp_path):
    out.write_text("old")
    out.chmod(0o640)
    (link := tmp_path / "link").symlink_to(out)
    run("record", "-o", link, "--", "true")
    assert sorted(tmp_path.iterdir()) == [link, out] and link.is_symlink()
    assert has_run(out, "true") and not is_cut_short(out) and out.stat().st_mode & 0o777 == 0o640


def test_arguments_are_stored_only_on_request(out):
    run("record", "-o", out, "--", "true", "--token=SECRET")
    assert "SECRET" not in out.read_text() and "fact: command=true\n" in out.read_text()
    run("record", "-o", out, "--keep-arguments", "--", "true", "--token=SECRET")
    assert query(out, "select value from metadata where name = 'command'") == [["true --token=SECRET"]]


@pytest.mark.parametrize("launch", ["sh -c '{}' &", "setsid -f sh -c '{}' >/dev/null 2>&1"])
def test_what_a_launcher_starts_is_followed_to_its_end(out, launch):
    said = run("record", "-o", out, "--", "sh", "-c", launch.format("sleep 0.3; uname"))[1]
    assert has_run(out, "uname") and "sh has ended; recording what it left running" in said


def test_duration_leaves_running_what_a_finished_launcher_started(out):
    said = run("record", "-o", out, "-t", "300ms", "--", "sh", "-c", "sleep 600 >&- 2>&- & echo pid $!")[1]
    os.kill(int(said.split("pid ")[1].split()[0]), signal.SIGKILL)  # raises if it is gone


def test_a_typo_behind_a_launcher_leaves_the_old_trace(out):
    out.write_text("old")
    said = run("record", "-o", out, "--", "sh", "-c", "(sleep 0.05; ./gmae) &", status=4)[1]
    assert out.read_text() == "old" and "could not be run" in said


def test_a_child_from_before_the_command_is_not_followed(out):
    done = run_under("sleep 600 >&- 2>&- & echo $!", "record", "-o", out, "--", "true")
    os.kill(int(done.stdout), signal.SIGKILL)
    assert (done.returncode, b"left running" in done.stderr) == (0, False)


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


def test_an_idle_daemon_is_left_running_and_delays_only_the_removal(out):
    script = 'exec 3>"$ZONETRACE_MARKERS"; sleep 600 >&- 2>&- & echo "${ZONETRACE_MARKERS%/*}" $!'
    said = run("record", "-o", out, "--", "sh", "-c", script)[1]
    instance, pid = said.split()[:2]
    os.kill(int(pid), signal.SIGKILL)
    assert "has been idle" in said
    assert f"holds {instance} open; it is switched off" in said
    for _ in range(100):  # until the process has gone
        run("record", "-o", out, "--", "true")
        if not instance_exists(instance):
            return
    pytest.fail(f"{instance} was never removed")


def test_a_kill_leaves_no_hole_and_repeats_no_line(out):
    script = (
        'i=0; while echo "C|1|n|$((i += 1))" > $ZONETRACE_MARKERS; do [ $i != $0 ] || kill -9 $PPID; done'
    )
    for count in range(1000, 9000, 1000):
        out.unlink(missing_ok=True)
        run("record", "-o", out, "--", "sh", "-c", script, count, status=-signal.SIGKILL)
        values = [value for (value,) in query(out, "select value from counter where name = 'n'")]
        assert len(values) >= count and values == list(range(1, len(values) + 1))


def test_a_commands_counters_join_its_recording_and_none_is_made_up(out):
    asked = {"cpu.page_faults", "system.busy", "cpu.cycles", "gpu.read_bytes", "system.temperature"}
    work = [sys.executable, "-c", "import time; bytearray(1 << 24); time.sleep(0.2)"]
    said = run("record", "-o", out, "--counters", ",".join(asked), "--counter-interval", "20ms", "--", *work)[
        1
    ]
    units = dict(query(out, "select distinct name, unit from counter where name != 'cpufreq'"))
    assert (units["cpu.page_faults"], units["system.busy"]) == ("1/s", "%")
    assert query(out, "select max(value) > 0 from counter where name = 'cpu.page_faults'") == [[1]]
    reasons = [
        detail for (detail,) in query(out, "select detail from diagnostic where name = 'missing_counters'")
    ]
    missing = {name for reason in reasons for name in reason.partition(":")[0].replace(",", "").split()[3:]}
    assert missing == asked - set(units) and all(reason in said for reason in reasons)
    assert (
        "is not system.busy" in run("record", "-o", out, "--counters", "system.x", "--", "true", status=2)[1]
    )
