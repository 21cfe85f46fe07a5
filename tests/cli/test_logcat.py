"""Logcat's text and bugreports. The lines are laid out as liblog's logprint.cpp and dumpstate.cpp do."""

import gzip
import io
import zipfile
from datetime import UTC, datetime

import pytest
from running import EXAMPLE, SHARED, query, run

MS = 1_000_000
# Seconds, pid, tid, priority, tag, message
ENTRIES = [
    ("20.030", 0, 0, "I", "", "Linux version 5.10"),
    ("20.500", 226, 259, "I", "ActivityManager", "Start proc 350:com.example.game/u0a31 for activity"),
    ("21.000", 350, 350, "W", "Game", "level: (3): loaded"),
    ("21.000", 350, 12345, "E", "Has space", "boom\n\tat Game.run(Game.java:7)"),
    ("22.125", 350, 350, "V", "a:b", ""),
]
ROWS = "select pid, priority, tag, message from log"
EXPECTED = [[pid or None, p, tag, line] for _, pid, _, p, tag, text in ENTRIES for line in text.split("\n")]
LAYOUTS = {
    "threadtime": "{time} {uid_word}{pid:5} {tid:5} {p} {tag:8}: {text}\n",
    "time": "{time} {p}/{tag:8}({uid}{pid:5}): {text}\n",
    "brief": "{p}/{tag:8}({uid}{pid:5}): {text}\n",
    "long": "[ {time} {uid}{pid:5}:{tid:5} {p}/{tag:8} ]\n{text}\n\n",
}


def logcat(layout="threadtime", time="12-13 10:32:{}", uid="", colour=False):
    out = "--------- beginning of main\n"
    for seconds, pid, tid, p, tag, text in ENTRIES:
        fields = {"time": time.format(seconds), "pid": pid, "tid": tid, "p": p, "tag": tag}
        for part in [text] if layout == "long" else text.split("\n"):
            line = LAYOUTS[layout].format(uid=uid, uid_word=uid.replace(":", " "), text=part, **fields)
            out += "\x1b[38;5;40m" + line.rstrip("\n") + "\x1b[0m\n" if colour else line
    return out.encode()


def facts(trace):
    return dict(query(trace, "select * from metadata"))


def diagnostics(trace):
    return dict(query(trace, "select name, count from diagnostic"))


def at(*date):
    return int(datetime(*date, tzinfo=UTC).timestamp()) * 1000 * MS


def lines(*heads):
    return "".join(f"{head}   7    7 I Tag: {number}\n" for number, head in enumerate(heads)).encode()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("modifiers", [{}, {"uid": " root:"}, {"uid": "10031:"}, {"colour": True}])
def test_every_layout_gives_the_same_rows(layout, modifiers):
    log = logcat(layout, **modifiers)
    assert query(log, ROWS) == EXPECTED
    has_tids = layout in ("threadtime", "long")
    assert query(log, "select distinct tid, process_name, buffer from log where priority = 'E'") == [
        [12345 if has_tids else None, "com.example.game", "main"]
    ]
    assert diagnostics(log) == ({"no_timestamps": 1} if layout == "brief" else {})


@pytest.mark.parametrize("layout", ["threadtime", "long"])
@pytest.mark.parametrize(
    ("time", "first", "stated"),
    [
        ("12-13 10:32:{}", at(1973, 12, 13, 10, 32, 0), {"clock": "local", "assumed_year": "1973"}),
        ("2021-12-13 10:32:{}456", at(2021, 12, 13, 10, 32, 0) + 456_000, {"clock": "local"}),
        (
            "2021-12-13 10:32:{}000789 -0330",
            at(2021, 12, 13, 14, 2, 0) + 789,
            {"clock": "realtime", "utc_offset": "-0330"},
        ),
        (
            "01-01 00:00:{} +0800",
            at(1972, 12, 31, 16, 0, 0),
            {"clock": "realtime", "utc_offset": "+0800", "assumed_year": "1973"},
        ),
        ("         16393915{}", 1639391500_000 * MS, {"clock": "realtime"}),
        ("                1{}", 100_000 * MS, {"clock": "realtime"}),
        ("   1{}", 100_000 * MS, {"clock": "mono"}),
    ],
)
def test_the_clock_and_what_was_assumed_are_stated(layout, time, first, stated):
    log = logcat(layout, time)
    assert query(log, "select min(ts), max(ts) from log") == [[first + 20_030 * MS, first + 22_125 * MS]]
    assert facts(log) == {"format": "logcat", **stated}


