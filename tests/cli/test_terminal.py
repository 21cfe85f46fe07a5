"""What only happens on a terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

import pytest
from running import EXAMPLE, ZONETRACE


class Terminal:
    def __init__(self, *arguments, stdin=None, **environment):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
        command = [ZONETRACE, *map(str, arguments)]
        self.process = subprocess.Popen(
            command, stdin=stdin or slave, stdout=slave, stderr=slave, env=environment
        )
        os.close(slave)
        self.unread = b""

    def has_output(self, seconds):
        return bool(select.select([self.master], [], [], seconds)[0])

    def read_until(self, text=None):
        """Without a text, up to the end."""
        while text is None or text.encode() not in self.unread:
            assert self.has_output(60), self.unread
            try:
                self.unread += os.read(self.master, 65536)
            except OSError:
                assert text is None, self.unread
                assert self.process.wait() == 0
                return self.unread.decode()
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def answer(self, prompt, keys):
        """Types once the prompt is up and the line editor has taken the terminal."""
        shown = self.read_until(prompt)
        while termios.tcgetattr(self.master)[3] & termios.ICANON and self.process.poll() is None:
            time.sleep(0.01)
        os.write(self.master, keys.encode())
        return shown


def test_tables_fit_the_width_and_have_colour_unless_refused():
    for command in ["events", "summary", "threads", "why", "frames"]:
        lines = Terminal(command, EXAMPLE, NO_COLOR="1").read_until().splitlines()
        assert max(len(line) for line in lines if " zonetrace " not in line) <= 80
        assert "\x1b" not in "".join(lines)
    assert Terminal("events", EXAMPLE).read_until().startswith("\x1b[1m")
    assert "next_prio=120" in Terminal("events", EXAMPLE, "--wide").read_until()


def test_the_prompt_lists_tables_survives_errors_and_remembers(tmp_path):
    first = Terminal("query", EXAMPLE, XDG_STATE_HOME=str(tmp_path))
    first.answer("sql> ", ".tables\r")
    assert re.search("flow +from_slice_id to_slice_id", first.answer("sql> ", "select nothing_here;\r"))
    assert "no such column" in first.answer("sql> ", "select 6 *\r")
    first.answer("...> ", "7;\r")
    assert "42" in first.answer("sql> ", "\x04")
    first.read_until()

    second = Terminal("query", EXAMPLE, XDG_STATE_HOME=str(tmp_path))
    second.answer("sql> ", "\x1b[A\r")
    second.read_until("42")
    second.answer("sql> ", ".quit\r")
    second.read_until()


def test_an_interrupt_stops_the_query_and_not_the_prompt(tmp_path):
    terminal = Terminal("query", EXAMPLE, XDG_STATE_HOME=str(tmp_path))
    terminal.answer("sql> ", "with t(n) as (select 1 union all select n from t) select max(n) from t;\r")
    terminal.read_until("t;")
    terminal.read_until("\n")
    while b"interrupted" not in terminal.unread and not terminal.has_output(0.1):
        terminal.process.send_signal(signal.SIGINT)
    assert "interrupted" in terminal.answer("sql> ", ".quit\r")
    terminal.read_until()


def test_a_slow_load_shows_progress_and_wipes_it():
    terminal = Terminal("query", "-", "select 7", "--format", "csv", stdin=subprocess.PIPE)
    while not terminal.has_output(0.1):
        terminal.process.stdin.write(b"a-1 [000] 1.0: tick: x\n" * 15_000)
    terminal.process.stdin.close()
    assert re.search(r"\rloading \d+ MB\r +\r7\r\n7\r\n$", terminal.read_until())


@pytest.mark.parametrize(
    "command",
    [
        *(["convert", "--format", form] for form in ["systrace", "chrome", "folded", "svg", "profile"]),
        *(["slices", "--format", form] for form in ["table", "csv", "json", "jsonl"]),
        ["convert", "--format", "systrace", "-o", "/dev/stderr"],
        ["view", "-o", "-"],
    ],
    ids=" ".join,
)
def test_no_control_character_reaches_a_terminal(command, tmp_path):
    name = "a\x1b]0;b\x07\x9b2J\u202e\x08é"
    lines = [
        f"t-5 (5) [000] 1.{i}: tracing_mark_write: {text}\n" for i, text in enumerate([f"B|5|{name}", "E"])
    ]
    (trace := tmp_path / "trace").write_text("".join(lines))
    shown = Terminal(*command, trace, NO_COLOR="1").read_until()
    assert shown and not re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]", shown)
    if command[-1] == "systrace":
        assert "a\\x1b]0;b\\x07\\u009b2J\\u202e\\x08é" in shown
        assert name.encode() in subprocess.check_output([ZONETRACE, *command, trace])
