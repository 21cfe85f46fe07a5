"""Whatever goes wrong, the old output stays whole, nothing is left beside it, and the cause is named."""

import contextlib
import lzma
import os
import signal
import subprocess
import sys
import time
import zlib

import pytest
from running import EXAMPLE, SANITIZED, ZONETRACE, run, run_under

OLD = b"the old output\n"
WRITERS = {
    "rows": ["events", EXAMPLE],
    "summary": ["summary", EXAMPLE],
    "batch": ["query", EXAMPLE, EXAMPLE, "--sql", "select * from slice", "--format", "csv"],
    "perfetto": ["convert", EXAMPLE, "--format", "perfetto"],
    "sqlite": ["convert", EXAMPLE, "--format", "sqlite"],
    "profile": ["convert", EXAMPLE, "--format", "profile"],
    "page": ["view", EXAMPLE],
    "probe": ["monitor", "--count", "1", "--interval", "100ms"],
}


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "folder" / "output"
    path.parent.mkdir()
    path.write_bytes(OLD)
    return path


def is_untouched(output):
    return list(output.parent.iterdir()) == [output] and output.read_bytes() == OLD


@pytest.mark.parametrize("writer", WRITERS)
def test_no_room_is_an_error(writer, output):
    done = run_under("ulimit -f 0", *WRITERS[writer], "-o", output)
    assert (done.returncode, is_untouched(output)) == (1, True)
    assert b"error: cannot build the database" in done.stderr or b"output: File too large" in done.stderr
    done = run_under("exec >/dev/full", *WRITERS[writer], "-o", "-")
    assert (done.returncode, b"No space left" in done.stderr) == (1, True)


def test_a_replaced_file_keeps_its_permissions_and_its_link(output, tmp_path):
    output.chmod(0o662)
    (tmp_path / "link").symlink_to(output)
    run("query", EXAMPLE, "select 1 as n", "--format", "csv", "-o", tmp_path / "link")
    assert (output.read_text(), output.stat().st_mode & 0o777) == ("n\n1\n", 0o662)
    assert list(output.parent.iterdir()) == [output]


def with_closed_pipe(stream, *arguments, stdin=b""):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    done = subprocess.run([ZONETRACE, *arguments], input=stdin, timeout=120, **streams)
    os.close(writer)
    return done


def test_a_closed_pipe_for_messages_does_not_cost_the_output(output):
    warned_of = b"a-1 [000] 1.0: tick:\ngarbage\n"
    arguments = ["query", "-", "select name from event", "--format", "csv", "-o", output]
    assert with_closed_pipe("stderr", *arguments, stdin=warned_of).returncode == 0
    assert output.read_text() == "name\ntick\n"
    assert with_closed_pipe("stderr", "summary", "-", stdin=b"no trace").returncode == 1


def test_a_closed_pipe_does_not_hide_a_failed_threshold(tmp_path):
    (tmp_path / "old").write_text("main 10\n")
    arguments = ["diff", tmp_path / "old", "-", "--fail-above", "5%"]
    assert with_closed_pipe("stdout", *arguments, stdin=b"main 20\n").returncode == 3


def test_a_named_pipe_that_closes_is_an_error(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [ZONETRACE, "query", EXAMPLE, "select * from event a, event b", "-o", tmp_path / "pipe"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        subprocess.run(["head", "-c1", tmp_path / "pipe"], capture_output=True, timeout=60)
        assert (b"pipe: Broken pipe" in process.stderr.read(), process.wait()) == (True, 1)


def start_batch_that_waits(tmp_path, output):
    """It has opened its output by the time that it reads the pipe."""
    os.mkfifo(tmp_path / "pipe")
    command = [ZONETRACE, "query", EXAMPLE, tmp_path / "pipe", "--sql", "select * from event", "-o", output]
    process = subprocess.Popen([*command, "--format", "csv"])
    while process.poll() is None:
        with contextlib.suppress(OSError):  # no reader yet
            return process, open(os.open(tmp_path / "pipe", os.O_WRONLY | os.O_NONBLOCK), "wb")
        time.sleep(0.01)
    pytest.fail("it never read the pipe")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_in_mid_write_leaves_the_old_file(ending, output, tmp_path):
    process, pipe = start_batch_that_waits(tmp_path, output)
    with process, pipe:
        process.send_signal(ending)
        assert process.wait() == -ending
    assert output.read_bytes() == OLD
    if os.environ.get("ZONETRACE_PLATFORM", sys.platform) == "linux":
        assert is_untouched(output)


def xz_with_a_huge_dictionary():
    data = bytearray(lzma.compress(EXAMPLE.read_bytes()))
    data[16] = 36  # 1 GiB, in the first block's header
    data[20:24] = zlib.crc32(data[12:20]).to_bytes(4, "little")
    return bytes(data)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a limit on memory")
@pytest.mark.parametrize(
    ("arguments", "data"),
    [
        (["query", "-", "select length(randomblob(900000000))"], EXAMPLE.read_bytes()),
        (["summary", "-"], xz_with_a_huge_dictionary()),
    ],
    ids=["in SQLite", "in libarchive"],
)
def test_running_out_of_memory_is_named(arguments, data, output):
    done = run_under("ulimit -v 500000", *arguments, "-o", output, stdin=data)
    assert (done.returncode, done.stderr.endswith(b"out of memory\n"), is_untouched(output)) == (
        1,
        True,
        True,
    )
