"""Uses all of the Python package. It writes its files to the current folder."""

import io
import json
import os
import pickle
import subprocess
import sys
import time
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import zonetrace

STORED = Path(__file__).parent / "stored"
PLAYER, PAGE, PROFILE = STORED / "player.txt", STORED / "page.html", STORED / "profile.json"
ALL_MIXES = 2_261_000
PATH_COLUMNS = "path,name,depth,calls,open_calls,total,self,samples,estimated,min,p50,p90,p99,max"


def raises(kind, work):
    try:
        work()
    except kind:
        return True
    return False


def time_in_mixes(trace):
    return trace.query("select sum(dur) from slice where name = 'mix'")[0][0]


def load_traces():
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.write(PLAYER, "player.txt")
        archive.write(PAGE, "page.html")
    trace = zonetrace.load(source="two.zip", jobs=2, member="player*", max_size=1 << 20)
    assert isinstance(trace, zonetrace.Trace) and trace.name == "two.zip" and trace.warnings == []
    for source in PLAYER.read_bytes(), io.BytesIO(PLAYER.read_bytes()), trace.view().html.encode():
        assert time_in_mixes(zonetrace.load(source)) == ALL_MIXES

    assert raises(zonetrace.MissingFileError, lambda: zonetrace.load("no such file"))
    assert raises(zonetrace.ArgumentError, lambda: trace.sched(to="soon"))
    assert raises(zonetrace.Error, lambda: trace.query("selekt"))
    assert issubclass(zonetrace.MissingFileError, FileNotFoundError)
    assert issubclass(zonetrace.ArgumentError, ValueError)
    assert raises(zonetrace.TraceWarning, lambda: zonetrace.load(PAGE))
    warnings.simplefilter("ignore", zonetrace.TraceWarning)
    return trace, zonetrace.load(PAGE)


def ask_for_rows(trace, page):
    mixer = zonetrace.Filters(
        process=4100, thread=["Audio*"], name=None, cpu="0-1", from_="+20ms", to=5120.03
    )
    assert trace.processes(**mixer)[0].name == "com.example.player" and trace.threads(**mixer)[0].tid == 4130
    assert trace.sched(**mixer)[0].dur == 815_000
    assert len(trace.slices(name="mix", from_=timedelta(milliseconds=20), to=5120_030_000_000)) == 1
    assert trace.events(name="sched_blocked_reason")[0].ts == 5120_033_071_000
    assert trace.states(name="D")[0].dur == 14_880_000 and trace.counters(name="queued*")[0].value == 960
    assert "flow" in zonetrace.Trace.table_names() and len(trace.table("flow")) == len(trace.flows()) > 0
    assert (
        trace.cpus()[3]["class"] == "performance"
        and ("kernel", "6.1.0") in trace.metadata()[["name", "value"]]
    )
    assert page.slice_details()[0].category == "gfx" and "lost_events" in page.diagnostics()["name"]
    assert page.stacks()[page.samples()[0].stack_id].function == "decode"


def ask_why(trace):
    slow = trace.frames()[1]
    assert slow.missed == 1 and trace.frames(budget="1ms", stats=True)[0].missed == 3
    assert trace.startups()[0].dur == sum(trace.startups(phases=True)["dur"]) == 8_740_000
    assert (
        trace.why(slice=slow.slice_id)[0].cause == "io"
        and trace.why([slow.slice_id], chain=True)[1].tid == 57
    )
    assert trace.why(slow.slice_id, typical=True)[0].in_slice == "read playlist"
    assert (
        "main_thread_io" in trace.findings()["kind"]
        and trace.sched_latency(thread=4100)[0].max_dur == 5_900_000
    )
    assert (
        trace.cpu_time(thread=4130)[0].core_class == "efficiency"
        and 2_420_000 in trace.frequency_time()["khz"]
    )

    why = trace.explain(slice=slow.slice_id, limit=1)
    assert isinstance(why, zonetrace.Explanation) and "read playlist" in why.text
    assert (
        why.subjects[0].dur == sum(why.causes["dur"])
        and why.chain[1].tid == 57
        and why.typical[0].instances == 3
    )
    summary = trace.summary()
    assert isinstance(summary, zonetrace.Summary) and "com.example.player" in summary.text
    assert summary.overview[0].cpus == len(summary.cpus) == 4 and summary.processes[0].pid == 4100
    assert "harmful" in summary.diagnostics and "advice" in summary.hints
    assert len(summary.metadata) > 0 and summary.findings[0].cost > 0


def ask_in_sql(trace):
    assert trace.query(sql="select count(*) from slice where name = :name", parameters={"name": "mix"})[
        0
    ] == (3,)
    connection = trace.connect(name="mix")
    assert isinstance(connection, zonetrace.Connection)
    connection.query("create view mixes as select * from slice")
    assert connection.query(sql="select count(*) n from mixes where dur > ?", parameters=[0])[0].n == 3


