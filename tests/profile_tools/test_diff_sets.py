"""diff on two sets of runs, as a nightly gate."""

import json

import pytest
from running import run
from runs import app_run, night
from samples import MS, saved

FRAME = "Choreographer#doFrame"


@pytest.fixture
def diff(tmp_path):
    def compare(old, new, *flags, status=0):
        for side, contents in {"old": old, "new": new}.items():
            (tmp_path / side).mkdir()
            for number, content in enumerate(contents):
                (tmp_path / side / str(number)).write_bytes(content)
        files = ["--old", *sorted(tmp_path.glob("old/*")), "--new", tmp_path / "new"]
        out, err = run("diff", *files, "--format", "json", *flags, status=status)
        return {row["path"]: row for row in json.loads(out or "[]")}, err

    return compare


def failed(rows):
    return {path for path, row in rows.items() if row["failed"]}


def test_one_build_against_itself_passes(diff):
    rows, err = diff(night(), night()[1:], "--fail-above", "5%")
    assert not any(row["stands_out"] for row in rows.values())
    assert (rows["(all)"]["old_runs"], rows["(all)"]["new_runs"]) == (5, 4)
    assert "medians of 5 runs in OLD and 4 in NEW" in err


def test_a_threshold_below_the_noise_gets_no_verdict(diff):
    assert "noise could hide a growth of" in diff(night(), night()[1:], "--fail-above", "1%", status=5)[1]


def test_a_slower_start_fails(diff):
    rows, err = diff(night(), night(start=120), "--fail-above", "10%", status=3)
    [path] = failed(rows)
    assert (rows[path]["kind"], rows[path]["old_total"], rows[path]["growth"]) == ("start", 100 * MS, 20)
    assert "org.ex.app grew by 20.0%, from 100 ms to 120 ms" in err


def test_slower_frames_fail_with_their_zone(diff):
    rows, _ = diff(night(), night(frame=10, decode=5), "--fail-above", "10%", status=3)
    percentiles = {f"(frames) org.ex.app p{percent}" for percent in (50, 95, 99)}
    assert failed(rows) == {"(all)", FRAME, f"{FRAME};decode"} | percentiles
    assert [path for path, row in rows.items() if row["kind"] == "zone"][1] == f"{FRAME};decode"


def test_a_clear_change_below_the_threshold_stands_out_and_passes(diff):
    rows, _ = diff(night(), night(start=107), "--fail-above", "10%")
    assert [row["kind"] for row in rows.values() if row["stands_out"]] == ["start"]


def test_a_change_within_the_noise_gets_no_verdict(diff):
    old, new = ([app_run(start) for start in starts] for starts in ([70, 100, 130], [90, 120, 150]))
    rows, err = diff(old, new, "--fail-above", "10%", status=5)
    assert not failed(rows)
    assert [row["kind"] for row in rows.values() if row["verdict"] == "unknown"] == ["start"]
    assert "grew by 20.0%" in err and "more runs would tell" in err


def test_one_disturbed_run_hides_no_change(diff):
    rows, _ = diff([*night(), app_run(start=900)], night(start=125), "--fail-above", "10%", status=3)
    assert [rows[path]["kind"] for path in failed(rows)] == ["start"]


def test_one_new_run_stands_against_many_old_ones(diff):
    rows, _ = diff(night(), [app_run(start=130)], "--fail-above", "10%", status=3)
    assert [rows[path]["kind"] for path in failed(rows)] == ["start"]


def test_lossy_and_unreadable_runs_are_set_aside_by_name(diff, tmp_path):
    rows, err = diff(night(), [*night(), app_run(start=900, lossy=True), b"\0junk"], "--fail-above", "5%")
    assert rows["(all)"]["new_runs"] == 5
    assert f"set aside: {tmp_path}/new/5: " in err and "lost" in err
    assert f"set aside: {tmp_path}/new/6: " in err


@pytest.mark.parametrize("unusable", [app_run(lossy=True), b""], ids=["lossy", "empty"])
def test_a_side_that_is_mostly_set_aside_does_not_pass(diff, unusable):
    _, err = diff(night(), [app_run(), *[unusable] * 4], "--fail-above", "10%", status=5)
    assert "4 of the 5 runs of NEW were set aside" in err


def test_a_side_of_only_lossy_runs_does_not_pass(diff):
    _, err = diff(night(), [app_run(lossy=True)] * 2, "--fail-above", "10%", status=5)
    assert "is incomplete (12 events lost" in err


def test_without_a_gate_such_a_side_is_an_error(diff):
    assert "NEW has no usable run; --keep-lossy" in diff(night(), [app_run(lossy=True)], status=1)[1]


def test_lossy_runs_count_on_request(diff):
    rows, _ = diff(night(), [app_run(lossy=True)] * 2, "--keep-lossy")
    assert rows["(all)"]["new_runs"] == 2


def test_a_start_that_no_new_run_has_gets_no_verdict(diff):
    _, err = diff(night(), [each.split(b"\n", 2)[2] for each in night()], "--fail-above", "10%", status=5)
    assert "in no run of NEW" in err


def test_the_noise_is_students_t(diff):
    """With 2 rows, each of the two tests has a chance of 1.25%: t is 4.3147 at 4 degrees of freedom."""
    old, new = (
        [saved({"main": {"a": (1, ms)}}) for ms in each] for each in ([99, 100, 101], [103, 104, 105])
    )
    rows, _ = diff(old, new)
    assert rows["a"]["noise"] == pytest.approx(4.3147 * (2 / 3) ** 0.5, abs=0.001)
    assert (rows["a"]["growth"], rows["a"]["stands_out"]) == (4, 1)


@pytest.mark.parametrize("words", [["--old", "a"], ["a", "--new", "b"], ["a"], ["a", "b", "--old", "c"]])
def test_both_sides_are_needed(words):
    assert "--old FILE... and --new FILE..." in run("diff", *words, status=2)[1]
