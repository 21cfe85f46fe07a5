"""Heap profiles: the table `allocation`, and weights by bytes."""

import json

import pytest
from perfetto_traces import (
    BEGIN,
    END,
    interned,
    message,
    packet,
    process_tree,
    snapshot,
    thread_track,
    track_event,
)
from running import EXAMPLE, SHARED, query, run

# The boot clock is 1000 ahead of the coarse monotonic one.
CLOCKS = snapshot(message(f1=6, f2=1000), message(f1=4, f2=0))
LOAD, DRAW = 1, 2
FRAMES = [message(f1=iid, f2=iid, f3=1, f4=iid * 16) for iid in (1, 2, 3)]
STACKS = [message(f1=LOAD, f2=[1, 2]), message(f1=DRAW, f2=[1, 3])]
INTERNED = message(
    f5=interned("main", "_Z4loadv", "draw"),
    f6=FRAMES,
    f7=STACKS,
    f16=interned("id"),
    f17=interned("libgame.so"),
    f19=message(f1=1, f2=1, f7=1),
)
ROWS = "select ts, pid, function, bytes, freed_bytes, count, freed_count, heap from allocation"


def sample(stack, allocated, freed=0):
    return message(f1=stack, f2=allocated, f3=freed, f5=allocated // 100, f6=freed // 100)


def heap(ts, *samples, pid=7, name=None, **flags):
    return message(f1=pid, f2=list(samples), f9=ts, f11=name, **flags)


def profile(*dumps):
    """As since Android 11: each dump's samples, then the stacks, then a packet that ends it."""
    out = CLOCKS + packet(sequence=2, f13=1)
    for number, dump in enumerate(dumps):
        out += packet(5000, 2, f37=message(f5=dump, f6=1, f7=2 * number), f12=None if number else INTERNED)
        out += packet(5000, 2, f37=message(f7=2 * number + 1))
    return out


TRACE = profile(
    heap(10, sample(LOAD, 3000, 1000), sample(DRAW, 500, 500)),
    heap(20, sample(LOAD, 3000, 1000), sample(DRAW, 9000, 8900)),
)
EXPECTED = [
    [1010, 7, "load()", 3000, 1000, 30, 10, None],
    [1010, 7, "draw", 500, 500, 5, 5, None],
    [1020, 7, "draw", 8500, 8400, 85, 84, None],
]


def diagnostics(trace):
    return dict(query(trace, "select name, count from diagnostic"))


def hot_spots(trace, *flags):
    rows = json.loads(run("hotspots", "-", "--format", "json", *flags, stdin=trace)[0])
    return [(row["path"], row["total_bytes"], row["total_live_bytes"]) for row in rows]


def test_a_row_holds_the_growth_since_the_dump_before():
    assert query(TRACE, ROWS) == EXPECTED
    assert diagnostics(TRACE) == {}


def test_a_part_of_a_dump_with_no_time_leaves_that_of_the_others():
    parts = [heap(10, sample(LOAD, 3000, 1000)), message(f1=7)]
    trace = CLOCKS + packet(sequence=2, f13=1) + packet(sequence=2, f37=message(f5=parts), f12=INTERNED)
    assert query(trace, ROWS) == EXPECTED[:1]


def test_android_10_interns_within_each_dump_and_may_use_an_id_again():
    def dump(index, ts, inner, allocated):
        tables = message(
            f1=interned("main", inner, "", "libgame.so"),
            f2=FRAMES[:2],
            f3=STACKS[0],
            f4=message(f1=1, f2=3, f7=4),
        )
        return packet(sequence=2, f37=message(f5=heap(ts, sample(LOAD, allocated)), f6=1, f7=index)) + packet(
            sequence=2, f37=tables + message(f7=index + 1)
        )

    trace = CLOCKS + dump(0, 10, "load", 100) + dump(2, 20, "load", 300) + dump(4, 30, "draw", 400)
    rows = query(trace, "select a.function, module, bytes from allocation a join stack on id = stack_id")
    assert rows == [["load", "/libgame.so", 100], ["load", "/libgame.so", 200], ["draw", "/libgame.so", 400]]


def test_a_stack_that_heapprofd_forgot_counts_from_zero():
    trace = profile(
        heap(10, sample(DRAW, 500, 500)), heap(20, sample(LOAD, 100)), heap(30, sample(DRAW, 700, 700))
    )
    assert query(trace, "select bytes from allocation where function = 'draw'") == [[500], [700]]


def test_symbols_that_were_appended_name_the_frames():
    lines = [message(f1="inlined"), message(f1="outer")]
    symbols = packet(f61=message(f1="/libgame.so", f2="id", f3=message(f1=48, f2=lines)))
    assert ("main;outer;inlined", 9000, 100) in hot_spots(TRACE + symbols)


def test_hotspots_weigh_by_all_bytes_or_by_live_ones():
    assert hot_spots(TRACE) == [("main", 12000, 2100), ("main;draw", 9000, 100), ("main;load()", 3000, 2000)]
    assert hot_spots(TRACE, "--weight", "live-bytes", "--view", "flat")[0] == ("load()", 3000, 2000)
    assert hot_spots(TRACE, "--name", "draw") == [("draw", 9000, 100)]
    assert hot_spots(TRACE, "--to", "0.000001015")[0] == ("main", 3500, 2000)
    assert hot_spots(TRACE, "--from", "0.000001015") == [("main", 8500, 100), ("main;draw", 8500, 100)]
    assert "11.7 KiB" in run("hotspots", "-", stdin=TRACE)[0]
    assert "no heap profile" in run("hotspots", EXAMPLE, "--weight", "bytes", status=2)[1]


def test_beside_slices_the_heap_is_asked_for_and_only_its_own_losses_count():
    slices = thread_track(1, 7, 7) + track_event(1, BEGIN, 1, "frame") + track_event(9, END, 1)
    trace = profile(heap(10, sample(LOAD, 100), f7=1)) + slices
    out, err = run("hotspots", "-", stdin=trace)
    assert "frame" in out and "--weight bytes" in err and "warning" not in err
    out, err = run("hotspots", "-", "--weight", "bytes", stdin=trace)
    assert "load()" in out and "stops early" in err


def test_heaps_stay_apart_and_javas_has_no_live_bytes():
    trace = profile(
        heap(10, sample(LOAD, 300, 100), name="libc.malloc"),
        heap(10, sample(LOAD, 200, 100), name="com.android.art"),
    )
    assert query(trace, "select heap, bytes, freed_bytes from allocation") == [
        ["libc.malloc", 300, 100],
        ["com.android.art", 200, None],
    ]
    roots = [row for row in hot_spots(trace) if ";" not in row[0]]
    assert roots == [("libc.malloc", 300, 200), ("com.android.art", 200, 0)]
    assert hot_spots(trace, "--name", "libc.malloc")[0] == roots[0]


def test_a_dump_at_the_peak_holds_what_was_live_then():
    trace = profile(
        heap(10, message(f1=LOAD, f8=900, f9=9), message(f1=DRAW, f8=100, f9=1)),
        heap(20, message(f1=DRAW, f8=2000, f9=20)),
    )
    assert hot_spots(trace, "--weight", "live-bytes")[0][::2] == ("main", 2000)
    assert "dump_at_max" in run("hotspots", "-", stdin=trace)[1]


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ({"f7": 1}, "heap_overrun"),
        ({"f14": 1}, "heap_overrun"),
        ({"f8": 1}, "heap_corrupted"),
        ({"f14": 2}, "heap_corrupted"),
        ({"f4": 1}, "heap_rejected"),
        ({"f10": 1}, "heap_stopped"),
    ],
)
def test_heapprofds_flags_are_warnings(flags, name):
    trace = profile(heap(10, sample(LOAD, 100)), heap(10, pid=8, **flags))
    assert diagnostics(trace) == {name: 1}
    assert "warning: the heap profile of pid 8" in run("hotspots", "-", stdin=trace)[1]


