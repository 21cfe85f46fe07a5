"""Polled memory counters, the table `process_memory`, and the evidence for `memory_pressure`."""

import json

import pytest
from perfetto_traces import COUNTER, bundle, event, mark, message, process_tree, switch, track, track_event
from polled_traces import (
    MEM_AVAILABLE,
    MEM_TOTAL,
    MEMORY_SOME,
    MS,
    PSWPIN,
    PSWPOUT,
    process_stats,
    sys_stats,
)
from running import SHARED, query, run
from test_kernel_counters import converted, in_every_format, rss, text

KIB = 1024
COUNTERS = "select name, value, unit, pid, cpu from counter"
MEMORY = SHARED / "traces/phone/perfetto-memory.pftrace"


def sections(trace, subject):
    out, _ = run("summary", "-", "--format", "json", stdin=trace)
    return [row["detail"] for row in json.loads(out)["sections"] if row["subject"] == subject]


def kept_whole(trace, folder):
    run("view", "-", "-o", folder / "page.html", stdin=trace)
    cut = converted(trace, folder, "--to", "1000", form="perfetto").rename(folder / "cut")
    return [trace, folder / "page.html", cut, converted(trace, folder, form="perfetto")]


def test_polls_become_counters_with_units_and_go_back_into_their_packets(tmp_path):
    trace = process_stats(1, 7, rss=3, swap=1, f10=-900, f17=2) + sys_stats(
        2,
        {MEM_AVAILABLE: 5},
        {PSWPIN: 6, 188: 1},
        {MEMORY_SOME: 7},
        f3=message(f1=2, f2=8, f5=9),
        f4=10,
        f10=message(f1="ddr", f2=11),
        f11=[300, 0, 400],
        f15=[message(f1="thermal_zone0", f2=41, f3="skin"), message(f3="off")],
        f17=[500],
    )
    forms = kept_whole(trace, tmp_path)
    for form in forms:
        assert query(form, COUNTERS) == [
            ["mem.rss", 3 * KIB, "bytes", 7, None],
            ["mem.swap", KIB, "bytes", 7, None],
            ["oom_score_adj", -900, None, 7, None],
            ["mem.smaps.pss", 2 * KIB, "bytes", 7, None],
            ["MemAvailable", 5 * KIB, "bytes", None, None],
            ["pswpin", 6, None, None, None],
            ["workingset_restore_file", 1, None, None, None],
            ["psi.mem.some", 7, "ns", None, None],
            ["cpu.times.user_ns", 8, "ns", None, 2],
            ["cpu.times.idle_ns", 9, "ns", None, 2],
            ["num_forks", 10, "count", None, None],
            ["ddr Frequency", 11, None, None, None],
            ["cpufreq", 300, "kHz", None, 0],
            ["cpufreq", 400, "kHz", None, 2],
            ["skin Temperature", 41000, "m°C", None, None],
            ["gpufreq", 500000, "kHz", None, None],
        ]
    assert b"Mem" not in forms[-1].read_bytes(), "a track event would spell out the name"


def test_a_programs_own_counter_keeps_its_unit(tmp_path):
    trace = track(1, "pool", f8=message(f3=3)) + track(2, "speed", f8=message(f6="m/s"))
    trace += track_event(1, COUNTER, 1, f30=5) + track_event(2, COUNTER, 2, f30=6)
    for form in kept_whole(trace, tmp_path):
        assert query(form, "select name, unit from counter") == [["pool", "bytes"], ["speed", "m/s"]]


def test_what_is_skipped_of_a_poll_is_named_with_its_size():
    trace = sys_stats(1, {MEM_TOTAL: 1, 999: 1}, f13=[b"\x0a\x1e" + b"x" * 30] * 2)
    assert query(trace, "select count, detail from diagnostic") == [
        [3, "3 parts of sys_stats and process_stats that no table holds: disk_stat (68 B), meminfo (7 B)"]
    ]


