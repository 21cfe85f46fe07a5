"""Perfetto's protobuf: track events, their clocks and interned data, and stack samples."""

import json

from perfetto_traces import (
    BEGIN,
    COUNTER,
    END,
    INSTANT,
    Fixed64,
    bundle,
    event,
    interned,
    mark,
    message,
    packet,
    snapshot,
    thread_track,
    track,
    track_event,
)
from running import query

CLEARED, NEEDS_STATE = 1, 2
TRACKS = track(1, f3=message(f1=7, f6="game")) + thread_track(2, 7, 8, "render") + thread_track(3, 7, 9)


def counts(trace):
    return dict(query(trace, "select name, count from diagnostic"))


def test_slices_land_on_the_thread_or_process_of_their_track():
    events = [
        (10, BEGIN, 2, "outer"),
        (30, END, 2),
        (12, BEGIN, 2, "inner"),
        (15, END, 2),
        (16, INSTANT, 2, "ping"),
        (17, BEGIN, 5, "load"),
        (18, BEGIN, 5, "parse"),
        (19, END, 5),
        (40, END, 5),
        (41, INSTANT, 1, "whole process"),
        (42, INSTANT, None, "whole trace"),
    ]
    trace = b"".join(track_event(*one) for one in events) + track(5, "io", 4) + track(4, "group", 1) + TRACKS
    assert query(trace, "select name, ts, dur, kind, track, depth, thread_name, process_name from slice") == [
        ["outer", 10, 20, "thread", None, 0, "render", "game"],
        ["inner", 12, 3, "thread", None, 1, "render", "game"],
        ["ping", 16, 0, "instant", None, 0, "render", "game"],
        ["load", 17, 23, "async", "io", 0, None, "game"],
        ["parse", 18, 1, "async", "io", 1, None, "game"],
        ["whole process", 41, 0, "instant", None, 0, None, "game"],
        ["whole trace", 42, 0, "instant", None, 0, None, None],
    ]
    assert counts(trace) == {}


def test_track_events_and_markers_of_one_thread_nest():
    trace = TRACKS + track_event(12, BEGIN, 2, "sdk") + track_event(14, END, 2)
    trace += bundle(0, mark(10, 8, "B|7|marker"), mark(20, 8, "E|7"))
    assert query(trace, "select name, depth, self_dur from slice") == [["marker", 0, 8], ["sdk", 1, 2]]


def test_interned_names_and_defaults_belong_to_one_sequence_until_it_clears_them():
    def start(sequence, name, uuid):
        defaults = message(f11=message(f11=uuid))
        return packet(sequence=sequence, f13=CLEARED, f12=message(f2=interned(name)), f59=defaults)

    def ping(ts, sequence, **fields):
        return packet(ts, sequence, f13=NEEDS_STATE, f11=message(f9=INSTANT, f10=1), **fields)

    trace = TRACKS + ping(1, 5) + start(5, "a", 2) + start(6, "b", 3) + ping(2, 5) + ping(3, 6)
    trace += ping(4, 5, f42=1) + ping(5, 5) + start(5, "c", 3) + ping(6, 5)
    assert query(trace, "select ts, name, tid from slice") == [[2, "a", 8], [3, "b", 9], [6, "c", 9]]
    assert counts(trace) == {"lost_packets": 4}


def test_an_incremental_clock_is_tied_to_the_trace_through_a_chain_of_snapshots():
    trace = TRACKS + packet(f13=CLEARED, f59=message(f58=64))
    trace += snapshot(message(f1=64, f2=5, f3=1, f4=1000), message(f1=3, f2=5000))
    trace += track_event(2, BEGIN, 2, "a") + track_event(3, END, 2)
    trace += packet(21_000, f58=3, f11=message(f9=INSTANT, f11=2, f23="after a suspend"))
    for monotonic, boot in [(0, 100_000), (20_000, 900_000)]:
        trace += snapshot(message(f1=3, f2=monotonic), message(f1=6, f2=boot), sequence=2)
    assert query(trace, "select ts, dur from slice") == [[107_000, 3000], [901_000, 0]]
    stray = packet(5, f58=200, f11=message(f9=INSTANT, f11=2))
    assert counts(trace + stray) == {"unlinked_clocks": 1}


