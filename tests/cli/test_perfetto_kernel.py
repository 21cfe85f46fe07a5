"""Perfetto's protobuf: kernel events, facts and losses, and files that are packed, cut or damaged."""

import gzip
import itertools
import random
import subprocess
import zlib

import pytest
from perfetto_traces import (
    bundle,
    compact,
    event,
    field,
    interned,
    mark,
    message,
    packet,
    process_tree,
    snapshot,
    switch,
    varint,
)
from running import ZONETRACE, query, run

RUNNABLE, ASLEEP, BLOCKED, DEAD = 0, 1, 2, 16
PLAIN = bundle(
    0, switch(10, 0, RUNNABLE, 7), mark(15, 7, "B|7|work"), mark(25, 7, "E|7"), switch(30, 7, ASLEEP, 0)
)


def diagnostics(trace):
    return {name: (count, detail) for name, count, detail in query(trace, "select * from diagnostic")}


def error_of(trace, *flags):
    return run("summary", "-", *flags, stdin=trace, status=1)[1]


def test_events_read_as_the_kernel_prints_them(tmp_path):
    (tmp_path / "t").write_bytes(PLAIN)
    for trace in (PLAIN, tmp_path / "t"):
        assert query(trace, "select ts, dur, tid, end_state from sched") == [
            [10, 20, 7, "S"],
            [30, None, 0, None],
        ]
        assert query(trace, "select ts, dur, name, pid from slice") == [[15, 10, "work", 7]]
        assert query(trace, "select args from event where id > 1") == [
            ["E|7"],
            ["prev_comm=t7 prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=t0 next_pid=0 next_prio=120"],
        ]
    assert diagnostics(PLAIN) == {}


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_an_events_fields_may_come_in_any_order_and_among_unknown_ones(order):
    parts = [field(1, 15), field(2, 7), field(3, message(f1=99, f2="I|7|here\n"))]
    shuffled = b"".join(parts[i] for i in order)
    trace = bundle(0, shuffled, shuffled + field(5, 8))
    assert query(trace, "select ts, tid, name from slice") == [[15, 7, "here"]] * 2


def test_bundles_are_merged_by_time_and_ties_keep_the_order_of_the_file():
    trace = (
        bundle(1, mark(30, 2, "c"), mark(50, 2, "f"))
        + bundle(0, mark(10, 1, "a"), mark(30, 1, "d"), mark(40, 1, "e"))
        + bundle(2, mark(60, 3, "g"), mark(20, 3, "b"))
    )
    assert query(trace, "select group_concat(args, '') from event") == [["abcdefg"]]


def test_a_compact_event_belongs_to_the_thread_that_the_last_switch_brought():
    trace = bundle(0, compact=compact([(20, ASLEEP, 7)], [(10, 7, 0), (25, 8, 0), (27, 9, 0x08)]))
    trace += bundle(0, mark(35, 7, "x"), compact=compact([(40, BLOCKED, 8)]))
    assert query(trace, "select ts, tid from event") == [
        [10, None],
        [20, None],
        [25, 7],
        [27, 7],
        [35, 7],
        [40, 7],
    ]
    assert query(trace, "select ts, dur, tid, end_state, priority from sched") == [
        [20, 20, 7, "D", 110],
        [40, None, 8, None, 110],
    ]
    wakers = "select s.tid, t.tid, waker_kind from thread_state s left join thread t on t.utid = waker_utid"
    assert query(trace, wakers + " where state = 'R'") == [
        [7, None, None],
        [8, 7, "thread"],
        [9, None, "interrupt"],
    ]
    assert query(trace, "select args from event where ts in (20, 25, 40)") == [
        ["prev_state=S ==> next_comm=t7 next_pid=7 next_prio=110"],
        ["comm=t8 pid=8 prio=110 target_cpu=001"],
        ["prev_comm=t7 prev_pid=7 prev_prio=110 prev_state=D ==> next_comm=t8 next_pid=8 next_prio=110"],
    ]
    assert diagnostics(trace) == {}
    for command in (["summary"], ["threads", "--cpu", "0"], ["events", "--thread", "7"]):
        assert "t7" in run(*command, "-", stdin=trace)[0]


