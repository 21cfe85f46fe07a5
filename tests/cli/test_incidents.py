"""The table `incident` and its findings. The markers and lines are written after Android's source."""

import json

import pytest
from perfetto_traces import message, packet
from running import SHARED, query, run

ROWS = "select ts / 1000000, dur / 1000000, kind, pid, process_name, detail from incident"
FINDINGS = "select kind, pid, diagnosis from finding"
INPUT = (
    "Input dispatching timed out (a com.example.game/.Main is not responding. Waited 5001ms for MotionEvent)"
)
GAME = [350, "com.example.game"]


def log(*lines):
    """Each line is its seconds, `pid tid priority tag` and its message."""
    return "".join(
        f"{seconds:10.3f} {head}: {part}\n" for seconds, head, text in lines for part in text.split("\n")
    ).encode()


def ftrace(*events):
    """Each event is its seconds, its thread's id, which is also its process's, and its text."""
    names = {0: "<idle>", 9: "system_server", 20: "lmkd", 350: "om.example.game"}
    return "".join(
        f"{names[tid]}-{tid} ({tid:5}) [00{tid % 2}] d..2 {seconds:.6f}: {text}\n"
        for seconds, tid, text in events
    ).encode()


def mark(seconds, tid, text):
    return (seconds, tid, "tracing_mark_write: " + text)


def switch(seconds, state):
    """The game's main thread leaves its CPU in that state, or with none, gets it."""
    game, idle = ("om.example.game", 350), ("swapper/0", 0)
    prev, to = (game, idle) if state else (idle, game)
    return (
        seconds,
        prev[1],
        f"sched_switch: prev_comm={prev[0]} prev_pid={prev[1]} prev_prio=120 prev_state={state or 'R'} ==> "
        f"next_comm={to[0]} next_pid={to[1]} next_prio=120",
    )


AM_ANR = (20, "9 30 I am_anr", f"[0,350,com.example.game,952680004,{INPUT}]")
ANR_IN = (
    26,
    "9 30 E ActivityManager",
    f"ANR in com.example.game (com.example.game/.Main)\nPID: 350\nReason: {INPUT}\nLoad: 1.0 / 2.0 / 3.0",
)


def test_an_anr_is_one_row_however_many_tell_of_it_and_two_are_two():
    assert query(log(AM_ANR, ANR_IN), ROWS) == [[14999, 5001, "anr", *GAME, INPUT]]
    assert query(log(ANR_IN), ROWS) == [[20999, 5001, "anr", *GAME, INPUT]]
    again = [(seconds + 4, *rest) for seconds, *rest in (AM_ANR, ANR_IN)]
    assert query(log(AM_ANR, ANR_IN, *again), "select ts / 1000000 from incident") == [[14999], [18999]]
    assert query(log(AM_ANR, ANR_IN), FINDINGS) == [["anr", 350, "unknown"]]


def test_perfettos_packets_tell_the_same():
    def event(seconds, tag, text=None, arguments=()):
        return message(f2=9, f3=30, f5=seconds * 10**9, f6=tag, f8=text, f9=list(arguments))

    numbers = [message(f1="User", f2=0), message(f1="pid", f2=350)]
    values = [
        message(f1="Package Name", f4=GAME[1]),
        message(f1="Flags", f2=1),
        message(f1="reason", f4=INPUT),
    ]
    events = [event(20, "am_anr", arguments=numbers + values), event(26, "ActivityManager", ANR_IN[2])]
    assert query(packet(f39=message(f1=events)), ROWS) == [[14999, 5001, "anr", *GAME, INPUT]]


def stuck(*markers):
    return ftrace(
        switch(10, None),
        mark(10.1, 350, "B|350|deliverInputEvent"),
        mark(10.2, 350, "B|350|saveGame"),
        switch(10.21, "D"),
        (10.21, 0, "sched_blocked_reason: pid=350 iowait=1 caller=f2fs_sync_file"),
        *markers,
        (17, 0, "sched_waking: comm=om.example.game pid=350 prio=120 target_cpu=000"),
        (17, 0, "sched_blocked_reason: pid=350 iowait=1 caller=f2fs_sync_file"),
        switch(17.001, None),
        mark(17.1, 350, "E|350"),
        mark(17.2, 350, "E|350"),
        switch(17.3, "S"),
    )