@pytest.mark.parametrize(
    ("why", "heads", "order", "seconds"),
    [
        ("a year ends", ["12-31 23:59:58.000", "01-01 00:00:01.000", "12-31 23:59:59.000"], "021", 3),
        ("it starts in the new year", ["01-01 00:00:01.000", "12-31 23:59:59.000"], "10", 2),
        ("no leap day is seen", ["02-28 23:59:59.000", "03-01 00:00:01.000"], "01", 2),
        ("one is", ["02-28 23:59:59.000", "02-29 12:00:00.000", "03-01 00:00:01.000"], "012", 86402),
        (
            "one is, a year on",
            ["12-31 00:00:00.000", "02-29 00:00:00.000", "03-01 00:00:00.000"],
            "012",
            61 * 86400,
        ),
        ("the phone sets its clock", ["01-01 00:00:00.000", "11-01 00:00:00.000"], "01", 304 * 86400),
        ("summer time ends", ["10-29 02:59:59.000 +0200", "10-29 02:00:01.000 +0100"], "01", 2),
    ],
)
def test_lines_are_in_the_order_of_their_true_times(why, heads, order, seconds):
    rows = query(lines(*heads), "select message, ts from log")
    assert ("".join(row[0] for row in rows), rows[-1][1] - rows[0][1]) == (order, seconds * 1000 * MS), why