@pytest.mark.parametrize(
    "damaged",
    [process_stats(2, 7, rss=2**62), process_stats(2, 0, rss=1), sys_stats(2, f3=message(f1=8192, f2=1))],
)
def test_an_impossible_poll_is_damage(damaged):
    trace = process_stats(1, 7, rss=1) + damaged
    assert query(trace, "select name, (select count(*) from counter) from diagnostic") == [
        ["damaged_packets", 1]
    ]


def test_polls_do_not_lengthen_a_trace_of_the_scheduler(tmp_path):
    trace = process_stats(1, 7, rss=1) + bundle(0, switch(90 * MS, 0, 0, 7), switch(95 * MS, 7, 1, 0))
    assert json.loads(run("summary", "-", "--format", "json", stdin=trace)[0])["overview"][0]["dur"] == 5 * MS
    for form in kept_whole(trace, tmp_path):
        assert query(form, "select ts from counter") == [[MS]]
    assert query(converted(trace, tmp_path), "select ts from counter") == []


def test_a_polled_clock_counts_only_until_the_first_change():
    polls = sys_stats(10, f11=[300]) + sys_stats(30, f11=[300])
    switches = [switch(10 * MS, 0, 0, 7), switch(40 * MS, 7, 1, 0)]
    change = event(20 * MS, 7, f11=message(f1=900, f2=0))
    times = "select khz, dur / 1000000 from frequency_time"
    assert query(polls + bundle(0, switches[0], change, switches[1]), times) == [[300, 10], [900, 20]]
    assert query(polls + bundle(0, *switches), times) == []


# A poll leaves out what did not change.
GROWING = (
    process_tree(0, [(7, "game"), (8, "idle")])
    + process_stats(10, 7, rss=10240, anon=8192, file=2048, swap=0, f9=99999, f10=0)
    + process_stats(10, 8, rss=1024)
    + process_stats(20, 7, rss=30720, anon=28672)
    + process_stats(30, 7, rss=20480, anon=18432, swap=10240)
)
SIZES = """select pid, peak_rss / 1024, peak_ts / 1000000, rss_growth / 1024, anon_growth / 1024
    from process_memory"""


def test_peak_and_growth_of_each_process_in_a_range(tmp_path):
    assert query(GROWING, SIZES) == [[7, 30720, 20, 10240, 20480], [8, 1024, 10, None, None]]
    assert query(GROWING, SIZES, "--to", "0.02", "--process", "game") == [[7, 10240, 10, None, None]]
    assert query(GROWING, SIZES, "--from", "0.025") == [[7, 30720, 25, -10240, 0]]
    cut = converted(GROWING, tmp_path, "--from", "0.025", "--process", "game", form="perfetto")
    assert query(cut, SIZES) == [[7, 30720, 25, -10240, 0]]
    assert query(
        GROWING, "select peak_swap, lifetime_peak_rss, oom_score_adj from process_memory limit 1"
    ) == [[10240 * KIB, 99999 * KIB, 0]]


def test_a_resident_size_from_events_needs_both_of_its_large_parts():
    lines = [(7, 7, rss(1, 1, 100)), (7, 7, "tracing_mark_write: C|7|Heap size (KB)|4")]
    sizes = "select peak_rss, rss_growth, anon_growth, peak_java_heap from process_memory"
    assert query(text(*lines), sizes) == [[None, None, None, 4096]]
    lines += [(7, 7, rss(1, 1, 20, member=0)), (7, 7, rss(1, 1, 300))]
    assert query(text(*lines), sizes) == [[320, 200, 200, 4096]]
    assert query(text(*lines), "select unit from counter where name like 'Heap%'") == [["KiB"]]


def test_a_trace_of_memory_alone_is_summed_up_as_that():
    page, _ = run("summary", "-", stdin=GROWING + sys_stats(30, {MEM_TOTAL: 2**22, MEM_AVAILABLE: 2**20}))
    assert page.startswith("Memory   game (7) peaked at 30 MiB resident, and grew by 10 MiB.")
    assert "1 GiB of 4 GiB was available" in page
    assert "hotspots" not in page