def anr_markers(subject, process="com.example.game 350"):
    return [
        mark(16, 9, f"C|9|ErrorId:{process}#ab-12|1"),
        mark(16, 9, f"C|9|Subject(for ErrorId ab-12):{subject}|1"),
    ]


@pytest.mark.parametrize("process", ["com.example.game 350", "com.example.game"])
def test_an_anr_is_the_first_finding_and_what_why_explains(process):
    trace = stuck(*anr_markers(INPUT, process))
    assert query(trace, ROWS) == [[10999, 5001, "anr", *GAME, INPUT]]
    assert query(trace, FINDINGS)[0] == ["anr", 350, "disk"]
    out, err = run("why", "-", stdin=trace)
    assert "(350) from 10.999" in out.splitlines()[0]
    assert "disk: " in out
    assert "ANR" in err


def test_the_length_of_a_wait_is_known_only_where_the_system_states_it():
    reason = "Broadcast of Intent { act=a }"
    assert query(stuck(*anr_markers(reason)), ROWS) == [[16000, None, "anr", *GAME, reason]]
    timer = mark(15.9, 9, "N|9|AnrTimerTrack|expired(3,350,10031,BROADCAST_TIMEOUT,4000)")
    assert query(stuck(timer, *anr_markers(reason)), ROWS) == [[11900, 4100, "anr", *GAME, reason]]


JAVA_CRASH = [
    (
        5,
        "350 351 E AndroidRuntime",
        "FATAL EXCEPTION: loader\nProcess: com.example.game, PID: 350\n"
        "java.lang.IllegalStateException: a, b\n"
        "\tat com.example.Level.load(Level.java:7)\n\tat java.lang.Thread.run(Thread.java:1)",
    ),
    (5.01, "9 31 I am_crash", "[350,0,com.example.game,1,java.lang.IllegalStateException,a, b,Level.java,7]"),
    (5.02, "9 31 W ActivityTaskManager", "  Force finishing activity com.example.game/.Main"),
]
NATIVE_CRASH = [
    (
        7,
        "400 401 F libc",
        "Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) in tid 401 (Audio), pid 400 (example.player)",
    ),
    (
        7.4,
        "500 500 F DEBUG",
        "pid: 400, tid: 401, name: Audio  >>> com.example.player <<<\nuid: 10032\n"
        "signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------\nAbort message: 'no buffer'",
    ),
    (7.5, "9 32 I am_crash", "[9,0,com.example.player,1,Native crash,Aborted,unknown,0]"),
]


def test_crashes_name_their_cause_and_the_one_on_the_screen_comes_first():
    trace = log(*NATIVE_CRASH, *JAVA_CRASH)
    assert query(trace, "select kind, pid, process_name, detail from incident") == [
        [
            "crash",
            *GAME,
            "java.lang.IllegalStateException: a, b on the thread loader, "
            "at com.example.Level.load(Level.java:7)",
        ],
        [
            "crash",
            400,
            "com.example.player",
            "signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------: 'no buffer' on the thread Audio",
        ],
    ]
    assert query(trace, "select ts / 1000000 from incident") == [[5000], [7000]]
    assert query(trace, FINDINGS) == [["crash", 350, "unknown"], ["crash", 400, "unknown"]]
    assert query(trace, "select pid from incident", "--process", "*player") == [[400]]


