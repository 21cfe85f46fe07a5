"""Method traces of ART and Dalvik."""

import gzip
import json

import pytest
from method_traces import ENTER, EXIT, METHODS, START_US, UNWIND, buffered, compact, streamed, text_part
from running import SHARED, query, run

RECORDS = [
    (700, 0, ENTER, 10, 0),
    (700, 4, ENTER, 20, 5),
    (701, 12, ENTER, 25, 0),
    (701, 16, ENTER, 30, 2),
    (701, 16, UNWIND, 40, 9),
    (701, 12, EXIT, 2625, 13),
    (700, 4, EXIT, 50, 30),
    (700, 8, ENTER, 60, 35),
    (700, 8, EXIT, 1000, 45),
]
SLICES = f"""select tid, thread_name, base_name, ts / 1000 - {START_US}, dur / 1000, cpu_dur / 1000, depth
             from slice join slice_detail on slice_id = id"""
EXPECTED = [
    [700, "main", "a.Game.run()", 10, None, None, 0],
    [700, "main", "a.Game.draw(int, String[][])", 20, 30, 25, 1],
    [701, "worker", "a.Game$1.call()", 25, 2600, 13, 0],
    [701, "worker", "a.Game$2.call()", 30, 10, 7, 1],
    [700, "main", "a.Game.draw(long)", 60, 940, 10, 1],
]
WALL_ONLY = [[*row[:5], None, row[6]] for row in EXPECTED]
TRACE = buffered(RECORDS, elapsed_time_usec=3010)


def diagnostics(trace):
    usual = "('unfinished_slices', 'unwound_calls')"
    return dict(query(trace, f"select name, count from diagnostic where name not in {usual}"))


def facts(trace):
    return dict(query(trace, "select * from metadata"))


def hot_spots(trace, columns, *flags):
    out, _ = run("hotspots", "-", "--format", "json", *flags, stdin=trace)
    return {row["name"]: [row[column] for column in columns] for row in json.loads(out)}