def test_counters():
    trace = TRACKS + track(4, "heap", 1, f8=message(f4=1024)) + track(5, "sent", 2, f8=message(f5=1))
    trace += track_event(1, COUNTER, 4, f30=-2) + track_event(2, COUNTER, 4, f44=0.25 / 1024)
    trace += track_event(3, COUNTER, 5, f30=10) + track_event(4, INSTANT, 2, f31=5, f12=7)
    trace += packet(f13=CLEARED) + track_event(5, COUNTER, 5, f30=1)
    assert query(trace, "select name, value, pid from counter") == [
        ["heap", -2048, 7],
        ["heap", 0.25, 7],
        ["sent 8", 10, 7],
        ["sent 8", 17, 7],
        ["sent 8", 1, 7],
    ]


def test_a_flow_leads_from_stop_to_stop_until_it_is_ended():
    trace = TRACKS + track_event(1, INSTANT, 2, f47=Fixed64(9)) + track_event(2, INSTANT, 3, f36=9)
    trace += track_event(3, INSTANT, 2, f48=Fixed64(9)) + track_event(4, INSTANT, 3, f47=Fixed64(9))
    assert query(trace, "select * from flow") == [[0, 1], [1, 2]]


def test_chromes_older_events():
    def legacy(step, phase, name, **fields):
        return packet(f11=message(f1=step, f23=name, f6=message(f2=ord(phase), **fields)))

    trace = packet(f13=CLEARED, f44=message(f1=7, f2=8, f5="main", f6=100))
    trace += legacy(1, "X", "child", f3=2) + legacy(0, "X", "parent", f3=9)
    trace += legacy(1, "b", "fetch", f6=3) + legacy(4, "e", "fetch", f6=3) + legacy(0, "O", "object")
    assert query(trace, "select name, ts, dur, kind, depth, thread_name from slice") == [
        ["parent", 101_000, 9000, "thread", 0, "main"],
        ["child", 101_000, 2000, "thread", 1, "main"],
        ["fetch", 102_000, 4000, "async", 0, None],
    ]
    assert counts(trace) == {"skipped_packets": 1}


def test_annotations_become_json():
    annotations = [
        message(f1=1, f17=1),
        message(f10="list", f12=[message(f4=-1), message(f5=0.5), message(f11=message(f10="on", f2=1))]),
        message(f10="old", f8=message(f1=1, f2=["a", "b"], f3=[message(f5=1), message(f8="x")])),
        message(f10="json", f9="[1]"),
        message(f10="not json", f9="}{"),
    ]
    trace = TRACKS + packet(
        f13=CLEARED, f12=message(f1=interned("gfx"), f3=interned("k"), f29=interned('"v"'))
    )
    trace += track_event(1, INSTANT, 2, "a", f3=1, f22="extra", f4=annotations)
    [[category, args]] = query(trace, "select category, args from slice_detail")
    assert category == "gfx,extra"
    assert json.loads(args) == {
        "k": '"v"',
        "list": [-1, 0.5, {"on": True}],
        "old": {"a": 1, "b": "x"},
        "json": [1],
        "not json": "}{",
    }


def test_nesting_and_circles_have_limits():
    deep = message(f4=1)
    for _ in range(100):
        deep = message(f12=deep)
    trace = track(1, "a", 2) + track(2, "b", 1) + track_event(1, INSTANT, 1, "kept", f4=deep)
    assert query(trace, "select name, track from slice") == [["kept", "a"]]
    assert counts(trace) == {"oversized_args": 1}