def ask_many():
    steps = []
    files = [PLAYER, "no such file"]
    assert raises(zonetrace.BatchWarning, lambda: zonetrace.batch(files, "select 1"))
    warnings.simplefilter("ignore", zonetrace.BatchWarning)
    result = zonetrace.batch(
        paths=files,
        question="select count(*) n from slice where dur > ?",
        parameters=[0],
        jobs=2,
        progress=lambda done, total: steps.append((done, total)),
        name="mix",
    )
    assert isinstance(result, zonetrace.BatchResult) and result.to_dict() == {
        "trace": [str(PLAYER)],
        "n": [3],
    }
    assert list(result.failures) == ["no such file"] and result.warnings == {} and steps[-1] == (2, 2)
    with ThreadPoolExecutor(1) as threads:
        result = zonetrace.batch(
            "tw?.zip", time_in_mixes, executor=threads, member="player*", max_size=1 << 20
        )
    assert result[0] == ("two.zip", ALL_MIXES)


def use_tables():
    table = zonetrace.Table(
        columns={"name": ["a", "b"], "dur": [10, None]}, units={"dur": "duration"}, notes=["mine"]
    )
    assert table.columns == ("name", "dur") and table.notes == ["mine"] and len(table) == 2
    assert table["dur"].dtype == "int64" and table["dur"].tolist() == [10, None]
    assert list(table[table["dur"] > 0]) == list(table[:1]) == [("a", 10)] and table[["dur"]].columns == (
        "dur",
    )
    row = table[-1]
    assert (
        isinstance(row, zonetrace.Row)
        and row.keys() == table.columns
        and dict(row) == {"name": "b", "dur": None}
    )
    assert str(table.to_pandas().dur.dtype) == "Int64" and "arrow_array_stream" in repr(
        table.__arrow_c_stream__()
    )
    for pickled in pickle.dumps([table, row]), (STORED / "rows.pickle").read_bytes():
        same_table, same_row = pickle.loads(pickled)
        assert same_table.to_dict() == table.to_dict() and dict(same_row) == dict(row)

    assert table.to_string(format="csv") == "name,dur\na,10\nb,\n" and "10" in table.to_string("table")
    assert json.loads(table.to_string("json")) == [dict(row) for row in table]
    table.save(path="rows.txt", format="jsonl")
    assert Path("rows.txt").read_text() == table.to_string("jsonl")


def add_up_and_compare(trace, page):
    mixes = zonetrace.hotspots(
        run=trace, view="top-down", weight="time", kind="thread", by_thread=True, name="mix"
    )
    assert (mixes[1].path, mixes[1].total) == ("Audio Mixer;mix", ALL_MIXES)
    assert zonetrace.hotspots(PROFILE, view="flat", weight="samples", min_share="40%")[0].name == "physics"
    assert zonetrace.hotspots(page, event="cycles", view="bottom-up")[0].samples == 5
    assert trace.hotspots(weight="calls", name="mix")[0].calls == 3

    pair = zonetrace.diff(old=b"frame 100\n", new=b"frame 200\n", fail_above="10%", min_share=1, view="flat")
    assert (
        isinstance(pair, zonetrace.Diff) and pair[0].growth == 100 and pair.failures and pair.warnings == []
    )
    assert "My title" in pair.view(title="My title").html
    sets = zonetrace.diff(
        [PLAYER, "no such file"], [trace], per="mix", weight="time", kind="thread", by_thread=False
    )
    assert sets[0].growth == 0 and list(sets.set_aside) == ["no such file"]
    assert zonetrace.diff([page], [page], keep_lossy=True, event="cycles")[0].new_total == 5


def export(trace, page):
    within_a_mix = {"name": "mix", "from_": "+4100us", "to": "+4200us"}
    assert time_in_mixes(trace.cut(whole_slices=True, **within_a_mix)) == 738_000
    for format in "perfetto", "chrome", "systrace":
        zonetrace.convert(run=trace, path="converted", format=format, whole_slices=True, **within_a_mix)
        assert time_in_mixes(zonetrace.load("converted")) == 738_000
    assert isinstance(trace.convert(path="tables", format="sqlite"), list)
    assert Path("tables").read_bytes().startswith(b"SQLite")
    for unit, weight in ("ms", 3), ("us", 2261), ("ns", ALL_MIXES):
        zonetrace.convert(
            trace, "mix", "folded", unit=unit, weight="time", kind="thread", by_thread=True, name="mix"
        )
        assert Path("mix").read_text() == f"Audio Mixer;mix {weight}\n"
    for format in "speedscope", "svg", "profile":
        zonetrace.convert(page, "flames", format, title="My title", event="cycles")
        assert "decode" in Path("flames").read_text()

    timeline = zonetrace.view(run=trace, title="My title", max_events=1000)
    assert isinstance(timeline, zonetrace.Page) and "My title" in timeline.html
    timeline.save(path="page.html")
    assert time_in_mixes(zonetrace.load("page.html")) == ALL_MIXES
    for flames in (
        zonetrace.view(PROFILE, weight="calls", by_thread=True),
        zonetrace.view(page, event="cycles"),
        zonetrace.view(trace, kind="thread", weight="time"),
    ):
        assert "zonetrace-holds" in flames.html