@pytest.mark.parametrize("runs", [1, 2, 7])
def test_disorder_across_windows_is_mended_and_equal_times_keep_their_order(tmp_path, runs):
    times = [line // 3 + (50 if line % 97 == 0 else 0) for line in range(21000 // runs)] * runs
    (tmp_path / "a").write_bytes(lines(*(f"{100 + time}.000" for time in times)))
    expected = sorted(range(len(times)), key=times.__getitem__)
    assert query(tmp_path / "a", "select message from log") == [[str(line)] for line in expected]


@pytest.mark.parametrize("layout", ["threadtime", "long"])
@pytest.mark.parametrize(
    "change",
    [
        lambda log: log.replace(b"\n", b"\r\r\n"),
        lambda log: log.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda log: b"My log\n\nC:\\>adb logcat\n- waiting for device -\n" + log + b"\n^C\nme@pc:~$ ",
        lambda log: log.replace(b"\n", b"\n\n"),
        lambda log: log.replace(b" \n", b"\n").rstrip(),
        gzip.compress,
    ],
)
def test_ordinary_changes_read_like_clean_text(layout, change):
    log = change(logcat(layout))
    assert (query(log, ROWS), diagnostics(log)) == (EXPECTED, {})


def test_other_text_among_the_lines_is_counted_and_quoted():
    log = lines("1.000", "2.000") + b"make: done\n" + lines("3.000")
    assert 'first line 3: "make: done"' in run("logs", "-", stdin=log)[1]
    assert "no lines" in run("logs", "-", stdin=b"--------- beginning of main\n", status=1)[1]
    assert "no trace" in run("logs", "-", stdin=b"I/O error: disk full\n", status=1)[1]


def test_a_trace_with_a_line_of_logcat_above_it_stays_a_trace():
    assert facts(lines("12-13 10:32:20.000") + EXAMPLE.read_bytes())["format"] != "logcat"


@pytest.mark.parametrize(
    "text",
    [
        "2023-05-10 12:00:00.123 350-351/com.example.game A/My tag: boom: now\n    at Game.run\n",
        "---------------------------- PROCESS STARTED (350) for package com.example.game -----------------\n"
        "2023-05-10 12:00:00.123   350-351   My tag       com.example.game       F  boom: now\n"
        "                                                                           \tat Game.run\n",
    ],
)
def test_android_studios_copied_text(text):
    assert query(text.encode(), "select pid, tid, process_name, priority, tag, message from log") == [
        [350, 351, "com.example.game", "F", "My tag", message] for message in ("boom: now", "at Game.run")
    ]
    assert diagnostics(text.encode()) == {}


def test_a_buffer_is_given_only_where_the_dividers_tell_it():
    log = (
        b"--------- beginning of main\n1.000 7 7 I A: 1\n2.000 7 7 I B: 2\n"
        b"--------- beginning of crash\n3.000 7 7 E C: 3\n3.000 7 7 E C: 4\n"
        b"%s4.000 7 7 I D: 5\n5.000 7 7 I B: 6\n"
    )
    buffers = "select coalesce(buffer, '?') from log"
    assert sum(query(log % b"", buffers), []) == ["main", "main", "crash", "crash", "?", "main"]
    assert query(log % b"--------- switch to main\n", buffers)[4] == ["main"]


def test_a_pid_that_is_used_again_is_a_new_process():
    log = (
        b"10.000 9 9 I am_proc_start: [0,350,10031,com.example.a,activity,{a/b}]\n"
        b"10.001 9 9 I ActivityManager: Start proc 350:com.example.a/u0a31 for activity\n"
        b"11.000 350 350 I Tag: a\n"
        b"49.990 350 350 I Tag: b, before the system hears of it\n"
        b"50.000 9 9 I ActivityManager: Start proc com.example.b for activity b/c: pid=350 uid=10057\n"
        b"51.000 350 350 I Tag: b\n"
    )
    assert query(
        log, "select pid, name, first_ts / 1000000, last_ts / 1000000 from process order by 3, 1"
    ) == [
        [9, "system_server", 10000, 50000],
        [350, "com.example.a", 11000, 11000],
        [350, "com.example.b", 49990, 51000],
    ]


BUGREPORT = b"""========================================================
== dumpstate: 2024-01-01 00:00:30
========================================================

Build fingerprint: 'maker/phone/board:14/A/1:user/release-keys'
------ PROCESSES AND THREADS (ps -A -T -Z -O pri,nice,rtprio,sched,pcy,time) ------
LABEL          USER  PID  TID  PPID   VSZ RSS WCHAN ADDR S PRI NI RTPRIO SCH PCY     TIME CMD
u:r:app:s0     u0_a1 350  351   100 12345 100          0 S  19  0      -   0     00:00:01 Jit thread pool
------ SYSTEM LOG (logcat -v threadtime -v printable -v uid -d *:v) ------
--------- beginning of main
12-31 23:59:50.000 10031   350   351 I Game    : old year
01-01 00:00:20.500  root   350   351 I Game    : new year
------ 0.123s was the duration of 'SYSTEM LOG' ------
------ EVENT LOG (logcat -b events -v threadtime -v printable -v uid -d *:v) ------
12-31 23:00:00.000  1000     9     9 I am_low_memory: 3
------ 0.023s was the duration of 'EVENT LOG' ------
------ RADIO LOG (logcat -b radio -v threadtime -v printable -v uid -d *:v) ------
01-01 00:00:01.000 radio    11    11 D RIL     : signal
------ LAST LOGCAT (logcat -L -b all -v threadtime -v printable -v uid -d *:v) ------
12-30 10:00:00.000  1000     9     9 I Old     : the boot before
------ DUMPSYS (/system/bin/dumpsys) ------
  nowRTC=1704063640250=2024-01-01 00:00:40.250 nowELAPSED=7200250
    PID #350: ProcessRecord{1a2b 350:com.example.game/u0a31}
01-01 00:00:02.000  1000     9     9 I Quoted  : in a dump
------ SYSTEM LOG (logcat -v threadtime -v printable -v uid -d *:v -T 2024-01-01 00:00:20.000) ------
--------- beginning of main
01-01 00:00:20.500  root   350   351 I Game    : new year
01-01 00:00:50.000 10031   350   351 I Game    : meanwhile
"""
BUGREPORT_LINES = [
    [at(2023, 12, 31, 22, 0, 0), "events", "3"],
    [at(2023, 12, 31, 22, 59, 50), "main", "old year"],
    [at(2023, 12, 31, 23, 0, 1), "radio", "signal"],
    [at(2023, 12, 31, 23, 0, 20) + 500 * MS, "main", "new year"],
    [at(2023, 12, 31, 23, 0, 50), "main", "meanwhile"],
]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


FILES = {"version.txt": "2.0", "FS/data/misc/logd/logcat": logcat(), "FS/cache/a.gz": gzip.compress(b"x")}


@pytest.mark.parametrize(
    "report", [BUGREPORT, BUGREPORT.replace(b"\n", b"\r\n"), zipped({**FILES, "bugreport-a.txt": BUGREPORT})]
)
def test_a_bugreport_gives_its_logs_names_and_clocks(report):
    assert query(report, "select ts, buffer, message from log") == BUGREPORT_LINES
    assert query(report, "select distinct process_name, thread_name from log where pid = 350") == [
        ["com.example.game", "Jit thread pool"]
    ]
    stated = {"format": "bugreport", "clock": "realtime", "utc_offset": "+0100"}
    assert facts(report).items() >= {**stated, "boot_offset": str(-at(2023, 12, 31, 21, 0, 40))}.items()
    out, err = run("logs", "-", "--limit", "1", stdin=report)
    assert (out, err) == ("2023-12-31 23:00:00.000     9     9 I am_low_memory: 3\n", "")


@pytest.mark.parametrize("order", [1, -1])
def test_a_trace_in_a_bugreport_is_still_what_opens(order):
    members = [*FILES.items(), ("bugreport-a.txt", BUGREPORT), ("systrace.txt", EXAMPLE.read_bytes())]
    report = zipped(dict(members[::order]))
    assert facts(report)["member"] == "systrace.txt"
    assert "--member picks: bugreport-a.txt" in run("logs", "-", stdin=report)[1]
    assert query(report, "select count(*) from log", "--member", "bugreport*") == [[5]]


def test_the_command_prints_what_logcat_does_and_filters_it():
    def messages(*flags):
        return [line.partition(": ")[2] for line in run("logs", "-", *flags, stdin=logcat())[0].splitlines()]

    assert run("logs", "-", "--process", "350", stdin=logcat())[0].encode() == logcat().split(b"\n", 3)[3]
    assert messages("--priority", "warn", "--grep", "GAME") == [
        "level: (3): loaded",
        "\tat Game.run(Game.java:7)",
    ]
    assert messages("--name", "Has*", "--limit", "1") == ["boom"]
    assert messages("--from", "10:32:20.6", "--to", "12-13 10:32:22", "--thread", "350") == [
        "level: (3): loaded"
    ]
    assert "none of 6 lines has that text" in run("logs", "-", "--grep", "absent", stdin=logcat())[1]
    assert "none of V, D" in run("logs", "-", "--priority", "x", stdin=logcat(), status=2)[1]


def test_a_message_cannot_act_on_a_terminal_and_stray_bytes_stay_text():
    log = b"1.000 7 7 I T\x1b[2J: a\x1b]0;x\x07 \xff\xc2\xa0b\n"
    assert run("logs", "-", stdin=log)[0].endswith("I T\\x1b[2J: a\\x1b]0;x\\x07 \\xff\xa0b\n")
    assert query(log, "select message from log") == [["a\x1b]0;x\x07 \ufffd\xa0b"]]


@pytest.mark.parametrize("layout", ["threadtime", "time"])
@pytest.mark.parametrize("command", [["view"], ["convert", "--format", "perfetto"]])
def test_a_page_and_a_conversion_keep_all_of_it_or_one_process(tmp_path, layout, command):
    rows = "select ts, pid, tid, process_name, priority, tag, message, buffer from log"
    log, out = logcat(layout), tmp_path / "out"
    run(*command, "-", "-o", out, stdin=log)
    assert query(out, rows) == query(log, rows)
    assert facts(out).items() >= {"clock": "local", "assumed_year": "1973"}.items()
    run(*command, "-", "-o", out, "--process", "com.example.game", stdin=log)
    assert query(out, rows) == query(log, rows + " where pid = 350")


def test_the_public_log():
    log = SHARED / "traces/phone/logcat-threadtime.log"
    if not log.exists():
        pytest.skip(f"{log} is missing")
    counts = {"V": 158, "D": 2033, "I": 3101, "W": 509, "E": 254, "F": 1}
    assert dict(query(log, "select priority, count(*) from log group by 1")) == counts
    assert diagnostics(log) == {}
    assert query(log, "select name from process where pid in (226, 350) order by pid") == [
        ["system_server"],
        ["com.android.systemui"],
    ]
