"""Calls that never ended, and calls whose ends were lost."""

import json

import pytest
from running import SHARED, run
from samples import MS, hotspots, trace

LOST = b"CPU:0 [LOST 5 EVENTS]\n"


def frames(count=10, length=10, lose=(), hang=None):
    """With `hang`, one more frame begins and the trace goes on for so many ms."""
    text = b""
    for number in range(count):
        at = number * (length + 1)
        text += trace((at, 10, "B|10|frame")) + LOST * (number in lose) + trace((at + length, 10, "E|10"))
    if hang is not None:
        at = count * (length + 1)
        text += trace((at, 10, "B|10|frame"), (at + hang, 10, "C|10|alive|1"))
    return text


def as_profile(data):
    return run("convert", "-", "--format", "profile", stdin=data)[0].encode()


FORMS = pytest.mark.parametrize("form", [bytes, as_profile])


@pytest.fixture
def gate(tmp_path):
    def judge(old, new, *flags, status):
        for side, contents in {"old": old, "new": new}.items():
            (tmp_path / side).mkdir()
            for number, content in enumerate(contents):
                (tmp_path / side / str(number)).write_bytes(content)
        files = [tmp_path / side / ("0" if len(old + new) == 2 else "") for side in ("old", "new")]
        out, err = run("diff", *files, "--fail-above", "10%", "--format", "json", *flags, status=status)
        return json.loads(out), err

    return judge


@FORMS
def test_a_call_that_never_ended_has_its_time_so_far(form):
    hung = form(frames(9, hang=5000))
    assert hotspots(hung, columns="calls,open_calls,total,max") == [(10, 1, 5090, 10)]
    assert run("convert", "-", "--format", "folded", "--unit", "ms", stdin=hung)[0] == "frame 5090\n"


def test_a_call_does_not_outlast_its_thread():
    death = (
        b"t10-10 ( 10) [000] d..1 100.003000: sched_switch: prev_comm=t10 prev_pid=10 prev_prio=120 "
        b"prev_state=X ==> next_comm=t11 next_pid=11 next_prio=120\n"
    )
    text = trace((0, 10, "B|10|main")) + death + trace((900, 11, "C|10|alive|1"))
    assert hotspots(text) == [("main", 1, 3, 3)]


@FORMS
def test_a_lost_end_leaves_the_time_unknown(form):
    lossy = form(frames(lose=[1, 3]))
    columns = "calls,open_calls,lost_calls,total,self,total_share,least_total"
    assert hotspots(lossy, columns=columns) == [(10, 0, 2, None, None, None, 80 * MS)]
    assert hotspots(lossy, "--by-thread", columns="total,self") == [(None, 0), (None, None)]
    assert hotspots(lossy, "--view", "flat", columns="total") == [(None,)]
    assert "warning: 10 events lost" in run("hotspots", "-", stdin=lossy)[1]


def test_a_zone_of_which_nothing_is_known_is_not_left_out_as_small():
    text = frames() + trace((200, 10, "B|10|save")) + LOST + trace((900, 10, "E|10"))
    assert "save" in run("hotspots", "-", stdin=text)[0]


def test_only_a_profile_with_losses_needs_a_new_reader():
    whole, lossy = (json.loads(as_profile(frames(lose=lose))) for lose in ([], [1]))
    assert (whole["version"], lossy["version"]) == (1, 2)
    assert "total_ns" not in lossy["threads"][0]["paths"][0]
    assert json.loads(as_profile(json.dumps(lossy).encode())) == lossy


@FORMS
@pytest.mark.parametrize(
    "why, old, new, status",
    [
        ("a hang has taken too long already", frames(), frames(9, hang=5000), 3),
        ("a hang early on leaves the total smaller", frames(), frames(2, hang=50), 5),
        ("the recording ends where the hang begins", frames(), frames(2, hang=0), 5),
        ("a run that hung is no baseline", frames(9, hang=5000), frames(length=15), 5),
        ("nor is one that hung early", frames(2, hang=30), frames(), 5),
        ("both hung", frames(9, hang=5000), frames(9, hang=4900), 5),
        ("a recording stops within a frame", frames(30), frames(30, hang=4), 0),
        ("lost calls hide a slowdown", frames(), frames(length=15, lose=[1, 3, 5, 7, 9]), 5),
        ("lost calls feign one", frames(lose=[1, 3, 5, 7, 9]), frames(), 5),
        ("whole calls may be in the gap", frames(), frames(5) + LOST + trace((900, 10, "C|10|alive|1")), 5),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_gate(gate, form, why, old, new, status):
    _, err = gate([form(old)], [form(new)], status=status)
    assert ("cannot tell: " in err) == (status == 5), why


def test_what_is_unknown_neither_grew_nor_shrank(gate):
    rows, _ = gate([frames()], [frames(length=15, lose=[1, 3, 5, 7, 9])], "--keep-lossy", status=5)
    assert {(row["status"], row["new_total"], row["growth"], row["verdict"]) for row in rows} == {
        ("unknown", None, None, "unknown")
    }


@pytest.mark.parametrize("length, status", [(10, 0), (12, 3)])
def test_a_few_lost_calls_are_passed_over_on_request(gate, length, status):
    gate([frames(50)], [frames(50, length, lose=[7])], "--keep-lossy", status=status)


def test_one_hung_run_of_five_is_not_hidden_by_the_median(gate, tmp_path):
    _, err = gate([frames()] * 5, [frames()] * 4 + [frames(9, hang=5000)], status=5)
    assert f"never ended in {tmp_path}/new/4, after 5.00 s" in err


def test_a_zone_that_is_open_in_every_run_is_no_hang(gate):
    main = trace((-1, 10, "B|10|main"))
    gate([main + frames()], [main + frames(length=10.2)], status=0)


@pytest.mark.skipif(not SHARED.is_dir(), reason="no shared samples")
@pytest.mark.parametrize("name, status", [("old", 0), ("lost", 5), ("hang", 3)])
def test_the_shared_runs(name, status):
    runs = SHARED / "cases/runs"
    run("diff", runs / "old.txt", runs / f"{name}.txt", "--fail-above", "10%", status=status)
