"""Traces from real devices, and small cases, each against an answer that was worked out separately."""

import json

import pytest
from running import SHARED, query, run

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
TRACES = SHARED / "traces"
EXPECTED = json.loads((TRACES / "expected.json").read_text()) if SHARED.is_dir() else {}

FIGURES = {
    "events": "select count(*) from event",
    "first_ts": "select min(ts) from event",
    "last_ts": "select max(ts) from event",
    "sched_switches": "select count(*) from sched",
    "thread_slices": "select count(*) from slice where kind = 'thread'",
    "thread_slices_ns": "select coalesce(sum(dur), 0) from slice where kind = 'thread'",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_trace_gives_its_figures(name):
    expected = EXPECTED[name]
    all_figures = "select " + ", ".join(f"({sql}) {key}" for key, sql in FIGURES.items())
    assert query(TRACES / name, all_figures) == [[expected[key] for key in FIGURES]]
    assert (
        query(TRACES / name, "select * from diagnostic where name in ('unparsed_lines', 'truncated')") == []
    )
    if "busiest_tids" in expected:
        busiest = (
            "select tid, sum(cpu_dur) from thread where tid and cpu_dur group by 1 order by 2 desc limit 3"
        )
        assert query(TRACES / name, busiest) == expected["busiest_tids"]


@pytest.mark.parametrize("answer", sorted(SHARED.glob("cases/**/*.json")), ids=lambda path: path.stem)
def test_a_case_gives_its_answer(answer):
    case = json.loads(answer.read_text())
    (trace,) = (path for path in answer.parent.glob(answer.stem + ".*") if path != answer)
    if "fails_with" in case:
        _, error = run("summary", trace, status=1)
        assert case["fails_with"] in error.replace(str(trace), "").lower()
    for check in case.get("checks", []):
        assert query(trace, check["sql"]) == check["rows"], check["sql"]


SAMPLES_WITH_STACKS = """
with recursive path(id, text) as (
  select id, quote(function) || quote(module) from stack where parent_id is null
  union all
  select s.id, text || quote(function) || quote(module) from stack s join path on parent_id = path.id)
select ts, cpu, tid, thread_name, event, period, text, pid from sample left join path on path.id = stack_id
order by 1, 2, 3, 5, 7"""


@pytest.mark.parametrize("suffix", ["json", "pftrace"])
@pytest.mark.parametrize(
    "name",
    [
        "chrome-android-samples.json",
        "perf-script-stacks.txt",
        "perfetto-emulator-cpu-samples.pftrace",
        "phone/perfetto-emulator-logs.pftrace",
        "stacks/simpleperf-bitmaps.txt.gz",
    ],
)
def test_every_sample_survives_conversion(name, suffix, tmp_path):
    copy = tmp_path / f"copy.{suffix}"
    run("convert", TRACES / name, "-o", copy)
    original = query(TRACES / name, SAMPLES_WITH_STACKS)
    assert original
    assert query(copy, SAMPLES_WITH_STACKS) == original


@pytest.mark.parametrize("flag", ["--thread", "--process"])
def test_the_timestamps_of_one_thread(flag):
    out, _ = run("events", TRACES / "pasted-atrace.txt", flag, "Player Aud Mixe", "--format", "json")
    assert [(row["id"], row["ts"]) for row in json.loads(out)] == [(i, 14186690000000) for i in range(4, 10)]


@pytest.mark.parametrize(
    ("name", "clusters"),
    [
        ("android-benchmark.txt.gz", [0, 0, 0, 0, 1, 1, 2, 2]),
        ("systrace-8cpu-surfaceflinger.html", [0, 0, 0, 0, 1, 1, 1, 1]),
        ("tracecmd-report-arm64-ns.txt", [0, 1, 1, 0, 0, 0]),
    ],
)
def test_clusters_are_those_of_the_device(name, clusters):
    assert query(TRACES / name, "select cluster from cpu") == [[cluster] for cluster in clusters]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_causes_of_every_slice_add_up(name):
    sums = "select count(*) from slice s where dur != (select total(dur) from why where slice_id = s.id)"
    assert query(TRACES / name, sums) == [[0]]


def test_the_app_start_is_explained_by_the_apps_own_sleep():
    trace = TRACES / "android-benchmark.txt.gz"
    package = "androidx.benchmark.integration.macrobenchmark.target"
    [[slice_id, *start]] = query(trace, "select slice_id, dur, package, type, pid from startup")
    assert start == [156_516_000, package, "warm", 7663]
    causes = query(trace, f"select cause, sum(dur) from why where slice_id = {slice_id} group by 1")
    assert causes == [["running", 13_627_000], ["sleeping", 140_494_000], ["waiting_for_cpu", 2_395_000]]
    first = json.loads(run("why", trace, "--format", "json")[0])[0]
    assert (first["slice_id"], first["cause"], first["in_slice"]) == (slice_id, "sleeping", "sleep")
    assert "inside performResume" in first["detail"]


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("android-benchmark.txt.gz", 30),
        ("atrace-markers-only.txt", 15),
        ("atrace-doframe-vsync-ids.txt", 158),
    ],
)
def test_frames_are_found_with_their_refresh_period(name, frames):
    assert query(TRACES / name, "select count(*), budget from frame group by 2") == [[frames, 16_666_667]]


def test_a_wait_across_lost_events_is_no_finding():
    trace = TRACES / "derived-trace-pipe-lost-events.txt"
    assert query(trace, "select dur, cpu, reason from gap") == [[15_470_000, 2, "lost_events"]]
    assert query(trace, "select detail from finding") == []


def test_a_cpu_that_stops_unannounced_is_a_gap():
    trace = TRACES / "phone/perfetto-pixel2-traceur.pftrace"
    assert query(trace, "select ts, ts + dur from gap where cpu = 7") == [[11295204395990, 11295258913339]]
    assert query(trace, "select detail from finding where ts > 11295204395990") == []


@pytest.mark.parametrize(
    "name",
    [
        "android-benchmark.txt.gz",
        "perfetto-galaxy-s20-sched.pftrace",
        "phone/systrace-flutter.html.gz",
        "phone/systrace-xiaomi-launcher.html.gz",
        "tracecmd-report-raw-fields.txt",
    ],
)
def test_a_cpu_that_idles_at_an_end_is_no_gap(name):
    assert query(TRACES / name, "select * from gap") == []


def test_all_of_android_studios_chunks_are_read():
    counts = "select (select count(*) from event), count(*) from gap where reason = 'between_dumps'"
    assert query(TRACES / "phone/studio-chunks.ctrace", counts) == [[339_118, 9]]


def test_a_chain_ends_at_an_idle_worker_and_a_preempted_thread_has_no_wake_up_latency():
    def why(name, tid, start, end, *more):
        flags = ["--thread", tid, "--from", start, "--to", end, "--format", "json", *more]
        return json.loads(run("why", TRACES / name, *flags)[0])

    chain = why("phone/systrace-xiaomi-launcher.html.gz", "990", "28306.085307", "28306.087898", "--chain")
    assert [step["thread_name"] for step in chain] == ["surfaceflinger", "kworker/u16:7"]
    causes = why("perfetto-emulator-cpu-samples.pftrace", "1045", "1802.161690", "1802.305694")
    assert causes and not any("latency" in row["detail"] for row in causes)
