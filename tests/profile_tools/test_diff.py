"""diff, as a report and as a gate."""

import json

import pytest
from running import run
from samples import FRAMES, MS, saved


def game(frames=100, physics=6.0, render=3.0, more=None):
    paths = {
        "frame": (frames, frames * (physics + render + 1)),
        "frame;physics": (frames, frames * physics),
        "frame;render": (frames, frames * render),
    }
    return saved({"main": paths | (more or {})})


@pytest.fixture
def diff(tmp_path):
    def compare(old, new, *flags, status=0):
        (tmp_path / "old").write_bytes(old)
        out, err = run("diff", tmp_path / "old", "-", *flags, stdin=new, status=status)
        return ({row["path"]: row for row in json.loads(out)} if "json" in flags else out), err

    return compare


def test_the_largest_change_comes_first_after_the_whole(diff):
    rows, _ = diff(
        game(more={"menu": (1, 50)}), game(render=4.5, more={"intro": (2, 20)}), "--format", "json"
    )
    assert [(path, row["status"], row["self_change"] / MS) for path, row in rows.items()] == [
        ("(all)", "grew", 120),
        ("frame;render", "grew", 150),
        ("menu", "removed", -50),
        ("intro", "added", 20),
        ("frame", "grew", 0),
        ("frame;physics", "same", 0),
    ]
    assert (rows["frame;render"]["old_total"], rows["frame;render"]["growth"]) == (300 * MS, 50)
    assert (rows["intro"]["old_total"], rows["intro"]["growth"], rows["intro"]["new_calls"]) == (
        None,
        None,
        2,
    )


def test_the_table_leaves_out_what_hardly_changed(diff):
    out, err = diff(game(), game(render=4.5))
    assert "frame;render" in out
    assert "physics" not in out
    assert "left out 1 path" in err


@pytest.mark.parametrize(
    "why, new, status",
    [
        ("nothing changed", game(), 0),
        ("faster", game(physics=2), 0),
        ("exactly the threshold", game(render=3.3), 0),
        ("one zone is past it, though the whole is not", game(render=3.4), 3),
        ("one zone is past it, and another hides that", game(physics=5, render=4), 3),
        ("old work got a zone of its own", game(more={"frame;physics;solve": (100, 500)}), 0),
        ("new work at the top", game(more={"telemetry": (1, 200)}), 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_gate(diff, why, new, status):
    _, err = diff(game(), new, "--fail-above", "10%", status=status)
    assert ("above 10%: " in err) == (status == 3), why


def test_the_gate_names_the_zone_and_passes_over_tiny_ones(diff):
    old, new = game(more={"log": (1, 1)}), game(more={"log": (1, 3)})
    diff(old, new, "--fail-above", "10")
    rows, err = diff(old, new, "--fail-above", "10 %", "--min-share", "0", "--format", "json", status=3)
    assert [path for path, row in rows.items() if row["failed"]] == ["log"]
    assert "above 10%: log grew by 200.0%, from 1.00 ms to 3.00 ms" in err


def test_runs_of_different_lengths_compare_per_call(diff):
    assert "add --per 'frame'" in diff(game(), game(frames=200), "--fail-above", "10%", status=3)[1]
    rows, _ = diff(game(), game(frames=200), "--fail-above", "10%", "--per", "frame", "--format", "json")
    assert rows["frame;physics"]["new_total"] == 6 * MS
    diff(game(), game(frames=50, physics=7), "--fail-above", "10%", "--per", "frame", status=3)
    assert "did you mean 'frame'" in diff(game(), game(), "--per", "frames", status=2)[1]


def test_flat_follows_a_zone_to_another_caller(diff):
    rows, err = diff(b"a;f 10\nb 10\n", b"a 10\nb;f 10\n", "--view", "flat", "--format", "json")
    assert (rows["f"]["status"], rows["f"]["unit"], rows["f"]["old_calls"]) == ("same", "samples", None)
    assert "these are samples" in err


def test_a_trace_compares_with_the_profile_made_from_it(diff):
    baseline = run("convert", "-", "--format", "profile", stdin=FRAMES)[0].encode()
    rows, _ = diff(baseline, FRAMES, "--fail-above", "0%", "--format", "json")
    assert [row["status"] for row in rows.values()] == ["same"] * 4


def test_a_gate_with_nothing_to_compare_does_not_pass(diff):
    assert "NEW has no zones" in diff(game(), saved({}), "--fail-above", "10%", status=1)[1]
    assert "no zone matches" in diff(game(), game(), "--name", "nothing", status=1)[1]
    assert "in common" in diff(game(), b"frame;physics 5\n", status=1)[1]
    fast, slow = (saved({"t": {"a": (1, 5, 5)}}, sampling={"interval_ns": n * MS}) for n in (1, 2))
    assert "do not compare" in diff(fast, slow, "--weight", "samples", status=1)[1]


@pytest.mark.parametrize("threshold", ["ten", "", "10ms", "nan", "1,5%"])
def test_a_threshold_must_be_a_percentage(diff, threshold):
    assert "not a percentage" in diff(game(), game(), "--fail-above", threshold, status=2)[1]


def test_a_gate_does_not_fall_back_to_calls_unasked(diff):
    untimed = saved({"main": {"frame": (100, 0)}})
    assert "--weight calls" in diff(game(), untimed, "--fail-above", "10%", status=1)[1]
    diff(game(), untimed, "--fail-above", "10%", "--weight", "calls")


@pytest.mark.parametrize("name", ["diff.html", "DIFF.HTM"])
def test_a_file_that_is_named_like_a_page_is_one(diff, tmp_path, name):
    diff(game(), game(render=4.5), "-o", tmp_path / name)
    assert 'content="diff"' in (tmp_path / name).read_text()


def test_slower_frames_in_a_recording_of_the_same_length_do_not_pass(diff):
    old, new = (saved({"main": {"frame": (frames, 1000)}}, duration_ns=1000 * MS) for frames in (100, 80))
    assert "--per 'frame' would tell" in diff(old, new, "--fail-above", "10%", status=5)[1]
    diff(old, new, "--fail-above", "10%", "--per", "frame", status=3)


@pytest.mark.parametrize("old, new, status", [(40, 48, 5), (40, 39, 5), (4000, 4800, 3), (4000, 3990, 0)])
def test_a_few_samples_give_no_verdict(diff, old, new, status):
    old, new = (saved({"main": {"a": (1, 0, samples)}}) for samples in (old, new))
    assert ("too few samples" in diff(old, new, "--fail-above", "10%", status=status)[1]) == (status == 5)


def test_folded_stacks_in_two_units_do_not_pass(diff):
    assert "units may differ" in diff(b"a;b 20000\n", b"a;b 30\n", "--fail-above", "10%", status=5)[1]