def test_missing_packets_and_stacks_are_told():
    more = message(f5=heap(30, sample(9, 100)))
    assert diagnostics(TRACE + packet(sequence=2, f37=more + message(f7=6))) == {
        "heap_lost_packets": 1,
        "heap_missing_stacks": 1,
    }
    unfinished = TRACE + packet(sequence=2, f37=more + message(f6=1, f7=4))
    assert diagnostics(unfinished)["heap_lost_packets"] == 1
    assert ("[no stack]", 100, 100) in hot_spots(unfinished)
    assert "another session" in run("summary", "-", stdin=profile(heap(0, f4=1)), status=1)[1]


def test_diff_and_its_gate_compare_bytes(tmp_path):
    old, new, saved = tmp_path / "old", tmp_path / "new", tmp_path / "old.profile.json"
    old.write_bytes(profile(heap(10, sample(LOAD, 300_000, 100_000), sample(DRAW, 900_000, 900_000))))
    new.write_bytes(profile(heap(10, sample(LOAD, 300_000), sample(DRAW, 900_000, 900_000))))
    run("convert", old, "-o", saved)
    for baseline in old, saved:
        run("diff", baseline, new, "--fail-above", "10%")
        _, err = run("diff", baseline, new, "--fail-above", "10%", "--weight", "live-bytes", status=3)
        assert "main;load() grew by 50.0%, from 195 KiB to 293 KiB" in err
    assert "only some of the runs are heap profiles" in run("diff", old, EXAMPLE, status=1)[1]