LAYOUTS = {
    "3": (TRACE, EXPECTED),
    "2": (buffered(RECORDS, "wall"), WALL_ONLY),
    "3, streamed": (streamed(RECORDS), EXPECTED),
    "2, streamed": (streamed(RECORDS, "wall"), WALL_ONLY),
    "5": (compact(RECORDS), EXPECTED),
    "4": (compact(RECORDS, "wall"), WALL_ONLY),
    "5 in microseconds": (compact(RECORDS, unit=1, elapsed_time_usec=3010), EXPECTED),
    "5 with blocks that carry on": (compact(RECORDS, most_in_block=1), EXPECTED),
    "5 in ticks": (compact(RECORDS, hertz=25_000_000), WALL_ONLY),
    "4 in ticks": (compact(RECORDS, "wall", hertz=25_000_000), WALL_ONLY),
    "Android 7's two files joined": (
        text_part(3, "dual") + streamed(RECORDS)[: -len(text_part(3, "dual")) - 7],
        EXPECTED,
    ),
    "gzip": (gzip.compress(TRACE), EXPECTED),
    "CR LF in the text": (TRACE.replace(b"\n", b"\r\n", TRACE.split(b"SLOW")[0].count(b"\n")), EXPECTED),
    "through an old adb shell": (TRACE.replace(b"\n", b"\r\n"), EXPECTED),
    "streamed through two terminals": (streamed(RECORDS).replace(b"\n", b"\r\r\n"), EXPECTED),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_slices(layout):
    trace, expected = LAYOUTS[layout]
    assert query(trace, SLICES) == expected
    assert diagnostics(trace) == {}


def test_it_states_its_start_and_clock_and_lasts_until_tracing_stopped():
    stated = facts(TRACE)
    assert (stated["clock"], stated["start_time"]) == ("mono", str(START_US * 1000))
    assert stated["thread_ids"] == "kernel"
    assert query(TRACE, "select pid, name from process") == [[700, None]]
    assert hot_spots(TRACE, ["total"])["a.Game.run()"] == [3_000_000]


@pytest.mark.parametrize("write", [buffered, streamed, compact])
def test_a_cpu_clock_alone_is_not_taken_for_the_time_of_day(write):
    trace = write(RECORDS, "thread-cpu")
    assert facts(trace)["clock"] == "thread_cpu"
    assert diagnostics(trace) == {"no_wall_clock": 1}
    times = hot_spots(trace, ["total", "total_cpu"])
    assert (times["a.Game.run()"], times["a.Game$1.call()"]) == ([45_000] * 2, [13_000] * 2)


def test_the_runtimes_own_thread_ids_are_known_for_what_they_are():
    records = [(thread - 699, *rest) for thread, *rest in RECORDS]
    threads = {1: "main", 2: "worker"}
    art = buffered(records, threads=threads)
    assert facts(art)["thread_ids"] == "runtime"
    assert query(art, "select pid, tid, name from thread") == [[700, 700, "main"], [700, 2, "worker"]]
    dalvik = buffered(records, "wall", version=1, threads=threads, pid=None, vm="dalvik")
    assert query(dalvik, "select pid, tid, name from thread") == [[None, 1, "main"], [None, 2, "worker"]]


def test_a_tid_gets_back_the_bits_that_a_record_has_no_room_for():
    trace = buffered([(70_000, 0, ENTER, 1, 1)], threads={70_000: "worker"})
    assert query(trace, "select tid, thread_name from slice") == [[70_000, "worker"]]


def test_hotspots_and_diff_weigh_by_cpu_time(tmp_path):
    by_cpu = hot_spots(TRACE, ["total_cpu", "self_cpu", "on_cpu"], "--weight", "cpu")
    assert next(iter(by_cpu.items())) == ("a.Game.run()", [45_000, 10_000, None])
    assert by_cpu["a.Game$1.call()"] == [13_000, 6_000, 13_000]
    # A call that the range divides has no known share of its CPU time in it.
    in_range = hot_spots(TRACE, ["total_cpu"], "--from", "5.000028", "--to", "5.000045")
    assert in_range["a.Game$1.call()"] == [7_000]

    (tmp_path / "old").write_bytes(TRACE)
    (tmp_path / "new").write_bytes(buffered([(*record[:4], record[4] * 2) for record in RECORDS]))
    out, _ = run("diff", tmp_path / "old", tmp_path / "new", "--weight", "cpu", "--format", "json")
    whole = json.loads(out)[0]
    assert (whole["unit"], whole["old_total"], whole["new_total"]) == ("ns", 58_000, 116_000)
    out, _ = run("convert", "-", "--format", "folded", "--weight", "cpu", stdin=TRACE)
    assert "a.Game.run();a.Game.draw(long) 10\n" in out


@pytest.mark.parametrize("name", ["t.pftrace", "t.json", "t.html"])
def test_cpu_time_survives_conversion_and_cuts(name, tmp_path):
    command = "view" if name.endswith("html") else "convert"
    run(command, "-", "-o", tmp_path / name, stdin=TRACE)
    assert query(tmp_path / name, SLICES) == EXPECTED
    assert facts(tmp_path / name)["start_time"] == str(START_US * 1000)
    run(command, "-", "-o", tmp_path / name, "--from", "5.000028", "--thread", "worker", stdin=TRACE)
    assert [row[2::3] for row in query(tmp_path / name, SLICES)] == [
        ["a.Game$1.call()", None],
        ["a.Game$2.call()", 7],
    ]


def test_exits_that_do_not_fit_the_stack():
    from_before = [(700, 8, EXIT, 1, 1), (700, 0, ENTER, 2, 2), (700, 0, EXIT, 3, 3)]
    assert diagnostics(buffered(from_before)) == {"unmatched_ends": 1}
    records = [(700, 0, ENTER, 1, 1), (700, 4, ENTER, 2, 2), (700, 8, EXIT, 3, 3), (700, 0, EXIT, 9, 9)]
    assert diagnostics(buffered(records)) == {"missing_entries": 1, "missing_exits": 1}
    assert query(buffered(records), "select dur from slice") == [[8000], [7000]]
    copied = buffered([(700, 0, ENTER, 1, 1), (700, 20, EXIT, 3, 3)], methods=METHODS | {20: METHODS[0]})
    assert diagnostics(copied) == {}


def test_a_method_that_is_not_listed_keeps_its_id():
    trace = buffered([(700, 64, ENTER, 1, 1), (700, 68, ENTER, 1, 1)])
    assert query(trace, "select base_name from slice") == [["method_40"], ["method_44"]]
    assert diagnostics(trace) == {"unnamed_methods": 2}


def test_times_that_wrap_go_on():
    hour = 3_600_000_000
    calls = [
        (700, 4, action, h * hour + action, h * hour // 2 + action)
        for h in range(4)
        for action in (ENTER, EXIT)
    ]
    late = [(701, 8, ENTER, 3 * hour + 5, 0)]
    starts = f"select ts / 1000 - {START_US} from slice"
    in_order = buffered(calls + late, elapsed_time_usec=3 * hour + 9)
    assert query(in_order, starts) == [[0], [hour], [2 * hour], [3 * hour], [3 * hour + 5]]
    assert diagnostics(in_order) == {}
    by_thread = buffered(calls + [(701, *call[1:]) for call in calls], elapsed_time_usec=3 * hour + 9)
    assert query(by_thread, starts + " where tid = 701") == [[0], [hour], [2 * hour], [3 * hour]]
    assert diagnostics(by_thread) == {"wrapped_times": 1}


def test_after_an_overflow_the_trace_ends_with_its_last_record():
    trace = buffered(RECORDS, data_file_overflow="true", elapsed_time_usec=9_000_000)
    assert diagnostics(trace) == {"full_buffers": 1}
    assert hot_spots(trace, ["total"])["a.Game.run()"] == [2_615_000]
    # Where each thread has its own buffer, its last records may be missing.
    by_thread = compact(RECORDS, data_file_overflow="true", elapsed_time_nsec=9_000_000_000)
    assert hot_spots(by_thread, ["total", "lost_calls"])["a.Game.run()"] == [None, 1]


@pytest.mark.parametrize("write", [buffered, streamed, compact])
def test_a_file_that_is_cut_off_says_so(write):
    whole = write(RECORDS)
    for size in range(len(whole) - 2, len(whole) - 105, -14):
        assert diagnostics(whole[:size])["truncated"] == 1


def test_missing_records_and_bytes_after_the_end_are_noticed():
    assert diagnostics(buffered(RECORDS)[:-14]) == {"truncated": 1}
    assert diagnostics(streamed(RECORDS) * 2) == {"truncated": 1}


@pytest.mark.parametrize(
    ("trace", "words"),
    [
        (TRACE[:200], "cut off within its list of names"),
        (TRACE.split(b"SLOW")[0], "only the text part"),
        (TRACE.replace(b"SLOW\3", b"SLOW\6"), "version 6, and zonetrace reads 1 to 5"),
        (buffered([]), "holds no call"),
        (compact(RECORDS[:2]).replace(b"\2\xbc\2\0\0\2", b"\2\xbc\2\0\0\7"), "does not hold the records"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(trace, words):
    assert words in run("summary", "-", stdin=trace, status=1)[1]


def test_sampling_is_told_from_the_times():
    def calls(length):
        return [(700, 4, action, (i + action) * length, 0) for i in range(20) for action in (ENTER, EXIT)]

    assert "the methods were sampled" in run("hotspots", "-", stdin=buffered(calls(1000)))[1]
    assert "method_tracing" not in facts(buffered(calls(3)))


@pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
@pytest.mark.parametrize(
    ("name", "entries", "clock", "tracing"),
    [
        ("streaming", 22_229, "mono", "sampled"),
        ("v3", 35_173, "mono", None),
        ("exception", 11, "realtime", None),
        ("v1", 5, "thread_cpu", None),
    ],
)
def test_a_real_trace_gives_a_slice_for_each_entry(name, entries, clock, tracing):
    path = SHARED / f"traces/phone/art-{name}.trace"
    assert query(path, "select count(*) from slice") == [[entries]]
    stated = facts(path)
    assert (stated["clock"], stated.get("method_tracing")) == (clock, tracing)
    assert set(diagnostics(path)) <= {"unmatched_ends", "no_wall_clock"}


def test_summary_says_where_the_cpu_time_went():
    sections = json.loads(run("summary", "-", "--format", "json", stdin=TRACE)[0])["sections"]
    assert [row["detail"] for row in sections] == [
        "5 calls took 58.0 us of CPU time.",
        "The most was on the threads main (45.0 us) and worker (13.0 us).",
        "Apart from what they called, the most went to a.Game.draw (25.0 us), "
        "a.Game.run (10.0 us) and a.Game.draw (10.0 us).",
    ]
