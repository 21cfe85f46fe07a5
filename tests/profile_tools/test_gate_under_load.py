"""The gate, on a simulated scheduler. bench/gate/trial.py asks the same of a real one."""

import json
import random

import pytest
from running import run
from samples import MS

ZONES = {"input": 0.02, "physics": 0.65, "render": 0.25, "audio": 0.08}
TURN = 3.0


def marks_of(chance, hogs, frame=1.0, slower=1.0, more_calls=False, stall=0):
    """(ms, what) of one run, in which the thread gives its CPU to each hog in turn."""
    now, left, marks = 0.0, chance.uniform(0, TURN), []
    speed = chance.gauss(1, 0.01)
    for number in range(100):
        marks.append((now, "B|10|frame"))
        for zone, share in ZONES.items():
            for _ in range(2 if more_calls and zone == "physics" and number % 5 == 0 else 1):
                work = frame * share * speed * chance.uniform(0.9, 1.1)
                if zone == "physics":
                    work = work * slower + stall * (number == 50)
                marks.append((now, f"B|10|{zone}"))
                while hogs and work > left:
                    marks += [(now + left, "out"), (now := now + left + hogs * TURN, "in")]
                    work, left = work - left, chance.uniform(0.5, 1.5) * TURN
                now, left = now + work, left - work
                marks.append((now, "E|10"))
        marks.append((now, "E|10"))
    return marks


def text_of(marks, switches, hog_pid=20):
    def switch(prev, state, following):
        return (
            f"sched_switch: prev_comm=t{prev} prev_pid={prev} prev_prio=120 prev_state={state} "
            f"==> next_comm=t{following} next_pid={following} next_prio=120"
        )

    events = {"out": (10, switch(10, "R", 20)), "in": (20, switch(20, "R", 10))}
    lines = []
    for ms, what in [(0, "in"), *marks, (marks[-1][0], "out")]:
        tid, event = events.get(what, (10, f"tracing_mark_write: {what}"))
        if switches or what not in events:
            lines.append(
                f"t{tid}-{tid} ({hog_pid if tid == 20 else tid}) [000] ...1 {100 + ms / 1000:.9f}: {event}\n"
            )
    return "".join(lines).encode()


def profile_of(marks, own_hogs=False):
    """As the profiler saves it: with the thread's waits in all, but not zone by zone."""
    profile = json.loads(run("convert", "-", "--format", "profile", stdin=text_of(marks, False))[0])
    waiting = sum(ms * {"in": 1, "out": -1}.get(what, 0) for ms, what in marks)
    profile["threads"][0]["cpu_wait"] = {
        "observed_ns": round(marks[-1][0] * MS),
        "waiting_ns": round(waiting * MS),
    }
    profile["cpu_time_ns"] = round((marks[-1][0] - waiting * (not own_hogs)) * MS)
    return json.dumps(profile).encode()


def timeline_of(marks):
    """As the profiler writes it."""
    profile = json.loads(profile_of(marks))
    wait = profile["threads"][0]["cpu_wait"]
    facts = f"cpu_waits=10 {wait['observed_ns']} {wait['waiting_ns']}", f"cpu_time={profile['cpu_time_ns']}"
    return "".join(f"# zonetrace fact: {fact}\n" for fact in facts).encode() + text_of(marks, False)


FORMS = {
    "timeline": timeline_of,
    "markers": lambda marks: text_of(marks, False),
    "switches": lambda marks: text_of(marks, True),
    "profile": profile_of,
}
# The hogs are threads of the program itself.
CROWDED_FORMS = {
    "crowded switches": lambda marks: text_of(marks, True, hog_pid=10),
    "crowded profile": lambda marks: profile_of(marks, own_hogs=True),
}
BUSY, QUIET = [1, 0, 2, 1, 1], [0] * 5


@pytest.fixture(params=FORMS)
def gate(request, tmp_path):
    def judge(old_hogs, new_hogs, status, frame=1.0, **change):
        chance = random.Random(1)
        for side, hogs, changes in ("old", old_hogs, {}), ("new", new_hogs, change):
            (tmp_path / side).mkdir()
            for number, count in enumerate(hogs):
                marks = marks_of(chance, count, frame, **changes)
                (tmp_path / side / str(number)).write_bytes((FORMS | CROWDED_FORMS)[request.param](marks))
        out, err = run(
            "diff",
            tmp_path / "old",
            tmp_path / "new",
            "--fail-above",
            "10%",
            "--format",
            "json",
            status=status,
        )
        return {row["path"]: row for row in json.loads(out)}, err

    return judge