def test_the_gate_does_not_judge_by_a_few_samples(tmp_path):
    for name, size in ("old", 2000), ("new", 3000):
        (tmp_path / name).write_bytes(profile(heap(10, sample(LOAD, size))))
    assert (
        "too few samples"
        in run("diff", tmp_path / "old", tmp_path / "new", "--fail-above", "10%", status=5)[1]
    )


def test_flame_graphs_are_in_bytes():
    def convert(form, *flags):
        return run("convert", "-", "--format", form, *flags, stdin=TRACE)[0]

    assert convert("folded") == "main;load() 3000\nmain;draw 9000\n"
    assert convert("folded", "--weight", "live-bytes") == "main;load() 2000\nmain;draw 100\n"
    assert "2.05 KiB in all. Width is live bytes" in convert("svg", "--weight", "live-bytes")
    speedscope = json.loads(convert("speedscope"))["profiles"][0]
    assert (speedscope["unit"], speedscope["endValue"]) == ("bytes", 12000)


@pytest.mark.parametrize(("command", "name"), [("convert", "t.pftrace"), ("view", "t.html")])
def test_it_survives_conversion_and_a_cut_keeps_one_process(command, name, tmp_path):
    trace = process_tree(1, [(7, "game"), (8, "mail")]) + profile(
        heap(10, sample(LOAD, 3000, 1000), sample(DRAW, 500, 500), name="libc.malloc"),
        heap(15, sample(LOAD, 100), pid=8),
        heap(20, sample(LOAD, 4000, 1000), sample(DRAW, 500, 500), name="libc.malloc"),
        heap(30, sample(LOAD, 4000, 1000), sample(DRAW, 900, 500), name="libc.malloc"),
    )
    path = tmp_path / name
    run(command, "-", "-o", path, stdin=trace)
    assert query(path, ROWS) == query(trace, ROWS)
    run(command, "-", "-o", path, "--process", "game", "--from", "0.000001012", stdin=trace)
    assert query(path, "select process_name, function, bytes from allocation") == [
        ["game", "load()", 1000],
        ["game", "draw", 400],
    ]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
def test_a_real_profile_gives_its_figures(tmp_path):
    path = SHARED / "traces/phone/perfetto-heapprofd.pftrace"
    sums = "pid, sum(bytes), sum(freed_bytes) from allocation group by pid"
    assert query(path, "select count(*), " + sums) == [[246, 12815, 17_423_348, 17_303_499]]
    assert query(path, "select name from diagnostic") == [["heap_unwinding_errors"]]
    run("convert", path, "-o", tmp_path / "t.pftrace")
    assert query(tmp_path / "t.pftrace", "select " + sums) == [[12815, 17_423_348, 17_303_499]]


def test_summary_speaks_of_the_heap():
    sections = json.loads(
        run("summary", "-", "--format", "json", stdin=process_tree(1, [(7, "game")]) + TRACE)[0]
    )
    assert [row["detail"] for row in sections["sections"]] == [
        "game (7) allocated 11.7 KiB, and freed all but 2.05 KiB.",
        "The most was allocated by draw (8.79 KiB) and load (2.93 KiB).",
        "The most is still held by load (1.95 KiB) and draw (100 B).",
    ]
