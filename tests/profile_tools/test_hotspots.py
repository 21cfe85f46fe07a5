"""The views and filters of hotspots."""

import json

import pytest
from running import SHARED, query, run
from samples import FRAMES, GAME, VERSION_1, hotspots, saved, trace

DO_FRAME = "Choreographer#doFrame"


def test_top_down_puts_the_largest_child_first():
    assert hotspots(GAME) == [
        ("frame", 10, 100, 10),
        ("frame;physics", 10, 60, 45),
        ("frame;physics;alloc", 30, 15, 15),
        ("frame;render", 10, 30, 25),
        ("frame;render;alloc", 10, 5, 5),
        ("mix", 4, 20, 12),
        ("mix;mix", 4, 8, 8),
    ]
    assert hotspots(GAME, columns="self_share")[1] == (37.5,)


def test_flat_adds_a_name_up_and_counts_recursion_once():
    assert hotspots(GAME, "--view", "flat") == [
        ("physics", 10, 60, 45),
        ("render", 10, 30, 25),
        ("alloc", 40, 20, 20),
        ("mix", 8, 20, 20),
        ("frame", 10, 100, 10),
    ]


def test_bottom_up_splits_a_zone_by_its_callers():
    rows = hotspots(GAME, "--view", "bottom-up", columns="path,calls,self")
    assert [row for row in rows if row[0].startswith("alloc")] == [
        ("alloc", 40, 20),
        ("alloc;physics", 30, 15),
        ("alloc;physics;frame", 30, 15),
        ("alloc;render", 10, 5),
        ("alloc;render;frame", 10, 5),
    ]


def test_another_weight_changes_the_order():
    assert hotspots(GAME, "--view", "flat", "--weight", "calls")[0][0] == "alloc"
    _, err = run("hotspots", "-", "--weight", "samples", stdin=GAME, status=2)
    assert "holds no samples; try --weight time" in err


def test_the_table_is_an_indented_tree_without_the_smallest_rows():
    out, err = run(
        "hotspots", "-", stdin=saved({"t": {"a": (1, 1000), "a;\x1b[2J": (1, 10), "a;tiny": (1, 1)}})
    )
    assert out.splitlines() == [
        "  TOTAL  TOTAL_SHARE     SELF  SELF_SHARE  CALLS  NAME",
        " 1.00 s       100.0%   989 ms       98.9%      1  a",
        "10.0 ms         1.0%  10.0 ms        1.0%      1    \\x1b[2J",
    ]
    assert "1 path below 0.5% left out" in err


def test_the_table_says_why_and_what_to_doubt():
    out, err = run("hotspots", VERSION_1)
    assert ">99% asleep" in out
    assert '~mix "café"' in out
    assert "too few to trust" in err
    assert "went to _overflow" in err


def test_a_profile_is_filtered_by_thread_and_name():
    assert hotspots(GAME, "--thread", "aud*") == hotspots(GAME, "--thread", "101") == hotspots(GAME)[-2:]
    assert hotspots(GAME, "--name", "physics", "--name", "render", "--limit", 2) == [
        ("physics", 10, 60, 45),
        ("physics;alloc", 30, 15, 15),
    ]
    assert hotspots(GAME, "--name", "alloc", "--by-thread") == [
        ("main", 0, 20, 0),
        ("main;alloc", 40, 20, 20),
    ]
    assert "did you mean 'physics'" in run("hotspots", "-", "--name", "physic", stdin=GAME)[1]
    assert "--from does not apply" in run("hotspots", "-", "--from", "+1s", stdin=GAME, status=2)[1]


def test_slices_are_grouped_by_base_name_and_an_unfinished_one_has_its_time_so_far():
    assert hotspots(FRAMES, columns="path,calls,open_calls,total,self,min,max") == [
        (DO_FRAME, 3, 1, 22, 12, 10, 10),
        (f"{DO_FRAME};draw", 3, 0, 10, 10, 1, 6),
        ("decode", 1, 0, 4, 4, 4, 4),
    ]
    assert "1 slice never ended" in run("hotspots", "-", stdin=FRAMES)[1]


def test_a_trace_takes_every_filter():
    assert hotspots(FRAMES, "--thread", "t11") == [("decode", 1, 4, 4)]
    assert hotspots(FRAMES, "--name", "*7002") == [(DO_FRAME, 1, 10, 4), (f"{DO_FRAME};draw", 1, 6, 6)]
    assert hotspots(FRAMES, "--name", "draw", "--by-thread") == [("t10", 0, 10, 0), ("t10;draw", 3, 10, 10)]
    assert hotspots(FRAMES, "--from", "+8ms", "--to", "+23ms") == [
        (DO_FRAME, 2, 5, 3),
        (f"{DO_FRAME};draw", 1, 2, 2),
    ]
    assert hotspots(FRAMES, "--kind", "async") == [("launching", 1, 12, 12)]


def test_a_trace_whose_threads_have_no_slices_shows_the_others():
    only_async = trace((0, 10, "S|10|load|1"), (5, 10, "F|10|load|1"))
    assert hotspots(only_async) == [("load", 1, 5, 5)]
    assert "has no slices" in run("hotspots", "-", stdin=trace((0, 10, "C|10|fps|60")))[1]


def test_slices_past_the_deepest_level_overflow_and_still_add_up():
    markers = [(i, 10, "B|10|r") for i in range(600)] + [(600 + i, 10, "E|10") for i in range(600)]
    rows = hotspots(trace(*markers), columns="name,calls,self")
    assert rows[-1][:2] == ("_overflow", 88)
    assert sum(row[2] for row in rows) == 1199


@pytest.mark.skipif(not SHARED.is_dir(), reason="no shared samples")
@pytest.mark.parametrize(
    "name", ["android-benchmark.txt.gz", "systrace-8cpu-surfaceflinger.html", "atrace-z.trace"]
)
def test_self_times_of_a_real_trace_agree_with_its_slice_table(name):
    path = SHARED / "traces" / name
    expected = query(
        path,
        "select base_name, sum(self_dur) from slice where kind = 'thread' group by 1 "
        "having count(dur) = count(*)",
    )
    rows = json.loads(run("hotspots", path, "--view", "flat", "--format", "json")[0])
    assert expected
    assert {row["name"]: row["self"] for row in rows if not row["open_calls"] + row["lost_calls"]} == dict(
        expected
    )