@pytest.mark.parametrize(
    "why, old, new, change, status",
    [
        ("busy, and nothing changed", BUSY, [2, 1, 2, 0, 1], {}, 0),
        ("busy, and slower", BUSY, [1, 0, 0, 1, 2], {"slower": 1.15}, 3),
        ("busy, and more calls", BUSY, [1, 0, 0, 1, 2], {"more_calls": True}, 3),
        ("a busy OLD hides nothing", [1] * 5, QUIET, {"slower": 1.15}, 3),
        ("busier for all of NEW", [1, 2, 1, 1, 2], [3] * 5, {}, 0),
        ("a rare stall", QUIET, QUIET, {"stall": 15}, 3),
        ("a pair, unchanged", [0], [0], {}, 0),
        ("a pair, slower", [0], [0], {"slower": 1.15}, 3),
        ("a pair, with more calls", [0], [0], {"more_calls": True}, 3),
        ("a pair, with a rare stall", [0], [0], {"stall": 15}, 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_gate(gate, why, old, new, change, status):
    rows, _ = gate(old, new, status, **change)
    assert rows["frame;physics"]["failed"] == (status == 3), why
    assert not rows["frame;render"]["failed"]


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize(
    "gate, status",
    [
        ("switches", 0),
        ("profile", 0),
        ("timeline", 0),
        ("markers", 5),
        ("crowded switches", 5),
        ("crowded profile", 5),
    ],
    indirect=["gate"],
)
def test_waits_that_only_new_has_pass_if_other_programs_caused_them(gate, status, runs):
    gate([0] * runs, [1] * runs, status)


def test_the_steady_growth_is_the_planted_one(gate):
    physics = gate(BUSY, [1, 0, 0, 1, 2], 3, slower=1.15)[0]["frame;physics"]
    assert physics["steady_growth"] == pytest.approx(15, abs=2)
    assert physics["steady_noise"] < 5 < 50 < physics["noise"]


@pytest.mark.parametrize("gate", ["switches", "profile"], indirect=True)
@pytest.mark.parametrize("slower, status", [(1, 0), (1.15, 3)])
def test_recorded_waits_tell_even_if_every_call_is_interrupted(gate, slower, status):
    gate(BUSY, [2, 1, 2, 0, 1], status, frame=20, slower=slower)


@pytest.mark.parametrize("gate", ["switches", "profile"], indirect=True)
def test_recorded_waits_tell_a_stall_from_a_busy_machine(gate):
    gate(BUSY, [2, 1, 2, 0, 1], 3, stall=30)


def frames(*lengths, last=""):
    """A run of frames of these lengths in ms, and then one more line."""
    marks, now = [], 0
    for length in lengths:
        marks += [(now, "B|10|frame"), (now := now + length, "E|10")]
    return text_of(marks, False) + last.encode()


def judge_files(folder, old, new, status, *flags):
    for side, runs in ("old", old), ("new", new):
        (folder / side).mkdir()
        for number, text in enumerate(runs):
            (folder / side / str(number)).write_bytes(text)
    return run("diff", folder / "old", folder / "new", "--fail-above", "10%", *flags, status=status)[1]


STEADY = frames(*[10] * 10)
LOSS = "CPU:0 [LOST 5 EVENTS]\n"


@pytest.mark.parametrize("stalled, status", [(1, 0), (2, 5)])
def test_a_stall_in_some_runs_is_more_than_one_disturbed_run(tmp_path, stalled, status):
    new = [STEADY] * (5 - stalled) + [frames(*[10] * 9, 5000)] * stalled
    judge_files(tmp_path, [STEADY] * 5, new, status)


def test_a_hang_is_not_set_aside_with_its_lossy_run(tmp_path):
    marks = [(0, "B|10|frame"), (10, "E|10"), (20, "B|10|frame"), (5000, "C|10|alive|1")]
    first, second, *rest = text_of(marks, False).splitlines(keepends=True)
    hung = b"".join([first, second, LOSS.encode(), *rest])
    assert "never ended" in judge_files(tmp_path, [STEADY] * 5, [STEADY] * 4 + [hung], 5)


def test_a_frame_that_has_just_begun_does_not_thin_the_others(tmp_path):
    begun = text_of([(9 * 11.5, "B|10|frame")], False).decode()
    judge_files(tmp_path, [STEADY], [frames(*[11.5] * 9, last=begun)], 3, "--per", "frame")


def test_folded_stacks_keep_the_loss(tmp_path):
    lossy = STEADY.replace(b"\n", b"\n" + LOSS.encode(), 1)
    old, new = (run("convert", "-", "--format", "folded", stdin=text)[0].encode() for text in (STEADY, lossy))
    assert "incomplete" in judge_files(tmp_path, [old], [new], 5)