@pytest.mark.parametrize(
    ("score", "findings"), [(0, [["low_memory_kill", 350, "memory_pressure"]]), (905, [])]
)
@pytest.mark.parametrize(
    "trace",
    [
        lambda score: log(
            (3, "20 20 I killinfo", f"[350,10031,{score},0,81234,3]"),
            (
                3,
                "20 20 I lowmemorykiller",
                f"Kill 'com.example.game' (350), uid 10031, oom_score_adj {score} to free 81234kB rss, "
                "0kB swap; reason: low watermark is breached",
            ),
        ),
        lambda score: log((3, "0 0 I lowmemorykiller", f"Killing 'om.example.game' (350), adj {score},")),
        lambda score: ftrace(
            mark(3, 20, f"N|20|lowmemorykiller|lmk,350,3,{score},0,100"), (3.001, 20, "mark_victim: pid=350")
        ),
        lambda score: ftrace(mark(3, 20, f"B|20|lmk,350,3,{score},0,100"), mark(3.1, 20, "E|20")),
        lambda score: ftrace(
            (2, 9, f"oom_score_adj_update: pid=350 comm=om.example.game oom_score_adj={score}"),
            mark(3, 20, "C|20|kill_one_process|350"),
            mark(3.1, 20, "C|20|kill_one_process|0"),
        ),
        lambda score: ftrace(
            (2, 9, f"oom_score_adj_update: pid=350 comm=om.example.game oom_score_adj={score}"),
            (3, 20, "lowmemory_kill: om.example.game (350), page cache 1kB (limit 2kB), free 3Kb"),
        ),
    ],
)
def test_a_kill_is_a_finding_only_if_the_app_was_in_use(trace, score, findings):
    ((*row, detail),) = query(trace(score), "select ts / 1000000, kind, pid, detail from incident")
    assert row == [3000, "low_memory_kill", 350]
    assert detail.endswith(f"its oom_score_adj was {score}")
    assert [
        one for one in query(trace(score), FINDINGS) if one[0] != "memory_pressure" or not findings
    ] == findings


def test_a_short_pause_of_the_collector_is_a_row_and_a_long_stall_is_a_finding():
    freed = "GC freed 5776(230KB) AllocSpace objects, 49% free, 6362KB/12MB, paused"
    short = (
        1,
        "350 355 I example.game",
        f"Background concurrent copying {freed} 131us,1.046ms total 141.935ms",
    )
    idle = (2, "350 355 I example.game", "WaitForGcToComplete blocked Background on Alloc for 142.252ms")
    stall = (3, "350 350 I example.game", "WaitForGcToComplete blocked Alloc on Background for 862.867ms")
    assert query(log(short, idle, stall), "select ts, dur from incident") == [
        [858_065_000, 1_177_000],
        [2_137_133_000, 862_867_000],
    ]
    assert query(log(short, idle), FINDINGS) == []
    assert query(log(short, idle, stall), FINDINGS) == [["gc_pause", 350, "gc"]]


def test_the_pauses_within_a_marked_collection_are_added_up():
    steps = [
        "B|350|Alloc concurrent copying GC",
        "B|350|(Paused)Gray",
        "B|350|(Paused)ClearCards",
        "E|350",
        "E|350",
    ]
    steps += ["B|350|ThreadFlip", "B|350|(Paused)FlipCallback", "E|350", "E|350", "E|350"]
    trace = ftrace(*(mark(1 + i / 1000, 350, step) for i, step in enumerate(steps)))
    assert query(trace, "select ts / 1000000, dur / 1000000, kind, pid from incident") == [
        [1001, 4, "gc_pause", 350]
    ]


def test_the_summary_of_a_log_speaks_of_the_log():
    trace = log(
        *JAVA_CRASH,
        (6, "350 350 I Choreographer", "Skipped 49 frames!  The application may be doing too much work."),
        (6, "350 352 I OpenGLRenderer", "Davey! duration=597885ms; Flags=1, IntendedVsync=1"),
        (6, "350 352 I HWUI", "Davey! duration=825ms; Flags=0, IntendedVsync=1"),
    )
    page = " ".join(run("summary", "-", "--wide", stdin=trace)[0].split())
    for words in [
        "10 lines: 4 I, 1 W, 5 E.",
        "AndroidRuntime: 5",
        "49 in com.example.game (350)",
        "took 825 ms",
    ]:
        assert words in page
    assert "com.example.game (350) crashed" in page
    assert "scheduler" not in page
    assert json.loads(run("summary", "-", "--format", "json", stdin=trace)[0])["hints"] == []


def test_why_shows_what_the_slices_process_logged_meanwhile():
    trace = SHARED / "traces/phone/perfetto-emulator-logs.pftrace"
    if not trace.exists():
        pytest.skip(f"{trace} is missing")
    out = run("why", trace, "--thread", "10296", "--from", "3962.5", "--to", "3962.6")[0]
    assert "Choreographer: Skipped 49 frames!" in out
    assert "Skipped 44" not in out
    assert query(trace, "select count(*) from incident where kind != 'gc_pause'") == [[0]]