@pytest.mark.parametrize(
    ("release", "bits", "state"),
    [
        ("5.10.1", 0x40, "P"),
        ("4.9.2", 0x40, "X"),
        ("5.10", 0x80, "I"),
        ("4.9", 0x402, "I"),
        ("6.1", 0x100, "R+"),
    ],
)
def test_state_bits_follow_the_kernels_version(release, bits, state):
    trace = bundle(0, switch(1, 0, 0, 7), switch(2, 7, bits, 0)) + packet(f45=message(f1=message(f3=release)))
    assert query(trace, "select end_state from sched where tid = 7") == [[state]]


def test_a_kernel_symbol_holds_until_its_sequence_clears_it():
    def blocked(ts, symbol):
        reason = event(ts + 1, 0, f18=message(f1=7, f2=1, f3=1))
        events = switch(ts - 1, 0, RUNNABLE, 7), switch(ts, 7, BLOCKED, 0), reason
        return bundle(0, *events, f13=1, f12=message(f26=interned(symbol)))

    trace = blocked(10, "folio_wait") + blocked(20, "msleep")
    reasons = query(trace, "select blocked_function, io_wait from thread_state where state = 'D'")
    assert reasons == [["folio_wait", 1], ["msleep", 1]]
    callers = query(trace, "select arg(id, 'caller') from event where name = 'sched_blocked_reason'")
    assert callers == [["folio_wait"], ["msleep"]]


def test_binder_interrupts_and_frequencies_reach_their_tables():
    trace = bundle(
        0,
        event(1, 7, f50=message(f1=99, f3=8)),
        event(2, 9, f51=message(f1=99)),
        event(3, 9, f36=message(f1=4, f2="timer")),
        event(5, 9, f37=message(f1=4, f2=1)),
        event(6, 9, f11=message(f1=1800000, f2=3)),
        event(7, 9, f13=message(f1=2**32 - 1, f2=3)),
    )
    assert query(trace, "select ts, dur, tid from slice") == [[1, None, 7], [2, None, 9], [3, 2, None]]
    assert query(trace, "select * from flow") == [[0, 1]]
    assert query(trace, "select name, value, cpu from counter") == [
        ["cpufreq", 1800000, 3],
        ["cpuidle", -1, 3],
    ]


def test_events_without_a_decoder_are_named_as_far_as_the_trace_allows():
    generic = message(f1="my_event", f2=[message(f1="a", f3="x y"), message(f1="b", f4=-2)])
    described = message(f1="new_kind", f2=[message(f1="size", f3=1, f5=4)])
    events = [
        event(1, 7, f327=generic),
        event(2, 7, f65536=message(f1=5)),
        event(3, 7, f9999=message(f2="z")),
    ]
    trace = packet(f1=message(f1=0, f2=events, f11=message(f1=65536, f2=described)))
    assert query(trace, "select name, args from event") == [
        ["my_event", "a=x y b=-2"],
        ["new_kind", "size=5"],
        ["ftrace_event_9999", "field_2=z"],
    ]


def test_a_kind_that_the_trace_describes_means_what_its_name_does():
    described = message(
        f1="cpu_frequency", f2=[message(f1="cpu_id", f3=1, f5=4), message(f1="state", f3=40, f5=4)]
    )
    events = event(1, 7, f65536=message(f1=3, f40=600000))
    trace = packet(f1=message(f1=0, f2=events, f11=message(f1=65536, f2=described)))
    assert query(trace, "select name, value, cpu from counter") == [["cpufreq", 600000, 3]]


def test_drivers_markers_are_read_by_their_fields():
    trace = bundle(
        0,
        event(1, 7, f333=message(f1=7, f2="commit", f3=ord("B"))),
        event(2, 7, f467=message(f1="cam", f2=ord("C"), f3=7, f4="depth", f5=-4)),
        event(3, 7, f333=message(f1=7, f2="commit", f5=0)),
        event(4, 7, f331=message(f1=1, f2="scale", f3=7)),
        event(9, 7, f331=message(f1=2, f2="scale", f3=7)),
    )
    assert query(trace, "select ts, dur, name from slice") == [[1, 2, "commit"], [4, 5, "scale"]]
    assert query(trace, "select name, value from counter") == [["lwis-cam:depth", -4]]
    assert query(trace, "select group_concat(args, ' ') from event") == [
        ["B|7|commit C|7|lwis-cam:depth|-4 E|7|commit B|7|scale|0 E|7|scale|0"]
    ]