STACKS = packet(
    f13=CLEARED,
    f59=message(f12=message(f1=message(f2=1000, f4=1))),
    f12=message(
        f5=interned("main", "_ZN4game4drawEi"),
        f17=interned("lib64", "libgame.so"),
        f16=interned("id"),
        f19=message(f1=1, f2=1, f7=[1, 2]),
        f6=[message(f1=1, f2=1, f3=1), message(f1=2, f2=2, f3=1), message(f1=3, f3=1, f4=0x40)],
        f7=[message(f1=1, f2=[1, 2]), message(f1=2, f2=[1, 3])],
    ),
)


def perf_sample(ts, stack):
    return packet(ts, f13=NEEDS_STATE, f66=message(f1=0, f2=7, f3=8, f4=stack))


def stacks(trace):
    frames = query(trace, "select parent_id, coalesce(function, module) from stack")

    def spelt(stack):
        caller, name = frames[stack]
        return name if caller is None else f"{spelt(caller)};{name}"

    return [spelt(stack) for [stack] in query(trace, "select stack_id from sample")]


def test_stack_samples_get_the_symbols_that_were_appended_later():
    trace = STACKS + perf_sample(1, 1) + perf_sample(3, 2)
    assert query(trace, "select ts, tid, pid, cpu, event, period from sample limit 1") == [
        [1, 8, 7, 0, "cpu-clock", 1_000_000]
    ]
    assert stacks(trace) == ["main;game::draw(int)", "main;/lib64/libgame.so"]
    inlined = message(f1=0x40, f2=[message(f1="inner"), message(f1="outer")])
    symbols = packet(f61=message(f1="/lib64/libgame.so", f2="id", f3=inlined))
    assert stacks(trace + symbols) == ["main;game::draw(int)", "main;outer;inner"]


def test_other_profilers_samples():
    chrome = packet(f44=message(f1=7, f2=8, f6=100)) + packet(f54=message(f1=[1, 1], f2=[5, 5]))
    assert stacks(STACKS + chrome) == ["main;game::draw(int)"] * 2
    assert query(STACKS + chrome, "select ts, tid from sample") == [[105_000, 8], [110_000, 8]]
    frames = message(f1=[message(f1="main"), message(f1="step")])
    assert stacks(packet(1, f135=message(f1=message(f2=7, f3=8), f5=frames))) == ["main;step"]


def test_lost_samples_are_counted():
    lost = packet(2, f66=message(f1=0, f17=3)) + packet(3, f66=message(f2=7, f3=8, f18=2))
    other_process = packet(4, f66=message(f2=9, f3=9, f18=4))
    assert counts(STACKS + perf_sample(1, 1) + lost + other_process) == {"lost_samples": 4}


def test_a_sample_just_ahead_of_its_threads_creation_is_that_threads():
    def created_at(ts):
        return bundle(0, event(ts, 7, f235=message(f1=8, f2="new", f3=0x10000)))

    threads = "select count(*) from thread where tid = 8"
    assert query(STACKS + perf_sample(1, 1) + created_at(300_000), threads) == [[1]]
    assert query(STACKS + perf_sample(1, 1) + created_at(10**9), threads) == [[2]]


def test_a_slice_that_is_open_where_its_writer_loses_packets_has_no_duration():
    trace = (
        TRACKS
        + track_event(10, BEGIN, 2, "cut")
        + packet(11, sequence=2, f11=message(f9=BEGIN, f11=3, f23="safe"))
    )
    trace += (
        packet(50, f42=1, f11=message(f9=END, f11=2))
        + track_event(60, BEGIN, 2, "later")
        + track_event(70, END, 2)
    )
    trace += packet(80, sequence=2, f11=message(f9=END, f11=3))
    assert query(trace, "select name, dur, depth from slice") == [
        ["cut", None, 0],
        ["safe", 69, 0],
        ["later", 10, 0],
    ]