def test_kswapd_works_from_its_first_wake_to_its_sleep(tmp_path):
    wake, sleep = (50, 50, "mm_vmscan_kswapd_wake: nid=0 order=0"), (50, 50, "mm_vmscan_kswapd_sleep: nid=0")
    for form in in_every_format(text(sleep, wake, wake, sleep), tmp_path):
        assert query(form, "select name, dur, tid from slice") == [["mm_vmscan_kswapd", 2 * MS, 50]]


def stalled(*milliseconds):
    """Each is the total at the start of a second."""
    return b"".join(
        sys_stats(
            1000 * (1 + i),
            {MEM_TOTAL: 2**22, MEM_AVAILABLE: 2**17 >> i},
            {PSWPIN: 500 * i, PSWPOUT: 0},
            {MEMORY_SOME: total * MS},
        )
        for i, total in enumerate(milliseconds)
    )


def test_stalls_are_a_finding_with_what_was_left_and_swapped_in():
    findings = "select kind, cost / 1000000, ts / 1000000, detail from finding"
    assert query(stalled(0, 30, 60, 90), findings) == []
    assert query(stalled(0, 10, 310), findings) == [
        [
            "memory_pressure",
            300,
            2000,
            "Memory was short: threads were stalled for it for 300 ms, at worst 30% of the time; "
            "32 MiB of 4 GiB was available at the least; 1,000 pages were swapped in and 0 out",
        ]
    ]


def test_stalls_and_reclaim_are_one_finding():
    reclaim = [event(1000 * MS, 7, f46=message(f1=0, f2=1, f3=0)), event(1050 * MS, 7, f47=message(f1=9))]
    ((cost, detail),) = query(stalled(0, 10, 310) + bundle(0, *reclaim), "select cost, detail from finding")
    assert cost == 300 * MS
    assert "stalled for it for 300 ms" in detail
    assert "free memory themselves for 50" in detail


def test_time_lost_to_reclaim_comes_with_what_was_available():
    events = [
        switch(1100 * MS, 0, 0, 7),
        mark(1100 * MS, 7, "B|7|load"),
        event(1101 * MS, 7, f46=message(f1=0, f2=1, f3=0)),
    ]
    events += [event(1150 * MS, 7, f47=message(f1=9)), mark(1151 * MS, 7, "E|7"), switch(1152 * MS, 7, 1, 0)]
    ((diagnosis, detail),) = query(
        stalled(0) + bundle(0, *events), "select diagnosis, detail from why_diagnosis where slice_id = 0"
    )
    assert diagnosis == "memory_pressure"
    assert detail.endswith("; 128 MiB of 4 GiB was available")


def test_parts_from_the_two_sides_of_a_gap_are_not_added_up():
    def part(ms, member, size):
        return event(ms * MS, 7, f313=message(f1=member, f2=size, f3=1, f4=1))

    before = process_tree(0, [(7, "game")]) + bundle(0, switch(MS, 0, 0, 7), part(2, 0, 10), part(3, 1, 900))
    after = [part(8, 0, 800), switch(9 * MS, 7, 1, 0)]
    assert query(before + bundle(0, *after), "select peak_rss from process_memory") == [[1700]]
    assert query(before + bundle(0, *after, lost=1), "select peak_rss from process_memory") == [[910]]


@pytest.mark.skipif(not MEMORY.exists(), reason="needs the shared traces")
def test_a_real_recording_of_memory(tmp_path):
    run("convert", MEMORY, "-o", tmp_path / "again.pftrace")
    for trace in (MEMORY, tmp_path / "again.pftrace"):
        assert query(
            trace, "select count(*), max(value) / 1024, pid from counter where name = 'mem.rss'"
        ) == [[10811, 418088, 1143]]
        assert query(trace, "select count(*) from counter where upid is null") == [[810]]
        assert query(trace, "select pid, peak_rss / 1024 from process_memory limit 1") == [[1143, 418088]]
    assert run("summary", MEMORY)[0].startswith("Memory ")