def test_the_process_tree_names_whoever_had_the_id_at_its_time():
    trace = process_tree(5, [(7, "/bin/first"), (50, "never runs")], [(7, 8)])
    trace += bundle(
        0,
        switch(10, 0, RUNNABLE, 8),
        switch(20, 8, DEAD, 0),
        event(30, 0, f240=message(f1="t8", f2=8)),
        switch(40, 0, RUNNABLE, 8),
        switch(60, 8, DEAD, 0),
    )
    trace += process_tree(50, [(9, "second")], [(9, 8)])
    assert query(trace, "select pid, process_name from thread where tid = 8") == [
        [7, "/bin/first"],
        [9, "second"],
    ]
    assert query(trace, "select count(*) from process") == [[2]]


def test_system_and_cpu_facts():
    system = message(f1=message(f3="6.1.2", f4="aarch64"), f2="acme/p/rocket:14/X/1:user/keys", f5=34, f8=3)
    cpus = [
        message(f2=[300000, top], f3=size) for top, size in [(1800000, 200), (1800000, 200), (2800000, 1024)]
    ]
    trace = packet(f67=message(f1=cpus)) + PLAIN + packet(f45=system)
    assert query(trace, "select class, max_khz from cpu where cpu > 0") == [
        ["efficiency", 1800000],
        ["performance", 2800000],
    ]
    facts = dict(query(trace, "select * from metadata"))
    wanted = {"format": "perfetto", "kernel": "6.1.2", "device": "acme rocket", "sdk": "34", "clock": "boot"}
    assert wanted.items() <= facts.items()
    remarks = packet(f126=message(f1=message(f1="zonetrace", f3="# zonetrace fact: device=Mine\n")))
    assert query(trace + remarks, "select value from metadata where name = 'device'") == [["Mine"]]


def test_a_kernel_clock_is_moved_to_the_boot_clock():
    trace = packet(f1=message(f1=0, f2=mark(105, 7, "x"), f5=2, f6=100, f7=9000))
    trace += packet(f1=message(f1=1, f2=mark(15, 7, "x"), f5=4)) + snapshot(
        message(f1=5, f2=10), message(f1=6, f2=500)
    )
    assert query(trace, "select ts from event") == [[505], [9005]]


def test_lost_events_are_counted_and_leave_durations_unknown():
    def stats(phase, overrun):
        return packet(f34=message(f1=phase, f2=message(f1=0, f3=overrun)))

    trace = stats(1, 100) + bundle(0, switch(1, 0, RUNNABLE, 7), mark(2, 7, "B|7|a"))
    trace += bundle(0, mark(50, 7, "E|7"), switch(60, 7, ASLEEP, 0), lost=1)
    assert diagnostics(trace)["lost_events"] == (1, "at least 1 event lost in 1 gap on CPU 0")
    assert diagnostics(trace + stats(2, 142))["lost_events"] == (42, "42 events lost in 1 gap on CPU 0")
    assert query(trace, "select dur from sched union all select dur from slice") == [[None]] * 3


def test_missing_packets_are_a_gap_except_at_the_start():
    first = bundle(0, switch(1, 0, RUNNABLE, 7), f42=1)
    last = bundle(0, switch(9, 7, ASLEEP, 0))
    assert diagnostics(first + last) == {}
    broken = first + bundle(1, mark(5, 8, "x"), f42=1) + last
    assert list(diagnostics(broken)) == ["lost_packets"]
    assert query(broken, "select dur from sched where tid = 7") == [[None]]