def profile_zones():
    profiler = zonetrace.Profiler(max_paths=8, max_depth=2, percentiles=True)
    profiler.name_thread(name="mine")
    assert isinstance(profiler.zone("frame"), zonetrace.Zone)
    with profiler.zone("frame", why=True):
        profiler.enter(name="load", why=False)
        assert profiler.depth() == 2
        profiler.zone(time.sleep)(0.02)
        profiler.leave()

    profile = profiler.snapshot()
    assert isinstance(profile, zonetrace.Profile) and profile.paths().to_string("csv").startswith(
        PATH_COLUMNS
    )
    for report in profiler, profile:
        assert report.folded(weight="calls") == "frame 1\nframe;load 1\nframe;load;_overflow 1\n"
        assert (
            report.path_count() == 3 and len(report.hot_spots(count=1)) == 1 and "frame" in report.explain()
        )
        assert report.folded("automatic") == report.folded("milliseconds") and report.ticks() == 0
        assert len(report.folded("nanoseconds")) > len(report.folded("microseconds"))
        report.write_folded_to(path="run.folded", weight="calls")
        report.write_json(path="run.json")
        report.show()
        assert Path("run.folded").read_text() == report.folded("calls")
        assert zonetrace.hotspots("run.json", by_thread=True)[1].path == "mine;frame"
    profiler.reset()
    assert profiler.path_count() == 0


def sample_and_mark():
    profiler = zonetrace.Profiler()
    assert profiler.mode == "timed"
    profiler.mode = "sampled"
    profiler.start_timeline(zones_per_thread=8)
    profiler.set_budget(zone="waiting", budget="1min", path="slow.json", max_files=1)
    Path("markers.txt").write_text("")
    profiler.start_markers(path="markers.txt")
    with profiler.zone("waiting"):
        profiler.start_sampling(interval="1ms")
        while profiler.ticks() == 0:
            assert profiler.is_sampling()
        profiler.stop_sampling()
    profiler.stop_markers()
    profiler.stop_timeline()
    profiler.mode = "off"
    profiler.zone("unseen")(time.sleep)(0)
    profiler.write_timeline(path="timeline.json")
    assert profiler.folded("samples") == f"waiting {profiler.ticks()}\n" and profiler.path_count() == 1
    assert zonetrace.load("timeline.json").slices()[0].name == "waiting"
    assert "|waiting\n" in Path("markers.txt").read_text()


def profile_by_default():
    with zonetrace.zone("load", why=True):
        zonetrace.zone(time.sleep)(0)
    assert zonetrace.profiler().folded("calls") == "load 1\nload;sleep 1\n"

    variables = {"ZONETRACE_OUT": "at-exit.json", "ZONETRACE_MARKERS": "marked.txt"}
    for file in variables.values():
        Path(file).write_text("")
    script = "import zonetrace; zonetrace.zone('child')(print)()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | variables, check=True)
    assert (
        zonetrace.hotspots("at-exit.json")[0].name == "child" and "|child\n" in Path("marked.txt").read_text()
    )


def read_machines_and_tuners():
    phone = STORED / "phone-v1.tar"
    assert len(zonetrace.cpu()) > 0 and zonetrace.cpu(root=phone)[2]["class"] == "prime"
    assert (
        zonetrace.cpu(phone, features=True)[0].name == "fp"
        and zonetrace.cpu(phone, caches=True)[0].level == 3
    )
    chosen = [row.option for row in zonetrace.tuner(source=STORED / "tuner.json") if row.chosen]
    assert chosen == ["insertion", "radix", "merge", "tile=64 threads=3", "iterations=16"]


for category in zonetrace.TraceWarning, zonetrace.BatchWarning:
    warnings.simplefilter("error", category)
assert zonetrace.__version__.count(".") == 2
trace, page = load_traces()
ask_for_rows(trace, page)
ask_why(trace)
ask_in_sql(trace)
ask_many()
use_tables()
add_up_and_compare(trace, page)
export(trace, page)
profile_zones()
sample_and_mark()
profile_by_default()
read_machines_and_tuners()