def test_a_full_buffer_and_skipped_kinds_are_reported():
    trace = PLAIN + packet(f35=message(f1=message(f3=12, f18=3))) + packet(f4=b"") * 2 + packet(f777=b"")
    found = diagnostics(trace + packet(f33=b"") + bundle(0, mark(1, 1, "x"), f98=2))
    assert (found["overwritten_chunks"][0], found["discarded_chunks"][0]) == (12, 3)
    assert found["skipped_packets"] == (
        4,
        "4 packets of kinds that no table holds: "
        "1 another machine's (21 B), 2 inode_file_map (8 B), 1 field 777 (5 B)",
    )
    assert "no kernel event, track event or stack sample; 2 packets" in error_of(
        packet(sequence=0, f4=b"") * 2
    )


def zstd_frame(data):
    """One block, stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


@pytest.mark.parametrize(
    "trace",
    [packet(f50=zlib.compress(PLAIN)), packet(f133=zstd_frame(PLAIN)), gzip.compress(PLAIN)],
    ids=["zlib", "zstd", "gzip"],
)
def test_a_packed_trace_gives_the_same_rows(trace):
    assert query(trace, "select * from event") == query(PLAIN, "select * from event")
    assert diagnostics(trace) == {}


def long_trace(bundles):
    return [
        bundle(
            i % 3,
            mark(i * 10 + 5, 7 + i % 3, f"I|7|{i * 7919}"),
            compact=compact([(i * 10, ASLEEP, 7 + i % 3)]),
        )
        for i in range(1, bundles + 1)
    ]


def test_a_trace_of_many_windows_is_the_same_from_a_file_and_a_pipe(tmp_path):
    trace = b"".join(long_trace(12000))
    (tmp_path / "t").write_bytes(trace)
    sums = "select count(*), sum(ts * tid), sum(length(args)) from event"
    assert query(tmp_path / "t", sums) == query(trace, sums)
    assert query(trace, "select count(*), sum(dur) from sched") == [[12000, 11997 * 30]]


def test_a_file_cut_anywhere_gives_its_whole_packets():
    *whole, last = long_trace(3)
    for size in range(1, len(last)):
        found = query(
            b"".join(whole) + last[:size], "select (select count(*) from event), name from diagnostic"
        )
        assert found == [[4, "truncated"]], size
    assert "no events could be read: the file stops in the middle" in error_of(PLAIN[:40])


def test_a_cut_compressed_packet_gives_what_it_still_holds():
    trace = field(1, field(50, zlib.compress(b"".join(long_trace(1000)))))
    cut = trace[: len(trace) // 2]
    assert 500 < query(cut, "select count(*) from event")[0][0] < 2000
    assert list(diagnostics(cut)) == ["truncated"]


def test_damage_inside_a_packet_loses_only_that_packet():
    trace = PLAIN + field(1, b"\x0a\x7f") + bundle(9000, mark(1, 1, "x")) + bundle(0, mark(40, 7, "after"))
    assert query(trace, "select count(*) from event") == [[5]]
    assert diagnostics(trace) == {"damaged_packets": (2, "2 packets could not be read")}


def test_stated_limits():
    assert "limit of 256 MiB" in diagnostics(PLAIN + b"\n" + varint(2**30) + b"x" * 20)["truncated"][1]
    nested = packet(f50=zlib.compress(packet(f50=zlib.compress(PLAIN))))
    assert diagnostics(PLAIN + nested)["damaged_packets"][0] == 1
    large = packet(f50=zlib.compress(packet(f39=bytes(3 << 20))))
    assert "--max-size raises that" in error_of(PLAIN + large, "--max-size", "1")


def test_changed_bytes_give_an_answer_or_an_error():
    chance = random.Random(1)
    whole = PLAIN + b"".join(long_trace(6)) + process_tree(5, [(7, "p")], [(7, 8)])
    for _ in range(40):
        trace = bytearray(whole)
        for _ in range(3):
            trace[chance.randrange(len(PLAIN), len(trace))] = chance.randrange(256)
        done = subprocess.run([ZONETRACE, "events", "-"], input=trace, capture_output=True, timeout=60)
        assert done.returncode == 0 or done.stderr.startswith(b"error:"), done.stderr
